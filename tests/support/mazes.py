"""Mazes for the tests, and a breadth-first search that owes nothing to the library."""

import collections
import csv
import random

from support import DATA

CONTEST = DATA / "mazes"


def contest_answers():
    """Each contest file's path, with its row of the table of answers."""
    with open(CONTEST / "shortest.tsv", encoding="utf-8") as table:
        return {CONTEST / row["file"]: row for row in csv.DictReader(table, delimiter="\t")}


class Maze:
    """`exits` maps each cell to the cells that it is joined to."""

    def __init__(self, width, height):
        self.width, self.height = width, height
        self.exits = {(x, y): set() for x in range(width) for y in range(height)}
        self.start = (0, 0)
        self.goals = {(x, y) for x in ((width - 1) // 2, width // 2)
                      for y in ((height - 1) // 2, height // 2)}

    @classmethod
    def unmarked(cls, text):
        rows = [row for row in text.splitlines() if row[:1] in ("o", "|")]
        maze = cls(len(rows[0]) // 4, len(rows) // 2)
        for x, y in maze.exits:
            row = 2 * (maze.height - y) - 1
            if rows[row][4 * x + 4] == " ":
                maze.join((x, y), (x + 1, y))
            if rows[row - 1][4 * x + 2] == " ":
                maze.join((x, y), (x, y + 1))
        return maze

    def join(self, *cells):
        for one, other in zip(cells, cells[1:]):
            self.exits[one].add(other)
            self.exits[other].add(one)

    def around(self, cell):
        x, y = cell
        return [c for c in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)) if c in self.exits]

    def dead_ends(self):
        return sum(len(exits) == 1 and cell != self.start and cell not in self.goals
                   for cell, exits in self.exits.items())

    def shortest_moves(self):
        moves = {self.start: 0}
        queue = collections.deque(moves)
        while queue:
            cell = queue.popleft()
            if cell in self.goals:
                return moves[cell]
            for other in self.exits[cell] - moves.keys():
                moves[other] = moves[cell] + 1
                queue.append(other)
        return None

    def is_shortest(self, route):
        cells = [tuple(cell) for cell in route]
        return (len(cells) - 1 == self.shortest_moves() and cells[0] == self.start
                and cells[-1] in self.goals
                and all(b in self.exits[a] for a, b in zip(cells, cells[1:])))

    def text(self, marked=True):
        def mark(cell):
            return "S" if cell == self.start else "G" if cell in self.goals else " "

        rows = []
        for y in reversed(range(self.height)):
            cells = [(x, y) for x in range(self.width)]
            rows.append("o" + "".join("   o" if (x, y + 1) in self.exits[x, y] else "---o"
                                      for x, _ in cells))
            rows.append("|" + "".join(f" {mark((x, y)) if marked else ' '} "
                                      + (" " if (x + 1, y) in self.exits[x, y] else "|")
                                      for x, _ in cells))
        return "\n".join(rows + ["o" + "---o" * self.width, ""])


def generate(seed, width, height, loops=0):
    """A random maze with its start and its one goal anywhere. Odd seeds give long passages, and
    even ones many junctions."""
    chance = random.Random(seed)
    maze = Maze(width, height)
    cells = sorted(maze.exits)
    growing = [chance.choice(cells)]
    reached = set(growing)
    while growing:
        cell = growing[-1] if seed % 2 else chance.choice(growing)
        fresh = [other for other in maze.around(cell) if other not in reached]
        if fresh:
            growing.append(chance.choice(fresh))
            reached.add(growing[-1])
            maze.join(cell, growing[-1])
        else:
            growing.remove(cell)
    for _ in range(loops):
        cell = chance.choice(cells)
        maze.join(cell, chance.choice(maze.around(cell)))
    maze.start, goal = chance.sample(cells, 2)
    maze.goals = {goal}
    return maze
