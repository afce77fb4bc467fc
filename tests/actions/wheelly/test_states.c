// Each of Wheelly's states, on the bench. The robot starts at the origin and faces +x, which
// Wheelly's compass calls 90 degrees.
#include "bench_robot.h"

#include <math.h>
#include <stdio.h>

#define PULSE 0.00526217
#define DEGREE (PI / 180)

static bench_robot b;

static void start_prepared(const char *state) {
    char agent[512];
    snprintf(agent, sizeof agent, "flow: {entry: a, states: {a: {class: %s}, z: {class: Passive}}}",
             state);
    bench_start(&b, agent, NULL);
}

static void start(const char *state) {
    if (b.run)
        bench_free(&b);
    bench_init(&b);
    start_prepared(state);
}

static const char *next_signal(void) {
    const char *signal = bench_step(&b);
    for (int i = 0; i < 100 && strcmp(signal, "none") == 0; i++)
        signal = bench_step(&b);
    return signal;
}

static void place(double x, double y) {
    b.odometry.pose.x = x;
    b.odometry.pose.y = y;
}

// Sets every cell whose centre lies in the box.
static void fill(double left, double bottom, double right, double top, int32_t state) {
    for (long y = lround(bottom * 10); y <= lround(top * 10); y++)
        for (long x = lround(left * 10); x <= lround(right * 10); x++)
            fsmbot_radar_map_set_cell(fsmbot_run_map(b.run), (int32_t)x + 62, (int32_t)y + 62,
                                      state);
}

// So that the map stays as the test has made it.
static void start_deaf(const char *state) {
    if (b.run)
        bench_free(&b);
    bench_init(&b);
    b.ranges_off_the_map = true;
    b.config.flags = FSMBOT_RUN_TRUSTS_ODOMETRY;
    start_prepared(state);
}

static void add_label(const char *name, double x, double y) {
    ASSERT_OK(fsmbot_radar_map_add_label(fsmbot_run_map(b.run), name, (fsmbot_point){x, y}, 0));
}

TEST(the_states_that_move_or_stand_report_contacts) {
    static const char *const states[] = {
        "Halt", "MoveTo, x: 1", "MovePath", "LabelStuck", "Mapping", "SearchUnknown, drive: true"};
    static const char *const signals[] = {"frontBlocked", "rearBlocked", "blocked"};
    for (size_t i = 0; i < COUNT(states); i++)
        for (uint32_t contacts = 1; contacts <= 3; contacts++) {
            start(states[i]);
            b.contacts = contacts;
            ck_assert_str_eq(bench_step(&b), signals[contacts - 1]);
        }
}

TEST(halt_sweeps_the_head_to_and_fro) {
    static const double degrees[] = {0, -90, 0, 90, 0};
    start("Halt, scanInterval: 250, minSensorDir: -90, maxSensorDir: 90, sensorDirNumber: 3");
    bench_step(&b);
    ck_assert(b.head == 0 && bench_value(&b, "a.scanIndex").as.number == 1);
    for (size_t i = 0; i < COUNT(degrees); i++) {
        for (int step = 0; step < 3; step++)
            bench_step(&b);
        ASSERT_NEAR(b.head, degrees[i] * DEGREE, 1e-9);
        ck_assert(b.is_stopped &&
                  bench_value(&b, "a.scanTime").as.number == 300.0 * (double)(i + 1));
    }
}

TEST(halt_with_no_head_scans_by_turning) {
    bench_init(&b);
    b.hal.aim_head = NULL;
    start_prepared("Halt, scanInterval: 50, minSensorDir: 20, maxSensorDir: 40");
    bench_step(&b);
    bench_step(&b);
    ck_assert(!b.is_stopped && b.speed == 0);
    ASSERT_NEAR(b.heading, -30 * DEGREE, 1e-9);
}

TEST(avoiding_backs_away_and_then_steers_to_a_safe_point) {
    start_deaf("Avoiding, safeDistance: 0.3, speed: 20");
    fill(-1, -1, -0.3, 0.1, FSMBOT_CELL_HINDERED);
    b.contacts = FSMBOT_FRONT_BLOCKED;
    bench_step(&b);
    ck_assert(b.heading == 0 && b.speed == -20 * PULSE &&
              bench_value(&b, "a.frontContact").as.flag);
    ck_assert(bench_value(&b, "a.contactDirection").as.number == 90 &&
              bench_value(&b, "a.contactPoint").as.point.x == 0);
    b.contacts = 0;
    bench_step(&b);
    const fsmbot_point safe = bench_value(&b, "a.safePoint").as.point;
    ck_assert(safe.x < 0 && safe.y >= 0.6 && b.speed < 0);
    ASSERT_NEAR(b.heading, atan2(-safe.y, -safe.x), 1e-9);
    place(0, 0.29);
    ck_assert_str_eq(bench_step(&b), "none");
    place(0, 0.31);
    ck_assert_str_eq(bench_step(&b), "completed");
}

TEST(avoiding_goes_forward_from_a_rear_contact_and_ends_at_once_without_one) {
    start("Avoiding");
    ck_assert_str_eq(bench_step(&b), "completed");
    b.contacts = FSMBOT_REAR_BUMPER;
    bench_step(&b);
    ck_assert(b.speed == 60 * PULSE && !bench_value(&b, "a.frontContact").as.flag);
    b.contacts |= FSMBOT_FRONT_BLOCKED;
    ck_assert_str_eq(bench_step(&b), "blocked");
}

TEST(clear_map_forgets_the_readings_and_keeps_the_given_map_and_the_labels) {
    start_deaf("ClearMap");
    fill(1, 1, 1, 1, FSMBOT_CELL_HINDERED);
    const fsmbot_beam beam = {{0, 0, 0}, 0, 3, 1};
    ASSERT_OK(fsmbot_radar_map_add_beam(fsmbot_run_map(b.run), &beam, 0));
    add_label("A", 2, 2);
    b.contacts = FSMBOT_FRONT_BLOCKED;
    ck_assert_str_eq(bench_step(&b), "completed");
    ck_assert_int_eq(fsmbot_radar_map_cell(fsmbot_run_map(b.run), 72, 62), FSMBOT_CELL_UNKNOWN);
    ck_assert_int_eq(fsmbot_radar_map_cell(fsmbot_run_map(b.run), 72, 72), FSMBOT_CELL_HINDERED);
    ck_assert_ptr_nonnull(fsmbot_radar_map_label(fsmbot_run_map(b.run), 0));
}

TEST(exploring_point_prefers_the_unknown_and_then_the_far) {
    static const char state[] = "ExploringPoint, safeDistance: 0.3, maxDistance: 2";
    start_deaf(state);
    fill(-3, -3, 3, 3, FSMBOT_CELL_EMPTY);
    fill(0, 1, 0, 1, FSMBOT_CELL_UNKNOWN);
    fill(1.8, 0, 1.8, 0, FSMBOT_CELL_UNKNOWN);
    fill(1, 0.3, 1, 0.3, FSMBOT_CELL_HINDERED);
    ck_assert_str_eq(next_signal(), "completed");
    ASSERT_NEAR(bench_value(&b, "a.target").as.point.y, 1, 1e-9);

    start_deaf(state);
    fill(-3, -3, 3, 3, FSMBOT_CELL_EMPTY);
    ck_assert_str_eq(next_signal(), "completed");
    const fsmbot_point far = bench_value(&b, "a.target").as.point;
    ck_assert(hypot(far.x, far.y) > 1.89 && hypot(far.x, far.y) <= 2);

    start_deaf(state);
    fill(-3, -3, 3, 3, FSMBOT_CELL_HINDERED);
    ck_assert_str_eq(next_signal(), "notFound");
    ck_assert_int_eq(bench_value(&b, "a.target").type, FSMBOT_UNSET);
}

TEST(cautious_point_leads_away_from_a_wall) {
    start_deaf("CautiousPoint, maxDistance: 2");
    fill(0.5, -3, 0.6, 3, FSMBOT_CELL_HINDERED);
    ck_assert_str_eq(bench_step(&b), "completed");
    ASSERT_NEAR(bench_value(&b, "a.target").as.point.x, -0.6, 0.1);
    ASSERT_NEAR(bench_value(&b, "a.target").as.point.y, 0, 0.02);
}

TEST(move_to_ramps_down_turns_and_keeps_its_target) {
    start("MoveTo, x: 2, y: 0, stopDistance: 0.2, maxSpeed: 50, direction: 0");
    bench_step(&b);
    ck_assert(b.speed == 50 * PULSE);
    b.range = 0.3;
    bench_step(&b);
    ck_assert(b.speed == 20 * PULSE);
    b.range = 0;
    place(1.6, 0);
    bench_step(&b);
    ck_assert(b.speed == 30 * PULSE);
    place(1.81, 0);
    ck_assert_str_eq(bench_step(&b), "none");
    ck_assert(b.speed == 0 && b.heading == PI / 2);
    b.odometry.pose.yaw = 81 * DEGREE;
    ck_assert_str_eq(bench_step(&b), "completed");
    ck_assert(bench_value(&b, "a.target").as.point.x == 2);
}

TEST(move_path_turns_for_each_point_within_a_quarter_of_its_leg) {
    start("MovePath, path: [[4, 0], [4, 0.8], [0, 0.8]], stopDistance: 0.1");
    static const struct {
        double x, y, index;
    } course[] = {{0, 0, 0},    {3.49, 0, 0}, {3.51, 0, 1},
                  {4, 0.59, 1}, {4, 0.61, 2}, {0.11, 0.8, 2}};
    for (size_t i = 0; i < COUNT(course); i++) {
        place(course[i].x, course[i].y);
        ck_assert_str_eq(bench_step(&b), "none");
        ck_assert_msg(bench_value(&b, "a.targetIndex").as.number == course[i].index, "at %zu", i);
    }
    ck_assert(b.speed == 11 * PULSE && bench_value(&b, "a.target").as.point.y == 0.8);
    place(0.09, 0.8);
    ck_assert_str_eq(bench_step(&b), "completed");
    ck_assert_uint_eq(bench_value(&b, "a.path").count, 3);
}

TEST(move_path_uses_up_a_path_that_it_was_handed) {
    start("MovePath");
    ASSERT_OK(fsmbot_store_set(fsmbot_run_store(b.run), "a.path", fsmbot_unset()));
    ck_assert_str_eq(bench_step(&b), "completed");
    ASSERT_OK(
        fsmbot_store_set(fsmbot_run_store(b.run), "a.path", fsmbot_path(&(fsmbot_point){1, 0}, 1)));
    ck_assert_str_eq(bench_step(&b), "none");
    place(1, 0);
    ck_assert_str_eq(bench_step(&b), "completed");
    ck_assert_int_eq(bench_value(&b, "a.path").type, FSMBOT_UNSET);
}

TEST(move_path_gives_up_only_where_a_transition_takes_that) {
    start("MovePath, transitions: {notFound: {to: z}}");
    ck_assert_str_eq(bench_step(&b), "notFound");
    for (int is_taken = 0; is_taken < 2; is_taken++) {
        start_deaf(is_taken ? "MovePath, path: [[2, 0]], transitions: {notFound: {to: z}}"
                            : "MovePath, path: [[2, 0]]");
        ck_assert_str_eq(bench_step(&b), "none");
        fill(1, 0.1, 1, 0.1, FSMBOT_CELL_HINDERED);
        ck_assert_str_eq(bench_step(&b), is_taken ? "notFound" : "none");
    }
}

TEST(label_stuck_keeps_its_distance_and_faces_the_label) {
    static const struct {
        const char *state;
        double x, y;
        int motion; // The speed's sign; 2 for a turn on the spot.
    } cases[] = {{"LabelStuck", 1.15, 0, 1},
                 {"LabelStuck", 1.05, 0, 0},
                 {"LabelStuck", 0.45, 0, -1},
                 {"LabelStuck", 0.8, 0.2, 2},
                 {"LabelStuck, directionRange: 20", 0.8, 0.2, 0},
                 {"LabelStuck, distance: 2", 1.5, 0, -1},
                 {"LabelStuck, minDistance: 0.3, maxDistance: 0.6", 0.7, 0, 1},
                 {"LabelStuck, $id: state-label-stuck-schema-1.0, maxDistance: 1", 1.05, 0, 1}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        start_deaf(cases[i].state);
        add_label("A", cases[i].x, cases[i].y);
        add_label("B", -2.5, 0);
        ck_assert_str_eq(bench_step(&b), "none");
        const int motion = b.is_stopped ? 0 : b.speed == 0 ? 2 : b.speed > 0 ? 1 : -1;
        ck_assert_msg(motion == cases[i].motion && fabs(b.speed) <= 30 * PULSE, "case %zu: %d", i,
                      motion);
        ASSERT_NEAR(b.head, atan2(cases[i].y, cases[i].x), 1e-9);
    }
}

TEST(label_stuck_loses_a_label_that_is_far_unwanted_or_not_there) {
    start_deaf("LabelStuck");
    add_label("A", 3.1, 0);
    ck_assert_str_eq(bench_step(&b), "notFound");
    start_deaf("LabelStuck, pattern: '^dock'");
    add_label("paddock", 1, 0);
    ck_assert_str_eq(bench_step(&b), "notFound");
    add_label("dock2", 1, 0);
    ck_assert_str_eq(bench_step(&b), "none");

    start("LabelStuck, minDistance: 0.5");
    add_label("A", 0.7, 0);
    b.range = 0.25;
    ck_assert_str_eq(next_signal(), "notFound");
    ck_assert_int_le(b.now_ms, 400);
}

TEST(mapping_looks_all_the_way_round_and_ends_at_its_entry_heading) {
    for (int has_head = 0; has_head < 2; has_head++) {
        if (b.run)
            bench_free(&b);
        bench_init(&b);
        b.robot.head_limit = has_head * 65 * DEGREE;
        start_prepared("Mapping, minNumberOfSamples: 2");
        add_label("A", 5, 5);
        bool has_looked[36] = {false};
        while (strcmp(bench_step(&b), "none") == 0 && b.now_ms < 200000) {
            has_looked[(int)floor((b.odometry.pose.yaw + b.head) / DEGREE / 10 + 72) % 36] = true;
            b.odometry.pose.yaw = b.is_stopped ? b.odometry.pose.yaw : b.heading;
        }
        ck_assert_str_eq(b.report->signal, "completed");
        ck_assert(!memchr(has_looked, false, sizeof has_looked) && b.now_ms > 2 * 100 * 360 / 3);
        ASSERT_NEAR(b.odometry.pose.yaw, 0, 5 * DEGREE);
    }
    start("Mapping, transitions: {found: {to: z}}");
    ck_assert_str_eq(bench_step(&b), "none");
    add_label("A", 5, 5);
    ck_assert_str_eq(bench_step(&b), "found");
}

static fsmbot_point end_of_path(void) {
    const fsmbot_value path = bench_value(&b, "a.path");
    ck_assert_int_eq(path.type, FSMBOT_PATH);
    for (uint32_t i = 1; i < path.count; i++)
        ck_assert(fsmbot_radar_map_line_is_free(fsmbot_run_map(b.run), path.as.path[i - 1],
                                                path.as.path[i], 0.3));
    return path.as.path[path.count - 1];
}

TEST(a_label_search_plans_to_where_the_label_is_in_sight) {
    static const char *const states[] = {"SearchLabel, distance: 1.5", "FindLabel, distance: 1.5"};
    for (size_t i = 0; i < COUNT(states); i++) {
        start_deaf(states[i]);
        ck_assert_str_eq(next_signal(), "notFound");
        start_deaf(states[i]);
        add_label("A", 3, 0);
        fill(2.2, -2, 2.2, 2, FSMBOT_CELL_HINDERED);
        ck_assert_str_eq(next_signal(), "completed");
        const fsmbot_point end = end_of_path();
        ck_assert(end.x > 2.2 && hypot(end.x - 3, end.y) <= 1.5 && b.is_stopped);
    }
}

TEST(a_search_honours_its_limits) {
    start_deaf("SearchLabel, distance: 0.5, maxIterations: 3");
    add_label("A", 5, 0);
    ck_assert_str_eq(next_signal(), "notFound");
    start_deaf("SearchLabel, distance: 0.5, maxIterations: 3, growthDistance: 4");
    add_label("A", 5, 0);
    ck_assert_str_eq(next_signal(), "completed");
}

TEST(an_unknown_search_passes_over_a_speck_for_a_real_gap) {
    for (int has_gap = 0; has_gap < 2; has_gap++) {
        start_deaf("SearchUnknown");
        fill(-6.2, -6.2, 6.2, 6.2, FSMBOT_CELL_EMPTY);
        fill(1, 0, 1, 0, FSMBOT_CELL_UNKNOWN);
        fill(-4, -1, -3, 1, has_gap ? FSMBOT_CELL_UNKNOWN : FSMBOT_CELL_EMPTY);
        ck_assert_str_eq(next_signal(), "completed");
        ASSERT_NEAR(end_of_path().x, has_gap ? -3 : 1, 1e-6);
    }
    start_deaf("FindUnknown");
    fill(-6.2, -6.2, 6.2, 6.2, FSMBOT_CELL_EMPTY);
    ck_assert_str_eq(next_signal(), "notFound");
}

TEST(a_refresh_search_plans_to_the_oldest_reading) {
    static const char *const states[] = {"SearchRefresh", "FindRefresh"};
    for (size_t i = 0; i < COUNT(states); i++) {
        start_deaf(states[i]);
        b.now_ms = 9000;
        ASSERT_OK(
            fsmbot_radar_map_add_footprint(fsmbot_run_map(b.run), (fsmbot_point){1, 0}, 0.3, 5000));
        ASSERT_OK(fsmbot_radar_map_add_footprint(fsmbot_run_map(b.run), (fsmbot_point){-2, 3}, 0.01,
                                                 1000));
        ck_assert_str_eq(next_signal(), "completed");
        ASSERT_NEAR(end_of_path().y, 3, 1e-6);
    }
}

TEST(a_refresh_search_passes_over_old_floor_that_is_walled_off) {
    start_deaf("FindRefresh");
    fsmbot_radar_map *map = fsmbot_run_map(b.run);
    b.now_ms = 600000;
    fill(-6.2, 1.5, 6.2, 1.5, FSMBOT_CELL_HINDERED);
    ASSERT_OK(fsmbot_radar_map_add_footprint(map, (fsmbot_point){0, 5}, 0.3, 1000));
    ASSERT_OK(fsmbot_radar_map_add_footprint(map, (fsmbot_point){0, -3}, 0.01, 500000));
    ASSERT_OK(fsmbot_radar_map_add_footprint(map, (fsmbot_point){1, 0}, 0.3, 590000));
    ck_assert_str_eq(next_signal(), "completed");
    ASSERT_NEAR(end_of_path().y, -3, 1e-6);
}

TEST(a_driving_search_plans_again_when_its_way_is_blocked) {
    start_deaf("SearchLabel, distance: 0.3, drive: true, speed: 40");
    add_label("A", 4, 0);
    for (int i = 0; i < 20; i++)
        ck_assert_str_eq(bench_step(&b), "none");
    ck_assert(b.speed == 40 * PULSE && bench_value(&b, "a.path").count == 2);
    fill(2, -1, 2, 1, FSMBOT_CELL_HINDERED);
    while (strcmp(bench_step(&b), "none") == 0 && b.now_ms < 60000) {
        const fsmbot_point here = {b.odometry.pose.x, b.odometry.pose.y};
        const double travel = b.is_stopped ? 0 : b.speed / 10;
        REQUIRE(fsmbot_radar_map_clearance(fsmbot_run_map(b.run), here, 1) > 0.15,
                "it touches the wall");
        place(here.x + travel * cos(b.heading), here.y + travel * sin(b.heading));
    }
    ck_assert_str_eq(b.report->signal, "completed");
    ck_assert(hypot(b.odometry.pose.x - 4, b.odometry.pose.y) < 0.55);
}
