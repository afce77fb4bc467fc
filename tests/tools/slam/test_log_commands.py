"""`fsmbot slam` and `fsmbot localize` on a made-up log, and on a recording."""

import cmath
import gzip
import json
import math
import os
import pty
import re
import signal
import subprocess
import xml.etree.ElementTree as ElementTree

from laser_logs import TIMES, TRUTH, as_robot_laser, read_trajectory, scans, start_option
from support import BUILD, EXAMPLES, FSMBOT, TestCase

OPTIONS = json.loads((BUILD / "meson-info/intro-dependencies.json").read_text())
HAS_ZLIB = any(dependency["name"] == "zlib" for dependency in OPTIONS)


class LogTestCase(TestCase):
    def log(self, name="a.clf", first=0, last=None):
        return self.write(name, "".join(scans()[first:last]))

    def summary(self, *arguments):
        return json.loads(self.expect(0, *arguments, "--json").stdout)

    def assert_true(self, name, metres=0.06):
        poses, truth = read_trajectory(self.folder / name), dict(zip(TIMES, TRUTH))
        for time, (place, yaw) in poses.items():
            self.assertLess(abs(place - truth[time][0]), metres, time)
            self.assertLess(abs(math.remainder(yaw - truth[time][1], math.tau)), 0.02, time)
        return list(poses)

    def grey_at(self, name, place):
        """The darkest pixel of a saved map within one cell of that place."""
        description = (self.folder / f"{name}.yaml").read_text()
        x, y = re.search(r"origin: \[(.*), (.*), ", description).groups()
        _, size, _, pixels = (self.folder / f"{name}.pgm").read_bytes().split(b"\n", 3)
        width, height = map(int, size.split())
        column, row = int((place.real - float(x)) / 0.05), int((place.imag - float(y)) / 0.05)
        return min((pixels[(height - 1 - j) * width + i]
                    for i in range(column - 1, column + 2) for j in range(row - 1, row + 2)
                    if 0 <= i < width and 0 <= j < height), default=205)

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}


class Slam(LogTestCase):
    def test_every_scan_gets_its_true_pose_under_its_own_time(self):
        summary = self.summary("slam", self.log(), "--trajectory", "a.tum", "--save-map", "a.yaml")
        self.assertEqual(self.assert_true("a.tum"), TIMES)
        self.assertEqual((summary["scans"], summary["memory_full"]), (len(TIMES), False))
        self.assertAlmostEqual(summary["distance_m"], 23.6, delta=0.3)
        greys = [self.grey_at("a", place) for place in (3, 10 + 4j, 5 + 4.5j, 2 + 5j, 5 + 3.5j)]
        self.assertEqual(greys, [0, 0, 0, 254, 205])

    def test_the_start_sets_the_frame(self):
        self.expect(0, "slam", self.log(last=20), "--start", "-100,50,2", "--trajectory", "a.tum")
        place, yaw = read_trajectory(self.folder / "a.tum")[TIMES[19]]
        wanted = -100 + 50j + (TRUTH[19][0] - TRUTH[0][0]) * cmath.rect(1, 2)
        self.assertLess(abs(place - wanted) + abs(yaw - 2), 0.06)

    def test_each_form_of_a_log_gives_the_same_trajectory(self):
        lines = scans()[:12]
        text = "".join(lines)
        original = "\ufeff# CARMEN Logfile\nPARAM robot_front_laser_max 81.9 1 host 1\n" + "".join(
            f"ODOM 9 9 9 0 0 0 1 host 1\n{line}{as_robot_laser(line)}" for line in lines)
        forms = [text.encode(), original.replace("\n", "\r\n").encode()]
        forms += [gzip.compress(forms[0][:900]) + gzip.compress(forms[0][900:])] * HAS_ZLIB
        for form in forms:
            result = self.expect(0, "slam", self.write("a.log", form), "--trajectory", "a.tum")
            self.assertEqual((self.assert_true("a.tum"), result.stderr), (TIMES[:12], ""))
        piped = subprocess.run([FSMBOT, "slam", "/dev/stdin", "-s", "--trajectory", "/dev/stdout"],
                               input=forms[-1], capture_output=True, check=True)
        self.assertEqual(piped.stdout, (self.folder / "a.tum").read_bytes())

    def test_the_plot_is_a_picture_in_which_the_logs_name_stays_text(self):
        self.expect(0, "slam", self.log("<b>&.clf", last=20), "--plot", "a.svg")
        picture = ElementTree.parse(self.folder / "a.svg").getroot()
        self.assertIn("<b>&.clf: 20 scans", "".join(picture.itertext()))
        self.assertEqual(len(picture.findall("{*}polyline")), 1)
        self.assertLess((self.folder / "a.svg").stat().st_size, 30000)

    def test_a_saved_map_is_extended_with_a_start_or_without(self):
        self.expect(0, "slam", self.log(last=60), "--save-map", "old.yaml")
        self.assertEqual(self.grey_at("old", 0.4 + 4j), 205)
        # Its odometry has another origin than the map.
        rest = self.log("rest.clf", first=45)
        for options in [start_option(45)], []:
            self.expect(0, "slam", rest, "--map", "old.yaml", *options, "--save-map", "new.yaml",
                        "--overwrite", "--trajectory", "a.tum")
            self.assertEqual(self.assert_true("a.tum", 0.1), TIMES[45:])
            self.assertEqual([self.grey_at("new", place) for place in (0.4 + 4j, 8.5)], [0, 0])
        self.expect(0, "slam", rest, "--map", "old.yaml", "--save-map", "old.yaml")
        self.assertEqual(self.files()["old.pgm"], self.files()["new.pgm"])

    def test_it_says_when_its_memory_is_full(self):
        # The same round again and again, each time in a new place.
        lines = [" ".join([*words[:-9], *[f"{float(words[-6]) + 50 * lap}", *words[-5:-3]] * 2,
                           *words[-3:]]) + "\n"
                 for lap in range(5) for words in map(str.split, scans())]
        result = self.expect(0, "slam", self.write("a.clf", "".join(lines)), "--memory", 1,
                             "--json", "--trajectory", "a.tum")
        self.assertRegex(result.stderr, r"\A.*a.clf: warning: SLAM's memory is full at scan .*\n\Z")
        self.assertTrue(json.loads(result.stdout)["memory_full"])
        self.assertEqual((self.folder / "a.tum").read_text().count("\n"), len(lines))

    def test_a_log_of_another_place_does_not_extend_a_map(self):
        self.write("cell.clf", "FLASER 180" + " 0.6" * 180 + " 0 0 0 0 0 0 1 host 1\n")
        self.expect(0, "slam", "cell.clf", "--save-map", "cell.yaml")
        log = self.log(last=10)
        before = self.files()
        result = self.expect(1, "slam", log, "--map", "cell.yaml", "--save-map", "cell.yaml")
        self.assertIn("say where it begins with --start", result.stderr)
        self.assertEqual(self.files(), before)


class Localize(LogTestCase):
    def setUp(self):
        super().setUp()
        self.write("true.tum", "".join(
            f"0 {place.real} {place.imag} 0 0 0 {math.sin(yaw / 2)} {math.cos(yaw / 2)}\n"
            for place, yaw in TRUTH))
        subprocess.run([BUILD / "tests/draw-map", self.log(), "true.tum", "2", "a.yaml"],
                       cwd=self.folder, check=True)

    def test_from_a_start_every_scan_has_a_true_pose(self):
        summary = self.summary("localize", "a.clf", "--map", "a.yaml", start_option(0),
                               "--trajectory", "a.tum", "--plot", "a.svg")
        self.assertEqual(self.assert_true("a.tum"), TIMES)
        self.assertEqual((summary["located"], summary["times_lost"]), (len(TIMES), 0))

    def test_a_start_off_the_map_is_refused(self):
        result = self.expect(1, "localize", "a.clf", "--map", "a.yaml", "--start", "170,140,0")
        self.assertIn("the start is off the map", result.stderr)

    def test_a_scan_at_which_the_robot_is_lost_has_no_line(self):
        covered = [re.sub(r"(?<=^FLASER 180)( \S+){180}", " 30.0" * 180, line)
                   for line in scans()[40:52]]
        self.write("b.clf", "".join(covered + scans()[52:]))
        summary = self.summary("localize", "b.clf", "--map", "a.yaml", "--trajectory", "a.tum")
        times = self.assert_true("a.tum")
        self.assertEqual(times, TIMES[40 + summary["first_located"] - 1:])
        self.assertTrue(12 < summary["first_located"] < 40, summary)
        self.assertEqual(summary["lost"] + summary["ambiguous"] + len(times), summary["scans"])


class Recordings(LogTestCase):
    def record(self, robot, *options):
        """Returns the true pose at each time."""
        self.expect(0, "run", "--agent", EXAMPLES / "agents/patrol.yml", "--robot",
                    EXAMPLES / "robots" / robot, "-t", 20, "-d", "a.mcap", "--overwrite", "--trace",
                    "trace", *options)
        steps = map(json.loads, (self.folder / "trace").read_text().splitlines())
        return {f"{step['t_ms'] / 1000:.6f}": complex(step["x"], step["y"]) for step in steps}

    def assert_follows(self, truth, metres):
        poses = read_trajectory(self.folder / "a.tum")
        errors = [abs(place - truth[time]) for time, (place, _) in poses.items() if time in truth]
        self.assertGreater(len(errors), 50)
        self.assertLess(max(errors), metres)

    def test_a_lidars_recording_is_mapped_and_then_followed_on_that_map(self):
        truth = self.record("lidar.yml", "--start", "0,0,1")
        self.expect(0, "slam", "a.mcap", "--save-map", "a.yaml", "--trajectory", "a.tum")
        self.assert_follows(truth, 0.06)
        self.expect(0, "localize", "a.mcap", "--map", "a.yaml", "--start", "0,0,1", "--trajectory",
                    "a.tum")
        self.assert_follows(truth, 0.08)
        whole = (self.folder / "a.mcap").read_bytes()
        result = self.expect(0, "slam", self.write("cut.mcap", whole[:-20]))
        self.assertIn("warning: it was cut short", result.stderr)

    def test_sonars_are_followed_but_make_no_map(self):
        self.expect(0, "slam", self.log(), "--save-map", "a.yaml", "--start", "0,0,0")
        truth = self.record("three-sonars.yml", "--world", "a.yaml", "--start", "0,0,0")
        self.expect(0, "localize", "a.mcap", "--map", "a.yaml", "--start", "0,0,0", "--trajectory",
                    "a.tum")
        self.assert_follows(truth, 0.3)
        self.assertIn("its robot has no lidar", self.expect(1, "slam", "a.mcap").stderr)


class Refusals(LogTestCase):
    def test_a_damaged_log_gets_a_located_error_and_no_file_is_touched(self):
        self.expect(0, "slam", self.log(last=5), "--save-map", "a.yaml", "--trajectory", "a.tum")
        text = "".join(scans()[:40]).encode()
        packed = gzip.compress(text)
        cases = [(text[:-300], r":40:\d+: error: the log is cut short .*\[truncated\]"),
                 (text.replace(b"host 0\n", b"host 0 ", 1), r":1:1: error: .*\[wrong-size\]")]
        cases += [(packed[:len(packed) // 2], r":[12]\d:\d+: error: the gzip stream is cut short"),
                  (packed[:-3], r":41:1: error: the gzip stream is cut short"),
                  (packed[:-8] + bytes(8), r":\d+:\d+: error: the gzip stream is damaged")
                  ] * HAS_ZLIB
        for content, message in cases:
            self.write("bad.clf", content)
            before = self.files()
            for command in (["slam", "--save-map", "a.yaml", "--overwrite"],
                            ["localize", "--map", "a.yaml"]):
                result = self.expect(1, *command, "bad.clf", "--trajectory", "a.tum")
                self.assertRegex(result.stderr, rf"\Abad.clf{message}.*\n\Z")
                self.assertEqual((result.stdout, self.files()), ("", before))

    def test_no_file_of_the_users_is_replaced(self):
        self.expect(0, "slam", self.log(last=5), "--save-map", "a.yaml")
        self.write("own.tum", "1.000000 0.100000 0.200000 0 0 0 0.000000 1.000000\n")
        self.write("b.pgm", "mine")
        before = self.files()
        for arguments in (["slam", "--save-map", "a.yaml"], ["slam", "--save-map", "b.yaml"],
                          ["slam", "--trajectory", "own.tum"], ["slam", "--plot", "a.clf"],
                          ["slam", "--trajectory", "x", "--plot", "x"],
                          ["slam", "--save-map", "absent/a.yaml"],
                          ["localize", "--map", "a.yaml", "--trajectory", "a.pgm"]):
            self.assertIn("error", self.expect(1, *arguments, "a.clf").stderr)
            self.assertEqual(self.files(), before)

    def test_wrong_usage(self):
        for arguments in (["slam"], ["slam", "a", "b"], ["slam", "a", "--start", "1,2"],
                          ["slam", "a", "--save-map", "a.pgm"], ["localize", "a"],
                          ["slam", "a", "--map", "a.yaml", "--cell-size", "0.1"]):
            self.expect(2, *arguments)


class Terminal(LogTestCase):
    def test_a_terminal_gets_a_bar_which_is_then_cleared(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run([FSMBOT, "slam", self.log(last=4)], stdout=subprocess.DEVNULL, stderr=theirs,
                       check=True)
        os.write(theirs, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(ours, 4096)
        self.assertRegex(shown, rb"Mapping  \[#+ +\]  25%  1 of 4.*\r\x1b\[K\$")

    def test_an_interrupt_writes_what_there_is_but_replaces_nothing(self):
        self.expect(0, "slam", self.log(last=3), "--save-map", "a.yaml")
        before = self.files()
        command = [FSMBOT, "slam", "/dev/stdin", "--save-map", "a.yaml", "--overwrite",
                   "--trajectory", "a.tum"]
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            # Once the pipe has taken more than the reader's buffer, those scans have been mapped.
            process.stdin.write(("".join(scans()[:6]) + f"#{' ' * 999}\n" * 2000).encode())
            process.stdin.flush()
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate()
        self.assertEqual(process.returncode, 130)
        self.assertIn(b"'a.yaml' is left as it was", errors)
        self.assertEqual(self.assert_true("a.tum"), TIMES[:6])
        self.assertEqual(self.files()["a.pgm"], before["a.pgm"])
