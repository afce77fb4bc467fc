"""ROS maps whose image is a PNG."""

import struct

from pictures import COLOUR, COLOUR_ALPHA, GREY, GREY_ALPHA, PALETTE, chunk, png
from support import TestCase

PLAN = ["#.?......#.", "..#?.....?.", ".........##", "?#.........", "....#?.....", "#.........?"]
GREYS = {"#": 0, ".": 254, "?": 205}
YAML = "{image: %s, resolution: 1, origin: [50, 50, 0], negate: 0, occupied_thresh: 0.65, " \
       "free_thresh: 0.25}"


def drawn(pixels, *arguments, **options):
    return png([[pixels[cell] for cell in row] for row in PLAN], *arguments, **options)


class Png(TestCase):
    def test_every_kind_reads_as_the_same_map(self):
        grey = {cell: (level,) for cell, level in GREYS.items()}
        palette = chunk(b"PLTE", bytes([0, 0, 0, 254, 254, 254, 255, 255, 255]))
        self.write("a.yml", "flow: {entry: a, states: {a: {class: Passive}}}")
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
                self.expect(0, "run", "--agent", "a.yml", "-t", 0, "--overwrite", "--map",
                            self.write("in.yaml", YAML % "in.png"), "--save-map", "out.yaml")
                self.assertEqual((self.folder / "out.pgm").read_bytes()[-66:],
                                 bytes(GREYS[cell] for row in PLAN for cell in row))

    def test_a_bad_image_is_refused_with_the_cause(self):
        whole = png([[(0,)] * 4] * 4)
        for image, words in [(whole[:-20], "cut short"),
                             (whole[:45] + b"!" + whole[46:], "is damaged"),
                             (png([[(0,)]], size=(9000, 1)), "more than 8192 pixels"),
                             (png([[(0,)]], size=(8000, 8000)), "is damaged")]:
            self.write("in.png", image)
            result = self.expect(1, "check", self.write("in.yaml", YAML % "in.png"))
            self.assertRegex(result.stderr, f"in.png: error: .*{words}")
