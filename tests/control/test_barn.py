"""NavigateToPose in some of BARN's worlds. bench/barn.py runs them all, and says why a kinematic
disc gives no BARN result."""

import sys

from support import DATA, FSMBOT, ROOT, DataTestCase, seeds, soak

sys.path.append(str(ROOT / "bench"))
import barn  # noqa: E402


class Barn(DataTestCase):
    def expect_full_marks(self, worlds):
        for world in worlds:
            with self.subTest(world["world"]):
                run = barn.try_world(FSMBOT, world, 1, self.folder)
                self.assertEqual((run.score, run.contacts), (0.5, 0), run)
                self.assertGreater(run.least_gap, 0.03)

    def worlds(self):
        return barn.read_worlds(DATA / "barn" / "worlds.jsonl")

    def test_the_last_world(self):
        self.expect_full_marks(self.worlds()[-1:])

    @soak
    def test_the_worlds_from_the_hardest_down(self):
        self.expect_full_marks(self.worlds()[::-1][1:2 * seeds(25)])
