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
