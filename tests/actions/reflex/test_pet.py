"""The shipped pet under `fsmbot run`, and what it keeps of its learning."""

import json

from support import EXAMPLES, TestCase

PET = EXAMPLES / "reflexes"


class Pet(TestCase):
    def run_pet(self, status, *arguments, seconds=90):
        files = ["--agent", PET / "pet.yml", "--robot", PET / "robot.yml"]
        return self.expect(status, "run", *files, "--strict", "--json", "-t", seconds, *arguments)

    def summary(self, *arguments, seconds=90):
        return json.loads(self.run_pet(0, *arguments, seconds=seconds).stdout)

    def test_the_seed_decides_the_choices(self):
        def scores(seed):
            variables = self.summary("--seed", seed, seconds=0)["variables"]
            return [variables[plan + ".score"] for plan in ("explore", "findPeople", "play", "nap")]

        self.assertEqual(scores(1), scores(1))
        self.assertNotEqual(scores(1), scores(2))

    def test_learning_carries_over_from_run_to_run(self):
        first = self.summary("--learning", "learned.json")["variables"]
        saved = json.loads((self.folder / "learned.json").read_text())["variables"]
        self.assertEqual(saved, {name: first[name] for name in saved})
        self.assertTrue(any(name.endswith(".value") and saved[name] != 0 for name in saved))
        second = self.summary("--learning", "learned.json", seconds=0)["variables"]
        self.assertEqual(saved, {name: second[name] for name in saved})
        self.assertEqual([path.name for path in self.folder.iterdir()], ["learned.json"])

    def test_a_damaged_or_newer_file_is_reported_and_left_alone(self):
        for text, complaint in [
            ('{"class": "Learning", "version": 1, "variables": {"play.va', "learned.json:1:"),
            ('{"class": "Learning", "version": 2}', "[version]"),
            ("", "learned.json"),
        ]:
            path = self.write("learned.json", text)
            result = self.run_pet(1, "--learning", "learned.json")
            self.assertIn(complaint, result.stderr)
            self.assertEqual((result.stdout, path.read_text()), ("", text))

    def test_a_file_that_cannot_be_saved_is_reported_before_the_run(self):
        result = self.run_pet(1, "--learning", "absent/learned.json")
        self.assertIn("cannot write 'absent/learned.json'", result.stderr)
        self.assertEqual(result.stdout, "")
