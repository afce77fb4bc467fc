"""`fsmbot maze`: its results, its files and its refusals."""

import json
from xml.etree import ElementTree

from mazes import Maze, generate
from support import EXAMPLES, STORED, TestCase

LOOPS = EXAMPLES / "maze" / "loops.txt"
BRANCHES = EXAMPLES / "maze" / "branches.txt"
SOLVER = EXAMPLES / "maze" / "solver.yml"
STRATEGIES = ("graph", "sampling")

# Saved by release 0.1.0. Every later one must drive it.
VERSION_1_ROUTE = STORED / "route-version-1.json"


class MazeCommand(TestCase):
    def solve(self, *arguments, status=0):
        result = self.expect(status, "maze", "--json", *arguments)
        self.assertEqual(result.stderr, "")
        return json.loads(result.stdout)

    def test_solves_an_unmarked_maze_with_loops(self):
        result = self.solve(LOOPS)
        self.assertIs(result["solved"], True)
        self.assertTrue(Maze.unmarked(LOOPS.read_text()).is_shortest(result["route"]))
        self.assertGreater(result["explore_moves"], len(result["route"]))
        self.assertRegex(self.expect(0, "maze", LOOPS).stdout,
                         rf"route: +{len(result['route']) - 1} moves .*\nsolved\n")

    def test_the_seed_alone_decides_the_noise(self):
        self.assertEqual(self.solve(BRANCHES), self.solve(BRANCHES, "--seed", 0))
        self.assertNotEqual(self.solve(BRANCHES), self.solve(BRANCHES, "--seed", 1))

    def test_exploring_stops_once_the_route_is_proven(self):
        maze = Maze(12, 2)
        maze.join((0, 0), (0, 1), (1, 1))
        maze.join(*[(x, 0) for x in range(12)])
        maze.goals = {(1, 1)}
        # Two moves to the goal, and three to the one other cell that could be a nearer goal.
        self.assertEqual(self.solve(self.write("m.txt", maze.text()))["explore_moves"], 5)

    def test_a_maze_with_no_route_is_not_solved(self):
        walled_in, with_loops, shut_in = generate(1, 6, 6), generate(2, 6, 6, 12), Maze(4, 4)
        for maze in (walled_in, with_loops):
            for exits in maze.exits.values():
                exits -= maze.goals
            maze.exits[min(maze.goals)].clear()
        for maze in (walled_in, with_loops, shut_in):
            for strategy in STRATEGIES:
                result = self.solve(self.write("m.txt", maze.text()), "--strategy", strategy,
                                    "--save-route", "r.json", status=1)
                self.assertEqual((result["solved"], result["route"]), (False, []))
                self.assertLess(result["explore_time_s"], 300)
                self.assertFalse((self.folder / "r.json").exists())

    def test_a_start_on_the_goal_needs_no_move(self):
        result = self.solve(self.write("m.txt", Maze(2, 2).text(marked=False)))
        self.assertEqual((result["explore_moves"], result["route"]), (0, [[0, 0]]))

    def test_either_strategy_drives_the_route_that_the_other_saved(self):
        for learner, driver in (STRATEGIES, STRATEGIES[::-1]):
            first = self.solve(BRANCHES, "--strategy", learner, "--save-route", "r.json",
                               "--overwrite")
            later = self.solve(BRANCHES, "--strategy", driver, "--route", "r.json", "--seed", 5)
            self.assertEqual((later["explore_moves"], later["route"]), (0, first["route"]))

    def test_a_version_1_route_is_still_driven(self):
        result = self.solve(BRANCHES, "--route", VERSION_1_ROUTE)
        self.assertEqual((len(result["route"]), result["route"][-1]), (16, [5, 4]))

    def test_the_route_of_another_maze_fails(self):
        result = self.solve(LOOPS, "--route", VERSION_1_ROUTE, status=1)
        self.assertEqual(result["reason"], "the robot lost the line")

    def test_the_example_agent_is_the_built_in_one(self):
        self.expect(0, "check", "--strict", SOLVER)
        self.assertEqual(self.solve(BRANCHES, "--agent", SOLVER), self.solve(BRANCHES))

    def test_an_agent_sets_the_strategy_and_its_counts(self):
        def solve_with(agreeing, status):
            text = SOLVER.read_text().replace(
                "&strategy graph", f"&strategy sampling\n      agreeingSamples: {agreeing}")
            return self.solve(BRANCHES, "--agent", self.write("a.yml", text), status=status)

        self.assertEqual(solve_with(3, 0), self.solve(BRANCHES, "--strategy", "sampling"))
        self.assertFalse(solve_with(30, 1)["solved"])

    def test_an_agent_that_never_ends_is_stopped(self):
        text = SOLVER.read_text().replace("noRoute: {to: explore}", "noRoute: {to: drive}")
        maze = self.write("m.txt", "o---o---o\n| S   G |\no---o---o\n")
        result = self.expect(1, "maze", maze, "--agent", self.write("a.yml", text))
        self.assertIn("ran out of time", result.stdout)

    def test_the_plot_shows_both_runs(self):
        result = self.solve(LOOPS, "--plot", "m.svg")
        picture = ElementTree.parse(self.folder / "m.svg").getroot()
        self.assertEqual(len(picture.findall("{*}polyline")), 2)
        self.assertIn(f"exploring: {result['explore_moves']} moves", "".join(picture.itertext()))

    def test_bad_files_are_refused_with_their_place(self):
        rows = LOOPS.read_text().splitlines()
        rows[3] = rows[3][:-4]
        cases = [(self.write("ragged.txt", "\n".join(rows)), "ragged.txt:4:30: error:"),
                 (self.write("wide.txt", Maze(33, 2).text()), "wide.txt:1:130: error:"),
                 (self.write("tall.txt", Maze(2, 33).text()), "tall.txt:66:1: error:"),
                 (self.write("zeros.txt", LOOPS.read_bytes() + bytes(8)), "[encoding]"),
                 ("absent.txt", "cannot open")]
        for path, message in cases:
            result = self.expect(1, "maze", path, "--json")
            self.assertIn(message, result.stderr)
            self.assertEqual(result.stdout, "")
        self.assertIn("ExploreMaze", self.expect(
            1, "maze", LOOPS, "--agent", EXAMPLES / "agents" / "patrol.yml").stderr)
        self.assertIn("cannot write", self.expect(1, "maze", LOOPS, "--plot", "no/m.svg").stderr)
        self.assertIn("cannot write",
                      self.expect(1, "maze", BRANCHES, "--save-route", "no/r.json").stderr)

    def test_wrong_usage(self):
        for arguments in ([], [LOOPS, LOOPS], [LOOPS, "--strategy", "left"], [LOOPS, "--slip", 2],
                          [LOOPS, "--seed", "x"], [LOOPS, "--route", "a", "--save-route", "b"]):
            self.expect(2, "maze", *arguments)
