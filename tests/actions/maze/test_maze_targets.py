"""How often the second run takes a shortest route, with the command's default noise."""

import json
import sys

from mazes import Maze, contest_answers, generate
from support import DataTestCase, TestCase, fsmbot, in_parallel, seeds, soak, stride


def failures_among(title, runs, *options):
    """Each run is a file, its maze and a seed. Returns those that missed the shortest route."""
    def is_missed(run):
        path, maze, seed = run
        result = fsmbot("maze", path, "--json", "--seed", seed, *options)
        return result.returncode != 0 or not maze.is_shortest(json.loads(result.stdout)["route"])

    misses = in_parallel(is_missed, runs)
    missed = [(path.name, seed) for (path, _, seed), miss in zip(runs, misses) if miss]
    print(f"{title}: {len(runs) - len(missed)} of {len(runs)} shortest", file=sys.stderr)
    return missed


class ContestMazes(DataTestCase):
    def runs(self, chosen_seeds):
        answers = contest_answers()
        self.assertEqual(len(answers), 25)
        mazes = {path: Maze.unmarked(path.read_text()) for path in answers}
        for path, maze in mazes.items():
            self.assertEqual(maze.shortest_moves(), int(answers[path]["shortest_moves"]))
        runs = [(path, maze, seed) for path, maze in mazes.items() for seed in chosen_seeds]
        return runs

    def test_all_with_the_default_seed(self):
        self.assertEqual(failures_among("contest, seed 0", self.runs([0])[::stride(25)]), [])

    @soak
    def test_95_per_cent_over_further_seeds(self):
        runs = self.runs(range(1, 1 + seeds(20, least=4)))
        missed = failures_among("contest, further seeds", runs)
        self.assertLessEqual(len(missed), 0.05 * len(runs), missed)

    def test_sampling_goes_where_the_left_hand_rule_goes(self):
        answers = contest_answers()
        for path, _, _ in self.runs([0])[::stride(25)]:
            result = json.loads(fsmbot("maze", path, "--json", "--strategy", "sampling").stdout)
            moves = str(result["explore_moves"]) if result["solved"] else "-"
            self.assertEqual(moves, answers[path]["left_hand_moves"], path.name)
            if not result["solved"]:
                self.assertIn("no route", result["reason"])


class GeneratedMazes(TestCase):
    def runs(self, mazes):
        return [(self.write(f"{seed}.txt", maze.text()), maze, seed)
                for seed, maze in enumerate(mazes)]

    @soak
    def test_sampling_on_95_of_100_without_loops(self):
        mazes = [generate(seed, 8 + seed % 9, 8 + seed // 9 % 9) for seed in range(100)]
        self.assertGreaterEqual(min(maze.dead_ends() for maze in mazes), 5)
        missed = failures_among("sampling", self.runs(mazes), "--strategy", "sampling")
        self.assertLessEqual(len(missed), 0.05 * len(mazes), missed)

    def test_graph_with_loops_and_marks(self):
        mazes = [generate(seed, 5 + seed % 7, 11 - seed % 5, loops=seed + 5)
                 for seed in range(40)]
        mazes += [generate(seed, 32, 32, loops=80) for seed in range(2)]
        self.assertEqual(failures_among("graph, generated", self.runs(mazes)[::stride(21)]), [])

    def test_the_longest_straight_before_a_branch(self):
        maze = Maze(2, 32)
        maze.join(*[(0, y) for y in range(32)])
        maze.join((0, 30), (1, 30), (1, 29))
        maze.goals = {(1, 29)}
        runs = self.runs([maze] * seeds(2))
        for options in ([], ["--strategy", "sampling"], ["--slip", 0, "--wheel-error", 0]):
            self.assertEqual(failures_among("straight", runs, *options), [])
