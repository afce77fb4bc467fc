"""The commands on logs of real buildings, scored against relations that people checked by hand."""

import json
import subprocess
import sys

from support import BUILD, DATA, DataTestCase, soak

LASER = DATA / "laser"
GMAPPING = LASER / "fr101-keyframes.gmapping.tum"
FR101 = LASER / "fr101-keyframes.clf.gz"


class RealLogs(DataTestCase):
    def score(self, reference):
        command = [sys.executable, DATA.parent / "tools/score_trajectory.py", "a.tum", reference]
        return json.loads(subprocess.check_output([*command, "--json"], cwd=self.folder))

    def assert_mapped(self, name, metres, degrees):
        self.expect(0, "slam", LASER / f"{name}.clf.gz", "--trajectory", "a.tum", "--plot", "a.svg")
        score = self.score(LASER / f"{name}.relations")
        self.assertEqual(score["covered"], 1)
        self.assertLessEqual(score["trans_m"], metres, score)
        self.assertLessEqual(score["rot_deg"], degrees, score)
        self.assertLess((self.folder / "a.svg").stat().st_size, 400000)

    def draw_fr101(self):
        subprocess.run([BUILD / "tests/draw-map", FR101, GMAPPING, "2", "fr101.yaml"],
                       cwd=self.folder, check=True)

    def test_fr101_is_mapped(self):
        self.expect(0, "slam", FR101, "--trajectory", "a.tum")
        score = self.score(GMAPPING)
        self.assertEqual(score["covered"], 1)
        self.assertLessEqual(score["ate_rmse_m"], 0.06)

    def test_csail_is_mapped(self):
        self.assert_mapped("csail", 0.033, 0.42)

    @soak
    def test_intel_is_mapped(self):
        self.assert_mapped("intel", 0.023, 0.45)

    @soak
    def test_killian_is_mapped(self):
        self.assert_mapped("killian", 0.05, 0.5)

    def test_fr101_is_localized_with_no_start(self):
        self.draw_fr101()
        self.expect(0, "localize", FR101, "--map", "fr101.yaml", "--trajectory", "a.tum")
        score = self.score(GMAPPING)
        self.assertGreater(score["covered"], 0.95)
        self.assertLessEqual(score["ate_rmse_m"], 0.04)

    @soak
    def test_csail_is_not_found_on_the_map_of_fr101(self):
        self.draw_fr101()
        result = self.expect(0, "localize", LASER / "csail.clf.gz", "--map", "fr101.yaml", "--json")
        summary = json.loads(result.stdout)
        self.assertLess(summary["located"], 0.05 * summary["scans"])
