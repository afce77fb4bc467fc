// What a run makes of its host's scans.
#include "bench_robot.h"

#include "engine/run.h"

enum { BEAMS = 360 };

static bench_robot b;
static fsmbot_scan_point points[BEAMS];
static fsmbot_scan given; // All but its time. `scanner` is that of the first of `queued`.
static int per_step, queued;

static const fsmbot_scanner scanners[] = {{.reach = 8}, {.reach = 8}};
static const char driving[] = "flow: {entry: a, states: {a: {class: Roam}}}";

static fsmbot_status read_scan(void *host, fsmbot_scan *scan) {
    (void)host;
    if (queued == 0)
        return FSMBOT_PENDING;
    queued--;
    given.time_ms = scan->time_ms;
    *scan = given;
    scan->scanner += (uint32_t)queued % (uint32_t)b.robot.scanner_count;
    return FSMBOT_OK;
}

static void see_all_round(float range) {
    for (int i = 0; i < BEAMS; i++)
        points[i] = (fsmbot_scan_point){(float)(i * PI / 180), range, 0};
}

// A robot whose only sensors are lidars, in the open.
static void init(size_t count) {
    bench_init(&b);
    b.hal.read_range = NULL;
    b.hal.read_contacts = NULL;
    b.hal.read_scan = read_scan;
    b.robot.sensor_count = 0;
    b.robot.scanners = scanners;
    b.robot.scanner_count = count;
    given = (fsmbot_scan){.size = sizeof given, .points = points, .count = BEAMS};
    per_step = (int)count;
    see_all_round(INFINITY);
}

static void take_steps(int count) {
    for (int i = 0; i < count; i++) {
        queued = per_step;
        REQUIRE(bench_try_step(&b) >= 0, "%s", b.spy.log);
    }
}

static double clearance_at(double x, double y) {
    return fsmbot_radar_map_clearance(b.run->robot->map, (fsmbot_point){x, y}, 1);
}

TEST(each_lidar_must_keep_making_whole_turns_or_the_robot_stands) {
    for (int way = 0; way < 3; way++) {
        init(2);
        bench_start(&b, driving, NULL);
        per_step = 1;
        take_steps(2);
        ck_assert(b.is_stopped);
        per_step = 2;
        take_steps(1);
        ck_assert(!b.is_stopped);
        per_step = way;
        given.is_partial = way == 2;
        take_steps(40);
        ck_assert(b.is_stopped);
        per_step = 2;
        given.is_partial = false;
        take_steps(1);
        ck_assert(!b.is_stopped);
        bench_free(&b);
    }
}

// A lid gives no readings, or else readings within the body.
TEST(a_covered_lidar_holds_the_robot_as_a_silent_one_does) {
    static const float covered[] = {0, NAN, 0.05F}, before[] = {0, 2, INFINITY};
    for (size_t i = 0; i < COUNT(covered) * COUNT(before); i++) {
        init(1);
        bench_start(&b, driving, NULL);
        see_all_round(before[i / COUNT(covered)]);
        take_steps(2);
        see_all_round(covered[i % COUNT(covered)]);
        take_steps(40);
        ck_assert_msg(b.is_stopped, "case %zu", i);
        see_all_round(2);
        take_steps(1);
        ck_assert(!b.is_stopped);
        bench_free(&b);
    }
}

TEST(a_turn_without_readings_does_not_hide_the_obstacle_ahead) {
    init(1);
    bench_start(&b, driving, NULL);
    points[0].range = 0.22F;
    take_steps(1);
    see_all_round(0);
    take_steps(1);
    ck_assert_uint_eq(b.report->senses->contacts, FSMBOT_FRONT_BLOCKED);
    bench_free(&b);
}

TEST(a_lidar_that_reports_only_returns_may_leave_the_last_wall_behind) {
    init(1);
    bench_start(&b, driving, NULL);
    see_all_round(0);
    points[180].range = 7;
    take_steps(1);
    points[180].range = 0;
    take_steps(40);
    ck_assert(!b.is_stopped);
    bench_free(&b);
}

TEST(no_value_of_a_point_ends_the_run_but_a_scan_that_cannot_be_does) {
    static const float values[] = {NAN, INFINITY, -INFINITY, 0, -1, 1e-30F, 3e38F, 2};
    init(1);
    bench_start(&b, driving, NULL);
    for (size_t i = 0; i < BEAMS; i++)
        points[i] = (fsmbot_scan_point){values[i % 8], values[i / 8 % 8], values[i / 45]};
    take_steps(2);
    given.points = NULL;
    given.count = 0;
    take_steps(2);
    bench_free(&b);
    for (int way = 0; way < 2; way++) {
        init(1);
        bench_start(&b, driving, NULL);
        take_steps(1);
        given.scanner = way == 0;
        given.points = way == 0 ? points : NULL;
        queued = 1;
        ck_assert_int_eq(bench_try_step(&b), FSMBOT_E_ROBOT);
        ck_assert(b.is_stopped);
        ASSERT_HAS(b.spy.log, "read_scan gave a value");
        bench_free(&b);
    }
}

TEST(a_flood_of_turns_holds_the_robot_and_not_the_step) {
    init(1);
    bench_start(&b, driving, NULL);
    given.count = 10;
    per_step = 1000;
    take_steps(2);
    ck_assert(b.is_stopped && queued == 1000 - 64);
    bench_free(&b);
}

TEST(a_point_in_the_robots_track_blocks_it_and_one_beside_or_within_the_body_does_not) {
    static const struct {
        int degrees;
        float range;
        uint32_t contacts;
    } cases[] = {{0, 0.22F, FSMBOT_FRONT_BLOCKED},
                 {45, 0.2F, FSMBOT_FRONT_BLOCKED},
                 {170, 0.2F, FSMBOT_REAR_BLOCKED},
                 {0, 0.24F, 0},
                 {60, 0.22F, 0},
                 {90, 0.16F, 0},
                 {20, 0.1F, 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        init(1);
        b.odometry.pose = (fsmbot_pose){3, -2, 2};
        bench_start(&b, driving, NULL);
        points[cases[i].degrees].range = cases[i].range;
        take_steps(1);
        ck_assert_msg(b.report->senses->contacts == cases[i].contacts, "case %zu", i);
        bench_free(&b);
    }
}

TEST(a_point_stays_where_it_was_seen_while_the_robot_drives_on) {
    init(1);
    bench_start(&b, driving, NULL);
    points[90].range = 1;
    take_steps(1);
    ASSERT_NEAR(clearance_at(0, 1), 0, 0.01);
    per_step = 0;
    b.odometry.pose = (fsmbot_pose){0, 0.8, PI / 2};
    take_steps(1);
    ASSERT_NEAR(b.report->senses->pose.y, 0.8, 1e-6);
    ck_assert_uint_eq(b.report->senses->contacts, FSMBOT_FRONT_BLOCKED);
    bench_free(&b);
}

TEST(a_leap_of_the_pose_is_not_taken_for_motion_within_the_turn) {
    init(1);
    bench_start(&b, driving, NULL);
    take_steps(1);
    b.odometry.pose.y = 2;
    points[0] = (fsmbot_scan_point){0, 3, 90};
    take_steps(1);
    ASSERT_NEAR(b.report->senses->echoes[0].beam.distance, 3, 1e-3);
    bench_free(&b);
}

TEST(an_action_that_reads_the_first_echo_gets_what_lies_ahead_of_the_lidar) {
    init(1);
    bench_start(&b, driving, NULL);
    per_step = 0;
    take_steps(1);
    const fsmbot_echo *echo = b.report->senses->echoes;
    ck_assert_int_eq(echo->time_ms, -1);
    per_step = 1;
    take_steps(1);
    ck_assert(echo->time_ms == 100 && echo->beam.distance == 0 && echo->beam.reach == 8);
    points[350].range = 2;
    points[30].range = 1;
    take_steps(1);
    ASSERT_NEAR(echo->beam.distance, 2, 1e-3);
    bench_free(&b);
}

TEST(a_label_is_placed_by_the_lidar_and_fades_when_it_is_no_longer_there) {
    init(1);
    bench_start(&b, "flow: {entry: a, states: {a: {class: Halt}}}", NULL);
    b.sighting = (fsmbot_sighting){.name = "A", .bearing = 20 * PI / 180};
    points[20].range = 2;
    points[24].range = 1; // A post beside the line of sight.
    take_steps(1);
    const fsmbot_label *label = fsmbot_radar_map_label(b.run->robot->map, 0);
    ASSERT_NEAR(hypot(label->position.x, label->position.y), 2.1, 0.02);
    ASSERT_NEAR(atan2(label->position.y, label->position.x), b.sighting.bearing, 0.01);
    b.sighting.name[0] = '\0';
    points[20].range = 1; // Something hides it.
    take_steps(30);
    ck_assert_ptr_nonnull(fsmbot_radar_map_label(b.run->robot->map, 0));
    points[20].range = INFINITY;
    take_steps(30);
    ck_assert_ptr_null(fsmbot_radar_map_label(b.run->robot->map, 0));
    bench_free(&b);
}

TEST(a_lidar_gives_the_map_room_for_a_house_unless_the_host_gives_a_grid) {
    const fsmbot_radar_map_config own = {.size = sizeof own, .grid = {50, 40, 0.2, {0, 0}}};
    for (int has_own = 0; has_own <= 1; has_own++) {
        init(1);
        b.config.start = (fsmbot_pose){100, -30, 1};
        b.config.map = has_own ? &own : NULL;
        bench_start(&b, "flow: {entry: a, states: {a: {class: Mapping}}}", NULL);
        const fsmbot_grid *grid = fsmbot_radar_map_grid(b.run->robot->map);
        ck_assert_int_eq(grid->width, has_own ? 50 : 1024);
        ASSERT_NEAR(grid->origin.x, has_own ? 0 : 100 - 25.6, 1e-9);
        bench_free(&b);
    }
}

TEST(a_scanner_without_its_callback_is_no_sensor) {
    fsmbot_diagnostic error;
    init(1);
    b.hal.read_scan = NULL;
    ck_assert_int_lt(
        bench_try_start(&b, "flow: {entry: a, states: {a: {class: Mapping}}}", NULL, &error), 0);
    ASSERT_HAS(error.text, "or a lidar (read_scan)");
    bench_free(&b);
}
