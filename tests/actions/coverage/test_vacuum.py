"""The vacuum robot of the examples, on the map that it has just made."""

import shutil

from support import EXAMPLES, TestCase, seeds, soak


class Vacuum(TestCase):
    @soak
    def test_it_maps_the_house_and_lives_two_short_days_there(self):
        for name in ("vacuum", "localization"):
            shutil.copytree(EXAMPLES / name, self.folder / name)
        home = self.folder / "vacuum"
        for name, old, new in (("live.xml", "86400000", "2400000"),
                               ("week.scenario.yml", "duration: 7d", "duration: 79min"),
                               ("week.scenario.yml", "per: 1d", "per: 39min"),
                               ("week.scenario.yml", "s: 7", "s: 2")):
            text = (home / name).read_text()
            self.assertIn(old, text)
            (home / name).write_text(text.replace(old, new))
        self.expect(0, "test", "--strict", "explore.scenario.yml", "--seeds", 1, cwd=home)
        self.expect(0, "run", "--scenario", "explore.scenario.yml", "--save-map", "home.yaml",
                    "--overwrite", cwd=home)
        self.expect(0, "test", "--strict", "week.scenario.yml", "--seeds",
                    f"1-{max(1, seeds(50) // 5)}", cwd=home)
