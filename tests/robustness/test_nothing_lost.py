"""A command that is mistyped, refused or fails leaves the user's files as they were."""

import os

from formats import PLANS, machine, tree
from support import EXAMPLES, TestCase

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

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_each_mishap(self):
        before = self.files()
        read, twice = "one of the files that were read", "another option writes it too"
        for status, words, *arguments in [
                (1, "exists already", *RUN, "a.yml", "--trace", "t", "--plot", "p", "-d", "r.mcap"),
                (1, "exists already", *RUN, "a.yml", "--checkpoint", "new", "-d", "r.mcap"),
                (1, twice, *RUN, "a.yml", "-d", "r.mcap", "--trace", "r.mcap"),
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
                (3, "is left as it was", *RUN, "fails.xml", "--save-map", "m.yaml"),
                (3, "cannot hold a backslash", *RUN, "a.yml", "--save-map", "a\\b.yaml")]:
            with self.subTest(arguments):
                self.assertIn(words, self.expect(status, *arguments).stderr)
                self.assertEqual(self.files(), before)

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
