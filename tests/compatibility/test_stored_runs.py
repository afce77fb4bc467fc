"""A recording and a snapshot of each kind of behaviour, made once and never made again."""

import gzip
import pathlib

from support import TestCase

SAMPLES = pathlib.Path(__file__).parent

# The trace hashes at the end of the recording, and 30 s after the snapshot.
HASHES = {
    "machine": ("61a3e2ca0e4fc16b", "14f82045ab656cab"),
    "tree": ("330a04a531f7a7fe", "7ca23092c32242b2"),
    "list": ("c01a21b0adffbe9d", "88549f6d791d935f"),
    "reflexes": ("7830a659f234bbaa", "08149a8ef75afb2f"),
}


class StoredRuns(TestCase):
    def unpack(self, kind, name):
        return self.write(name, gzip.decompress((SAMPLES / kind / f"{name}.gz").read_bytes()))

    def test_each_recording_replays_exactly(self):
        for kind, (expected, _) in HASHES.items():
            with self.subTest(kind):
                replay = self.expect(0, "replay", self.unpack(kind, "run.mcap"))
                self.assertIn(expected, replay.stdout)

    def test_each_snapshot_goes_on_as_it_did(self):
        for kind, (_, expected) in HASHES.items():
            with self.subTest(kind):
                folder = SAMPLES / kind
                world = ["--world", "world.yml"] if (folder / "world.yml").exists() else []
                summary = self.run_json(
                    "--agent", next(folder.glob("agent.*")), "--robot", "robot.yml", *world,
                    "--resume", self.unpack(kind, "run.snapshot"), "-t", 30, cwd=folder,
                )
                self.assertEqual(summary["trace_hash"], expected)

    # The hash is left open, so that SLAM may be improved.
    def test_a_snapshot_of_slam_goes_on_mapping(self):
        snapshot = self.unpack("slam", "run.snapshot")
        summary = self.run_json("--resume", snapshot, "-t", 20, cwd=SAMPLES / "slam")
        self.assertEqual((summary["localization"], summary["lost_s"]), ("located", 0))
        self.assertGreater(summary["slam"]["scans"], 450)
