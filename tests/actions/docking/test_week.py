"""A week of exploring and docking."""

import re

from support import EXAMPLES, IS_SLOW_BUILD, TestCase, fsmbot

WEEK = EXAMPLES / "scenarios" / "week"


class Week(TestCase):
    def test_every_seed_drives_and_docks_each_day_and_never_runs_flat(self):
        if IS_SLOW_BUILD:
            self.skipTest("140 days take too long")
        result = fsmbot("test", "--strict", WEEK / "week.scenario.yml", timeout=580)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn("(20 of 20 seeds)", result.stdout)

    def test_the_first_outing_ends_on_the_charger(self):
        text = (WEEK / "week.scenario.yml").read_text()
        text = re.sub(r"\.\./\.\./power|\w+\.yml", lambda name: str(WEEK / name[0]), text)
        text = text.replace("duration: 7d", "duration: 100min").replace("per: 1d", "per: 100min")
        text = text.replace("{min: 200}, dockings: {min: 2}", "{min: 100}, dockings: 1")
        self.expect(0, "test", "--strict", self.write("short.scenario.yml", text), "--seeds", 1)
