"""MRPT's icp-slam and pf-localization, with the settings that Debian's packages give them.

Only what draws pictures is turned off. MRPT's converter assumes half a degree between beams,
spreads the beams too wide and scales the times, so each log is first rewritten to undo that.
"""

import math
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

SETTINGS = Path("/usr/share/mrpt/config_files")


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float


# The words of a FLASER line.
Scan = list[str]


def time_of(scan: Scan) -> str:
    return scan[-3]


def odometry_of(scan: Scan) -> Pose:
    return Pose(*map(float, scan[-6:-3]))


def convert(program: list[str], scans: list[Scan], poses: list[Pose], output: Path) -> None:
    beams = int(scans[0][1])
    step = 0.5 if beams > 200 else 1
    # MRPT centres the beams on the laser's heading.
    turn = math.radians((beams - 1) * step / 2 - 90)
    lines = [f"PARAM laser_front_laser_resolution {step * (beams - 1) / beams}",
             "PARAM robot_front_laser_max 50"]
    for number, (scan, (x, y, yaw)) in enumerate(zip(scans, poses), 1):
        lines.append(f"{' '.join(scan[:-9])} {x} {y} {yaw + turn} {x} {y} {yaw} {number}e11 host 0")
    log = output.with_suffix(".clf")
    log.write_text("\n".join(lines) + "\n")
    subprocess.run([*program, "-q", "-w", "-i", log, "-o", output], check=True, capture_output=True)


def write_rawlog(folder: Path, scans: list[Scan]) -> None:
    poses = list(map(odometry_of, scans))
    convert(["carmen2rawlog", "-z", "0"], scans, poses, folder / "in.rawlog")


def write_settings(folder: Path, source: str, changes: dict[str, object]) -> str:
    text = (SETTINGS / source).read_text(errors="replace")
    for key, value in changes.items():
        text = re.sub(rf"(?m)^({key})\s*=.*", rf"\1={value}", text)
    (folder / "peer.ini").write_text(text)
    return "peer.ini"


def prepare_slam(folder: Path, scans: list[Scan]) -> list[str]:
    """Returns the command, which is to run in `folder`."""
    write_rawlog(folder, scans)
    settings = write_settings(folder, "icp-slam/icp-slam_demo_classic.ini",
                              {r"LOG_FREQUENCY|SAVE_3D_SCENE|SHOW_\w*": 0})
    return ["icp-slam", settings, "in.rawlog"]


def slam_poses(folder: Path) -> list[Pose]:
    """It logs a pose for each scan's odometry, and then one for the scan."""
    lines = (folder / "LOG_ICP-SLAM/log_estimated_path.txt").read_text().splitlines()
    return [Pose(*map(float, line.split()[1:4])) for line in lines[1::2]]


def prepare_localization(folder: Path, scans: list[Scan], poses: list[Pose],
                         doubt: float) -> list[str]:
    """The map is of every second scan at `poses`. It starts within `doubt` metres of the first."""
    write_rawlog(folder, scans)
    convert(["carmen2simplemap"], scans[::2], poses[::2], folder / "map.simplemap")
    settings = write_settings(folder, "pf-localization/localization_demo.ini", {
        "map_file": "map.simplemap", "rawlog_file": "in.rawlog", "3DSceneFrequency": -1,
        r"SHOW_\w*": 0, "init_PDF_min_x": poses[0].x - doubt, "init_PDF_max_x": poses[0].x + doubt,
        "init_PDF_min_y": poses[0].y - doubt, "init_PDF_max_y": poses[0].y + doubt})
    return ["pf-localization", settings]


def localization_poses(output: str) -> list[Pose]:
    return [Pose(float(x), float(y), math.radians(float(degrees))) for x, y, degrees
            in re.findall(r"PDF estimation: \(([^,]*),([^,]*),([^,]*?)deg\)", output)]
