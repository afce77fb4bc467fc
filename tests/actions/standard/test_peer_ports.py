"""Ports take all that BehaviorTree.CPP and Nav2 take, and do with it what they do."""

from dry_run import DryRunCase, counted, document, piped
from support import EXAMPLES

ROOM = ("--world", EXAMPLES / "trees" / "wall.yml")


class Ranges(DryRunCase):
    def test_a_tiny_rate_ticks_once_however_long_the_run(self):
        for hz in "1e-9", "1e-30", "0":
            path = self.write("tree.xml", document(
                f'<PipelineSequence><RateController hz="{hz}"><A/></RateController><B/>'
                "</PipelineSequence>"))
            output, _ = self.play(path, {"ticks": 50, "tick_ms": 10**9,
                                         "leaves": {"A": "SUCCESS", "B": "RUNNING"}})
            events = [event for tick in output["ticks"] for event in tick["events"]]
            self.assertEqual(events, ["A:SUCCESS"] + ["B:RUNNING"] * 50)

    def test_a_gate_with_nothing_to_wait_for_is_always_open(self):
        for name, port in (("RateController", 'hz="-1"'), ("RateController", 'hz="1e12"'),
                           ("DistanceController", 'distance="-1"')):
            self.ticks(piped(f"<{name} {port}><A/></{name}>"), ["R A:S"] * 3, A="S")

    def test_retries_may_be_many_or_without_end(self):
        for count in "2147483647", "4294967295", "-1":
            self.ticks(f'<RecoveryNode number_of_retries="{count}"><A/><B/></RecoveryNode>',
                       ["S A:F B:S A:F B:S A:S"], A="FFS", B="S")

    def test_a_count_that_has_fallen_below_minus_one_is_no_rounds(self):
        self.ticks('<Repeat num_cycles="{n}"><A/></Repeat>', ["S"], inputs={"n": -2}, A="F")
        self.ticks('<RetryUntilSuccessful num_attempts="{n}"><A/></RetryUntilSuccessful>', ["F"],
                   inputs={"n": -2}, A="S")

    def test_a_wait_may_be_for_ever(self):
        self.ticks('<Wait wait_duration="2147483647"/>', ["R", "R"])

    def test_a_negative_time_allowance_is_none(self):
        tree = document('<BackUp backup_dist="0.6" backup_speed="0.05" time_allowance="-1"/>')
        summary = self.run_json("--agent", self.write("tree.xml", tree), *ROOM)
        self.assertEqual(summary["status"], "SUCCESS")
        self.assertGreater(summary["robot_time_s"], 10)

    def test_the_other_amounts_have_no_bounds_of_ours(self):
        self.expect(0, "check", "--strict", self.write("tree.xml", document(
            '<SpeedController min_rate="1e-9" max_rate="1e10" min_speed="-0.2" max_speed="10">'
            '<PathLongerOnApproach prox_len="1e10" length_factor="-1"><Sequence>'
            '<Spin spin_dist="1e9" time_allowance="1e10"/><BackUp backup_dist="-1e9"/>'
            "</Sequence></PathLongerOnApproach></SpeedController>")))

    def test_nav2_too_refuses_a_speed_controller_with_no_rate(self):
        path = self.write("tree.xml", document('<SpeedController min_rate="0"><Wait/>'
                                               "</SpeedController>"))
        self.assertIn("[out-of-range]", self.expect(1, "check", path).stderr)


class OnTheRobot(DryRunCase):
    def test_the_speed_filter_remembers_for_its_duration(self):
        def ticks_while_standing(port):
            tree = document(
                '<Sequence><Script code="n := 0"/><PipelineSequence>'
                f'<SpeedController min_rate="0.5" max_rate="2" max_speed="0.02" {port}>'
                '<Script code="n += 1"/></SpeedController>'
                '<Sequence><BackUp backup_dist="0.6" backup_speed="0.2"/><Wait wait_duration="2" '
                '_post="n = 0"/><Wait wait_duration="8"/></Sequence></PipelineSequence></Sequence>')
            return self.run_json("--agent", self.write("tree.xml", tree), *ROOM)["variables"]["n"]

        self.assertEqual(ticks_while_standing(""), 4)
        self.assertEqual(ticks_while_standing('filter_duration="20"'), 16)

    def planner_code(self, ends, *options):
        tree = document(f'<ForceSuccess><ComputePathToPose {ends} error_code_id="{{code}}"/>'
                        "</ForceSuccess>")
        summary = self.run_json("--agent", self.write("tree.xml", tree), *ROOM, *options)
        return summary["variables"]["code"]

    def test_the_planner_says_which_end_is_off_the_map(self):
        for ends, code in (('goal="0;-900"', 204), ('start="900;0" goal="0;1"', 203),
                           ('start="900;0" goal="0;900"', 203), ('goal="0;1"', 0)):
            self.assertEqual(self.planner_code(ends), code, ends)

    def test_a_goal_in_a_wall_is_blocked(self):
        self.write("map.pgm", b"P5 40 40 255 " + (b"\xfe" * 30 + b"\x00" * 10) * 40)
        self.write("map.yaml", "{image: map.pgm, resolution: 0.1, origin: [-2, -2, 0], negate: 0, "
                               "occupied_thresh: 0.65, free_thresh: 0.19}")
        self.assertEqual(self.planner_code('goal="1.5;0"', "--map", "map.yaml"), 206)


class Skips(DryRunCase):
    def test_parallel_waits_for_a_child_that_is_skipped_for_now(self):
        for child in ('<A _skipIf="t&lt;3"/>', '<Sequence><A _while="t&gt;2"/></Sequence>'):
            self.ticks(counted(f'<Parallel success_count="2">{child}<B/></Parallel>'),
                       ["R B:S", "R", "S A:S"], A="S", B="S")

    def test_parallel_fails_once_a_child_that_it_needs_is_skipped_for_good(self):
        for child in ('<A _while="false"/>', '<Inverter><A _skipIf="1"/></Inverter>'):
            self.ticks(f'<Parallel success_count="2">{child}<B/></Parallel>', ["R B:S", "F"],
                       A="S", B="S")
        self.ticks('<Parallel success_count="2"><RunOnce><A/></RunOnce><B/></Parallel>',
                   ["S A:S B:S", "R B:S", "F"], A="S", B="S")

    def test_parallel_waits_while_the_others_can_make_up_its_count(self):
        self.ticks(counted('<Parallel success_count="2"><A _skipIf="true"/><B/>'
                           '<C _skipIf="t&lt;3"/></Parallel>'), ["R B:S", "R", "S C:S"],
                   A="S", B="S", C="S")

    def test_parallel_all_ends_without_a_skipped_child_but_asks_it_until_then(self):
        body = counted('<ParallelAll><A _skipIf="t&lt;3"/><B/></ParallelAll>')
        self.ticks(body, ["S B:S"], A="S", B="S")
        self.ticks(body, ["R B:R", "R B:R", "S A:S B:S"], A="S", B="RRS")


class RoundRobin(DryRunCase):
    BODY = "<RoundRobin{}><A/><B/></RoundRobin>"

    def test_it_wraps_in_version_3_unless_told_not_to(self):
        self.ticks(self.BODY.format(""), ["S A:S", "S B:S", "S A:S"], version="3", A="S", B="S")
        self.ticks(self.BODY.format(' wrap_around="false"'), ["S A:S", "F B:S"], version="3",
                   A="S", B="S")

    def test_check_says_once_how_it_reads_version_4(self):
        for port, version, notes in (("", "4", 1), (' wrap_around=""', "4", 1), ("", "3", 0),
                                     (' wrap_around="false"', "4", 0)):
            path = self.write("tree.xml", document(
                '<Sequence><SubTree ID="T"/><SubTree ID="T"/></Sequence>',
                f'<BehaviorTree ID="T">{self.BODY.format(port)}</BehaviorTree>', version))
            said = self.expect(0, "check", "--strict", "--stub-unknown", path).stderr
            self.assertEqual(said.count("note: this RoundRobin does not wrap around"), notes)


class Version3(DryRunCase):
    def test_entries_are_named_in_its_ways(self):
        board = self.ticks('<Sequence><SetBlackboard output_key="{a}" value="0"/>'
                           '<Wait wait_duration="${a}" error_code_id="code"/></Sequence>', ["S"],
                           version="3")
        self.assertEqual(board, {"a": 0, "code": 0})

    def test_a_threshold_fails_only_when_it_is_out_of_reach(self):
        self.ticks('<Parallel threshold="1"><A/><B/></Parallel>', ["S A:F B:S", "F A:F B:F"],
                   version="3", A="F", B="SF")

    def test_it_has_fewer_rules(self):
        self.ticks('<Sequence ID="s"><SubTree ID="T" name="t"/><SubTree ID="T" name="t"/>'
                   "</Sequence>", ["S A:S A:S"],
                   '<BehaviorTree ID="T"><A/></BehaviorTree><TreeNodesModel>'
                   '<SubTree ID="T"><input_port name="p"/></SubTree></TreeNodesModel>',
                   version="3", A="S")


class Scripts(DryRunCase):
    def test_a_backslash_may_end_a_line(self):
        self.assertEqual(self.ticks('<Script code="x := 1 \\&#10;+ 2 \\\n + 3"/>', ["S"]), {"x": 6})
