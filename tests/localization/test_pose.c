// The pose's uncertainty, corrections and the speed limit.
#include "bench_robot.h"

#include <math.h>

static bench_robot b;

// What the action under test does in its next step, besides driving.
static struct {
    bool corrects, drives_wheels;
    fsmbot_pose axis;
    double error, deviation;
    double limit;
} next;

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    if (next.corrects)
        fsmbot_context_correct_pose(context, next.axis, next.error, next.deviation);
    if (next.limit != 0) {
        fsmbot_context_limit_speed(context, next.limit);
        fsmbot_context_limit_speed(context, 2 * next.limit);
    }
    if (next.drives_wheels)
        fsmbot_context_drive_wheels(context, -0.1, -0.3);
    else
        fsmbot_context_drive(context, 1, 0.2);
    next.corrects = false;
    return FSMBOT_RUNNING;
}

static void start(bool has_wheel_travel) {
    static const fsmbot_action action = {
        .size = sizeof action, .name = "Own", .needs = FSMBOT_NEEDS_ROBOT, .step = step};
    memset(&next, 0, sizeof next);
    bench_init(&b);
    if (has_wheel_travel)
        bench_strip(&b);
    b.robot.odometry_drift = 0.01;
    bench_start(&b, "flow: {entry: a, states: {a: {class: Own}}}", &action);
    bench_step(&b);
}

static void roll(double metres, int steps) {
    for (int i = 0; i < steps; i++) {
        b.odometry.pose.x += metres / steps;
        b.odometry.left += metres / steps;
        b.odometry.right += metres / steps;
        bench_step(&b);
    }
}

static fsmbot_status correct(fsmbot_pose axis, double error, double deviation) {
    next.corrects = true;
    next.axis = axis;
    next.error = error;
    next.deviation = deviation;
    return bench_try_step(&b);
}

TEST(uncertainty_grows_as_the_wheels_random_walks_predict) {
    for (int wheels = 0; wheels < 2; wheels++) {
        start(wheels);
        const fsmbot_senses *senses = b.report->senses;
        roll(0, 5);
        ck_assert(senses->uncertainty == 0);
        roll(3, 300);
        const double yaw_variance = 2 * 3 * 1e-4 / (b.robot.track * b.robot.track);
        ASSERT_NEAR(senses->covariance[2][2], yaw_variance, 1e-9);
        ASSERT_NEAR(senses->covariance[1][1] / (yaw_variance * 3 * 3 / 3), 1, 0.02);
        ASSERT_NEAR(senses->covariance[0][0], 3 * 1e-4 / 2, 1e-9);
        ASSERT_NEAR(senses->uncertainty, sqrt(3 * yaw_variance), 0.01);
        bench_free(&b);
    }
}

TEST(turning_on_the_spot_makes_the_yaw_uncertain) {
    start(true);
    b.odometry.left = -0.1;
    b.odometry.right = 0.1;
    bench_step(&b);
    ASSERT_NEAR(b.report->senses->covariance[2][2], 0.2 * 1e-4 / (b.robot.track * b.robot.track),
                1e-9);
    bench_free(&b);
}

TEST(a_correction_is_weighed_against_the_uncertainty_and_lasts) {
    for (int wheels = 0; wheels < 2; wheels++) {
        start(wheels);
        const fsmbot_senses *senses = b.report->senses;
        roll(2, 100);
        const double variance = senses->covariance[1][1];
        ASSERT_OK(correct((fsmbot_pose){0, 1, 0}, 0.2, sqrt(variance)));
        ASSERT_NEAR(senses->pose.y, 0.1, 1e-9);
        ASSERT_NEAR(senses->covariance[1][1], variance / 2, 1e-9);
        // To have strayed to the left, it must have turned left.
        const double yaw = senses->pose.yaw;
        ASSERT_NEAR(yaw, 1.5 * 0.1 / 2, 0.002);
        roll(1, 10);
        ASSERT_NEAR(senses->pose.x, 2 + cos(yaw), 1e-9);
        ASSERT_NEAR(senses->pose.y, 0.1 + sin(yaw), 1e-9);
        bench_free(&b);
    }
}

TEST(a_surprise_moves_its_own_axis_alone) {
    start(false);
    roll(1, 10);
    ASSERT_OK(correct((fsmbot_pose){0, 1, 0}, 5, 0.01));
    ASSERT_NEAR(b.report->senses->pose.y, 5, 0.001);
    ASSERT_NEAR(b.report->senses->pose.yaw, 0, 0.01);
    bench_free(&b);
}

static fsmbot_status read_placed_range(void *host, fsmbot_range_reading *reading) {
    (void)host;
    reading->has_pose = true;
    reading->pose = b.odometry.pose;
    reading->distance = 1;
    b.has_range = !b.has_range;
    return b.has_range ? FSMBOT_PENDING : FSMBOT_OK;
}

TEST(a_robot_that_steers_itself_keeps_its_own_frame) {
    static const fsmbot_action action = {
        .size = sizeof action, .name = "Own", .needs = FSMBOT_NEEDS_ROBOT, .step = step};
    memset(&next, 0, sizeof next);
    bench_init(&b);
    b.hal.read_range = read_placed_range;
    bench_start(&b, "flow: {entry: a, states: {a: {class: Own}}}", &action);
    ASSERT_OK(correct((fsmbot_pose){0, 0, 1}, PI / 2, 0));
    ASSERT_NEAR(b.heading, 1 - PI / 2, 1e-9);
    roll(1, 2);
    const fsmbot_pose sensor = b.report->senses->echoes[0].beam.from;
    ASSERT_NEAR(sensor.x, 0, 1e-9);
    ASSERT_NEAR(sensor.y, 1, 1e-9);
    ASSERT_NEAR(sensor.yaw, PI / 2, 1e-9);

    b.odometry.epoch++;
    bench_step(&b);
    ck_assert(b.heading == 1 && b.report->senses->pose.x == 1 &&
              b.report->senses->uncertainty == 0);
    bench_free(&b);
}

TEST(a_correction_that_makes_no_sense_stops_the_robot) {
    const fsmbot_pose axes[] = {{0, 0, 0}, {1, 1, 0}, {NAN, 0, 0}, {1, 0, 0}, {1, 0, 0}};
    for (size_t i = 0; i < COUNT(axes); i++) {
        start(false);
        ck_assert_int_eq(correct(axes[i], i == 3 ? NAN : 1, i == 4 ? -1 : 1), FSMBOT_E_ARGUMENT);
        ck_assert(b.is_stopped && b.report->senses->pose.x == 0);
        bench_free(&b);
    }
}

TEST(the_lowest_speed_limit_holds_for_one_step) {
    start(false);
    next.limit = 0.05;
    bench_step(&b);
    ck_assert(b.speed == 0.05 && b.heading == 1);
    next.limit = 0;
    bench_step(&b);
    ck_assert(b.speed == 0.2);
    bench_free(&b);

    start(true);
    next.drives_wheels = true;
    next.limit = 0.1;
    bench_step(&b);
    ASSERT_NEAR(b.left, -0.05, 1e-9);
    ASSERT_NEAR(b.right, -0.15, 1e-9);
    bench_free(&b);
}
