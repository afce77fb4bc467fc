"""Every shipped example gives the result that pinned.json holds for it.

A change that is meant to alter results writes the file anew:

    FSMBOT_REPIN=1 meson test -C build test_pinned_runs
"""

import hashlib
import json
import os
import pathlib
import subprocess

from support import BUILD, EXAMPLES, TestCase, fsmbot, in_parallel

PINNED = pathlib.Path(__file__).with_name("pinned.json")

RUN = "run --json --seed 1 -t 300 "
COMMANDS = [
    *(
        f"{RUN}--agent agents/{agent.name} --robot {robot}"
        for agent in sorted(EXAMPLES.glob("agents/*.yml"))
        for robot in ["robots/wheelly.yml", "reflexes/robot.yml"]
    ),
    RUN + "--agent agents/explorer.yml --robot robots/three-sonars.yml",
    RUN + "-c microcontroller/executor.yml",
    RUN + "--agent power/explorer.yml --robot robots/three-sonars.yml",
    RUN + "--agent reflexes/pet.yml --robot reflexes/robot.yml",
    RUN + "--agent trees/navigate-with-recovery.xml --world trees/wall.yml",
    RUN + "--agent microcontroller/turnstile.yml",
    "maze --json maze/loops.txt",
    "maze --json maze/branches.txt --strategy sampling",
]

# A simulated week is too long for this suite.
SCENARIOS = [
    str(path.relative_to(EXAMPLES))
    for path in sorted(EXAMPLES.rglob("*.scenario.yml"))
    if path.name != "week.scenario.yml"
]


def result_of(name):
    if name in SCENARIOS:
        program = BUILD / "tests" / "scenario-hashes"
        return subprocess.check_output([program, EXAMPLES / name], text=True).split()
    result = fsmbot(*name.split(), cwd=EXAMPLES)
    summary = json.loads(result.stdout)
    # A maze's summary has no trace hash, so its route and its times stand for one.
    return [summary.get("trace_hash") or hashlib.sha256(result.stdout.encode()).hexdigest()[:16]]


class PinnedRuns(TestCase):
    maxDiff = None

    def test_each_example_gives_its_pinned_hash(self):
        names = COMMANDS + SCENARIOS
        found = dict(zip(names, (" ".join(hashes) for hashes in in_parallel(result_of, names))))
        if os.environ.get("FSMBOT_REPIN"):
            PINNED.write_text(json.dumps(found, indent=2) + "\n")
            self.skipTest("pinned anew")
        self.assertEqual(found, json.loads(PINNED.read_text()))
