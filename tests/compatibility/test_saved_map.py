"""A map as release 0.1.0 saved it."""

import pathlib

from support import TestCase

SAMPLE = pathlib.Path(__file__).parent / "saved-map"


class SavedMap(TestCase):
    def test_it_opens_whole_and_is_saved_alike(self):
        agent = self.write("idle.yml", "flow: {entry: a, states: {a: {class: Passive}}}")
        blind = self.write("robot.yml", "{class: Robot, radius: 0.1, track: 0.15, maxSpeed: 0.3}")
        options = ("--agent", agent, "--robot", blind, "-t", 0, "--save-map", "room.yaml")
        cells = self.run_json(*options, "--map", SAMPLE / "room.yaml")["map"]
        self.assertEqual((cells["unknown"], cells["empty"], cells["hindered"]), (332, 104, 5))
        self.assertEqual(
            (self.folder / "room.pgm").read_bytes(), (SAMPLE / "room.pgm").read_bytes()
        )
