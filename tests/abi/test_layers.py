"""The includes of lib/ and tools/ against the table of layers in doc/architecture.md."""

import fnmatch
import re

from support import ROOT, TestCase

LIB = ROOT / "lib"
TABLE = (ROOT / "doc" / "architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
ROWS = [re.findall(r"`lib/([^`]+)`", row) for row in re.findall(r"^\| (`lib/.*?) \|", TABLE, re.M)]


def layer_of(path):
    """The last row that names the file or its folder."""
    rows = [n for n, row in enumerate(ROWS) if any(fnmatch.fnmatch(path, p + "*") for p in row)]
    return rows[-1] if rows else None


def includes_in(folder):
    for file in sorted(folder.rglob("*.[ch]")):
        for included in re.findall(r'^#include "(.*)"', file.read_text(), re.M):
            yield str(file.relative_to(folder)), included


def climbs(includes):
    return [(file, other) for file, other in includes if layer_of(other) > layer_of(file)]


class Layers(TestCase):
    def test_every_file_has_a_layer_and_includes_from_none_below(self):
        files = [str(file.relative_to(LIB)) for file in LIB.rglob("*.[ch]")]
        self.assertGreater(len(files), 200)
        self.assertEqual([file for file in files if layer_of(file) is None], [])
        self.assertEqual(climbs(includes_in(LIB)), [])

    def test_an_include_from_below_is_found(self):
        wrong = [("engine/run.c", "tree/tick.h"), ("maze/chart.c", "load/load.h")]
        self.assertEqual(climbs(wrong + [("maze/maze_file.c", "load/load.h")]), wrong)

    def test_only_the_emulator_reaches_past_the_public_api(self):
        private = {
            (file, other) for file, other in includes_in(ROOT / "tools") if (LIB / other).exists()
        }
        emulator = "wheelly/emulator.h"
        self.assertEqual(private, {(emulator, "wheelly/broker.h"), (emulator, "wheelly/stream.h")})
