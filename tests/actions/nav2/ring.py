"""A floor for Nav2's trees: a corridor 2 m wide that runs round a block, with a graph along it."""

import json

from support import EXAMPLES

ROBOT = EXAMPLES / "robots" / "lidar.yml"
ROOM, BLOCK = [-1, -1, 7, 5], [1, 1, 5, 3]
NODES = {10: [0, 0], 11: [3, 0], 12: [6, 0], 13: [6, 4], 14: [3, 4], 15: [0, 4]}
RING = [(10, 11), (11, 12), (12, 13), (13, 14), (14, 15), (15, 10)]
BOTH_WAYS = RING + [(end, start) for start, end in RING]


def graph(edges=BOTH_WAYS, nodes=NODES):
    """An edge is its two ids, which a dictionary of further properties may follow."""
    points = [{"type": "Feature", "properties": {"id": key, "frame": "map"},
               "geometry": {"type": "Point", "coordinates": at}} for key, at in nodes.items()]
    lines = [{"type": "Feature", "geometry": {"type": "MultiLineString"},
              "properties": {"id": 100 + number, "startid": start, "endid": end, **dict(*more)}}
             for number, (start, end, *more) in enumerate(edges)]
    return json.dumps({"type": "FeatureCollection", "features": lines + points}, indent=1)


def write_map(case):
    """Writes the floor as a ROS map, and returns the name of its file."""
    def is_inside(area, x, y):
        return area[0] < x < area[2] and area[1] < y < area[3]

    xs = [-1.175 + 0.05 * column for column in range(168)]
    ys = [5.175 - 0.05 * row for row in range(128)]
    cells = bytes(254 if is_inside(ROOM, x, y) and not is_inside(BLOCK, x, y) else 0
                  for y in ys for x in xs)
    case.write("ring.pgm", b"P5 168 128 255\n" + cells)
    return case.write("ring.yaml", "image: ring.pgm\nresolution: 0.05\norigin: [-1.2, -1.2, 0]\n"
                      "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n").name


def scenario(case, agent, **keys):
    """Writes a scenario whose robot starts at the origin, facing +x. None leaves a key out."""
    floor = write_map(case)
    content = {"agent": str(agent), "robot": str(ROBOT), "world": floor, "map": floor,
               "libraries": ["."], "start": {"at": [0, 0], "yawDeg": 0}, "duration": "3min",
               **keys}
    given = {key: value for key, value in content.items() if value is not None}
    return case.write("ring.scenario.yml", json.dumps(given))
