"""A made-up CARMEN log of a robot that drives round a block, whose true poses are known."""

import cmath
import functools
import math
import random

OUTLINES = [
    [0, 9, 9 + 2j, 10 + 2j, 10 + 7j, 4 + 7j, 4 + 8j, 1 + 8j, 6.5j],
    [3 + 2.5j, 6.5 + 2.5j, 7 + 4.5j, 3 + 4.5j],
    [5 + 0.2j, 5.6 + 0.2j, 5.6 + 0.6j, 5 + 0.6j],
    [0.2 + 3j, 0.7 + 3j, 0.7 + 4j, 0.2 + 4j],
    [8.8 + 6j, 9.4 + 5.6j, 9.7 + 6.4j],
]
WALLS = [(a, b) for outline in OUTLINES for a, b in zip(outline, outline[1:] + outline[:1])]
CORNERS = [1.7 + 1.4j, 8 + 1.4j, 8.3 + 5.7j, 1.7 + 5.7j, 1.7 + 1.4j, 4 + 1.4j]
LASER_OFFSET = 0.2
FIRST_TIME = 1134864629.895182


def cross(a, b):
    return a.real * b.imag - a.imag * b.real


def cast(origin, angle):
    direction, nearest = cmath.rect(1, angle), 81.91
    for a, b in WALLS:
        slant = cross(direction, b - a)
        if slant and 0 <= cross(a - origin, direction) / slant <= 1:
            distance = cross(a - origin, b - a) / slant
            nearest = distance if 0 < distance < nearest else nearest
    return nearest


def true_poses():
    """Each is a place, as a complex number, and a heading."""
    heading = 0
    for start, end in zip(CORNERS, CORNERS[1:]):
        turn = math.remainder(cmath.phase(end - start) - heading, math.tau)
        count = math.ceil(abs(turn) / 0.2)
        yield from ((start, heading + turn * i / count) for i in range(count))
        heading += turn
        count = math.ceil(abs(end - start) / 0.2)
        yield from ((start + (end - start) * i / count, heading) for i in range(count))


TRUTH = list(true_poses())
# Every seventh is earlier than the one before it.
TIMES = [f"{FIRST_TIME + 0.4 * i - 0.5 * (i % 7 == 6):.6f}" for i in range(len(TRUTH))]


@functools.cache
def scans():
    """The FLASER lines. Odometry starts at the true pose, and ends over a metre from it."""
    noise, lines = random.Random(1), []
    place, yaw = TRUTH[0]
    for (true_place, true_yaw), before, time in zip(TRUTH, TRUTH[:1] + TRUTH, TIMES):
        step = (true_place - before[0]) * cmath.rect(1.03, -before[1])
        place += step * cmath.rect(1, yaw)
        yaw += 1.03 * (true_yaw - before[1]) + 0.015 * abs(step)
        origin = true_place + cmath.rect(LASER_OFFSET, true_yaw)
        ranges = (cast(origin, true_yaw + math.radians(i - 90)) + noise.gauss(0, 0.005)
                  for i in range(180))
        poses = (f"{at.real:.6f} {at.imag:.6f} {math.remainder(yaw, math.tau):.6f}"
                 for at in (place + cmath.rect(LASER_OFFSET, yaw), place))
        lines.append(f"FLASER 180 {' '.join(f'{r:.2f}' for r in ranges)} {' '.join(poses)} "
                     f"{time} host 0\n")
    return lines


def as_robot_laser(line):
    words = line.split()
    return " ".join(["ROBOTLASER1 0 -1.570796 3.141593 0.017453293 81.92 0.05 0", *words[1:-9], "0",
                     *words[-9:-3], "0 0 0.5 0.4 1000000", *words[-3:]]) + "\n"


def read_trajectory(path):
    """The poses by the text of their times, in the file's order."""
    rows = [line.split() for line in path.read_text().splitlines()]
    return {time: (complex(float(x), float(y)), 2 * math.atan2(float(qz), float(qw)))
            for time, x, y, _, _, _, qz, qw in rows}


def start_option(index):
    place, yaw = TRUTH[index]
    return f"--start={place.real},{place.imag},{yaw}"
