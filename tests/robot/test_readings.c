// Readings that are impossible or old do not steer the robot.
#include "bench_robot.h"

#include <stdio.h>

static bench_robot b;

static const char driving[] = "flow: {entry: a, states: {a: {class: MoveTo, x: 4.3}}}";

static void start_on_wheels(void) {
    bench_init(&b);
    const fsmbot_hal whole = b.hal;
    bench_strip(&b);
    b.hal.read_contacts = whole.read_contacts;
    bench_start(&b, driving, NULL);
    bench_step(&b);
}

TEST(a_wheel_that_leaps_ends_the_run) {
    static const double leaps[][2] = {{4.2, 4.2}, {-4.2, 0.03}, {0.03, 0.8}};
    for (size_t i = 0; i < COUNT(leaps); i++) {
        start_on_wheels();
        b.odometry.left = leaps[i][0];
        b.odometry.right = leaps[i][1];
        ck_assert_int_eq(bench_try_step(&b), FSMBOT_E_ROBOT);
        ck_assert(b.is_stopped && !b.report->signal && b.report->senses->pose.x == 0);
        ASSERT_HAS(b.spy.log, "has a counter wrapped? [bad-reading]");
        bench_free(&b);
    }
}

TEST(a_short_counter_may_not_wrap_on_a_fast_robot_or_after_a_stall) {
    static const struct {
        int stalled_steps;
        double leap;
    } cases[] = {{0, -0.79}, {30, 4.2}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        bench_init(&b);
        bench_strip(&b);
        b.robot.max_speed = 0.8;
        bench_start(&b, "flow: {entry: a, states: {a: {class: Roam}}}", NULL);
        for (int step = 0; step <= cases[i].stalled_steps; step++)
            bench_step(&b);
        b.odometry.left = b.odometry.right = cases[i].leap;
        ck_assert_int_eq(bench_try_step(&b), FSMBOT_E_ROBOT);
        bench_free(&b);
    }
}

TEST(travel_may_catch_up_after_a_gap_in_the_reports) {
    // The host says that it has no news, or repeats itself, or takes no step.
    for (int way = 0; way < 3; way++) {
        start_on_wheels();
        b.odometry_status = way == 0 ? FSMBOT_PENDING : FSMBOT_OK;
        for (int i = 0; i < 25 && way < 2; i++)
            bench_step(&b);
        b.now_ms = 2600;
        b.odometry_status = FSMBOT_OK;
        b.odometry.left = b.odometry.right = 1.25;
        bench_step(&b);
        ASSERT_NEAR(b.report->senses->pose.x, 1.25, 1e-9);
        bench_free(&b);
    }
}

TEST(standing_still_earns_no_leap) {
    bench_init(&b);
    bench_strip(&b);
    bench_start(&b, "flow: {entry: a, states: {a: {class: Halt}}}", NULL);
    for (int i = 0; i < 100; i++)
        bench_step(&b);
    b.odometry.left = 1;
    ck_assert_int_eq(bench_try_step(&b), FSMBOT_E_ROBOT);
    bench_free(&b);
}

TEST(a_host_may_correct_its_pose_and_a_wild_speed_carries_it_nowhere) {
    bench_init(&b);
    bench_start(&b, driving, NULL);
    bench_step(&b);
    b.odometry.pose.x = 2;
    b.odometry.speed = 300;
    bench_step(&b);
    b.odometry_status = FSMBOT_PENDING;
    bench_step(&b);
    ASSERT_NEAR(b.report->senses->pose.x, 2 + 0.1 * b.robot.max_speed, 1e-9);
    bench_free(&b);
}

static long queued;

static fsmbot_status take(void) {
    return queued > 0 && queued-- ? FSMBOT_OK : FSMBOT_PENDING;
}

static fsmbot_status take_range(void *host, fsmbot_range_reading *reading) {
    (void)host, (void)reading;
    return take();
}

static fsmbot_status take_sighting(void *host, fsmbot_sighting *sighting) {
    (void)host;
    snprintf(sighting->name, sizeof sighting->name, "%ld", queued % 360);
    sighting->distance = 1;
    return take();
}

TEST(a_full_turn_of_readings_is_taken_in_its_step_and_a_backlog_holds_the_robot) {
    for (int of_labels = 0; of_labels <= 1; of_labels++) {
        bench_init(&b);
        if (of_labels)
            b.hal.read_label = take_sighting;
        else
            b.hal.read_range = take_range;
        bench_start(&b, driving, NULL);
        queued = 360;
        bench_step(&b);
        ck_assert(queued == 0 && !b.is_stopped);
        ck_assert(!of_labels || fsmbot_radar_map_label(fsmbot_run_map(b.run), 359));
        for (queued = 10000; bench_try_step(&b) == FSMBOT_PENDING;)
            ck_assert(b.is_stopped && queued > 0);
        ck_assert(queued == 0 && !b.is_stopped && b.report->steps == 4);
        bench_free(&b);
    }
}

static fsmbot_status read_line(void *host, double *reflectance) {
    (void)host;
    *reflectance = 0.5;
    return take();
}

static int32_t drive_on(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_drive(context, 0, 0.1);
    return FSMBOT_RUNNING;
}

TEST(a_silent_line_sensor_holds_a_behaviour_that_needs_it) {
    static const fsmbot_action follower = {
        .size = sizeof follower, .name = "Follower", .needs = FSMBOT_NEEDS_LINE, .step = drive_on};
    bench_init(&b);
    b.hal.read_line = read_line;
    bench_start(&b, "flow: {entry: a, states: {a: {class: Follower}}}", &follower);
    queued = 0;
    ck_assert_int_eq(bench_try_step(&b), FSMBOT_PENDING);
    queued = 1;
    while (bench_try_step(&b) == FSMBOT_OK)
        ck_assert(!b.is_stopped && b.report->time_ms <= 3100);
    ck_assert(b.is_stopped && b.report->time_ms == 3200);
    bench_free(&b);
}
