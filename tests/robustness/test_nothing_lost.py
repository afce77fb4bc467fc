"""A command that is mistyped, refused or fails leaves the user's files as they were."""

import json
import os
import signal
import socket
import subprocess

from formats import PLANS, machine, tree
from support import EXAMPLES, FSMBOT, TestCase, fsmbot

RUN = ("run", "-t", 1, "--agent")
LEARNED = '{"class": "Learning", "version": 1, "variables": {"%s": 0.5}}'


class NothingLost(TestCase):
    def setUp(self):
        super().setUp()
        self.write("a.yml", machine("{class: MoveTo, y: 3, transitions: {.*: {to: a}}}"))
        self.write("fails.xml", tree('<Script code="a := b"/>'))
        self.write("plans.yml", PLANS)
        self.write("own.txt", (EXAMPLES / "maze/branches.txt").read_text())
        self.write("other.json", LEARNED % "z.value")
        self.write("a.scenario.yml", "{agent: a.yml, duration: 1s, expect: [end: a]}")
        self.write("b.scenario.yml", "{agent: fails.xml, duration: 1s, expect: [end: {x: 0}]}")
        self.expect(0, *RUN, "a.yml", "-d", "r.mcap", "--trace", "t", "--plot", "p", "--save-map",
                    "m.yaml", "--checkpoint", "c")
        self.expect(0, *RUN, "plans.yml", "--checkpoint", "plans")
        self.write("main.c", "int main(void) { return 0; }")
        self.write("art.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9"></svg>')
        self.write("photo.pgm", "P2 1 1 1 1")
        self.write("names-photo.yaml",
                   (self.folder / "m.yaml").read_text().replace("m.pgm", "photo.pgm"))
        self.write("names-photo.pgm", "P2 1 1 1 0")

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_each_mishap(self):
        before = self.files()
        read, twice = "one of the files that were read", "another option writes it too"
        for status, words, *arguments in [
                (1, "exists already", *RUN, "a.yml", "--trace", "t", "--plot", "p", "-d", "r.mcap"),
                (1, "exists already", *RUN, "a.yml", "--checkpoint", "new", "-d", "r.mcap"),
                (1, twice, *RUN, "a.yml", "-d", "r.mcap", "--overwrite", "--trace", "r.mcap"),
                (1, twice, *RUN, "a.yml", "-d", "new", "--checkpoint", "./new"),
                (1, read, *RUN, "fails.xml", "--trace", "fails.xml"),
                (1, read, *RUN, "a.yml", "--resume", "c", "--plot", "c"),
                (1, read, *RUN, "a.yml", "--save-map", "a.yml"),
                (1, read, *RUN, "a.yml", "--world", "m.yaml", "--save-map", "m.yml"),
                (1, read, "compile", "fails.xml", "-o", "fails.xml"),
                (1, read, "maze", "own.txt", "--save-route", "own.txt"),
                (1, read, "plan", "m.yaml", "--from", "0,0", "--to", "0,1", "--plot", "m.pgm"),
                (1, "name of a YAML file", "test", "--junit", "a.scenario.yml", "a.scenario.yml"),
                (1, read, "test", "--junit", "fails.xml", "b.scenario.yml"),
                (1, "name is empty", *RUN, "a.yml", "-d", "r.mcap", "--overwrite", "--plot", ""),
                (1, "learns none of these", *RUN, "plans.yml", "--learning", "other.json"),
                (1, "t:", *RUN, "plans.yml", "--resume", "plans", "--learning", "t"),
                (3, "is left as it was", *RUN, "fails.xml", "--save-map", "m.yaml",
                 "--overwrite"),
                (2, "cannot hold a backslash", *RUN, "a.yml", "--save-map", "a\\b.yaml"),
                (1, "too long", *RUN, "a.yml", "-d", "new", "--trace", "t" * 300)]:
            self.assert_refused(before, status, words, *arguments)

    def assert_refused(self, before, status, words, *arguments):
        with self.subTest(arguments):
            self.assertIn(words, self.expect(status, *arguments).stderr)
            self.assertEqual(self.files(), before)

    def save_everything(self):
        """Makes a file of each kind, and returns the options that replace them."""
        self.expect(0, *RUN, "plans.yml", "--learning", "l.json")
        # Any save would write it without the blank line.
        self.write("l.json", self.files()["l.json"] + b"\n")
        return ("--save-map", "m.yaml", "--checkpoint", "c", "--learning", "l.json", "-d", "r.mcap",
                "--overwrite")

    def test_a_run_that_never_reaches_its_robot_replaces_nothing(self):
        if fsmbot("emulate", "--help").returncode != 0:
            self.skipTest("this build has no Wheelly driver")
        outputs = self.save_everything()
        with socket.create_server(("127.0.0.1", 0)) as mute:
            port = mute.getsockname()[1]
            self.write("real.yml", f"{{class: RealRobot, robotHost: 127.0.0.1, robotPort: {port}}}")
            before = self.files()
            command = ("run", "--agent", "plans.yml", "--robot", "real.yml", *outputs)
            said = self.expect(3, *command, "--speed", 10, "-t", 2).stderr
            self.assertEqual(said.count("is left as it was"), 4, said)
            self.assertEqual(self.files(), before)
            with subprocess.Popen([FSMBOT, *command], cwd=self.folder, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.PIPE, text=True) as run:
                next(line for line in run.stderr if "to take its configuration" in line)
                run.send_signal(signal.SIGINT)
                self.assertIn("never reached its robot", run.stderr.read())
            self.assertEqual((run.returncode, self.files()), (130, before))

    def test_a_run_that_fails_replaces_nothing_and_keeps_its_recording(self):
        self.write("late.xml",
                   tree('<Sequence><Sleep msec="300"/><Script code="a := b"/></Sequence>'))
        self.write("r.1.mcap", "the user's own")
        self.write("l.json", '{"class": "Learning", "version": 1, "variables": {}}\n\n')
        before = self.files()
        said = self.expect(3, *RUN, "late.xml", "--save-map", "m.yaml", "--checkpoint", "c",
                           "--learning", "l.json", "-d", "r.mcap", "--overwrite").stderr
        self.assertIn("this run's recording is 'r.2.mcap'", said)
        self.expect(0, "replay", "r.2.mcap")
        (self.folder / "r.2.mcap").unlink()
        self.assertEqual(self.files(), before)

    def test_an_image_is_replaced_neither_by_a_failed_run_nor_by_a_maps_description(self):
        self.write("bad.xml", tree('<Script code="a := b"/>'))
        for name in "lone.pgm", "lone.ppm":
            self.write(name, "precious")
        before = self.files()
        self.expect(3, *RUN, "bad.xml", "--save-map", "lone.yaml", "--overwrite")
        self.expect(2, *RUN, "plans.yml", "--save-map", "lone.ppm", "--overwrite")
        self.assertEqual(self.files(), before)

    def test_a_run_that_goes_well_replaces_each_and_leaves_no_other_file(self):
        outputs = self.save_everything()
        (self.folder / "r.mcap").rename(self.folder / "private.mcap")
        (self.folder / "r.mcap").symlink_to("private.mcap")
        (self.folder / "private.mcap").chmod(0o600)
        before = self.files()
        self.expect(0, *RUN, "plans.yml", "--start", "2,0", *outputs)
        after = self.files()
        self.assertEqual({name for name in after if after[name] != before.get(name)},
                         {"m.pgm", "c", "l.json", "r.mcap", "private.mcap"})
        self.assertTrue((self.folder / "r.mcap").is_symlink())
        self.assertEqual((self.folder / "private.mcap").stat().st_mode & 0o777, 0o600)

    def test_what_cannot_be_made_again_replaces_nothing_unasked(self):
        before = self.files()
        for arguments in [
                (*RUN, "a.yml", "--save-map", "plans.yml"),
                (*RUN, "a.yml", "--start", "2,0", "--save-map", "m.yaml"),
                (*RUN, "a.yml", "--save-map", "photo.yaml"),
                (*RUN, "a.yml", "--map", "names-photo.yaml", "--save-map", "names-photo.yaml"),
                (*RUN, "a.yml", "--seed", 1, "--checkpoint", "c"),
                ("maze", "own.txt", "--save-route", "other.json")]:
            self.assert_refused(before, 1, "with --overwrite [file-exists]", *arguments)
            self.expect(0, *arguments, "--overwrite")
            self.assertNotEqual(self.files(), before)
            before = self.files()

    def test_the_advice_for_a_file_that_exists_can_be_followed(self):
        self.expect(0, "maze", "own.txt", "--save-route", "route.json")
        for way_on, *arguments in [
                ("--map", *RUN, "a.yml", "--save-map", "m.yaml"),
                ("--resume", *RUN, "a.yml", "--checkpoint", "c"),
                (None, *RUN, "a.yml", "--seed", 1, "--checkpoint", "c"),
                (None, *RUN, "a.yml", "--start", "1,0", "--checkpoint", "c"),
                (None, "maze", "own.txt", "--save-route", "route.json")]:
            advice = f"go on from it with {way_on}" if way_on else "give another name"
            self.assertIn(advice, self.expect(1, *arguments).stderr)
            if way_on:
                self.expect(0, *arguments, way_on, arguments[-1])

    def test_a_report_replaces_only_a_report_of_its_kind(self):
        commands = [(*RUN, "a.yml", "--overwrite", "--trace"), (*RUN, "a.yml", "--plot"),
                    ("maze", "own.txt", "--plot"), ("compile", "a.yml", "-o"),
                    ("plan", "m.yaml", "--from", "0,0", "--to", "0,0.1", "--plot"),
                    ("test", "a.scenario.yml", "--junit")]
        for command in commands:
            before = self.files()
            for other in "r.mcap", "main.c", "art.svg", "t" if "--plot" in command else "p":
                self.assert_refused(before, 1, "that fsmbot wrote", *command, other)
            self.write("own", "")
            for _ in range(2):
                self.expect(0, *command, "own")
                self.assertTrue(self.files()["own"])

    def test_a_viewer_that_cannot_start_touches_no_file(self):
        if "has no viewer" in fsmbot("run", "--paused").stderr:
            self.skipTest("this build has no viewer")
        before = self.files()
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for words, *option in [("not a numeric address", "--listen", "nowhere"),
                                   ("no-token", "--token-file", "no-token"),
                                   ("in use", "--port", taken.getsockname()[1])]:
                for files in [("-d", "r.mcap", "--checkpoint", "c", "--overwrite"),
                              ("-d", "new.mcap", "--checkpoint", "new")]:
                    self.assert_refused(before, 1, words, *RUN, "a.yml", "--view", *option, *files,
                                        "--trace", "t", "--plot", "p")

    def test_what_another_plan_has_learned_is_kept(self):
        self.expect(0, *RUN, "plans.yml", "--learning", "l.json")
        learned = json.loads(self.files()["l.json"])
        learned["variables"]["gone.value"] = 0.25
        self.write("l.json", json.dumps(learned))
        self.expect(0, *RUN, "plans.yml", "--learning", "l.json")
        again = json.loads(self.files()["l.json"])["variables"]
        self.assertEqual((again.keys(), again["gone.value"]), (learned["variables"].keys(), 0.25))

    def test_a_file_can_be_gone_on_from(self):
        before = self.files()
        self.expect(0, *RUN, "a.yml", "--map", "m.yaml", "--save-map", "m.yaml", "--start", "2,0")
        self.assertNotEqual(self.files()["m.pgm"], before["m.pgm"])

    def test_a_link_stays_a_link_and_a_private_file_private(self):
        before = self.files()["c"]
        (self.folder / "c").chmod(0o600)
        (self.folder / "link").symlink_to("c")
        self.expect(0, *RUN, "a.yml", "--resume", "link", "--checkpoint", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertNotEqual(self.files()["c"], before)
        self.assertEqual((self.folder / "c").stat().st_mode & 0o777, 0o600)

    def test_a_map_saved_through_a_link_stays_whole(self):
        (self.folder / "d").mkdir()
        (self.folder / "now.yaml").symlink_to("d/m.yaml")
        self.expect(0, *RUN, "a.yml", "--save-map", "now.yaml")
        self.expect(0, "check", "d/m.yaml")

    def test_only_a_plain_file_is_replaced(self):
        os.mkfifo(self.folder / "pipe")
        result = self.expect(1, *RUN, "a.yml", "--checkpoint", "pipe", "--overwrite")
        self.assertIn("not a plain file", result.stderr)
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_a_list_is_found_through_a_link(self):
        (self.folder / "link").symlink_to(EXAMPLES / "reflexes")
        self.expect(0, "check", "link/../reflexes/pet.yml")
