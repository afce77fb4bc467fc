"""usage: logs.py FSMBOT DRAW_MAP DATA slam|localize|elsewhere|growth[:ROW]

SLAM and localization on laser logs of real buildings, beside MRPT. Each program runs once, as a
whole command under GNU time, and one script scores both.
"""

import gzip
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import mrpt
from commands import print_head, print_row

FR101 = "fr101-keyframes"
# The greatest error in metres and in degrees, and the most memory in MiB.
TARGETS = {"intel": (0.023, 0.45, 64), "csail": (0.033, 0.42, 64), "killian": (0.05, 0.5, 128),
           FR101: (0.06, math.inf, 64)}


@dataclass
class Run:
    output: str
    cpu_seconds: float
    peak_mib: float


@dataclass
class Score:
    metres: float
    degrees: float
    covered: float

    def __str__(self) -> str:
        coverage = "" if self.covered == 1 else f", at {self.covered:.1%}"
        return f"{self.metres:.4f} / {self.degrees:.3f}{coverage}"


@dataclass
class Bench:
    fsmbot: Path
    draw_map: Path
    data: Path
    scratch: Path

    def log(self, name: str) -> Path:
        return self.data / f"laser/{name}.clf.gz"

    def reference(self, name: str) -> Path:
        return self.data / f"laser/{name}.{'gmapping.tum' if name == FR101 else 'relations'}"

    def scans(self, name: str) -> list[mrpt.Scan]:
        with gzip.open(self.log(name), "rt") as lines:
            return [line.split() for line in lines if line.startswith("FLASER")]

    def run(self, *command: object) -> Run:
        timed = ["time", "-f", "%U %S %M", "-o", "usage", *map(str, command)]
        done = subprocess.run(timed, cwd=self.scratch, stdin=subprocess.DEVNULL, text=True,
                              capture_output=True, errors="replace", check=False)
        if done.returncode != 0:
            sys.exit(f"{command} failed:\n{done.stderr}")
        user, system, kibibytes = map(float, (self.scratch / "usage").read_text().split())
        return Run(done.stdout, max(user + system, 0.01), kibibytes / 1024)

    def map(self, log: Path, name: str) -> Run:
        """It saves its map and its path, as icp-slam does."""
        return self.run(self.fsmbot, "slam", log, "--trajectory", "ours.tum", "--save-map",
                        f"{name}.yaml", "--overwrite")

    def score(self, trajectory: str, name: str) -> Score:
        scorer = self.data.parent / "tools/score_trajectory.py"
        score = json.loads(
            self.run(sys.executable, scorer, trajectory, self.reference(name), "--json").output)
        return Score(score.get("trans_m", score.get("ate_rmse_m")), score["rot_deg"],
                     score["covered"])

    def score_peer(self, poses: list[mrpt.Pose], scans: list[mrpt.Scan], name: str) -> Score:
        (self.scratch / "peer.tum").write_text("".join(
            f"{mrpt.time_of(scan)} {x} {y} 0 0 0 {math.sin(yaw / 2)} {math.cos(yaw / 2)}\n"
            for scan, (x, y, yaw) in zip(scans, poses)))
        return self.score("peer.tum", name)


def verdict(**targets: bool) -> str:
    missed = [name for name, is_met in targets.items() if not is_met]
    return f"MISSED: {', '.join(missed)}" if missed else "met"


def print_comparison_head(title: str, ratio: str) -> None:
    print_head(title, "Error, m / °", "MRPT's", "CPU s", "MRPT's", ratio, "Peak MiB", "MRPT's",
               "Targets")


def costs(ours: Run, peer: Run, ratio: float) -> list[str]:
    return [f"{ours.cpu_seconds:.2f}", f"{peer.cpu_seconds:.2f}", f"{ratio:.2f}",
            f"{ours.peak_mib:.0f}", f"{peer.peak_mib:.0f}"]


def slam(bench: Bench, names: Iterable[str]) -> None:
    print_comparison_head("Log", "CPU / MRPT's")
    for name in names:
        metres, degrees, mib = TARGETS[name]
        scans = bench.scans(name)
        ours = bench.map(bench.log(name), name)
        peer = bench.run(*mrpt.prepare_slam(bench.scratch, scans))
        score, ratio = bench.score("ours.tum", name), ours.cpu_seconds / peer.cpu_seconds
        print_row(name, score, bench.score_peer(mrpt.slam_poses(bench.scratch), scans, name),
                  *costs(ours, peer, ratio),
                  verdict(distance=score.metres <= metres, angle=score.degrees <= degrees,
                          coverage=score.covered == 1, CPU=ratio <= 2, memory=ours.peak_mib <= mib))
    print("\nThe peer is icp-slam, which closes no loops. Errors are means over the relations, "
          f"and for {FR101} the RMS distance and mean angle from GMapping's poses. MRPT's time "
          "leaves out converting the log, and ours includes unpacking and parsing it.")


def localize(bench: Bench, starts: Iterable[str]) -> None:
    scans, reference = bench.scans(FR101), bench.reference(FR101)
    rows = [list(map(float, line.split())) for line in reference.read_text().splitlines()]
    poses = [mrpt.Pose(row[1], row[2], 2 * math.atan2(row[6], row[7])) for row in rows]
    bench.run(bench.draw_map, bench.log(FR101), reference, 2, "drawn.yaml")
    print_comparison_head("Start", "MRPT's CPU / ours")
    for start in starts:
        is_known = start == "known"
        ours = bench.run(bench.fsmbot, "localize", bench.log(FR101), "--map", "drawn.yaml",
                         "--trajectory", "ours.tum",
                         *[f"--start={','.join(map(str, poses[0]))}"] * is_known)
        peer = bench.run(
            *mrpt.prepare_localization(bench.scratch, scans, poses, 0.5 if is_known else 100))
        # The peer always claims a pose, so it is spared the scans at which we claim none yet.
        first = (bench.scratch / "ours.tum").read_text().split(maxsplit=1)[0]
        spared = [float(mrpt.time_of(scan)) for scan in scans].index(float(first))
        peer_score = bench.score_peer(mrpt.localization_poses(peer.output)[spared:], scans[spared:],
                                      FR101)
        score, ratio = bench.score("ours.tum", FR101), peer.cpu_seconds / ours.cpu_seconds
        print_row(start, score, peer_score, *costs(ours, peer, ratio),
                  verdict(distance=score.metres <= 0.04, coverage=score.covered >= 0.95,
                          CPU=ratio >= 20, memory=ours.peak_mib <= 64))
    print(f"\nThe peer is pf-localization, on {FR101}. Each has a map of every second scan at "
          "GMapping's poses, and is scored against those poses from our first pose on.")


def elsewhere(bench: Bench, names: Iterable[str]) -> None:
    for name in TARGETS:
        bench.map(bench.log(name), name)
    print_head("Log", "On the map of", "Scans with a pose", "CPU s", "Peak MiB", "Under 5%")
    for name in names:
        for other in (other for other in TARGETS if other != name):
            run = bench.run(bench.fsmbot, "localize", bench.log(name), "--map", f"{other}.yaml",
                            "--json")
            summary = json.loads(run.output)
            share = summary["located"] / summary["scans"]
            print_row(name, other, f"{share:.1%}", f"{run.cpu_seconds:.2f}", f"{run.peak_mib:.0f}",
                      "met" if share < 0.05 else "MISSED")
    print("\nThe maps are our own. MRPT is not run, since it gives a pose at every scan.")


def growth(bench: Bench, names: Iterable[str]) -> None:
    eighths = [1, 2, 4, 8]
    print_head("CPU µs for each scan", "An eighth", "A quarter", "Half", "All", "Exponent")
    for name in names:
        scans, seconds = bench.scans(name), []
        for part in eighths:
            lines = (" ".join(scan) + "\n" for scan in scans[:len(scans) * part // 8])
            (bench.scratch / "part.clf").write_text("".join(lines))
            seconds.append(bench.run(bench.fsmbot, "slam", "part.clf").cpu_seconds)
        print_row(name, *(f"{8e6 * time / (part * len(scans)):.0f}"
                          for time, part in zip(seconds, eighths)),
                  f"{math.log(seconds[-1] / seconds[0], 8):.2f}")
    print("\n`fsmbot slam` on the first part of a log. Time that is linear in the length has an "
          "exponent of 1.")


def main(fsmbot: str, draw_map: str, data: str, choice: str) -> None:
    parts = {"slam": (slam, list(TARGETS)), "localize": (localize, ["known", "unknown"]),
             "elsewhere": (elsewhere, list(TARGETS)), "growth": (growth, ["intel", "killian"])}
    part, _, row = choice.partition(":")
    measure, rows = parts[part]
    if row and row not in rows:
        sys.exit(f"There is no row '{row}' in {part}. The rows are: {' '.join(rows)}")
    with tempfile.TemporaryDirectory(prefix="fsmbot-bench-") as scratch:
        paths = (Path(path).resolve() for path in (fsmbot, draw_map, data, scratch))
        measure(Bench(*paths), [row] if row else rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
