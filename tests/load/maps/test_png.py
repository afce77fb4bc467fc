"""ROS maps whose image is a PNG."""

import json
import struct

from pictures import COLOUR, COLOUR_ALPHA, GREY, GREY_ALPHA, PALETTE, chunk, png, read_png
from support import TestCase, fsmbot

PLAN = ["#.?......#.", "..#?.....?.", ".........##", "?#.........", "....#?.....", "#.........?"]
GREYS = {"#": 0, ".": 254, "?": 205}
YAML = "{image: %s, resolution: 1, origin: [50, 50, 0], negate: 0, occupied_thresh: 0.65, " \
       "free_thresh: 0.25}"


def drawn(pixels, *arguments, **options):
    return png([[pixels[cell] for cell in row] for row in PLAN], *arguments, **options)


class Png(TestCase):
    def open_cells(self, unknown):
        """A query from a cell to itself has an answer only if the cell is open."""
        self.write("q.scen", "version 1\n" + "".join(
            f"0\tin\t11\t6\t{x}\t{y}\t{x}\t{y}\t0\n" for y in range(6) for x in range(11)))
        lines = fsmbot("plan", "in.yaml", "--scen", "q.scen", "--json", "--unknown", unknown,
                       cwd=self.folder).stdout.splitlines()
        return [json.loads(line)["status"] == "completed" for line in lines]

    def test_every_kind_reads_as_the_same_map(self):
        grey = {cell: (level,) for cell, level in GREYS.items()}
        palette = chunk(b"PLTE", bytes([0, 0, 0, 254, 254, 254, 255, 255, 255]))
        for name, image in {
                "grey": drawn(grey),
                "interlaced": drawn(grey, interlaced=True),
                "with a gamma": drawn(grey, chunks=chunk(b"gAMA", struct.pack(">I", 100000))),
                "of 16 bits": drawn({c: (257 * v,) for c, v in GREYS.items()}, GREY, 16),
                "of 2 bits": drawn({"#": (0,), ".": (3,), "?": (2,)}, GREY, 2),
                "in colour": drawn({"#": (90, 0, 0), ".": (255, 240, 255), "?": (0, 255, 128)},
                                   COLOUR),
                "opaque": drawn({c: (v, v, v, 255) for c, v in GREYS.items()}, COLOUR_ALPHA),
                "clear": drawn({"#": (0, 255), ".": (254, 255), "?": (255, 0)}, GREY_ALPHA),
                "from a palette": drawn({"#": (0,), ".": (1,), "?": (2,)}, PALETTE, 4,
                                        chunks=palette + chunk(b"tRNS", bytes([255, 255, 0])))
        }.items():
            with self.subTest(name):
                self.write("in.png", image)
                self.write("in.yaml", YAML % "in.png")
                self.assertEqual(self.open_cells("blocked"), [c == "." for c in "".join(PLAN)])
                self.assertEqual(self.open_cells("free"), [c != "#" for c in "".join(PLAN)])

    def test_a_save_repaints_only_the_pixels_that_have_changed(self):
        note = chunk(b"tEXt", b"Comment\0the ground floor")
        palette = chunk(b"PLTE", bytes([9, 0, 0, 250, 251, 252, 1, 2, 3]))
        colour = {"#": (9, 0, 0, 255), ".": (250, 251, 252, 255), "?": (1, 2, 3, 7)}
        grey = {"#": (9,), ".": (250,), "?": (128,)}
        deep = {"#": (999,), ".": (65000,), "?": (30000,)}
        self.write("a.yml", "flow: {entry: a, states: {a: {class: Passive}}}")
        self.write("blind.yml", "{class: Robot, radius: 0.1, track: 0.15, maxSpeed: 0.3}")
        self.write("in.yaml", YAML % "in.png")
        run = ("run", "--agent", "a.yml", "--robot", "blind.yml", "-t", 1, "--map", "in.yaml",
               "--save-map", "in.yaml")
        for image, pixels, floor, form in [
                (drawn(grey, chunks=note), grey, (254,), (GREY, 8)),
                (drawn(deep, GREY, 16, chunks=note), deep, (254 * 257,), (GREY, 16)),
                (drawn(colour, COLOUR_ALPHA, chunks=note), colour, (254, 254, 254, 255),
                 (COLOUR_ALPHA, 8)),
                (drawn({"#": (0,), ".": (1,), "?": (2,)}, PALETTE, 2,
                       chunks=note + palette + chunk(b"tRNS", bytes([255, 255, 7]))), colour,
                 (254, 254, 254, 255), (COLOUR_ALPHA, 8))]:
            path = self.write("in.png", image)
            self.expect(0, *run)
            self.assertEqual(path.read_bytes(), image)
            # The robot stands on an unknown pixel, which so becomes floor.
            self.expect(0, *run, "--start", "52.5,55.5")
            wanted = [[pixels[cell] for cell in row] for row in PLAN]
            wanted[0][2] = floor
            self.assertEqual(read_png(path.read_bytes()), (wanted, *form))
            self.assertIn(note, path.read_bytes())
            self.assertEqual((self.folder / "in.yaml").read_text(), YAML % "in.png")

    def test_a_bad_image_is_refused_with_the_cause(self):
        whole = png([[(0,)] * 4] * 4)
        for image, words in [(whole[:-20], "cut short"),
                             (whole[:45] + b"!" + whole[46:], "is damaged"),
                             (png([[(0,)]], size=(9000, 1)), "more than 8192 pixels"),
                             (png([[(0,)]], size=(8000, 8000)), "is damaged")]:
            self.write("in.png", image)
            result = self.expect(1, "check", self.write("in.yaml", YAML % "in.png"))
            self.assertRegex(result.stderr, f"in.png: error: .*{words}")
