"""The map is the user's data: a run loses none of it."""

import cmath
import json
import math

from support import EXAMPLES, STORED, TestCase, fsmbot

EXPLORER = EXAMPLES / "agents" / "explorer.yml"
SMALLER_GRID = STORED / "smaller-grid"
WALL, FLOOR, UNKNOWN = 0, 254, 205
SIDE = 60
YAML = ("image: %s.pgm\nresolution: 0.1\norigin: [%s]\nnegate: 0\noccupied_thresh: 0.65\n"
        "free_thresh: 0.196\n")
IDLE = "flow: {entry: a, states: {a: {class: Passive}}}"
HALL = "{class: MapBuilder, shapes: [{radius: 0.1, components: [rect: {corner: [-1, -2], " \
       "size: [12, 4]}]}]}"
GO = """<root BTCPP_format="4"><BehaviorTree ID="Go"><Sequence>
<ComputePathToPose goal="%s" path="{path}"/><FollowPath path="{path}"/>
</Sequence></BehaviorTree></root>"""


class UsersMap(TestCase):
    def write_room(self, name, has_glass, origin="-3, -3, 0"):
        """6 m square. The glass runs along y = 1, from the left wall to x = 1.5."""
        self.write(f"{name}.pgm", b"P5\n60 60\n255\n" + bytes(
            WALL if {x, y} & {0, SIDE - 1} or (has_glass and y == 19 and x < 45) else FLOOR
            for y in range(SIDE) for x in range(SIDE)))
        return self.write(f"{name}.yaml", YAML % (name, origin))

    def greys(self, name):
        return (self.folder / f"{name}.pgm").read_bytes().split(b"\n", 3)[3]

    def test_a_loaded_map_is_saved_as_it_was_whatever_the_robot_sees_and_forgets(self):
        self.write_room("world", False)
        self.write("modeller.yml", "{class: WorldModeller, echoPersistence: 20000, "
                                   "radarCleanInterval: 20000}")
        self.write("executor.yml", "modeller: modeller.yml")
        self.write("clear.yml", "flow: {entry: a, states: {a: {class: Mapping, transitions: "
                                "{.*: {to: b}}}, b: {class: ClearMap, transitions: "
                                "{.*: {to: a}}}}}")
        for options in [(EXPLORER,), (EXPLORER, "-c", "executor.yml"), ("clear.yml",)]:
            self.write_room("home", True)
            before = self.greys("home")
            found = self.run_json("--world", "world.yaml", "--map", "home.yaml", "--save-map",
                                  "home.yaml", "-t", 7300, "--agent", *options)
            self.assertEqual(self.greys("home"), before)
            self.assertEqual(found["map"]["unknown"], 0)
            self.assertGreaterEqual(found["map"]["hindered"], before.count(WALL))

    def test_the_robot_goes_round_glass_that_it_has_looked_through(self):
        self.write_room("world", False)
        self.write_room("home", True)
        self.write("go.xml", (GO % "0;2").replace("<Sequence>", "<Sequence><Mapping/><Mapping/>"))
        found = self.run_json("--world", "world.yaml", "--map", "home.yaml", "--agent", "go.xml")
        self.assertEqual(found["status"], "SUCCESS")
        self.assertGreater(found["distance_m"], 4)

    def test_it_is_revised_on_request(self):
        self.write_room("world", False)
        self.write_room("home", True)
        self.run_json("--world", "world.yaml", "--map", "home.yaml", "--save-map", "home.yaml",
                      "--revise-map", "-t", 600, "--agent", EXPLORER)
        self.assertEqual(self.greys("home")[19 * SIDE + 20:][:20], bytes([FLOOR] * 20))

    def test_a_checkpoint_does_not_undo_an_edit_of_the_map(self):
        options = ("--agent", EXPLORER, "-t", 60, "--map", "home.yaml", "--save-map", "home.yaml")
        for had_glass in False, True:
            self.write_room("home", had_glass)
            self.run_json(*options, "--checkpoint", "c", "--overwrite")
            self.run_json(*options, "--resume", "c")
            self.write_room("home", not had_glass)
            edited = self.greys("home")
            refusal = self.expect(1, "run", *options, "--resume", "c")
            self.assertIn("has another map", refusal.stderr)
            self.assertEqual(self.greys("home"), edited)

    def test_an_explored_map_stays_known(self):
        early, late = (self.run_json("--agent", EXPLORER, "-t", seconds)["map"]["unknown"]
                       for seconds in (3500, 7300))
        self.assertLessEqual(late, early)
        self.assertLess(late, 0.4 * 125 * 125)

    def test_a_modellers_persistence_holds_for_the_run_and_the_save_has_it_all(self):
        self.write("modeller.yml", "{class: WorldModeller, echoPersistence: 60000, "
                                   "radarCleanInterval: 60000}")
        self.write("executor.yml", f"{{modeller: modeller.yml, agent: '{EXPLORER}'}}")
        found = self.run_json("-t", 3600, "--save-map", "m.yaml")
        self.assertGreater(found["map"]["unknown"], 0.6 * 125 * 125)
        self.assertLess(self.greys("m").count(UNKNOWN), found["map"]["unknown"] - 1000)

    def test_a_floor_plan_sizes_the_map(self):
        self.write("hall.yml", HALL)
        self.write("robot.yml", "{class: SimRobot, mapFiles: [hall.yml]}")
        self.write("go.xml", GO % "9;0")
        for option, file in ("--world", "hall.yml"), ("--robot", "robot.yml"):
            found = self.run_json("--agent", "go.xml", option, file)
            self.assertEqual(found["status"], "SUCCESS")
            self.assertGreater(found["distance_m"], 8.5)

    def test_the_summary_says_why_there_was_no_path(self):
        self.write("go.xml", GO % "9;0")
        self.assertIn("found no path: the goal is off the map",
                      self.expect(1, "run", "--agent", "go.xml").stdout)
        found = json.loads(self.expect(1, "run", "--agent", "go.xml", "--json").stdout)
        self.assertEqual(found["plan_failure"], "the goal is off the map")

    def test_a_checkpoint_of_release_0_1_0_goes_on_with_its_smaller_grid(self):
        options = ("-c", SMALLER_GRID / "executor.yml", "--world", SMALLER_GRID / "hall.yml")
        for origin in SMALLER_GRID / "checkpoint.snapshot", "again":
            found = self.run_json(*options, "--resume", origin, "--checkpoint", "again", "-t", 0)
            self.assertEqual(found["map"], json.loads((SMALLER_GRID / "map.json").read_text()))

    def test_the_yaw_of_the_origin_turns_the_map(self):
        yaw = 0.6
        self.write_room("turned", True, f"1, 2, {yaw}")

        def place(x, y):
            return (f"{1 + x * math.cos(yaw) - y * math.sin(yaw)},"
                    f"{2 + x * math.sin(yaw) + y * math.cos(yaw)}")

        found = json.loads(self.expect(0, "plan", "turned.yaml", "--json", "--from", place(1, 3),
                                       "--to", place(1, 5)).stdout)
        self.assertAlmostEqual(found["length"], 2 * math.hypot(3.5, 1), delta=0.5)
        self.expect(1, "plan", "turned.yaml", "--from", "6,2.5", "--to", "6.5,2.5")
        self.write("q.scen", "version 1\n0\tturned\t60\t60\t1\t1\t11\t1\t10\n")
        result = self.expect(0, "plan", "turned.yaml", "--json", "--scen", "q.scen")
        self.assertEqual(json.loads(result.stdout)["path"], [[1.5, 1.5], [11.5, 1.5]])

    def test_a_gap_of_one_pixel_stays_open_in_a_turned_map(self):
        self.write("gap.pgm", "P2 3 3 1  1 1 1  0 1 0  1 1 1")
        self.write("gap.yaml", (YAML % ("gap", "0, 0, 0.7854")).replace("0.1\n", "1\n"))
        self.expect(0, "plan", "gap.yaml", "--from", "0,0.7", "--to", "0,3.5", "--radius", 0.4)

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_a_map_with_a_yaw_or_with_shades_outlasts_any_number_of_saves(self):
        self.write("idle.yml", IDLE)
        self.write_room("world", False)
        for origin, mode in ("-3, -3, 0.3", "trinary"), ("-3, -3, 0", "scale"):
            self.write_room("home", True, origin)
            image = bytearray((self.folder / "home.pgm").read_bytes())
            image[-3 * SIDE + 2:-3 * SIDE + 9] = range(125, 132)
            self.write("home.pgm", bytes(image))
            self.write("home.yaml", f"# Mine.\nmode: {mode}\nfloor: 2\n" + YAML % ("home", origin))
            before = self.files()
            for _ in range(3):
                self.run_json("--agent", "idle.yml", "--world", "world.yaml", "--map", "home.yaml",
                              "--save-map", "home.yaml", "-t", 1)
                self.assertEqual(self.files(), before)

    def test_what_is_explored_on_a_turned_map_is_saved_in_the_maps_own_pixels(self):
        x, y = 3 * math.cos(0.6) - 3 * math.sin(0.6), 3 * math.sin(0.6) + 3 * math.cos(0.6)
        self.write_room("world", False, f"{-x}, {-y}, 0.6")
        whole = self.greys("world")
        hidden = [i for i in range(SIDE * SIDE) if 40 <= i % SIDE < 50 and 25 <= i // SIDE < 35]
        self.write("home.pgm", b"P5\n60 60\n255\n" + bytes(
            UNKNOWN if i in hidden else grey for i, grey in enumerate(whole)))
        description = YAML % ("home", f"{-x}, {-y}, 0.6")
        self.write("home.yaml", description)
        self.write("look.yml", "flow: {entry: a, states: {a: {class: Mapping}}}")
        self.run_json("--agent", "look.yml", "--world", "world.yaml", "--map", "home.yaml",
                      "--save-map", "new.yaml", "-t", 120)
        self.assertEqual(self.greys("new"), whole)
        self.assertEqual((self.folder / "new.yaml").read_text(),
                         description.replace("home.pgm", "'new.pgm'"))

    def test_what_a_killed_save_has_left_does_not_block_the_next_and_is_cleared_away(self):
        run = ("run", "--agent", self.write("idle.yml", IDLE), "--map", "home.yaml", "--save-map",
               "home.yaml", "-t", 0)
        self.write_room("home", False)
        for number in 1, 2, 3:
            self.write_room(f"home.saving-{number}", True).replace(self.folder / "home.yaml")
        newest = self.greys("home.saving-3")
        self.write("home.yaml.part", "image: ho")
        self.expect(0, *run)
        self.assertEqual(set(self.files()), {"idle.yml", "home.yaml", "home.pgm"})
        self.assertEqual(self.greys("home"), newest)
        self.write_room("other.saving-1", False).replace(self.folder / "home.yaml")
        self.assertIn("home.pgm: error: it exists already", self.expect(1, *run).stderr)

    def test_a_yaw_narrows_a_door_by_at_most_7_cm_or_a_warning_says_by_how_much(self):
        def plan(side, yaw, radius):
            rows = [bytes([FLOOR] * side)] * 20
            rows[10] = bytes([WALL] * 7 + [FLOOR] * 6 + [WALL] * (side - 13))
            self.write("door.pgm", b"P5 %d 20 255 " % side + b"".join(rows))
            self.write("door.yaml", YAML % ("door", f"0, 0, {yaw}"))
            ends = [complex(1, y) * cmath.rect(1, yaw) for y in (0.45, 1.5)]
            return fsmbot("plan", "door.yaml", "--radius", radius, "--from", "{0.real},{0.imag}"
                          .format(ends[0]), "--to", "{0.real},{0.imag}".format(ends[1]),
                          cwd=self.folder)

        # The door is 0.6 m wide. The planner itself needs up to a cell more than the radius.
        for side, yaw in (20, 0.3), (20, 0.785), (20, -2), (1000, 0.785):
            passed = plan(side, yaw, (0.6 - 0.07) / 2 - 0.025)
            self.assertEqual((passed.returncode, passed.stderr), (0, ""))
            self.assertEqual(plan(side, yaw, 0.301).returncode, 1)
        self.assertRegex(plan(4000, 0.1, 0.1).stderr, r"up to 0.28 m narrower.*\[coarse-map\]")

    def test_every_label_in_view_is_kept(self):
        ring = [(2.5 * math.cos(i * math.tau / 60), 2.5 * math.sin(i * math.tau / 60))
                for i in range(60)]
        self.write("ring.yml", json.dumps({"class": "MapBuilder", "shapes": [
            {"radius": 0.05, "label": f"L{i}", "components": [{"singles": [at]}]}
            for i, at in enumerate(ring)]}))
        self.write("look.yml", "flow: {entry: a, states: {a: {class: Mapping, transitions: "
                               "{completed: {to: a}}}}}")
        found = self.run_json("--agent", "look.yml", "--world", "ring.yml", "-t", 300, "--robot",
                              self.write("robot.yml", "{class: SimRobot, cameraFOV: 120}"))
        labels = {label["name"]: label["position"] for label in found["map"]["labels"]}
        self.assertEqual(len(labels), len(ring))
        self.assertLess(max(math.dist(labels[f"L{i}"], at) for i, at in enumerate(ring)), 0.2)
