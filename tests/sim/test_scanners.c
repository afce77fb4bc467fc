// The simulated lidar, and wheels of the wrong size.
#include "test.h"

#include "map/cloud.h"
#include "sim/rays.h"

static fsmbot_sim *sim;
static const fsmbot_hal *hal;
static const fsmbot_truth *truth;

static const fsmbot_scanner ld06 = {.reach = 12, .beams = 450};

static void start(fsmbot_sim_config config, const fsmbot_scanner *scanners, size_t count) {
    const fsmbot_robot robot = {.size = sizeof robot,
                                .radius = 0.15,
                                .track = 0.2,
                                .max_speed = 0.5,
                                .scanners = scanners,
                                .scanner_count = count};
    config.size = sizeof config;
    config.robot = &robot;
    fsmbot_sim_free(sim);
    ASSERT_OK(fsmbot_sim_new(&config, NULL, &sim, NULL));
    hal = fsmbot_sim_hal(sim);
    truth = fsmbot_sim_truth(sim);
    ASSERT_OK(hal->poll(sim, 0));
}

static fsmbot_scan next_scan(void) {
    fsmbot_scan scan = FSMBOT_INIT(fsmbot_scan);
    while (hal->read_scan(sim, &scan) == FSMBOT_PENDING)
        REQUIRE(hal->poll(sim, truth->time_ms + 100) == FSMBOT_OK, "poll");
    return scan;
}

static double nearest_along(const fsmbot_obstacle *obstacles, size_t count, fsmbot_point from,
                            fsmbot_point direction, double limit) {
    for (size_t i = 0; i < count; i++)
        limit = fmin(limit, fsb_ray_distance(&obstacles[i], from, direction));
    return limit;
}

TEST(a_ray_through_the_buckets_meets_what_a_test_of_every_obstacle_finds) {
    static fsmbot_obstacle obstacles[300];
    static const size_t counts[] = {0, 1, 5, 300, 300, 300};
    const fsmbot_env env = FSMBOT_INIT(fsmbot_env);
    uint64_t random = 1;
    fsb_ray_grid grid;
    ck_assert(fsb_ray_grid_init(&grid, COUNT(obstacles), &env));
    for (size_t room = 0; room < COUNT(counts); room++) {
        // In one room they all overlap, and in another they stand in a row.
        const double size = room == 4 ? 9 : 0.3, depth = room == 5 ? 0 : 10;
        for (size_t i = 0; i < counts[room]; i++) {
            obstacles[i] = (fsmbot_obstacle){
                .centre = {random_between(&random, -10, 10), random_between(&random, 0, depth)}};
            *(i % 3 ? &obstacles[i].half_width : &obstacles[i].radius) =
                random_between(&random, 0, size);
            obstacles[i].half_height = i % 3 == 1 ? random_between(&random, 0, size) : 0;
        }
        fsb_ray_grid_fill(&grid, obstacles, counts[room]);
        for (int i = 0; i < 3000; i++) {
            const fsmbot_point from = {random_between(&random, -25, 25),
                                       random_between(&random, -15, 25)};
            const fsmbot_point along =
                fsb_direction(i % 4 ? random_between(&random, -PI, PI) : i / 4 % 4 * PI / 2);
            const double expected = nearest_along(obstacles, counts[room], from, along, 30);
            REQUIRE(fabs(fsb_cast_ray(&grid, from, along, 30) - expected) < 1e-6,
                    "room %zu, ray %d", room, i);
        }
    }
    fsb_ray_grid_release(&grid, &env);
}

TEST(each_scanner_measures_its_own_fan_also_after_the_room_is_drawn_anew) {
    static const fsmbot_scanner two[] = {{{0.1, 0, 0}, PI, 4, 10, 181},
                                         {{-0.1, 0.05, 3}, 2 * PI, 12, 5, 450}};
    start((fsmbot_sim_config){.start = {2, 1, 0.5},
                              .random_obstacles = 30,
                              .obstacle_period_ms = 900},
          two, 2);
    int turns[2] = {0}, misses = 0;
    while (truth->time_ms < 5000) {
        const int64_t redraws = truth->redraws;
        const fsmbot_scan scan = next_scan();
        const fsmbot_scanner *scanner = &two[scan.scanner];
        const fsmbot_pose from = fsb_compose(truth->pose, scanner->mount);
        ck_assert(scan.count == scanner->beams && !scan.is_partial);
        ck_assert_int_eq(scan.time_ms, (int64_t)turns[scan.scanner]++ * (scan.scanner ? 200 : 100));
        // The slower one's turn may have begun in the room before.
        for (size_t i = 0; i < scan.count && (scan.scanner == 0 || redraws == 0); i++) {
            const fsmbot_scan_point point = scan.points[i];
            const double range =
                nearest_along(truth->obstacles, truth->obstacle_count, fsb_position(from),
                              fsb_direction(from.yaw + point.angle), HUGE_VAL);
            misses += isinf(point.range) != 0;
            REQUIRE(fabsf(point.angle) <= scanner->field_of_view / 2 + 1e-6, "the angle");
            REQUIRE(range < scanner->reach ? fabs(point.range - range) < 1e-3 : isinf(point.range),
                    "%g for %g at %lld ms", point.range, range, (long long)scan.time_ms);
        }
    }
    ck_assert(misses > 0 && truth->redraws > 1 && turns[1] == 25);
}

// From a point to the walls of the default room.
static double off_walls(fsmbot_pose point) {
    return fabs(fmax(fabs(point.x), fabs(point.y)) - 4.9);
}

TEST(motion_skews_a_turn_and_the_ages_of_its_points_undo_that) {
    static fsb_deskewer deskewer;
    static const fsmbot_scanner scanner = {{0.1, 0.05, 1}, 2 * PI, 20, 10, 450};
    for (int64_t interval_ms = 10; interval_ms <= 100; interval_ms *= 10) {
        start((fsmbot_sim_config){.interval_ms = interval_ms, .acceleration = 100}, &scanner, 1);
        ASSERT_OK(hal->drive_wheels(sim, 0.2, 0.5));
        double skewed = 0, deskewed = 0;
        for (int turn = 0; turn < 10; turn++) {
            const fsmbot_scan scan = next_scan();
            deskewer.has_begun = turn > 0;
            ck_assert(fsb_deskew(&deskewer, &scanner, &scan, truth->pose));
            ck_assert_uint_eq(deskewer.cloud.hit_count, 450);
            for (size_t i = 0; i < 450; i++) {
                const fsmbot_scan_point raw = scan.points[i];
                const fsb_vector hit = deskewer.cloud.hits[i];
                const fsmbot_pose end = {raw.range * cosf(raw.angle), raw.range * sinf(raw.angle),
                                         0};
                skewed = fmax(skewed,
                              off_walls(fsb_compose(fsb_compose(truth->pose, scanner.mount), end)));
                deskewed = fmax(
                    deskewed, off_walls(fsb_compose(truth->pose, (fsmbot_pose){hit.x, hit.y, 0})));
            }
        }
        ck_assert_double_gt(skewed, 0.4);
        ck_assert_double_lt(deskewed, 0.004);
    }
}

TEST(turns_keep_their_own_beat_whatever_the_step) {
    static const fsmbot_scanner slow = {.reach = 12, .rate = 7, .beams = 20},
                                fast = {.reach = 12, .rate = 40, .beams = 20};
    start((fsmbot_sim_config){0}, &slow, 1);
    for (int64_t turn = 0; turn < 20; turn++)
        ck_assert_int_eq(next_scan().time_ms, 143 * turn);
    start((fsmbot_sim_config){0}, &fast, 1);
    for (int64_t step = 0; step < 20; step++)
        ck_assert_int_eq(next_scan().time_ms, 100 * step);
}

TEST(ranges_have_the_noise_that_was_asked_for) {
    start((fsmbot_sim_config){.range_noise = 0.02}, &ld06, 1);
    double sum = 0, squares = 0;
    for (int turn = 0; turn < 20; turn++) {
        const fsmbot_scan scan = next_scan();
        for (size_t i = 0; i < scan.count; i++) {
            const fsmbot_point along = fsb_direction(scan.points[i].angle);
            const double error = scan.points[i].range - 4.9 / fmax(fabs(along.x), fabs(along.y));
            sum += error;
            squares += error * error;
        }
    }
    ASSERT_NEAR(sum / 9000, 0, 0.001);
    ASSERT_NEAR(sqrt(squares / 9000), 0.02, 0.001);
}

// How much farther the robot has gone than its wheels say.
static double excess_travel(uint64_t seed) {
    fsmbot_odometry odometry;
    start((fsmbot_sim_config){.wheel_error = 0.01, .robot_seed = seed}, NULL, 0);
    REQUIRE(!hal->read_scan && hal->drive_wheels(sim, 0.5, 0.5) == FSMBOT_OK &&
                hal->poll(sim, 2000) == FSMBOT_OK &&
                hal->read_wheels(sim, &odometry) == FSMBOT_OK &&
                fabs(odometry.left - odometry.right) < 1e-9,
            "seed %d", (int)seed);
    return truth->distance / odometry.left - 1;
}

TEST(each_seed_draws_the_size_of_each_wheel_once) {
    double squares = 0;
    for (uint64_t seed = 0; seed < 400; seed++)
        squares += pow(excess_travel(seed), 2);
    ASSERT_NEAR(sqrt(squares / 400), 0.01 / sqrt(2), 0.0008);
    ck_assert(excess_travel(3) == excess_travel(3));
    ck_assert(truth->pose.yaw != 0);
}
