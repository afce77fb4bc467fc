"""`fsmbot objective`: the library, overrides and parameters."""

import json
import subprocess

import support
from objective_support import CREEP, LIBRARY, TestCase, says


class Library(TestCase):
    def test_the_list_has_the_runnable_trees(self):
        self.write(
            "library/deep/part.xml",
            '<root BTCPP_format="4"><BehaviorTree ID="Part" _subtreeOnly="true">'
            "<AlwaysSuccess/></BehaviorTree></root>",
        )
        listed = {each["name"]: each for each in self.objective(0)[0]}
        self.assertEqual(set(listed), {"Count Primes", "Creep Forward", "Visit Shelf"})
        self.assertTrue(listed["Creep Forward"]["favorite"])
        self.assertIn("Drive straight", listed["Creep Forward"]["description"])

    def test_the_first_library_wins(self):
        self.add_tree("Creep Forward", "<AlwaysFailure/>")
        self.assertEqual(self.objective(3, "Creep Forward")[0]["status"], "FAILURE")

    def test_time_runs_out(self):
        self.add_tree("Nap", '<Sleep msec="5000"/>')
        status, _ = self.objective(3, "Nap", "-t", 2)
        self.assertEqual((status["status"], status["seconds"]), ("CANCELLED", 2))

    def test_one_bad_override_and_nothing_runs(self):
        self.add_tree("Go", '<Sequence><Mark what="{what}"/><Creep distance="{far}"/></Sequence>')
        start = ["Go", "--plugin", CREEP, "--leaf", "Mark=touch ran", "--set", "what=x", "--set"]
        for override, words in [
            ("far=far", "'far' must be a number"),
            ("near=1", "no entry 'near'"),
            ("Elsewhere::far=1", "no subtree 'Elsewhere'"),
        ]:
            self.assertIn(words, self.objective(1, *start, override)[1])
        self.assertFalse((self.folder / "ran").exists())

    def test_two_values_for_one_entry_are_refused(self):
        self.add_shared_entry()
        for a, b in [("first::d", "second::d"), ("far", "first::d"), ("far", "far"),
                     ("Leg::d", "second::d"), ("first::e", "Leg::e")]:
            errors = self.objective(1, "Twice", "--set", f"{a}=1", "--set", f"{b}=2")[1]
            self.assertIn(f"'{a}' and '{b}' are one entry", errors)

    def test_overrides_may_agree_and_a_name_may_refine_an_id(self):
        self.add_shared_entry()
        sets = ["first::d=1", "second::d=1", "Leg::e=2", "second::e=3"]
        status, _ = self.objective(0, "Twice", *(f"--set={each}" for each in sets))
        self.assertEqual(status["blackboard"], {"far": 1, "first::e": 2, "second::e": 3})

    def test_an_objective_in_two_files_does_not_start_and_the_others_do(self):
        self.add_tree("Go", "<AlwaysSuccess/>")
        self.add_tree("Stay", "<AlwaysSuccess/>")
        self.write("library/Go (copy).xml", (self.folder / "library/Go.xml").read_text())
        self.assertRegex(self.objective(1, "Go")[1], r"Go.xml:.*error: .*Go \(copy\).xml")
        self.assertEqual(self.objective(0, "Stay")[0]["status"], "SUCCESS")
        self.assertRegex(self.objective(0)[1], r"Go.xml:.*warning: .*Go \(copy\).xml")

    def test_wrong_usage(self):
        self.assertIn("--library", self.expect(2, "objective").stderr)
        self.assertIn("KEY=VALUE", self.objective(2, "Go", "--set", "far")[1])
        self.assertIn("quote", self.objective(2, "Creep", "Forward")[1])
        self.assertIn("nowhere", self.expect(1, "objective", "--library", "nowhere").stderr)

    def test_a_host_thread_works_on_yaml_parameters(self):
        host = support.BUILD / "examples" / "objectives" / "threaded-host"
        self.write("own/count_primes.xml", (LIBRARY / "count_primes.xml").read_text())
        self.write("own/count_primes.yaml", "CountPrimes: {limit: 100}")
        for library, count in [(LIBRARY, 78498), (self.folder / "own", 25)]:
            output = subprocess.check_output([host, library], text=True, timeout=300)
            self.assertTrue(output.startswith(f"{count} primes"), output)


class MoveItPro(TestCase, support.DataTestCase):
    def test_move_to_known_pose_with_another_waypoint(self):
        (self.folder / "library").mkdir()
        (self.folder / "library/a.xml").symlink_to(support.DATA / "bt/move-to-known-pose.xml")
        stubs = {
            "RetrieveWaypoint": {"waypoint_joint_state": [0.5, 1, 1.5]},
            "InitializeMTCTask": {"task": "task 1"},
            "SetupMTCCurrentState": {},
            "SetupMTCMoveToJointState": {},
            "PlanMTCTask": {"solution": "solution 1"},
            "ExecuteMTCTask": {},
        }
        status, _ = self.objective(
            0,
            "Move to Known Pose",
            "--set=Move to Named Pose::waypoint_name=Look at Table",
            *(
                f"--leaf={name}=head -n 1 >> calls; {says('SUCCESS', **outputs)}"
                for name, outputs in stubs.items()
            ),
        )
        calls = [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]
        self.assertEqual(status["status"], "SUCCESS")
        self.assertEqual([call["leaf"] for call in calls], list(stubs))
        self.assertEqual(calls[0]["inputs"]["waypoint_name"], "Look at Table")
        self.assertEqual(json.loads(calls[3]["inputs"]["joint_state"]), [0.5, 1, 1.5])
        self.assertEqual(calls[5]["inputs"], {"solution": "solution 1"})
