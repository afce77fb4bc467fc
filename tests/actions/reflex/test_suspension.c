// What a suspended branch loses, and what it gets back.
#include "probe.h"

#include <math.h>
#include <stdio.h>

// Its reflex lasts for a second.
static void start_beneath_reflex(const char *plan) {
    char body[1024];
    snprintf(body, sizeof body,
             "<Arbiter><Reflex><Pulse name='r'/><Probe name='r' steps='10'/></Reflex>%s</Arbiter>",
             plan);
    start_tree(body);
}

static void interrupt(void) {
    events_with("r");
    take_steps(9);
}

static int steps_to_the_end(void) {
    int steps = 0;
    for (; bench.report->outcome == FSMBOT_RUNNING && steps < 1000; steps++)
        take_steps(1);
    return steps;
}

TEST(standing_commands_are_withdrawn_and_come_back) {
    start_tree("<Arbiter><Reflex name='a'><Pulse name='quiet'/><Probe steps='2'/></Reflex>"
               "<Reflex name='b'><Pulse name='busy'/><Probe steps='2' speed='-0.1' head='-1'/>"
               "</Reflex><Parallel><Probe speed='0.25'/><Probe head='0.5'/></Parallel></Arbiter>");
    take_steps(1);
    events_with("quiet");
    ck_assert(bench.is_stopped && bench.head == 0);
    take_steps(2);
    ck_assert(!bench.is_stopped && bench.speed == 0.25 && bench.head == 0.5);
    events_with("busy");
    ck_assert(bench.speed == -0.1 && bench.head == -1);
    take_steps(2);
    ck_assert(!bench.is_stopped && bench.speed == 0.25 && bench.head == 0.5);
    bench_free(&bench);
}

TEST(a_machine_keeps_its_state_and_the_rest_of_its_timeout) {
    char plan[512];
    snprintf(plan, sizeof plan, "<StateMachine file='%s'/>",
             write_scratch_text(
                 "plan.yml", "flow: {entry: a, onInit: entries 0 put, states: {end: {class: "
                             "Success}, a: {class: Probe, timeout: 300, onEntry: entries entries "
                             "get 1 add put, transitions: {.*: {to: end}}}}}"));
    start_beneath_reflex(plan);
    take_steps(1);
    ASSERT_STEP("r", "<a +r r");
    ck_assert(!is_active("a"));
    take_steps(9);
    ASSERT_STEP("", ">a a");
    ASSERT_STEP("", "a");
    ASSERT_STEP("", "!a");
    ck_assert_double_eq(number_of("entries"), 1);
    bench_free(&bench);
}

TEST(timers_count_only_the_time_for_which_they_run) {
    static const char *const plans[] = {
        "<Sleep msec='500'/>", "<Timeout msec='500'><Probe/></Timeout>",
        "<Delay delay_msec='500'><AlwaysSuccess/></Delay>", "<Wait wait_duration='0.5'/>",
        "<Spin time_allowance='0.45'/>"};
    for (size_t i = 0; i < COUNT(plans); i++) {
        start_beneath_reflex(plans[i]);
        take_steps(2);
        interrupt();
        ck_assert_msg(steps_to_the_end() == 4, "%s", plans[i]);
        bench_free(&bench);
    }
}

TEST(a_path_follower_is_not_blamed_for_standing_still) {
    start_beneath_reflex("<FollowPath path='0,0;3,0'/>");
    take_steps(95);
    interrupt();
    take_steps(20);
    ck_assert_int_eq(bench.report->outcome, FSMBOT_RUNNING);
    bench_free(&bench);
}

TEST(backing_up_does_not_count_where_a_reflex_took_the_robot) {
    start_beneath_reflex("<BackUp backup_dist='0.3'/>");
    take_steps(1);
    bench.odometry.pose.x = -0.2;
    events_with("r");
    bench.odometry.pose.y = 1;
    take_steps(11);
    ck_assert_int_eq(bench.report->outcome, FSMBOT_RUNNING);
    bench.odometry.pose.x = -0.31;
    take_steps(1);
    ck_assert_int_eq(bench.report->outcome, FSMBOT_SUCCESS);
    bench_free(&bench);
}

TEST(a_suspended_search_leaves_the_planner_to_the_reflex) {
    bench_init(&bench);
    bench.config.plan_slice = 20;
    start_tree("<Arbiter><Reflex><Pulse name='r'/><ComputePathToPose goal='-2;0' path='{away}'/>"
               "</Reflex><ComputePathToPose goal='2;2' path='{there}'/></Arbiter>");
    take_steps(1);
    ck_assert_int_eq(bench.report->outcome, FSMBOT_RUNNING);
    events_with("r");
    steps_to_the_end();
    const fsmbot_value away = bench_value(&bench, "away"), there = bench_value(&bench, "there");
    ck_assert(away.type == FSMBOT_PATH && there.type == FSMBOT_PATH);
    ASSERT_NEAR(away.as.path[away.count - 1].x, -2, 0.01);
    ASSERT_NEAR(there.as.path[there.count - 1].y, 2, 0.01);
    bench_free(&bench);
}

// The robot turns at once to wherever it is told, and faces a wall at x = 1.
static void turn_by_a_wall(int steps) {
    for (int i = 0; i < steps && bench.report->outcome == FSMBOT_RUNNING; i++) {
        fsmbot_pose *pose = &bench.odometry.pose;
        pose->yaw = bench.is_stopped ? pose->yaw : bench.heading;
        const double range = (1 - pose->x) / cos(fmax(fabs(pose->yaw) - 0.26, 0));
        bench.range = range > 0 && range < 3 ? range : 0;
        take_steps(1);
    }
}

TEST(a_sweep_goes_on_after_a_turn_and_starts_again_after_a_move) {
    for (int is_moved = 0; is_moved < 2; is_moved++) {
        bench_init(&bench);
        start_beneath_reflex("<SquareUp distance='{distance}' yawDeg='{yaw}'/>");
        turn_by_a_wall(50);
        const double heading = bench.heading;
        interrupt();
        bench.odometry.pose = (fsmbot_pose){is_moved ? -0.5 : 0, 0, 2.5};
        turn_by_a_wall(1);
        ASSERT_NEAR(bench.heading, is_moved ? -PI / 2 : heading, 0.06);
        turn_by_a_wall(300);
        ck_assert_int_eq(bench.report->outcome, FSMBOT_SUCCESS);
        ASSERT_NEAR(number_of("yaw"), 0, 1);
        ASSERT_NEAR(number_of("distance"), is_moved ? 1.5 : 1, 0.02);
        bench_free(&bench);
    }
}

TEST(mapping_turns_back_to_the_heading_of_its_sweep) {
    start_beneath_reflex("<Mapping/>");
    take_steps(3);
    ck_assert(bench.is_stopped);
    interrupt();
    bench.odometry.pose.yaw = 1;
    take_steps(1);
    ck_assert(!bench.is_stopped && bench.heading == 0);
    bench_free(&bench);
}
