"""The label hunt through the emulator, on each protocol, with a slow link and drifting wheels."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support import BUILD, EXAMPLES, HAS_SHORT_SWEEPS, IS_SLOW_BUILD
from wire import WireTestCase, free_port

SEEDS = 1 if IS_SLOW_BUILD else 10 if HAS_SHORT_SWEEPS else 20


class Hunt(WireTestCase):
    def hunt(self, protocol, port, seed):
        robot = self.robot_file(protocol, port or free_port(), name=f"seed{seed}")
        # Odd seeds plan in small slices, so that a search lasts many steps.
        return json.loads(subprocess.check_output(
            [BUILD / "tests" / "wheelly" / "hunt", robot, EXAMPLES / "agents" / "label-hunt.yml",
             str(seed), "2000" if seed % 2 else "0"]))

    def sweep(self, protocol):
        port = None if protocol == "tcp" else free_port()
        if port:
            self.start_broker(port)
        with ThreadPoolExecutor(10) as pool:
            hunts = list(pool.map(lambda seed: self.hunt(protocol, port, seed), range(SEEDS)))
        found = sorted(each["seconds"] for each in hunts if each["found"])
        gap = max(each["longest_gap_ms"] for each in hunts)
        print(f"{protocol}: {len(found)} of {SEEDS}, in {found} s; at most {gap} ms between moves",
              file=sys.stderr)
        self.assertGreaterEqual(len(found), 0.8 * SEEDS, hunts)
        self.assertLessEqual(gap, 1000)

    def test_tcp(self):
        self.sweep("tcp")

    def test_mqtt_v0(self):
        self.sweep("v0")

    def test_mqtt_v1(self):
        self.sweep("v1")
