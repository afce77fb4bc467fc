"""A week of exploring and docking."""

import re

from support import EXAMPLES, TestCase, describe, fsmbot, seeds, soak

WEEK = EXAMPLES / "scenarios" / "week"


class Week(TestCase):
    @soak
    def test_every_seed_drives_and_docks_each_day_and_never_runs_flat(self):
        count = seeds(20)
        result = fsmbot("test", "--strict", WEEK / "week.scenario.yml", "--seeds", f"1-{count}",
                        timeout=1800)
        self.assertEqual(result.returncode, 0, describe(result))
        self.assertIn(f"({count} of {count} seeds)", result.stdout)

    def test_the_first_outing_ends_on_the_charger(self):
        text = (WEEK / "week.scenario.yml").read_text()
        text = re.sub(r"\.\./\.\./power|\w+\.yml", lambda name: str(WEEK / name[0]), text)
        text = text.replace("duration: 7d", "duration: 100min").replace("per: 1d", "per: 100min")
        text = text.replace("{min: 200}, dockings: {min: 2}", "{min: 100}, dockings: 1")
        self.expect(0, "test", "--strict", self.write("short.scenario.yml", text), "--seeds", 1)
