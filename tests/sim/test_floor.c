// The simulator's floor marks, line sensor and wheels.
#include "line_robot.h"

#include <math.h>

static double reading_at(fsmbot_sim *sim, int64_t now_ms) {
    double reflectance = -1;
    REQUIRE(fsmbot_sim_hal(sim)->poll(sim, now_ms) == FSMBOT_OK &&
                fsmbot_sim_hal(sim)->read_line(sim, &reflectance) == FSMBOT_OK,
            "no reading");
    return reflectance;
}

TEST(line_sensor_sees_tape_edge_floor_and_what_lies_on_top) {
    static const fsmbot_floor_mark marks[] = {{{0, 0}, {2, 0}, 0.02, 0.1},
                                              {{1, 0}, {1, 0}, 0.06, 1}};
    static const double cases[][3] = {{0.5, 0, 0.1},     {0.5, 0.01, 0.425}, {0.5, -0.01, 0.425},
                                      {0.5, 0.02, 0.75}, {1, 0, 1},          {2.02, 0, 0.75}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_sim_config config = floor_with(marks, COUNT(marks));
        config.start = (fsmbot_pose){cases[i][0], cases[i][1] - 0.07, PI / 2};
        fsmbot_sim *sim;
        ASSERT_OK(fsmbot_sim_new(&config, NULL, &sim, NULL));
        ASSERT_NEAR(reading_at(sim, 0), cases[i][2], 1e-9);
        fsmbot_sim_free(sim);
    }
}

TEST(line_sensor_has_the_noise_asked_for) {
    enum { READINGS = 20000 };
    fsmbot_sim_config config = floor_with(NULL, 0);
    config.line_noise = 0.05;
    fsmbot_sim *sim;
    ASSERT_OK(fsmbot_sim_new(&config, NULL, &sim, NULL));
    double sum = 0, squares = 0;
    for (int i = 0; i < READINGS; i++) {
        const double error = reading_at(sim, 10 * i) - 0.75;
        sum += error;
        squares += error * error;
    }
    ASSERT_NEAR(sum / READINGS, 0, 0.002);
    ASSERT_NEAR(sqrt(squares / READINGS), 0.05, 0.002);
    fsmbot_sim_free(sim);
}

// Drives both wheels alike. Returns the truth, and what the encoders counted.
static fsmbot_truth drive_for(const fsmbot_sim_config *config, int64_t time_ms,
                              fsmbot_odometry *odometry) {
    fsmbot_sim *sim;
    ASSERT_OK(fsmbot_sim_new(config, NULL, &sim, NULL));
    const fsmbot_hal *hal = fsmbot_sim_hal(sim);
    ASSERT_OK(hal->poll(sim, 0));
    ASSERT_OK(hal->drive_wheels(sim, 0.2, 0.2));
    ASSERT_OK(hal->poll(sim, time_ms));
    ASSERT_OK(hal->read_wheels(sim, odometry));
    const fsmbot_truth truth = *fsmbot_sim_truth(sim);
    fsmbot_sim_free(sim);
    return truth;
}

TEST(slip_loses_ground_that_odometry_counts) {
    fsmbot_sim_config config = floor_with(NULL, 0);
    config.wheel_slip = 0.02;
    fsmbot_odometry odometry;
    const fsmbot_truth truth = drive_for(&config, 200000, &odometry);
    ASSERT_NEAR(odometry.left, 40, 0.01);
    ASSERT_NEAR(odometry.right, odometry.left, 1e-9);
    ASSERT_NEAR(truth.distance / odometry.left, 0.98, 0.002);
    ck_assert_double_gt(fabs(truth.pose.y), 0.1);
}

TEST(a_larger_wheel_turns_the_robot_unseen) {
    fsmbot_sim_config config = floor_with(NULL, 0);
    config.left_wheel_error = 0.01;
    fsmbot_odometry odometry;
    const fsmbot_truth truth = drive_for(&config, 10000, &odometry);
    ASSERT_NEAR(odometry.right, odometry.left, 1e-9);
    ASSERT_NEAR(truth.pose.yaw, -0.01 * odometry.left / 0.12, 1e-9);
    ASSERT_NEAR(odometry.pose.yaw, 0, 1e-9);
}

static void assert_refused(const fsmbot_sim_config *config) {
    spy s;
    spy_init(&s);
    fsmbot_sim *sim;
    ck_assert_int_eq(fsmbot_sim_new(config, &s.env, &sim, NULL), FSMBOT_E_ARGUMENT);
    ck_assert_int_eq(s.live_blocks, 0);
}

TEST(simulator_refuses_impossible_floors_and_wheels) {
    const fsmbot_floor_mark marks[] = {
        {{0, 0}, {1, 0}, 0, 0.1}, {{0, 0}, {NAN, 0}, 0.02, 0.1}, {{0, 0}, {1, 0}, 0.02, 2}};
    fsmbot_sim_config config;
    for (size_t i = 0; i <= COUNT(marks); i++) {
        config = floor_with(i < COUNT(marks) ? &marks[i] : NULL, 1);
        assert_refused(&config);
    }
    double *const settings[] = {&config.wheel_slip,        &config.left_wheel_error,
                                &config.right_wheel_error, &config.line_noise,
                                &config.line_spot_radius,  &config.floor_reflectance};
    for (size_t i = 0; i < COUNT(settings); i++) {
        config = floor_with(NULL, 0);
        *settings[i] = -1;
        assert_refused(&config);
    }
}
