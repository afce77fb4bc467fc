"""Trees whose leaves are plugins and other processes, replayed with neither."""

import shlex
import shutil
import sys

from record_support import RecordingTestCase
from support import BUILD, EXAMPLES

OBJECTIVES = EXAMPLES / "objectives"
ERRAND = """<root BTCPP_format="4"><BehaviorTree ID="Errand"><Sequence>
  <SubTree ID="Visit Shelf" shelf="%s"/>
</Sequence></BehaviorTree></root>"""


class Trees(RecordingTestCase):
    def test_a_process_a_plugin_and_a_library(self):
        library = shutil.copytree(OBJECTIVES / "library", self.folder / "library")
        summary = self.record(
            "--agent", self.write("errand.xml", ERRAND % "bolts"), "--library", "library",
            "--plugin", BUILD / "examples" / "objectives" / "creep.so", "--leaf",
            "LookUpShelf=" + shlex.join([sys.executable, str(OBJECTIVES / "look_up_shelf.py")]))
        self.assertEqual(summary["status"], "SUCCESS")
        self.assertAlmostEqual(summary["distance_m"], 0.4, delta=0.1)
        shutil.rmtree(library)
        edited = self.write("errand.xml", ERRAND % "nuts")
        self.assert_replays(summary)
        self.assertIn("enters 'LookUpShelf' with other values in its ports",
                      self.expect(1, "replay", self.file, "--agent", edited, "--library",
                                  OBJECTIVES / "library").stdout)

    def test_navigation_with_recovery(self):
        tree = (EXAMPLES / "trees" / "navigate-with-recovery.xml").read_text()
        summary = self.record("--agent", self.write("tree.xml", tree), "-t", 60)
        self.assertGreater(summary["distance_m"], 0.5)
        self.assert_replays(summary)
