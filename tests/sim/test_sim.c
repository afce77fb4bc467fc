#include "test.h"

#include <math.h>

static const fsmbot_range_sensor sonar = {.half_angle = 15 * PI / 180, .reach = 3, .on_head = true};
static const fsmbot_robot robot = {.size = sizeof robot,
                                   .radius = 0.15,
                                   .track = 0.2,
                                   .max_speed = 0.5,
                                   .sensors = &sonar,
                                   .sensor_count = 1,
                                   .head_limit = PI / 2};

static fsmbot_sim *sim;
static const fsmbot_hal *hal;
static const fsmbot_truth *truth;

static void start(fsmbot_sim_config config, const fsmbot_obstacle *obstacles, size_t count) {
    const fsmbot_floor_plan plan = {obstacles, count};
    config.size = sizeof config;
    config.robot = &robot;
    config.floor_plans = &plan;
    config.floor_plan_count = obstacles != NULL;
    fsmbot_sim_free(sim);
    ASSERT_OK(fsmbot_sim_new(&config, NULL, &sim, NULL));
    hal = fsmbot_sim_hal(sim);
    truth = fsmbot_sim_truth(sim);
    ASSERT_OK(hal->poll(sim, 0));
}

static void wait_for(int64_t ms) {
    REQUIRE(hal->poll(sim, truth->time_ms + ms) == FSMBOT_OK, "poll");
}

static double next_range(void) {
    fsmbot_range_reading reading;
    wait_for(100);
    REQUIRE(hal->read_range(sim, &reading) == FSMBOT_OK, "no reading");
    REQUIRE(hal->read_range(sim, &reading) == FSMBOT_PENDING, "a second reading");
    return reading.distance;
}

static uint32_t contacts(void) {
    uint32_t bits;
    ASSERT_OK(hal->read_contacts(sim, &bits));
    return bits;
}

TEST(the_wheels_have_a_top_speed_and_an_acceleration) {
    start((fsmbot_sim_config){.acceleration = 0.5}, NULL, 0);
    ASSERT_OK(hal->drive_wheels(sim, 9, 9));
    wait_for(400);
    ASSERT_NEAR(truth->left_speed, 0.2, 1e-9);
    wait_for(2600);
    ck_assert(truth->left_speed == 0.5);
    ASSERT_NEAR(truth->pose.x, 1.275, 1e-9);
}

TEST(nothing_is_driven_through_however_coarse_the_step) {
    static const fsmbot_obstacle thin_wall = {{1, 0}, 0, 0.001, 5, ""};
    for (int64_t interval_ms = 100; interval_ms <= 10000; interval_ms *= 100) {
        fsmbot_odometry odometry;
        start((fsmbot_sim_config){.interval_ms = interval_ms}, &thin_wall, 1);
        ASSERT_OK(hal->drive_wheels(sim, 0.5, 0.5));
        wait_for(20000);
        ck_assert(truth->pose.x <= 0.849 && truth->pose.x > 0.845 && truth->contacts == 1);
        ASSERT_OK(hal->read_wheels(sim, &odometry));
        ASSERT_NEAR(odometry.left, truth->pose.x, 1e-9);
    }
}

TEST(bumpers_tell_front_from_rear_and_let_the_robot_leave) {
    static const fsmbot_obstacle posts[] = {{{1, 0}, 0.1, 0, 0, ""}, {{-1, 0}, 0.1, 0, 0, ""}};
    start((fsmbot_sim_config){.parts = FSMBOT_SIM_STEERS_ITSELF | FSMBOT_SIM_BUMPERS}, posts, 2);
    ASSERT_OK(hal->drive_heading(sim, 0, 0.3));
    wait_for(5000);
    ck_assert_uint_eq(contacts(), FSMBOT_FRONT_BUMPER | FSMBOT_FRONT_BLOCKED);
    ASSERT_OK(hal->drive_heading(sim, 0, -0.3));
    wait_for(9000);
    ck_assert(contacts() == (FSMBOT_REAR_BUMPER | FSMBOT_REAR_BLOCKED) && truth->contacts == 2);
    ASSERT_OK(hal->drive_heading(sim, PI / 2, 0));
    wait_for(5000);
    ASSERT_NEAR(truth->pose.yaw, PI / 2, 0.01);
}

TEST(a_robot_held_at_both_ends_is_lifted_free_in_the_end) {
    static const fsmbot_obstacle vice[] = {{{0.251, 0}, 0.1, 0, 0, ""},
                                           {{-0.251, 0}, 0.1, 0, 0, ""}};
    start((fsmbot_sim_config){.parts = FSMBOT_SIM_BUMPERS, .stalemate_ms = 5000}, vice, 2);
    wait_for(4900);
    ck_assert_int_eq(truth->rescues, 0);
    wait_for(300);
    ck_assert(truth->rescues == 1 && contacts() == 0);
}

TEST(a_sonar_hears_the_nearest_thing_in_its_cone) {
    static const fsmbot_obstacle wall = {{2.1, 0}, 0, 0.1, 9, ""};
    start((fsmbot_sim_config){0}, &wall, 1);
    static const double cases[][2] = {{0, 2}, {14, 2}, {45, 2.3094011}, {-45, 2.3094011}, {70, 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        ASSERT_OK(hal->aim_head(sim, cases[i][0] * PI / 180));
        ASSERT_NEAR(next_range(), cases[i][1], 1e-6);
    }
    // Its centre is outside the cone, and its edge inside.
    static const fsmbot_obstacle post = {{1, 0.35}, 0.1, 0, 0, ""};
    start((fsmbot_sim_config){0}, &post, 1);
    ASSERT_NEAR(next_range(), 0.9955, 0.001);
}

TEST(the_camera_does_not_see_through_things) {
    static const fsmbot_obstacle things[] = {{{1, 0}, 0.1, 0, 0, ""},
                                             {{2, 0}, 0.1, 0, 0, "hidden"},
                                             {{2, 0.8}, 0.1, 0, 0, "seen"},
                                             {{0, 2}, 0.1, 0, 0, "aside"}};
    fsmbot_sighting sighting;
    start((fsmbot_sim_config){.parts = FSMBOT_SIM_CAMERA}, things, COUNT(things));
    ck_assert_uint_eq(truth->label_count, 3);
    ASSERT_OK(hal->read_label(sim, &sighting));
    ck_assert_str_eq(sighting.name, "seen");
    ASSERT_NEAR(sighting.bearing, atan(0.4), 1e-9);
    ck_assert_int_eq(hal->read_label(sim, &sighting), FSMBOT_PENDING);
}

static double spread_of_ranges(uint64_t seed) {
    static const fsmbot_obstacle wall = {{2.1, 0}, 0, 0.1, 9, ""};
    double squares = 0;
    start((fsmbot_sim_config){.range_noise = 0.05, .robot_seed = seed}, &wall, 1);
    for (int i = 0; i < 4000; i++)
        squares += pow(next_range() - 2, 2);
    return sqrt(squares / 4000);
}

TEST(noise_has_the_size_asked_for_and_follows_the_seed) {
    const double first = spread_of_ranges(0);
    ASSERT_NEAR(first, 0.05, 0.002);
    ck_assert(spread_of_ranges(0) == first && spread_of_ranges(1) != first);
}

TEST(odometry_is_exact_unless_it_drifts) {
    for (int drifts = 0; drifts < 2; drifts++) {
        fsmbot_odometry odometry;
        start((fsmbot_sim_config){.parts = FSMBOT_SIM_STEERS_ITSELF,
                                  .motor_noise = 0.1,
                                  .odometry_drift = 0.01 * drifts},
              NULL, 0);
        ASSERT_OK(hal->drive_heading(sim, 0.5, 0.3));
        wait_for(10000);
        ASSERT_OK(hal->read_pose(sim, &odometry));
        const double error =
            hypot(odometry.pose.x - truth->pose.x, odometry.pose.y - truth->pose.y);
        ck_assert(drifts ? error > 0.005 && error < 1 : error == 0);
    }
}

TEST(scattered_obstacles_keep_clear_of_the_robot_and_are_drawn_anew) {
    start((fsmbot_sim_config){.random_obstacles = 30,
                              .random_labels = 2,
                              .obstacle_period_ms = 10000},
          NULL, 0);
    for (int round = 0; round < 400; round++) {
        wait_for(10000);
        REQUIRE(truth->obstacle_count == 36 && truth->label_count == 2, "round %d", round);
        for (size_t i = 0; i < 32; i++) {
            const fsmbot_point at = truth->obstacles[i].centre;
            REQUIRE(hypot(at.x, at.y) > 1 && fmax(fabs(at.x), fabs(at.y)) <= 3, "round %d", round);
        }
    }
    ck_assert(truth->redraws > 340 && truth->redraws < 460);
}

TEST(a_start_inside_an_obstacle_is_refused) {
    const fsmbot_sim_config config = {.size = sizeof config, .robot = &robot, .start = {4.8, 0, 0}};
    fsmbot_diagnostic error;
    ck_assert_int_eq(fsmbot_sim_new(&config, NULL, &sim, &error), FSMBOT_E_INPUT);
    ASSERT_HAS(error.text, "inside an obstacle");
}
