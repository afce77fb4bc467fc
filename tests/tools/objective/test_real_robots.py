"""`fsmbot objective` on a driver, and on an emulated Wheelly."""

import signal

from objective_support import TestCase
from support import BUILD, EXAMPLES, FSMBOT
from wire import WireTestCase, await_true, free_port

TOY = ["--driver", BUILD / "tests/tools/libtoy0.so", "--robot", "body.yml"]
BACK = '<BackUp backup_dist="%s" backup_speed="0.1" time_allowance="600"/>'


class RealRobots(TestCase, WireTestCase):
    def setUp(self):
        super().setUp()
        self.write("body.yml", "{class: Robot, radius: 0.1, track: 0.15, maxSpeed: 0.3}")
        self.add_tree("Near", BACK % 0.03)
        self.add_tree("Far", BACK % 50)

    def test_a_driver_is_driven_and_left_stopped(self):
        status, errors = self.objective(0, "Near", *TOY)
        self.assertLess(status["robot"]["y"], -0.01)
        self.assertIn("closed at 0, 0", errors)
        status, errors = self.objective(3, "Far", "-t", 0.3, *TOY)
        self.assertEqual(status["status"], "CANCELLED")
        self.assertIn("closed at 0, 0", errors)

    def test_a_robot_that_will_not_stop_is_reported(self):
        errors = self.objective(3, "Far", "-t", 0.1, *TOY, "--driver-option", "mood=stubborn")[1]
        self.assertIn("refused to stop", errors)

    def test_the_simulators_options_are_refused_and_a_list_opens_nothing(self):
        for option in "--seed=1", f"--scenario={EXAMPLES}/scenarios/agents/patrol.scenario.yml":
            self.assertIn("for the simulator", self.objective(2, "Near", option, *TOY)[1])
        self.assertEqual(self.objective(0, *TOY)[1], "")

    def test_a_wheelly_halts_when_the_command_is_suspended(self):
        robot = self.robot_file("tcp", free_port())
        emulator = self.start_emulator(robot)
        host = self.start(FSMBOT, "objective", "--library", self.folder / "library", "Far",
                          "--robot", robot, "--speed", 3)
        self.await_driving(emulator)
        self.assertEqual(host.end(signal.SIGTSTP), 130)
        await_true(lambda: emulator.trace()[-1]["halted"], lambda: str(emulator.trace()[-3:]))
