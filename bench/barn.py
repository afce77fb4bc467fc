"""usage: barn.py FSMBOT WORLDS.jsonl [--seeds N] [--only WORLD]... [--step MS] [--keep FOLDER]

Sends NavigateToPose through BARN's worlds with no map and default settings, and scores each run
from its true poses by the rules of 2024. It prints a line for each run, and exits with 1 if the
mean score is under 0.49 or the robot has touched anything.

This is not a BARN result. The robot is a kinematic disc that encloses the challenge's Jackal, with
no skid and no delay in its messages.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

START, GOAL = (-2.25, 3), (-2.25, 13)
RADIUS, POST_RADIUS = 0.267, 0.075
TOP_SPEED, TIME_LIMIT, TARGET = 2, 100, 0.49
CAVEAT = "This is not a BARN result: the robot is a kinematic disc, with no skid and no delay."

ROBOT = f"""class: Robot
radius: {RADIUS}
track: 0.37
maxSpeed: {TOP_SPEED}
maxAcceleration: 4
scanners:
  - {{fovDeg: 270, beams: 720, rateHz: 50, reach: 30}}
errSensor: 0.001
odometryDrift: 0.005
wheelError: 0.01
"""
TREE = f"""<root BTCPP_format="4">
  <BehaviorTree ID="Barn"><NavigateToPose goal="{GOAL[0]};{GOAL[1]}"/></BehaviorTree>
</root>
"""


@dataclass
class Run:
    seconds: float  # Infinite if the robot did not arrive.
    contacts: int
    least_gap: float
    score: float


def judge(trace: Path, world: dict[str, Any], contacts: int) -> Run:
    """The clock starts when the robot has moved 0.1 m, and stops within 1 m of the goal."""
    began, seconds, gap = None, math.inf, math.inf
    for step in map(json.loads, trace.read_text().splitlines()):
        here = step["x"], step["y"]
        gap = min(gap, min(math.dist(here, post) for post in world["posts"]) - RADIUS - POST_RADIUS)
        if began is None and math.dist(here, START) >= 0.1:
            began = step["t_ms"]
        if math.dist(here, GOAL) <= 1:
            seconds = (step["t_ms"] - began) / 1000
            break
    best = world["path_m"] / TOP_SPEED
    has_passed = seconds <= TIME_LIMIT and contacts == 0 and gap > 0
    return Run(seconds, contacts, gap, has_passed * best / min(max(seconds, 2 * best), 8 * best))


def try_world(fsmbot: Path, world: dict[str, Any], seed: int, folder: Path, step: int = 50) -> Run:
    folder.mkdir(parents=True, exist_ok=True)
    # Neighbours touch, and a floor plan leaves out a disc that overlaps another.
    plan = {"shapes": [{"radius": POST_RADIUS - 1e-6, "components": [{"singles": world["posts"]}]}]}
    (folder / "world.yml").write_text(json.dumps(plan))
    (folder / "robot.yml").write_text(f"{ROBOT}interval: {step}\n")
    (folder / "tree.xml").write_text(TREE)
    command = [str(fsmbot.resolve()), "run", "--agent", "tree.xml", "--robot", "robot.yml",
               "--world", "world.yml", f"--start={START[0]},{START[1]},1.57", "--seed", str(seed),
               "-t", str(TIME_LIMIT), "--trace", "trace.jsonl", "--json"]
    (folder / "command").write_text(" ".join(command) + "\n")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if not done.stdout:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return judge(folder / "trace.jsonl", world, json.loads(done.stdout)["contacts"])


def read_worlds(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__.removeprefix("usage: "))
    parser.add_argument("fsmbot", type=Path)
    parser.add_argument("worlds", type=Path)
    parser.add_argument("--seeds", type=int, default=1, help="runs in each world (default: 1)")
    parser.add_argument("--only", type=int, action="append", help="a world's number")
    parser.add_argument("--step", type=int, default=50, help="in milliseconds (default: 50)")
    parser.add_argument("--keep", type=Path, help="leaves each run's files and command there")
    given = parser.parse_args()
    worlds = [w for w in read_worlds(given.worlds) if not given.only or w["world"] in given.only]
    if not worlds or given.seeds < 1:
        parser.error("that leaves nothing to run")
    print("| world | seed | time, s | for full marks, s | least gap, m | contacts | score |")
    print("|--:" * 7 + "|")
    runs = []
    with tempfile.TemporaryDirectory() as temporary:
        for world in worlds:
            for seed in range(1, given.seeds + 1):
                folder = (given.keep or Path(temporary)) / f"{world['world']}-{seed}"
                # No two worlds share their wheels' errors.
                own_seed = 1000 * seed + world["world"]
                run = try_world(given.fsmbot, world, own_seed, folder, given.step)
                runs.append(run)
                print(f"| {world['world']} | {seed} | {run.seconds:.1f} | {world['path_m']:.1f} "
                      f"| {run.least_gap:.3f} | {run.contacts} | {run.score:.3f} |", flush=True)
    mean, contacts = sum(r.score for r in runs) / len(runs), sum(r.contacts for r in runs)
    print(f"\nMean score {mean:.4f} of 0.5 in {len(runs)} runs, with {contacts} contacts.")
    print(CAVEAT)
    return 0 if mean >= TARGET and contacts == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
