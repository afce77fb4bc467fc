"""`fsmbot plan`, with its paths checked against the files by other code than the library's."""

import json
import math
import statistics
from xml.etree import ElementTree

from support import DATA, DataTestCase, TestCase, stride

ROOMS = "type octile\nheight 5\nwidth 7\nmap\n...@...\n...@...\n...@...\n.......\n...@...\n"


def blocked_rows(path):
    if path.suffix == ".map":
        return [[c not in ".GS" for c in row] for row in path.read_text().split()[7:]]
    keys = dict(line.split(": ") for line in path.read_text().splitlines() if ": " in line)
    data = (path.parent / keys["image"]).read_bytes()
    lines = [line for line in data[:200].split(b"\n") if not line.startswith(b"#")]
    width, height = map(int, lines[1].split())
    pixels = data[-width * height :]
    return [
        [(255 - grey) / 255 >= float(keys["free_thresh"]) for grey in pixels[y * width :][:width]]
        for y in range(height)
    ]


def touches_a_wall(rows, a, b):
    (x0, y0), (x1, y1) = sorted((a, b), key=lambda point: point[1])
    for y in range(max(math.ceil(y0) - 1, 0), min(int(y1), len(rows) - 1) + 1):
        xs = (
            [x0 + (x1 - x0) * (edge - y0) / (y1 - y0) for edge in (max(y, y0), min(y + 1, y1))]
            if y1 > y0
            else [x0, x1]
        )
        if any(rows[y][max(math.ceil(min(xs)) - 1, 0) : int(max(xs)) + 1]):
            return True
    return False


class ReferenceMaps(DataTestCase):
    def test_every_query_is_solved_by_a_short_and_clear_path(self):
        scenarios = sorted((DATA / "maps").glob("*.scen"))
        self.assertEqual(len(scenarios), 9)
        for scen in scenarios[::stride(3)]:
            path = scen.with_suffix("") if ".map" in scen.name else scen.with_suffix(".yaml")
            rows = blocked_rows(path)
            queries = [
                list(map(float, line.split()[-5:]))
                for line in scen.read_text().splitlines()[1:]
                if line.strip()
            ]
            lines = self.expect(0, "plan", path, "--scen", scen, "--json").stdout.splitlines()
            self.assertEqual(len(lines), len(queries))
            ratios = []
            for (x0, y0, x1, y1, optimum), result in zip(queries, map(json.loads, lines)):
                points = result["path"]
                legs = list(zip(points, points[1:]))
                self.assertEqual(
                    (points[0], points[-1]), ([x0 + 0.5, y0 + 0.5], [x1 + 0.5, y1 + 0.5])
                )
                self.assertFalse(any(touches_a_wall(rows, *leg) for leg in legs), scen.name)
                self.assertAlmostEqual(result["length"], sum(math.dist(*leg) for leg in legs), 5)
                ratios.append(result["length"] / optimum if optimum else 1)
            self.assertLessEqual(statistics.median(ratios), 0.97, scen.name)

    def test_a_robot_explores_a_real_map(self):
        agent = self.write(
            "a.yml",
            "flow: {entry: a, states: {a: {class: SearchUnknown, drive: true,"
            " transitions: {'.*': {to: b}}}, b: {class: Avoiding, transitions: {'.*': {to: c}}},"
            " c: {class: Mapping, transitions: {'.*': {to: a}}}}}",
        )
        summary = self.run_json(
            "--agent", agent, "--world", DATA / "maps" / "depot.yaml", "-t", 1200
        )
        self.assertGreater(summary["map"]["empty"], 6000)
        self.assertGreater(summary["map"]["hindered"], 200)


class Plan(TestCase):
    def plan(self, status, *arguments):
        return json.loads(self.expect(status, "plan", *arguments, "--json").stdout)

    def test_the_checker_of_these_tests_can_fail(self):
        rows = blocked_rows(self.write("m.map", ROOMS))
        self.assertTrue(touches_a_wall(rows, (0.5, 0.5), (6.5, 0.5)))
        self.assertTrue(touches_a_wall(rows, (2.5, 2.5), (3.5, 3.5)))
        self.assertFalse(touches_a_wall(rows, (0.5, 3.5), (6.5, 3.5)))

    def test_one_query_and_its_picture(self):
        ends = (self.write("m.map", ROOMS), "--from", "0.5,0.5", "--to", "6.5,0.5")
        result = self.plan(0, *ends, "--plot", "p.svg")
        self.assertEqual(result["status"], "completed")
        self.assertAlmostEqual(result["length"], 2 * math.hypot(2.5, 2.5) + 1, delta=0.5)
        self.assertTrue(ElementTree.parse(self.folder / "p.svg").findall("{*}polyline"))
        self.plan(0, *ends, "--radius", 0.5)
        result = self.plan(1, *ends, "--radius", 0.51)
        self.assertEqual((result["status"], result["path"]), ("notFound", []))

    def test_a_ros_map_counts_metres_from_its_origin_and_unknown_is_a_choice(self):
        self.write("m.pgm", "P2 3 2 255  254 205 254  254 0 254")
        ends = (
            self.write(
                "m.yaml",
                "{image: m.pgm, resolution: 0.5, origin: [-10, 20, 0], negate: 0,"
                " occupied_thresh: 0.65, free_thresh: 0.196}",
            ),
            "--from",
            "-9.75,20.25",
            "--to",
            "-8.75,20.25",
        )
        self.plan(1, *ends)
        self.assertGreater(
            max(y for _, y in self.plan(0, *ends, "--unknown", "free")["path"]), 20.5
        )

    def test_a_bad_scenario_file_gets_a_located_error(self):
        self.write("m.map", ROOMS)
        for text, message in [
            ("0 m 7 5 0 0 1 1 2", "s:1:1: error: a scenario file begins"),
            ("version 1\n7 5 0 0 1 1 2", "s:2:1: error: a query has nine fields"),
            ("version 1\n0 m 7 6 0 0 1 1 2", "s:2:5: error: this query is for a map of 7 x 6"),
            ("version 1\n0 m 7 5 0 x 1 1 2", "s:2:11: error:"),
        ]:
            self.write("s", text)
            self.assertIn(message, self.expect(1, "plan", "m.map", "--scen", "s").stderr)
