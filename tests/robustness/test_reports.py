"""Faults of the kinds that users of other projects have reported. Each has its own command."""

import os
import shutil
import subprocess

from support import DATA, FSMBOT, DataTestCase


class Reports(DataTestCase):
    def test_each_comes_out_right(self):
        reports = list((DATA / "reports").iterdir())
        self.assertGreaterEqual(len(reports), 13)
        path = f"{FSMBOT.parent}{os.pathsep}{os.environ['PATH']}"
        for report in reports:
            with self.subTest(report.name):
                result = subprocess.run([shutil.which("bash"), "cmd"], cwd=report, text=True,
                                        env={**os.environ, "PATH": path}, capture_output=True)
                self.assertEqual(result.returncode, 0,
                                 (report / "why").read_text() + result.stdout + result.stderr)
