"""usage: house.py SEED FOLDER [--cell METRES] [--turn DEGREES] [--cluttered]

Makes up a furnished house, the same one for the same seed, and writes it into FOLDER:

  furnished.yaml  a ROS map of it, for --world and for --map
  moved.yaml      the same house after every chair and a third of the rest have been moved
  bare.yaml       its walls alone
  house.json      its rooms and doors, and places that a robot can reach in all three

A corridor runs between two rows of rooms. Each room has a door to it, and some have one to the next
room, which makes loops. The maps show the height of a small robot's sensors, so a table or a chair
is four thin legs. A cluttered house has doors from 0.6 m wide, twice the chairs, and in each large
room a partition at any angle with a gap of 0.6 m in it.
"""

import argparse
import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from floor import FREE, SOLID, UNKNOWN, WAY_CLEARANCE, Floor, Point

WALL = 0.12
LEG = 0.04
MARGIN = 0.5
PLACES_IN_A_ROOM = 3

# Length, depth, and whether it stands on legs.
BY_THE_WALL = [(2.0, 0.9, False), (1.2, 0.6, False), (0.8, 0.35, False), (1.6, 0.45, False),
               (2.0, 1.4, True), (1.3, 0.65, True), (0.45, 0.45, False), (0.3, 0.3, False)]
CHAIR = 0.42
GAP = 0.6


def turned(point: Point, angle: float) -> Point:
    cos, sin = math.cos(angle), math.sin(angle)
    return point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    yaw: float = 0
    has_legs: bool = False

    def at(self, along: float, across: float) -> Point:
        x, y = turned((along, across), self.yaw)
        return self.x + x, self.y + y

    def corners(self, inset: float = 0) -> list[Point]:
        return [self.at(i * (self.width / 2 - inset), j * (self.height / 2 - inset))
                for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))]

    def holds(self, point: Point, margin: float = 0) -> bool:
        x, y = turned((point[0] - self.x, point[1] - self.y), -self.yaw)
        return abs(x) <= self.width / 2 + margin and abs(y) <= self.height / 2 + margin

    def meets(self, other: "Box") -> bool:
        """Two boxes are apart if a side of one has the whole of the other beyond it."""
        for one, two in ((self, other), (other, self)):
            seen = [turned((x - one.x, y - one.y), -one.yaw) for x, y in two.corners()]
            for axis, half in enumerate((one.width / 2, one.height / 2)):
                if min(p[axis] for p in seen) > half or max(p[axis] for p in seen) < -half:
                    return False
        return True

    def solids(self) -> list["Box"]:
        if not self.has_legs:
            return [self]
        return [Box(x, y, LEG, LEG) for x, y in self.corners(inset=LEG)]


@dataclass
class Plan:
    rooms: list[Box]  # The corridor comes first.
    doors: list[Box]


def lay_row(plan: Plan, side: int, dice: random.Random) -> None:
    corridor = plan.rooms[0]
    near, end = corridor.height / 2 + WALL, corridor.width / 2
    left, previous_depth = -end, 0.0
    while left < end:
        right = left + dice.uniform(2.6, 5.5)
        right = end if right > end - 2.4 else right
        depth = dice.uniform(3.0, 5.0)
        plan.rooms.append(Box((left + right) / 2, side * (near + depth / 2), right - left, depth))
        plan.doors.append(Box(dice.uniform(left + 0.7, right - 0.7), side * (near - WALL / 2),
                              dice.uniform(0.8, 1.0), 2 * WALL))
        if previous_depth and dice.random() < 0.5:
            across = near + dice.uniform(0.8, min(depth, previous_depth) - 0.8)
            plan.doors.append(Box(left - WALL / 2, side * across, dice.uniform(0.8, 1.4), 2 * WALL,
                                  math.pi / 2))
        left, previous_depth = right + WALL, depth


def lay_plan(dice: random.Random) -> Plan:
    plan = Plan([Box(0, 0, dice.uniform(9, 16), dice.uniform(1.1, 1.7))], [])
    lay_row(plan, 1, dice)
    lay_row(plan, -1, dice)
    return plan


def by_a_wall(room: Box, piece: Box, dice: random.Random) -> Box:
    side = dice.randrange(4)
    length, depth = (room.height, room.width) if side % 2 else (room.width, room.height)
    yaw = side * math.pi / 2
    x, y = turned((dice.uniform(-0.5, 0.5) * (length - piece.width),
                   (depth - piece.height) / 2 - dice.uniform(0.01, 0.08)), yaw)
    return replace(piece, x=room.x + x, y=room.y + y, yaw=yaw)


def anywhere(room: Box, piece: Box, dice: random.Random) -> Box:
    x, y = room.at(dice.uniform(-0.5, 0.5) * room.width, dice.uniform(-0.5, 0.5) * room.height)
    return replace(piece, x=x, y=y, yaw=dice.uniform(0, math.pi))


def put(piece: Box, room: Box, plan: Plan, pieces: list[Box], dice: random.Random) -> None:
    """Adds it to `pieces` where it is in nobody's way, unless there is no such place."""
    ways = [replace(door, width=door.width + 0.3, height=2.2) for door in plan.doors]
    is_by_wall = (piece.width, piece.height, piece.has_legs) in BY_THE_WALL
    for _ in range(30):
        placed = (by_a_wall if is_by_wall else anywhere)(room, piece, dice)
        if (all(room.holds(corner) for corner in placed.corners())
                and not any(placed.meets(other) for other in ways + pieces)):
            pieces.append(placed)
            return


def furnish(room: Box, plan: Plan, dice: random.Random) -> list[Box]:
    area = room.width * room.height
    wanted = [Box(0, 0, length, depth, 0, has_legs)
              for length, depth, has_legs in dice.sample(BY_THE_WALL, 2 + min(int(area / 7), 4))]
    if area > 13:
        wanted.append(Box(0, 0, dice.uniform(1.0, 1.6), 0.8, 0, True))
    wanted += [Box(0, 0, CHAIR, CHAIR, 0, True)] * dice.randint(1, 1 + int(area / 8))
    pieces: list[Box] = []
    for piece in wanted:
        put(piece, room, plan, pieces, dice)
    return pieces


def rearrange(room: Box, plan: Plan, pieces: list[Box], dice: random.Random) -> list[Box]:
    kept = [piece for piece in pieces if piece.width != CHAIR and dice.random() > 1 / 3]
    for piece in [piece for piece in pieces if piece not in kept]:
        put(piece, room, plan, kept, dice)
    return kept


def clutter(room: Box, plan: Plan, pieces: list[Box], dice: random.Random) -> None:
    if room.width * room.height > 13:
        before = len(pieces)
        put(Box(0, 0, dice.uniform(1.8, 2.6), WALL), room, plan, pieces, dice)
        if len(pieces) > before:
            whole = pieces.pop()
            half = (whole.width - GAP) / 2
            pieces += [Box(*whole.at(side * (GAP + half) / 2, 0), half, WALL, whole.yaw)
                       for side in (-1, 1)]
    for _ in range(dice.randint(1, 3)):
        put(Box(0, 0, CHAIR, CHAIR, 0, True), room, plan, pieces, dice)


class Picture(Floor):
    """A house's map. Its methods take points of the plan, which `turn` sets askew."""

    def __init__(self, plan: Plan, cell: float, turn: float) -> None:
        corners = [turned(corner, turn) for room in plan.rooms for corner in room.corners()]
        x, y = (cell * math.floor((min(p[i] for p in corners) - MARGIN) / cell) for i in (0, 1))
        width, height = (math.ceil((max(p[i] for p in corners) + MARGIN - low) / cell)
                         for i, low in enumerate((x, y)))
        super().__init__((x, y), cell, width, height, bytearray([UNKNOWN]) * (width * height))
        self.turn = turn
        for room in plan.rooms:
            self.fill(room, SOLID, WALL + cell / 4)
        for floor in plan.rooms + plan.doors:
            self.fill(floor, FREE)

    def index(self, point: Point) -> int:
        return super().index(turned(point, self.turn))

    def within(self, box: Box, margin: float) -> Iterator[int]:
        rows, columns = zip(*(divmod(self.index(p), self.width) for p in box.corners(-margin)))
        for row in range(min(rows), max(rows) + 1):
            first = row * self.width
            for index in range(first + min(columns), first + max(columns) + 1):
                if box.holds(turned(self.centre(index), -self.turn), margin):
                    yield index

    def fill(self, box: Box, shade: int, margin: float = 0) -> None:
        for index in self.within(box, margin):
            self.cells[index] = shade

    def add(self, pieces: list[Box]) -> "Picture":
        for solid in (solid for piece in pieces for solid in piece.solids()):
            self.fill(solid, SOLID)
            self.cells[self.index((solid.x, solid.y))] = SOLID
            # No sensor sees into a cupboard.
            if min(solid.width, solid.height) > 5 * self.cell:
                self.fill(solid, UNKNOWN, -1.5 * self.cell)
        return self


def write_house(seed: int, folder: Path, cell: float = 0.05, turn: float = 0,
                is_cluttered: bool = False) -> list[Point]:
    """Returns the places, of which the first is the origin, in the middle of the corridor."""
    dice = random.Random(seed)
    plan = lay_plan(dice)
    if is_cluttered:
        plan.doors = [replace(door, width=dice.choice((GAP, GAP, 0.7, 0.8))) for door in plan.doors]
    before = [furnish(room, plan, dice) for room in plan.rooms[1:]]
    for room, pieces in zip(plan.rooms[1:], before if is_cluttered else []):
        clutter(room, plan, pieces, dice)
    after = [rearrange(room, plan, pieces, dice) for room, pieces in zip(plan.rooms[1:], before)]
    pictures = {"bare": Picture(plan, cell, turn),
                "furnished": Picture(plan, cell, turn).add(sum(before, [])),
                "moved": Picture(plan, cell, turn).add(sum(after, []))}
    origin = pictures["bare"].index((0, 0))
    way = GAP / 2 - cell if is_cluttered else WAY_CLEARANCE
    reached = (pictures["furnished"].places_from(origin, way)
               & pictures["moved"].places_from(origin, way))
    places = [(0.0, 0.0)]
    for room in plan.rooms:
        tried = (anywhere(room, room, dice) for _ in range(100))
        places += [(box.x, box.y) for box in tried
                   if pictures["bare"].index((box.x, box.y)) in reached][:PLACES_IN_A_ROOM]

    def on_map(points: list[Point]) -> list[Point]:
        return [(round(x, 3), round(y, 3)) for x, y in (turned(point, turn) for point in points)]

    folder.mkdir(parents=True, exist_ok=True)
    for name, picture in pictures.items():
        picture.save(folder / f"{name}.yaml")
    (folder / "house.json").write_text(json.dumps({
        "rooms": [on_map(room.corners()) for room in plan.rooms],
        "doors": [on_map([door.at(side * door.width / 2, 0) for side in (-1, 1)])
                  for door in plan.doors],
        "places": on_map(places)}) + "\n")
    return on_map(places)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__.removeprefix("usage: "))
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cell", type=float, default=0.05, help="the maps' cell size")
    parser.add_argument("--turn", type=float, default=0, help="sets the house askew on its maps")
    parser.add_argument("--cluttered", action="store_true", help="adds narrow gaps and more legs")
    given = parser.parse_args()
    if not 0.01 <= given.cell <= 0.1:
        parser.error("--cell must be from 0.01 to 0.1")
    write_house(given.seed, given.folder, given.cell, math.radians(given.turn), given.cluttered)


if __name__ == "__main__":
    main()
