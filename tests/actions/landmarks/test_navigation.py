"""Checkpoints and docking, beyond what the shipped scenarios show by themselves."""

import re
import shutil
import statistics

from support import EXAMPLES, TestCase, in_parallel, soak

ROOM = "world: {room: [-3, -3, 5, 5]}\nstart: {yawDeg: 0}\n"


class Navigation(TestCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(EXAMPLES / "robots", self.folder / "robots")
        self.copies = self.folder / "scenarios" / "navigation"
        shutil.copytree(EXAMPLES / "scenarios" / "navigation", self.copies)

    def play(self, status, text, *options):
        path = self.copies / "own.scenario.yml"
        path.write_text(text)
        return self.expect(status, "test", path, *options)

    def wrap(self, attributes, node="LevelCheckpoint"):
        (self.copies / "own.xml").write_text(
            f'<root BTCPP_format="4"><BehaviorTree ID="Own"><{node} {attributes}>'
            f'<StateMachine file="square.yml"/></{node}></BehaviorTree></root>')
        return f"agent: own.xml\n{ROOM}"

    def drop_checkpoints(self, name):
        path = self.copies / f"{name}.xml"
        path.write_text(re.sub(".*Checkpoint.*\n", "", path.read_text()))

    def final_errors(self, name, seeds):
        """Ends the scenario with an expectation that cannot hold, whose failure gives the error."""
        text = (self.copies / f"{name}.scenario.yml").read_text()
        path = self.copies / "measured.scenario.yml"
        path.write_text(text[:text.index("expect:")]
                        + "expect: [end: {outcome: success, poseError: {max: -1}}]")

        def error(seed):
            output = self.expect(1, "test", path, "--seeds", seed).stdout
            outcome, metres = re.search(r"outcome: (\w+), poseError: ([\d.]+)\"", output).groups()
            self.assertEqual(outcome, "success" if name == "tour" else "running")
            return float(metres)

        return in_parallel(error, seeds)

    def assert_halved(self, name, seeds):
        corrected = statistics.mean(self.final_errors(name, seeds))
        self.drop_checkpoints(name)
        uncorrected = statistics.mean(self.final_errors(name, seeds))
        print(f"# {name}: {corrected:.2f} m with checkpoints, {uncorrected:.2f} m without")
        self.assertLess(corrected, uncorrected / 2)

    @soak
    def test_checkpoints_halve_the_error_of_a_tour(self):
        self.assert_halved("tour", range(1, 21))

    @soak
    def test_each_kind_of_level_halves_the_error(self):
        for name in "floor", "light", "sound":
            with self.subTest(name):
                self.assert_halved(name, range(1, 21))

    def test_without_its_checkpoint_the_beacon_scenario_fails(self):
        self.drop_checkpoints("beacon")
        self.expect(1, "test", self.copies / "beacon.scenario.yml", "--seeds", "1-3")

    def test_a_lamp_that_is_switched_on_is_no_checkpoint(self):
        agent = self.wrap('signal="light" lines="1.5,-1;1.5,1" matches="{matches}"')
        self.play(0, f"{agent}events: [{{at: 1s, signals: {{light: 1}}}}]\nduration: 20s\n"
                     "expect: [end: {variables: {matches: 0}, poseError: {max: 0.1}}]")

    def test_a_misspelt_signal_stops_the_run(self):
        agent = self.wrap('signal="flor"')
        result = self.play(1, f"{agent}duration: 1s\nexpect: [end: east]")
        self.assertIn("the robot has no signal 'flor'", result.stdout)

    def test_a_line_needs_two_points(self):
        for lines in "1,1;2,2;3,3", "1,1;1,1":
            agent = self.wrap(f'signal="floor" lines="{lines}"')
            result = self.play(1, f"{agent}duration: 1s\nexpect: [end: east]")
            self.assertRegex(result.stderr, r"own.xml:1:\d+: error: .*two different points")

    def test_a_robot_that_is_carried_off_waits_and_then_docks(self):
        self.play(0, f"agent: go-to-dock.yml\n{ROOM}home: {{charger: {{at: [3, 0]}}}}\n"
                     "events: [{at: 3s, for: 30s, signals: {pickedUp: 1}}]\nduration: 50s\n"
                     "expect: [end: {state: docked, distance: {max: 3.1}}]")

    def test_interruptions_do_not_make_the_search_endless(self):
        self.play(0, """agent:
  flow:
    entry: home
    states:
      home:
        class: GoToDock
        maxTime: 30000
        timeout: 4000
        transitions: {timeout: {to: pause}, completed|notFound: {to: over}}
      pause: {class: Passive, timeout: 1000, transitions: {timeout: {to: home}}}
      over: {class: Passive}
duration: 36s
expect: [{never: over, before: 29s}, end: over]""")

    def test_a_dock_that_was_never_seen_is_searched_for(self):
        self.play(0, f"""agent:
  flow:
    entry: home
    states:
      home: {{class: GoToDock, transitions: {{completed|notFound: {{to: over}}}}}}
      over: {{class: Passive}}
{ROOM}home: {{charger: {{at: [-2.7, 1]}}}}
duration: 10min
until: over
expect: [end: {{signals: {{onCharger: 1}}, poseError: {{max: 0.1}}}}]""")

    def test_back_off_leaves_a_cliff_at_either_end(self):
        for yaw in 0, 180, 90:
            self.play(0, f"""agent:
  flow:
    entry: back
    states:
      back: {{class: BackOff, transitions: {{completed: {{to: over}}, blocked: {{to: back}}}}}}
      over: {{class: Passive}}
start: {{yawDeg: {yaw}}}
home: {{cliffs: [[0.1, -2, 1, 2]]}}
duration: 10s
expect: [end: {{state: over, x: {{max: -0.03}}, signals: {{cliff: 0, rearCliff: 0}}}}]""")

    def test_a_robot_with_no_range_sensor_leaves_the_dock(self):
        self.play(0, "agent: errand.yml\nrobot: blind.yml\nhome: {charger: {at: [0, 0]}}\n"
                     "duration: 20s\nexpect: [reach: {state: away, signals: {onCharger: 0}}]")

    def test_driving_across_the_charger_is_no_docking(self):
        home = "home: {charger: {at: [%s, 0]}}\nduration: 2min\n"
        self.play(0, f"agent: square.yml\n{ROOM}{home % 1}"
                     "expect: [reach: {signals: {onCharger: 1}}, end: {dockings: 0}]")
        self.play(0, f"agent: go-to-dock.yml\n{ROOM}{home % 3}expect: [end: {{dockings: 1}}]")
