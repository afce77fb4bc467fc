"""`fsmbot run --checkpoint` and `--resume`."""

import json
import re
import shutil
import signal
import subprocess
import time

from support import BUILD, EXAMPLES, FSMBOT, STORED, TestCase

HUNT = ("-c", EXAMPLES / "executor.yml")
SONARS = EXAMPLES / "robots" / "three-sonars.yml"
SAMPLE = STORED / "snapshot-version-1"
DRIVE = "flow: {entry: go, states: {go: {class: MoveTo, x: 0, y: 9, transitions: {.*: {to: go}}}}}"


class Checkpoints(TestCase):
    def test_a_run_in_three_parts_is_the_whole_run(self):
        whole = self.run_json(*HUNT, "--seed", 7, "-t", 300)
        parts = [self.run_json(*HUNT, "--seed", 7, "-t", 33.3, "--checkpoint", "c")]
        for seconds in 100, 166.7:
            parts.append(self.run_json(*HUNT, "-t", seconds, "--resume", "c", "--checkpoint", "c"))
        for field in "trace_hash", "steps", "variables", "map":
            self.assertEqual(parts[-1][field], whole[field], field)
        for field in "robot_time_s", "distance_m":
            self.assertAlmostEqual(sum(part[field] for part in parts), whole[field], 6, field)

    def test_an_interrupted_run_goes_on_where_it_was(self):
        command = [FSMBOT, "run", *HUNT, "--speed", "50", "--checkpoint", self.folder / "c"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            while not (self.folder / "c").exists() and run.poll() is None:
                time.sleep(0.01)
            time.sleep(0.2)
            run.send_signal(signal.SIGINT)
            run.communicate()
        self.assertEqual(run.returncode, 130)
        resumed = self.run_json(*HUNT, "-t", 10, "--resume", "c")
        whole = self.run_json(*HUNT, "-t", (resumed["steps"] - 1) / 10)
        self.assertEqual(resumed["trace_hash"], whole["trace_hash"])

    def test_what_is_refused_is_left_alone(self):
        self.run_json(*HUNT, "-t", 5, "--checkpoint", "c")
        saved = (self.folder / "c").read_bytes()
        self.write("cut", saved[:-9])
        for words, *options in [
            ("c: error: it exists already; go on from it with --resume", "--checkpoint", "c"),
            (
                "c: error: cannot restore the snapshot: it was taken of another behaviour",
                "--agent",
                EXAMPLES / "agents" / "patrol.yml",
                "--resume",
                "c",
                "--checkpoint",
                "c",
            ),
            (
                "another simulated world",
                "--world",
                EXAMPLES / "trees" / "wall.yml",
                "--resume",
                "c",
            ),
            ("cut: error: the snapshot is damaged or cut short", "--resume", "cut"),
            ("it is not a snapshot", "--resume", EXAMPLES / "executor.yml"),
            ("none: error: cannot open it", "--resume", "none"),
            ("cannot write 'no/c'", "--checkpoint", "no/c"),
        ]:
            self.assertIn(words, self.expect(1, "run", *HUNT, "-t", 1, *options).stderr)
            self.assertEqual((self.folder / "c").read_bytes(), saved)
        self.run_json(*HUNT, "-t", 1, "--checkpoint", "c", "--overwrite")
        self.assertNotEqual((self.folder / "c").read_bytes(), saved)

    def test_a_real_robot_resumes_its_own_checkpoint_and_no_simulated_one(self):
        toy = BUILD / "tests" / "tools" / "libtoy0.so"
        if not toy.exists():
            self.skipTest("the toy driver is built with the Wheelly driver")
        common = ("--robot", SONARS, "--agent", self.write("a.yml", DRIVE), "-t", 0.3)
        first = self.run_json(*common, "--driver", toy, "--checkpoint", "real")
        second = self.run_json(*common, "--driver", toy, "--resume", "real")
        self.assertGreater(second["steps"], first["steps"])
        self.run_json(*common, "--checkpoint", "simulated")
        refusal = self.expect(1, "run", *common, "--driver", toy, "--resume", "simulated")
        self.assertIn("taken in the simulator, and this robot is real", refusal.stderr)
        refusal = self.expect(1, "run", *common, "--resume", "real")
        self.assertIn("not taken in the simulator", refusal.stderr)

    def test_version_1_opens_whole(self):
        options = ("-c", SAMPLE / "executor.yml", "--resume", SAMPLE / "checkpoint.snapshot")
        at_once = self.run_json(*options, "-t", 0)
        self.assertEqual((at_once["steps"], at_once["final_state"]), (401, "rest"))
        self.assertEqual(at_once["trace_hash"], "ab689f802b6847ab")
        self.assertEqual(at_once["variables"]["laps"], 1)
        self.assertEqual(at_once["variables"]["way"], [[0, 0], [3, -0.5]])
        self.assertEqual(at_once["map"]["empty"], 104)
        to_the_end = self.run_json(*options, "-t", 600)
        self.assertEqual((to_the_end["status"], to_the_end["steps"]), ("SUCCESS", 974))

    def test_version_1_opens_though_its_behaviour_has_a_slip(self):
        options = ("-c", SAMPLE / "executor.yml", "--agent", SAMPLE / "slip.yml", "-t", 1)
        self.assertIn("did you mean 'timeout'", self.expect(1, "run", *options).stderr)
        found = self.run_json(*options, "--resume", SAMPLE / "slip.snapshot", "-d", "r.mcap")
        self.assertEqual(found["steps"], 31)
        self.expect(0, "replay", "r.mcap")

    def test_version_1_of_the_installed_power_behaviours_and_a_tree_opens(self):
        def resume(status, folder):
            return self.expect(status, "run", "--json", "-t", 2, "-c", SAMPLE / "executor.yml",
                               "--agent", folder / "power.yml", "--library", EXAMPLES / "power",
                               "--resume", SAMPLE / "power.snapshot")

        found = json.loads(resume(0, SAMPLE).stdout)
        self.assertEqual((found["steps"], found["variables"]["lap"]), (61, 9))
        for name, old, new in ("parameters.yml", "0.25", "0.5"), ("life.xml", "2000", "2001"):
            copy = shutil.copytree(SAMPLE, self.folder / name)
            (copy / name).write_text((copy / name).read_text().replace(old, new))
            self.assertIn("before an edit", resume(1, copy).stderr)

    def revised_library(self, old, new, revision=1):
        text = (EXAMPLES / "power/PowerManagement.json").read_text()
        self.assertIn(old, text)
        text = re.sub(r'"revision": (\d+)', lambda m: f'"revision": {int(m[1]) + revision}', text)
        return self.write("revised/PowerManagement.json", text.replace(old, new)).parent

    def resume_power(self, status, library, snapshot, *options):
        return self.expect(status, "run", "--json", "-c", SAMPLE / "executor.yml", "--agent",
                           SAMPLE / "power.yml", "--library", library, "--resume", snapshot,
                           *options)

    def test_version_1_opens_after_the_installed_power_behaviours_have_gained_a_node(self):
        edit = '"ModeSelector"]', '{"behaviorClass": "Wait", "cooldown_ms": 1, ' \
            '"wantsToBeActivatedCondition": "IsAsleep"}, "ModeSelector"]'
        snapshot = SAMPLE / "power.snapshot"
        whole = json.loads(self.resume_power(0, EXAMPLES / "power", snapshot, "-t", 0.1).stdout)
        result = self.resume_power(0, self.revised_library(*edit), snapshot, "-t", 0.1)
        self.assertIn("[revised]", result.stderr)
        found = json.loads(result.stdout)
        self.assertEqual((found["steps"], found["map"]), (whole["steps"], whole["map"]))
        self.assertAlmostEqual(found["variables"]["sleepDebt"] / whole["variables"]["sleepDebt"], 1,
                               delta=0.05)
        later = self.resume_power(0, self.revised_library(*edit), snapshot, "-t", 60,
                                  "-d", "r.mcap")
        self.assertEqual(json.loads(later.stdout)["states"]["InitialWakeUp"]["entries"], 1)
        self.assertGreater(json.loads(later.stdout)["states"]["Sleep"]["time_s"], 50)
        self.expect(0, "replay", "r.mcap")
        refused = self.resume_power(1, self.revised_library(*edit, revision=0), snapshot)
        self.assertIn("before an edit", refused.stderr)

    def test_a_revision_does_not_open_the_snapshot_of_another_behaviour(self):
        self.write("list.yml", "{behaviorClass: Wait, revision: 1}")
        self.run_json(*HUNT, "-t", 5, "--checkpoint", "new")
        for snapshot in "new", SAMPLE / "checkpoint.snapshot":
            said = self.expect(1, "run", "--agent", "list.yml", "--resume", snapshot).stderr
            self.assertIn("of another behaviour", said)

    def test_a_revised_list_keeps_the_variables_that_still_fit(self):
        text = """{behaviorClass: StateMachine, revision: %d, entry: a, states: {a: {class: Halt,
            onInit: [count, 0, put, mode, %s, put],
            onEntry: [count, count, get, 1, add, put %s]}}}"""
        self.write("list.yml", text % (0, "fast", ", gone, 1, put"))
        self.run_json("--agent", "list.yml", "-t", 1, "--checkpoint", "c")
        self.write("list.yml", text % (1, 2, ""))
        found = self.run_json("--agent", "list.yml", "-t", 1, "--resume", "c")["variables"]
        kept = {name.split("/")[-1]: value for name, value in found.items()}
        self.assertEqual((kept["count"], kept["mode"], "gone" in kept), (2, 2, False))

    def test_no_branch_counts_as_running_when_a_revised_list_starts_again(self):
        text = """{behaviorClass: DispatcherStrictPriority, revision: %d, behaviors: [%s
            {behaviorClass: Wait, runningVariable: resting}]}"""
        self.write("list.yml", text % (0, ""))
        first = self.run_json("--agent", "list.yml", "-t", 1, "--checkpoint", "c")
        self.write("list.yml", text % (1, "{behaviorClass: Wait},"))
        second = self.run_json("--agent", "list.yml", "-t", 1, "--resume", "c")
        self.assertEqual([each["variables"].get("resting", False) for each in (first, second)],
                         [True, False])
