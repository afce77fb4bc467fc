"""Wheelly's own agents, unmodified, on the simulated robots of their release."""

import json
import math
import sys

from support import DATA, EXAMPLES, DataTestCase, fsmbot, in_parallel, seeds, soak, stride

WHEELLY = DATA / "wheelly"
RELEASES = ["v0.24.0", "v0.24.1", "v0.25.0", "v0.26.0", "v0.27.0"]
THREE_SONARS = EXAMPLES / "robots" / "three-sonars.yml"
SEEDS = range(seeds(100, least=30))
DRIVEN = RELEASES[::stride(4)]


def run(release, agent, robot, *options):
    """Some executor files name a real robot, so a simulated one is always given."""
    robot = robot if robot == THREE_SONARS else f"conf/robots/simRobot{robot}Obstacles.yml"
    result = fsmbot(
        "run",
        "-c",
        "executor.yml",
        "--agent",
        f"conf/agents/{agent}.yml",
        "--robot",
        robot,
        "--json",
        *options,
        cwd=WHEELLY / release,
    )
    assert result.returncode == 0, f"{release} {agent} {robot}: {result.stderr}"
    return json.loads(result.stdout)


def read_map(path):
    """Yields (x, y, grey) for each cell of a saved map."""
    keys = dict(line.split(": ") for line in path.read_text().splitlines())
    size, (left, bottom, _) = float(keys["resolution"]), json.loads(keys["origin"])
    _, shape, _, pixels = path.with_suffix(".pgm").read_bytes().split(b"\n", 3)
    width, height = map(int, shape.split())
    for i, grey in enumerate(pixels):
        yield left + (i % width + 0.5) * size, bottom + (height - i // width - 0.5) * size, grey


def known_share(path, is_counted):
    greys = [grey for x, y, grey in read_map(path) if is_counted(x, y)]
    return sum(grey != 205 for grey in greys) / len(greys)


def is_in_room(x, y):
    return abs(x) < 4.9 and abs(y) < 4.9


def report(text):
    print(text, file=sys.stderr)


class ShippedAgents(DataTestCase):
    def test_every_agent_runs_on_every_simulated_robot(self):
        cases = [
            (release, agent.stem, robot)
            for release in RELEASES
            for robot in (0, 1, 10)
            for agent in sorted((WHEELLY / release / "conf" / "agents").glob("*.yml"))
        ]
        self.assertEqual(len(cases), 69)
        cases = cases[::stride(5)]
        for case, summary in zip(cases, in_parallel(lambda case: run(*case, "-t", 600), cases)):
            self.assertEqual(summary["robot_time_s"], 600, case)
            self.assertAlmostEqual(sum(s["time_s"] for s in summary["states"].values()), 600)
            self.assertEqual(summary["rescues"], 0, case)

    def test_every_shipped_file_passes_the_check(self):
        for release in RELEASES:
            self.expect(0, "check", *sorted((WHEELLY / release).rglob("*.yml")))

    def test_the_checker_notices_both_slips(self):
        agents = WHEELLY / "v0.24.0" / "conf" / "agents"
        idle = self.expect(0, "check", "idleAgent.yml", cwd=agents).stderr
        self.assertRegex(idle, r"idleAgent.yml:\d+:3: warning: 'flow' has no key 'transitions'")
        self.assertRegex(idle, r"state 'avoid' has no transition for 'completed'")
        hunt = self.expect(0, "check", "findLabelAgent.yml", cwd=agents).stderr
        self.assertRegex(hunt, r":64:15: warning: .*'moveRefresh.path' but goes to 'moveUnknown'")
        self.assertRegex(hunt, r"state 'moveRefresh' is unreachable")

    def test_every_guard_completes_ten_laps(self):
        for release in DRIVEN:
            trace = self.folder / "trace.jsonl"
            run(release, "guardAgent", 0, "-t", 600, "--trace", trace)
            far = (0.71, 0.71) if release == "v0.27.0" else (0, 2)
            # MovePath turns back a quarter of the leg early; the rest is the report's age.
            near_enough = math.hypot(*far) / 4 + 0.1
            laps, has_been_out = 0, False
            for step in map(json.loads, trace.read_text().splitlines()):
                if math.dist((step["x"], step["y"]), far) < 0.15:
                    has_been_out = True
                elif has_been_out and math.hypot(step["x"], step["y"]) < near_enough:
                    laps, has_been_out = laps + 1, False
            report(f"guard {release}: {laps} laps")
            self.assertGreaterEqual(laps, 10, release)

    def test_every_mapper_knows_what_its_sensor_reaches(self):
        for release in DRIVEN:
            reach = 3 if release < "v0.26" else 2
            run(release, "mapperAgent", 0, "-t", 600, "--overwrite", "--save-map",
                self.folder / "map.yaml")
            share = known_share(self.folder / "map.yaml", lambda x, y: math.hypot(x, y) < reach)
            report(f"mapper {release}: {share:.1%} known")
            self.assertGreaterEqual(share, 0.8, release)

    def explore(self, robot, seed=None):
        path = self.folder / f"map{seed}.yaml"
        seeding = [] if seed is None else ["--seed", seed]
        summary = run("v0.24.0", "explorerAgent", robot, "-t", 3600, "--save-map", path,
                      "--overwrite", *seeding)
        return known_share(path, is_in_room) if summary["rescues"] == 0 else 0

    def test_the_explorer_knows_half_the_room_within_an_hour(self):
        for robot in (10, 1, 0)[::stride(3)]:
            share = self.explore(robot)
            report(f"explorer, {robot} obstacles: {share:.1%} known")
            self.assertGreaterEqual(share, 0.5)

    def test_each_agent_that_is_swept_runs_for_its_hour(self):
        for case in [("v0.24.0", "explorerAgent", THREE_SONARS), ("v0.24.0", "findLabelAgent", 10),
                     ("v0.26.0", "findLabelAgent", 10)]:
            self.assertEqual(run(*case, "-t", 3600, "--seed", 0)["robot_time_s"], 3600, case)

    @soak
    def test_a_robot_with_three_fixed_sonars_explores_with_the_same_states(self):
        shares = in_parallel(lambda seed: self.explore(THREE_SONARS, seed), SEEDS)
        passed = sum(share >= 0.5 for share in shares)
        report(f"three sonars: {passed} of {len(shares)} seeds, the least {min(shares):.1%} known")
        self.assertGreaterEqual(passed, 0.9 * len(shares))

    def seconds_at_label(self, release, seed):
        trace = self.folder / f"trace{seed}.jsonl"
        summary = run(release, "findLabelAgent", 10, "-t", 3600, "--seed", seed, "--trace", trace)
        longest, since = 0, None
        with trace.open() as lines:
            for line in lines:
                step = json.loads(line) if '"labelStuck"' in line else None
                if step and math.dist((step["x"], step["y"]), step["true_labels"][0]) <= 1.3:
                    since = step["t_ms"] if since is None else since
                    longest = max(longest, step["t_ms"] - since)
                else:
                    since = None
                if longest >= 60000:
                    break
        trace.unlink()
        return longest / 1000 if summary["rescues"] == 0 else 0

    def check_label_hunt(self, release):
        times = in_parallel(lambda seed: self.seconds_at_label(release, seed), SEEDS)
        failed = [seed for seed, time in zip(SEEDS, times) if time < 60]
        report(f"label hunt {release}: {len(failed)} of {len(times)} failed: {failed}")
        self.assertLessEqual(len(failed), 0.1 * len(times), failed)

    @soak
    def test_the_label_hunt_with_a_sonar(self):
        self.check_label_hunt("v0.24.0")

    @soak
    def test_the_label_hunt_with_lidars(self):
        self.check_label_hunt("v0.26.0")
