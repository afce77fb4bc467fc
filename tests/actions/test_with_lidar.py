"""The shipped behaviours, on robots whose only range sensor is a lidar. True poses judge them."""

import json
import math
import re
import shutil

from support import EXAMPLES, TestCase, seeds, soak

ALL_ROUND = "{fovDeg: 360, beams: 450, rateHz: 10, reach: 12}"
FRONT_ONLY = "{x: 0.08, fovDeg: 140, beams: 200, rateHz: 7, reach: 6}"
BACK_TO_BACK = ("{x: 0.05, fovDeg: 190, beams: 200, rateHz: 10, reach: 6},"
                "{x: -0.05, yawDeg: 180, fovDeg: 190, beams: 200, rateHz: 10, reach: 6}")

ROOM = """shapes:
  - {radius: 0.1, components: [rect: {corner: [-2, -2], size: [5, 3.5]}]}
  - {radius: 0.1, label: A, components: [singles: [[0.5, -1.2]]]}
"""


class WithLidar(TestCase):
    def setUp(self):
        super().setUp()
        self.examples = self.folder / "examples"
        shutil.copytree(EXAMPLES, self.examples)

    def fit(self, scanners):
        """Replaces the sonars of the example robots."""
        for name in ("robots/three-sonars.yml", "reflexes/robot.yml"):
            text = re.sub(r"sensors:\n(  - .*\n)+", f"scanners: [{scanners}]\n",
                          (EXAMPLES / name).read_text())
            self.assertIn("scanners", text)
            (self.examples / name).write_text(text)

    def play(self, *names, last_seed=1):
        paths = [self.examples / "scenarios" / f"{name}.scenario.yml" for name in names]
        self.expect(0, "test", "--seeds", f"1-{last_seed}", *paths)

    def drive(self, state, scanners, more="", seconds=15, end="completed|timeout"):
        """The summary, and how far the robot has truly turned, until the state ends."""
        robot = "class: Robot\nradius: 0.12\ntrack: 0.2\nmaxSpeed: 0.35\nerrSensor: 0.01\n"
        self.write("robot.yml", f"{robot}scanners: [{scanners}]\n{more}")
        self.write("room.yml", ROOM)
        self.write("agent.yml", "flow: {entry: a, states: {z: {class: Passive},"
                                f" a: {{{state}, transitions: {{{end}: {{to: z}}}}}}}}}}")
        summary = self.run_json("--agent", "agent.yml", "--robot", "robot.yml", "--world",
                                "room.yml", "-t", seconds, "--trace", "trace", cwd=self.folder)
        trace = (self.folder / "trace").read_text()
        yaws = [json.loads(line)["yaw"] for line in trace.splitlines()]
        self.assertEqual(summary["final_state"], "z")
        return summary, sum(abs(math.remainder(b - a, math.tau)) for a, b in zip(yaws, yaws[1:]))

    def test_nothing_turns_the_body_for_a_view_that_the_lidars_have(self):
        halt = "class: Halt, timeout: 3000, scanInterval: 500, maxSensorDir: 60, sensorDirNumber: 2"
        for scanners in (ALL_ROUND, BACK_TO_BACK):
            for state in ("class: Mapping", halt, "class: SquareUp"):
                summary, turned = self.drive(state, scanners, seconds=4)
                self.assertLess(turned, 0.05, (state, scanners))
                self.assertEqual(summary["distance_m"], 0)

    def test_mapping_turns_for_what_a_lidar_or_the_camera_cannot_see(self):
        self.assertGreater(self.drive("class: Mapping", FRONT_ONLY)[1], math.radians(220))
        # The label is behind the robot.
        turned = self.drive("class: Mapping", ALL_ROUND, "camera: true", end="found")[1]
        self.assertGreater(turned, math.radians(120))

    def test_the_skills(self):
        for scanners in (ALL_ROUND, FRONT_ONLY):
            self.fit(scanners)
            self.play("skills/wall", "skills/box", "skills/doorway", "skills/hallway",
                      "skills/hallway-wide-doorway")

    def test_the_reflexes(self):
        self.fit(ALL_ROUND)
        self.play("reflexes/avoid")

    @soak
    def test_the_dock_and_the_skills_on_more_seeds(self):
        self.fit(ALL_ROUND)
        self.play("navigation/dock-heading-three-sonars", "navigation/doorway")
        self.play("skills/hallway", "skills/gap-narrow", "skills/gap-wide", "skills/corner",
                  last_seed=seeds(20))
