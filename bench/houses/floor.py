"""A ROS map as plain cells, and the places on it that a small robot can reach."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

Point = tuple[float, float]

FREE, UNKNOWN, SOLID = 254, 205, 0
# A place has this much room around it, and the way there has the second.
PLACE_CLEARANCE, WAY_CLEARANCE = 0.5, 0.33


@dataclass
class Floor:
    origin: Point
    cell: float
    width: int
    height: int
    cells: bytearray  # Row 0 is at the bottom.

    def index(self, point: Point) -> int:
        return (int((point[1] - self.origin[1]) / self.cell) * self.width
                + int((point[0] - self.origin[0]) / self.cell))

    def centre(self, index: int) -> Point:
        row, column = divmod(index, self.width)
        return (self.origin[0] + (column + 0.5) * self.cell,
                self.origin[1] + (row + 0.5) * self.cell)

    def beside(self, cells: set[int]) -> set[int]:
        return {i + step for i in cells for step in (1, -1, self.width, -self.width)}

    def roomy(self, clearance: float) -> set[int]:
        """The cells that have this much free floor all round."""
        reach = math.ceil(clearance / self.cell)
        disc = [y * self.width + x for y in range(-reach, reach + 1)
                for x in range(-reach, reach + 1) if math.hypot(x, y) * self.cell <= clearance]
        free = {i for i, shade in enumerate(self.cells)
                if shade >= FREE and 0 < i % self.width < self.width - 1}
        return free - {i + offset for i in self.beside(free) - free for offset in disc}

    def flood(self, start: int, unvisited: set[int]) -> set[int]:
        """Takes all that is joined to `start` out of `unvisited`, and returns it."""
        front, reached = {start}, set[int]()
        while front:
            reached |= front
            unvisited -= front
            front = self.beside(front) & unvisited
        return reached

    def places_from(self, start: int, way: float = WAY_CLEARANCE) -> set[int]:
        return self.flood(start, self.roomy(way)) & self.roomy(PLACE_CLEARANCE)

    def places(self) -> list[Point]:
        """Those of the largest part of the map that hangs together."""
        unvisited, parts = self.roomy(WAY_CLEARANCE), []
        while unvisited:
            parts.append(self.flood(min(unvisited), unvisited))
        return [self.centre(i) for i in sorted(max(parts, key=len) & self.roomy(PLACE_CLEARANCE))]

    def save(self, path: Path) -> None:
        image = path.with_suffix(".pgm")
        image.write_bytes(f"P5\n{self.width} {self.height}\n255\n".encode()
                          + upside_down(bytes(self.cells), self.width))
        path.write_text(f"image: {image.name}\nresolution: {self.cell}\n"
                        f"origin: [{self.origin[0]:.4f}, {self.origin[1]:.4f}, 0]\n"
                        "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n")


def upside_down(pixels: bytes, width: int) -> bytes:
    return b"".join(pixels[at:at + width] for at in range(len(pixels) - width, -1, -width))


def load(path: Path) -> Floor:
    """Reads a map as ROS's map saver writes it, with a binary PGM."""
    keys = dict(re.findall(r"^(\w+): *(.*\S)", path.read_text(), re.MULTILINE))
    image = (path.parent / keys["image"].strip("'")).read_bytes()
    header = re.match(rb"P5\s+(?:#.*\n)*(\d+)\s+(\d+)\s+255\s", image)
    if not header:
        raise ValueError(f"the image of {path} is no binary PGM")
    x, y, _ = map(float, keys["origin"].strip("[]").split(","))
    width, height = int(header[1]), int(header[2])
    return Floor((x, y), float(keys["resolution"]), width, height,
                 bytearray(upside_down(image[header.end():], width)))
