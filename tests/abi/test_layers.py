"""The shape of lib/ and tools/. Each check is also shown a fault, which it must find."""

import layers
from support import TestCase

LAYERS = layers.read_layers()
USES = layers.read_uses()


class Layers(TestCase):
    def test_every_folder_of_the_library_is_a_layer(self):
        folders = {layers.layer_of(file) for file in layers.sources() if file.startswith("lib/")}
        self.assertEqual(folders, set(LAYERS))

    def test_calls_are_seen_as_well_as_includes(self):
        self.assertIn(("lib/base/names.c", "lib/base/names.h", "#include"), USES)
        self.assertIn(("lib/base/names.c", "lib/base/memory.c", "fsb_allocate"), USES)

    def test_the_command_keeps_to_the_public_api(self):
        wrong = [("tools/run/summary.c", "lib/engine/run.c", "fsb_run_describe")]
        self.assertEqual(layers.private_uses_by_the_command(USES + wrong), wrong)

    def test_no_layer_uses_one_beside_or_after_it(self):
        wrong = [("lib/map/beam.c", "lib/engine/run.c", "fsmbot_run_map"),
                 ("lib/record/replay.c", "lib/scenario/model.h", "#include")]
        self.assertEqual(layers.uses_against_the_layers(USES + wrong, LAYERS), wrong)

    def test_there_is_no_circle_of_folders(self):
        self.assertEqual(layers.circles(USES, layers.folder_of), [])
        wrong = [("lib/load/text/file.c", "lib/load/maps/pgm.c", "fsb_read_pgm")]
        self.assertEqual(layers.circles(USES + wrong, layers.folder_of),
                         [["lib/load/maps", "lib/load/text"]])

    def test_there_is_no_circle_of_modules(self):
        self.assertEqual(layers.circles(USES, layers.module_of), [])
        wrong = [("lib/base/memory.c", "lib/base/names.c", "fsb_names_add")]
        [circle] = layers.circles(USES + wrong, layers.module_of)
        self.assertLessEqual({"lib/base/memory", "lib/base/names"}, set(circle))

    def test_a_folder_declares_only_what_it_defines(self):
        defined = dict(layers.read_symbols()[0], fsb_names_add="lib/map/beam.c")
        self.assertEqual(list(layers.foreign_declarations(defined)),
                         [("lib/base/names.h", "lib/map/beam.c", "fsb_names_add")])
