"""Tick by tick, the nodes that the recorded cases lack."""

from dry_run import DryRunCase, counted, piped


class Timers(DryRunCase):
    def test_timeout_halts_its_child_and_rearms(self):
        self.ticks('<Timeout msec="200"><A/></Timeout>', ["R A:R", "R A:R", "F A:halt"] * 2, A="R")

    def test_timeout_passes_on_a_result_in_time(self):
        self.ticks('<Timeout msec="200"><A/></Timeout>', ["R A:R", "S A:S", "R A:R", "F A:F"],
                   A="RSRF")

    def test_timeout_of_zero_has_no_limit(self):
        self.ticks('<Timeout msec="0"><A/></Timeout>', ["R A:R"] * 3, A="R")

    def test_delay_waits_before_each_run(self):
        self.ticks('<Delay delay_msec="150"><A/></Delay>', ["R", "R", "R A:R", "F A:F", "R", "R"],
                   A="RF")

    def test_a_halt_rearms_a_timer(self):
        self.ticks('<ReactiveSequence><C/><Sleep msec="200"/></ReactiveSequence>',
                   ["R C:S", "F C:F", "R C:S", "R C:S", "S C:S"], C="SFSSS")

    def test_sleep_of_zero_succeeds_at_once(self):
        self.ticks('<Sleep msec="0"/>', ["S", "S"])


class MoveItPro(DryRunCase):
    def test_for_each_gives_each_item_and_its_index(self):
        board = self.ticks('<ForEachPoseStamped vector_in="{v}" out="{x}" index="{i}">'
                           '<A _post="log = log .. i .. x"/></ForEachPoseStamped>',
                           ["R A:S", "R A:R", "S A:S A:S"], inputs={"v": "a;b;c", "log": ">"},
                           A="SRSS")
        self.assertEqual(board["log"], ">0a1b2c")

    def test_for_each_ends_at_a_failure_and_starts_again(self):
        board = self.ticks('<ForEach vector_in="a;b;c" out="{x}"><A/></ForEach>',
                           ["R A:S", "F A:F", "R A:S"], A="SF")
        self.assertEqual(board["x"], "a")

    def test_for_each_of_nothing(self):
        self.ticks('<ForEach vector_in=""><A/></ForEach>', ["S"], A="F")
        self.ticks('<ForEachUntilSuccess vector_in=""><A/></ForEachUntilSuccess>', ["F"], A="S")

    def test_for_each_until_success(self):
        self.ticks('<ForEachUntilSuccess vector_in="a;b"><A/></ForEachUntilSuccess>',
                   ["R A:F", "S A:S", "R A:F", "F A:F"], A="FSFF")

    def test_for_each_point_of_a_path(self):
        board = self.ticks('<Sequence><FollowPath path="{p}"/>'
                           '<ForEach vector_in="{p}" out="{x}"><A/></ForEach></Sequence>',
                           ["R FollowPath:S A:S", "S A:S"], inputs={"p": [[0, 1], [2, 3]]},
                           A="S", FollowPath="S")
        self.assertEqual(board["x"], [2, 3])

    def test_repeat_each_tick_takes_one_round_a_tick(self):
        self.ticks('<RepeatUnlessFailureEachTick num_cycles="2"><A/></RepeatUnlessFailureEachTick>',
                   ["R A:R", "R A:S", "S A:S"], A="RSS")

    def test_parameters_come_from_the_first_library_that_has_the_file(self):
        self.write("first/p.yaml", "Pick:\n  force: 3\n  axes: [x, y]\n")
        self.write("second/p.yaml", "Pick: {force: 4}")
        board = self.ticks('<LoadObjectiveParameters config_file_name="p.yaml"/>', ["S"],
                           options=["--library", "first", "--library", "second"])
        self.assertEqual(board, {"parameters": "Pick.force=3\nPick.axes=x;y\n"})

    def test_parameters_fail_without_their_file(self):
        self.ticks('<LoadObjectiveParameters config_file_name="p.yaml"/>', ["F"])


class Nav2(DryRunCase):
    def test_pipeline_passes_over_an_earlier_running_child(self):
        self.ticks("<PipelineSequence><A/><B/></PipelineSequence>",
                   ["R A:R", "R A:S B:R", "R A:R B:R", "S A:R B:S A:halt", "F A:F"],
                   A="RSRRF", B="RRS")

    def test_recovery_retries_at_once_until_none_are_left(self):
        self.ticks('<RecoveryNode number_of_retries="2"><A/><B/></RecoveryNode>',
                   ["R A:F B:R", "F B:S A:F B:S A:F", "S A:S", "F A:F B:F", "K A:K"],
                   A="FFFSFK", B="RSSF")

    def test_round_robin_moves_on_after_a_success(self):
        self.ticks('<RoundRobin wrap_around="true"><A/><B/><C/></RoundRobin>',
                   ["S A:S", "R B:F C:R", "S C:S", "F A:F B:F C:F"], A="SF", B="F", C="RSF")

    def test_round_robin_without_wrapping_fails_at_its_last_child(self):
        self.ticks("<RoundRobin><A/><B/></RoundRobin>", ["S A:S", "F B:S", "K A:K B:K"],
                   A="SK", B="SK")

    def test_nonblocking_sequence_ticks_every_child(self):
        self.ticks("<NonblockingSequence><A/><B/></NonblockingSequence>",
                   ["R A:R B:S", "S A:S B:S", "F A:R B:F A:halt"], A="RSR", B="SSF")

    def test_persistent_sequence_keeps_its_cursor_in_an_entry(self):
        board = self.ticks('<PersistentSequence current_child_idx="{i}"><A/><B/><C/>'
                           '</PersistentSequence>', ["R B:S C:R", "S C:S", "R A:S B:S C:R"],
                           inputs={"i": 1}, A="S", B="S", C="RS")
        self.assertEqual(board["i"], 2)

    def test_pause_and_resume(self):
        self.ticks(counted('<Script code="paused := 2 <= t <= 3"/><PauseResumeController>'
                           '<Work/><Idle/><Stop/><Go/></PauseResumeController>'),
                   ["R Work:R", "R Work:halt Stop:S", "R Idle:R", "R Idle:halt Go:S", "S Work:S"],
                   Work="RS", Idle="R", Stop="S", Go="S")

    def test_rate_controller_waits_from_the_last_success(self):
        self.ticks(piped('<RateController hz="5"><A/></RateController>'),
                   ["R A:S", "R", "R A:R", "R A:S", "R", "R A:S"], A="SRSS")

    def test_distance_controller_stays_shut_while_nothing_moves(self):
        self.ticks(piped("<DistanceController><A/></DistanceController>"),
                   ["R A:R", "R A:S", "R", "R"], A="RS")

    def test_speed_controller_slows_to_its_least_rate_at_a_standstill(self):
        self.ticks(piped('<SpeedController min_rate="2.5" max_rate="5"><A/></SpeedController>'),
                   ["R A:S", "R", "R A:S", "R", "R", "R", "R A:S"], A="S")

    def test_goal_updated_controller_looks_at_the_value(self):
        self.ticks(counted('<Script code="goal := t < 3"/>'
                           + piped("<GoalUpdatedController><A/></GoalUpdatedController>")),
                   ["R A:S", "R", "R A:S", "R"], A="S")

    def test_single_trigger_fails_until_it_is_reset(self):
        self.ticks(piped("<SingleTrigger><A/></SingleTrigger>"), ["R A:R", "R A:S", "F", "R A:R"],
                   A="RS")

    def test_goal_updater_gives_the_newest_goal(self):
        board = self.ticks(
            counted('<Script code="goal_update := \'b\'" _skipIf="t < 2"/>'
                    '<GoalUpdater input_goal="a" output_goal="{g}"><A _post="log += g"/>'
                    '</GoalUpdater>'), ["S A:S", "F A:F"], inputs={"log": ">"}, A="SF")
        self.assertEqual(board["log"], ">ab")

    def test_path_longer_on_approach_runs_its_child_for_a_detour_near_the_goal(self):
        for start, expected in ((2, ["R", "R A:R", "R A:S", "R"]), (4, ["R"] * 4)):
            self.ticks(
                counted(f'<Script code="p := t < 2 ? \'{start},0;0,0\' : \'2,0;2,9;0,0\'"/>'
                        + piped('<PathLongerOnApproach path="{p}"><A/></PathLongerOnApproach>')),
                expected, A="RS")

    def test_wait_uses_the_given_clock(self):
        self.ticks('<Wait wait_duration="0.2"/>', ["R", "R", "S", "R"])


class Version3(DryRunCase):
    def test_old_names_of_nodes_and_ports(self):
        self.ticks("<SequenceStar><A/><B/></SequenceStar>", ["R A:S", "F B:F", "S B:S"],
                   version="3", A="S", B="FS")
        self.ticks('<RetryUntilSuccesful num_attempts="2"><A/></RetryUntilSuccesful>',
                   ["R A:F", "F A:F"], version="3", A="F")
        self.ticks('<Parallel success_threshold="1" failure_threshold="2"><A/><B/></Parallel>',
                   ["S A:F B:S"], version="3", A="F", B="S")

    def test_subtrees_remap_without_braces(self):
        board = self.ticks('<Sequence><SubTree ID="T" x="a"/><SubTreePlus ID="T" x="{b}"/>'
                           '<SubTreePlus ID="T" __autoremap="1"/></Sequence>', ["S"],
                           '<BehaviorTree ID="T"><SetBlackboard output_key="x" value="v"/>'
                           '</BehaviorTree>', version="3")
        self.assertEqual(board, {"a": "v", "b": "v", "x": "v"})

    def test_blackboard_check_is_made_on_each_tick(self):
        self.ticks(counted('<BlackboardCheckInt value_A="{t}" value_B="2" '
                           'return_on_mismatch="SUCCESS"><A/></BlackboardCheckInt>'),
                   ["S", "R A:R", "S A:halt"], version="3", A="R")


class FaultsOfThePeer(DryRunCase):
    def test_parallel_ends_when_skips_put_its_count_out_of_reach(self):
        self.ticks('<Parallel success_count="2"><A/><B _skipIf="true"/></Parallel>',
                   ["R A:S", "F"], A="S", B="S")

    def test_a_guard_is_tested_again_after_a_halt(self):
        self.ticks(counted('<C/><Precondition if="t == 1"><A/></Precondition>'),
                   ["R C:S A:R", "F C:F A:halt", "F C:S"], C="SFS", A="R")

    def test_any_number_but_zero_is_true(self):
        self.ticks('<ScriptCondition code="-2 && 5"/>', ["S"])

    def test_a_number_given_to_a_subtree_keeps_its_spelling_for_text(self):
        board = self.ticks('<SubTree ID="T" k="007"/>', ["S"],
                           '<BehaviorTree ID="T"><Sequence><SetBlackboard output_key="{k}" '
                           'value="v"/><Script code="@n := k + 1"/></Sequence></BehaviorTree>')
        self.assertEqual(board, {"n": 8})
        output, _ = self.play("tree.xml", {"ticks": 1})
        self.assertEqual(output["subtrees"]["T::007"], "v")

    def test_set_blackboard_on_an_entry_that_a_script_made(self):
        board = self.ticks('<Sequence><Script code="a:=1;b:=1"/><SetBlackboard output_key="a" '
                           'value="5"/><SetBlackboard output_key="b" value="x"/></Sequence>', ["S"])
        self.assertEqual(board, {"a": 5, "b": "x"})

    def test_integers_keep_all_their_bits(self):
        board = self.ticks("<Script code=\"s := '' .. 0x7fffffffffffffff\"/>", ["S"])
        self.assertEqual(board["s"], str(2 ** 63 - 1))
