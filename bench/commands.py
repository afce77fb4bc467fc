"""usage: commands.py FSMBOT DATA simulation|files|pet

The figures that come from whole runs of the command, as a user would type them.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
PET = "--agent reflexes/pet.yml --robot reflexes/robot.yml"
TWELVE_HOURS = 43200
PASSES = 3


@dataclass
class Result:
    summary: dict[str, Any]
    cpu_seconds: float
    peak_megabytes: float


@dataclass
class Bench:
    fsmbot: Path
    data: Path
    scratch: Path

    def call(self, *arguments: object, folder: Path = EXAMPLES) -> Result:
        # A child of this process would inherit its peak memory, and one of GNU time's does not.
        usage = self.scratch / "usage"
        command = ["time", "-f", "%U %S %M", "-o", usage, self.fsmbot, *arguments, "--json"]
        done = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True,
                              text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"fsmbot {arguments} failed:\n{done.stderr}")
        user, system, kibibytes = map(float, usage.read_text().split())
        return Result(json.loads(done.stdout), user + system, kibibytes * 1024 / 1e6)

    def best(self, *arguments: object, folder: Path = EXAMPLES) -> Result:
        return min((self.call(*arguments, folder=folder) for _ in range(PASSES)),
                   key=lambda result: result.cpu_seconds)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*titles: str) -> None:
    print_row(*titles)
    print("|---" + "|--:" * (len(titles) - 1) + "|")


def simulation(bench: Bench) -> None:
    print_head("Twelve hours of", "CPU s", "Times real time", "Peak MB", "10,000 times, in 20 MB")
    for release, agent in [("v0.24.0", "findLabelAgent.yml"), ("v0.26.0", "findLabelAgent.yml"),
                           ("v0.24.0", "explorerAgent.yml")]:
        run = bench.best("run", "-c", "executor.yml", "--agent", f"conf/agents/{agent}", "--robot",
                         "conf/robots/simRobot10Obstacles.yml", "-t", TWELVE_HOURS,
                         folder=bench.data / "wheelly" / release)
        pace = run.summary["robot_time_s"] / run.cpu_seconds
        print_row(f"{agent}, {release}", f"{run.cpu_seconds:.2f}", f"{pace:.0f}",
                  f"{run.peak_megabytes:.1f}",
                  "met" if pace >= 10000 and run.peak_megabytes < 20 else "MISSED")
    print(f"\nWheelly's own agents, on its simRobot10Obstacles.yml; the best of {PASSES} runs.")


def files(bench: Bench) -> None:
    print_head("`fsmbot run` with", "Steps", "File", "Run", "Recorded run", "Replay")
    file = bench.scratch / "run.mcap"
    for options in "-c executor.yml", "--agent agents/patrol.yml", PET:
        run = ["run", *options.split(), "-t", TWELVE_HOURS]
        results = [bench.best(*run), bench.best(*run, "-d", file, "--overwrite"),
                   bench.best("replay", file)]
        print_row(f"`{options}`", f"{results[0].summary['steps']:,}",
                  f"{file.stat().st_size / 1e6:.0f} MB",
                  *(f"{result.cpu_seconds:.1f} s" for result in results))
    print(f"\nTwelve simulated hours. Times are the whole command's CPU, in the best of {PASSES}.")


def times_of_entries(trace: Path, state: str) -> list[int]:
    steps = [json.loads(line) for line in trace.read_text().splitlines()]
    return [step["t_ms"] for before, step in zip(steps, steps[1:])
            if step["state"] == state != before["state"]]


def pet(bench: Bench) -> None:
    plans = ["explore", "findPeople", "play", "nap"]
    trace = bench.scratch / "trace.jsonl"
    rows = []
    for seed in range(1, 11):
        summary = bench.call("run", *PET.split(), "-t", 3600, "--seed", seed, "--trace",
                             trace).summary
        turns = times_of_entries(trace, "turnAway")
        densest = max(sum(first <= time < first + 30000 for time in turns) for first in turns)
        rows.append([summary["distance_m"], summary["contacts"],
                     summary["states"]["turnAway"]["entries"], densest,
                     *(summary["variables"][f"{plan}.runs"] for plan in plans)])
    print_head("Driven, m", "Bumps", "Turns from an object", "Most of those in 30 s",
               *(f"Runs of `{plan}`" for plan in plans))
    print_row(*(f"{min(column):.0f} to {max(column):.0f}" for column in zip(*rows)))
    print("\nAn hour of the pet on each of seeds 1 to 10, with nothing learned beforehand.")


def main(fsmbot: str, data: str, part: str) -> None:
    parts = {"simulation": simulation, "files": files, "pet": pet}
    with tempfile.TemporaryDirectory(prefix="fsmbot-bench-") as scratch:
        parts[part](Bench(Path(fsmbot).resolve(), Path(data).resolve(), Path(scratch)))


if __name__ == "__main__":
    main(*sys.argv[1:])
