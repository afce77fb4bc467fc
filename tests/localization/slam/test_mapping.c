// What a run's map, labels and dock do when SLAM closes a loop.
#include "building.h"

#include "base/hash.h"
#include "engine/run.h"
#include "localization/slam/slam.h"
#include "map/radar_map.h"

#include <stdlib.h>
#include <string.h>

typedef struct host {
    walker w;
    bool has_scan;
    fsmbot_radar_map_config map;
    fsmbot_behaviour *behaviour;
    fsmbot_run *run, *twin;
    int restore_every;
    int64_t slice;
    uint32_t flags;
} host;

static host h;

static fsmbot_status drive_wheels(void *data, double left, double right) {
    (void)data, (void)left, (void)right;
    return FSMBOT_OK;
}

static fsmbot_status read_pose(void *data, fsmbot_odometry *odometry) {
    (void)data;
    odometry->pose = h.w.odometry;
    return FSMBOT_OK;
}

static fsmbot_status read_scan(void *data, fsmbot_scan *scan) {
    (void)data;
    if (!h.has_scan)
        return FSMBOT_PENDING;
    *scan = scan_of(&h.w);
    h.has_scan = false;
    return FSMBOT_OK;
}

static fsmbot_run *new_run(void) {
    static const fsmbot_hal hal = {.size = sizeof hal,
                                   .drive_wheels = drive_wheels,
                                   .read_pose = read_pose,
                                   .read_scan = read_scan};
    const fsmbot_robot robot = {.size = sizeof robot,
                                .radius = 0.15,
                                .track = 0.2,
                                .max_speed = 2,
                                .scanners = &h.w.scanner,
                                .scanner_count = 1};
    const fsmbot_run_config config = {
        .size = sizeof config,
        .robot = &robot,
        .hal = &hal,
        .map = &h.map,
        .slam_bytes = 4 << 20,
        .stale_ms = 10000, // It walks blind for longer than a run usually allows.
        .flags = h.flags,
        .localization_slice = h.slice};
    fsmbot_run *run;
    ASSERT_OK(fsmbot_run_new(h.behaviour, &config, NULL, &run, NULL));
    return run;
}

static void step_run(fsmbot_run *run) {
    h.has_scan = true;
    REQUIRE(fsmbot_run_step(run, h.w.time_ms) == FSMBOT_OK, "the step failed");
}

enum { SNAPSHOT_BYTES = 20 << 20 };

static size_t save(fsmbot_run *run, void *bytes) {
    size_t length;
    ASSERT_OK(fsmbot_snapshot_write(
        &(fsmbot_snapshot_subject){.size = sizeof(fsmbot_snapshot_subject), .run = run}, bytes,
        SNAPSHOT_BYTES, &length, NULL));
    return length;
}

static void restore_twin(fsmbot_run *from) {
    void *bytes = malloc(SNAPSHOT_BYTES);
    fsmbot_run *run = new_run();
    fsmbot_diagnostic error;
    const fsmbot_snapshot_subject subject = {.size = sizeof subject, .run = run};
    REQUIRE(fsmbot_snapshot_read(&subject, bytes, save(from, bytes), &error) == FSMBOT_OK, "%s",
            error.text);
    fsmbot_run_free(h.twin);
    h.twin = run;
    free(bytes);
}

static void step(walker *w) {
    step_run(h.run);
    if (h.twin)
        step_run(h.twin);
    if (h.restore_every && w->time_ms / 100 % h.restore_every == 0)
        restore_twin(h.twin ? h.twin : h.run);
}

static void start(fsmbot_grid grid) {
    h.map = (fsmbot_radar_map_config){.size = sizeof h.map, .grid = grid};
    h.behaviour = must_load("flow: {entry: a, states: {a: {class: Halt}}}", NULL);
    h.run = new_run();
    h.twin = NULL;
    h.restore_every = 0;
    tick_by(&h.w, 0, 0);
}

static void stop(void) {
    fsmbot_run_free(h.twin);
    fsmbot_run_free(h.run);
    fsmbot_behaviour_free(h.behaviour);
    h.slice = h.flags = 0;
}

static fsmbot_pose believed(void) {
    return fsmbot_run_report(h.run)->senses->pose;
}

static void wait_a_while(void) {
    for (int i = 0; i < 40; i++)
        tick_by(&h.w, 0, 0);
}

static void drift_to_the_far_side(void) {
    begin_walk(&h.w, step);
    add_ring(&h.w, 15);
    start((fsmbot_grid){240, 240, 0.1, {-4, -4}});
    h.w.veer = 0.02;
    walk_to(&h.w, 15, 0);
    walk_to(&h.w, 15, 2);
    h.w.is_blind = true;
    walk_to(&h.w, 15, 13);
    h.w.is_blind = false;
    walk_to(&h.w, 15, 15);
    walk_to(&h.w, 8, 15);
}

static void come_round(void) {
    walk_to(&h.w, 0, 15);
    walk_to(&h.w, 0, 0);
    walk_to(&h.w, 7, 0);
    wait_a_while();
}

TEST(the_map_its_labels_its_bumps_and_the_dock_move_with_a_loop) {
    drift_to_the_far_side();
    fsmbot_radar_map *map = fsmbot_run_map(h.run);
    const fsmbot_point here = {8, 15}, thought = fsb_position(believed());
    ck_assert_double_gt(fsb_distance(here, thought), 1);
    ASSERT_OK(fsmbot_radar_map_add_label(map, "A", thought, h.w.time_ms));
    ASSERT_OK(fsmbot_radar_map_add_contact(
        map, fsb_compose(believed(), (fsmbot_pose){0, 0.4, PI / 2}), 0.1, 0.2, h.w.time_ms));
    fsmbot_radar_map_set_cell(map, 40, 70, FSMBOT_CELL_HINDERED);
    h.run->robot->dock = (fsb_dock){.at = thought, .is_known = true};
    come_round();

    ck_assert_double_lt(fsb_distance(fsmbot_radar_map_label(map, 0)->position, here), 0.1);
    ck_assert_double_lt(fsb_distance(h.run->robot->dock.at, here), 0.1);
    ck_assert_double_lt(fsmbot_radar_map_clearance(map, (fsmbot_point){8, 14.45}, 1), 0.15);
    ck_assert_int_eq(fsmbot_radar_map_cell(map, 40, 70), FSMBOT_CELL_HINDERED);
    for (int x = 2; x <= 12; x++) {
        ck_assert_double_lt(fsmbot_radar_map_clearance(map, (fsmbot_point){x, 13.5}, 1), 0.1);
        ck_assert_int_eq(cell_at(map, x, 15.1), FSMBOT_CELL_EMPTY);
        ck_assert_int_eq(cell_at(map, x, 13), FSMBOT_CELL_UNKNOWN);
    }
    stop();
}

static void assert_twins(void) {
    void *one = malloc(SNAPSHOT_BYTES), *other = malloc(SNAPSHOT_BYTES);
    const size_t length = save(h.run, one);
    ck_assert(length == save(h.twin, other) && !memcmp(one, other, length));
    free(one);
    free(other);
}

SOAK_TEST(a_run_may_be_restored_while_it_searches_straightens_or_redraws) {
    drift_to_the_far_side();
    walk_to(&h.w, 0, 15);
    walk_to(&h.w, 0, 6);
    h.restore_every = 1;
    walk_to(&h.w, 0, 0);
    walk_to(&h.w, 6, 0);
    ck_assert_double_lt(fsb_distance(fsb_position(believed()), fsb_position(h.w.pose)), 0.05);
    assert_twins();
    stop();
}

TEST(a_grid_that_nobody_chose_grows_to_hold_all_that_the_robot_sees) {
    begin_walk(&h.w, step);
    add_box(&h.w, -2, -1, 56, 1);
    start((fsmbot_grid){0});
    walk_to(&h.w, 54, 0);
    wait_a_while();
    const fsmbot_radar_map *map = fsmbot_run_map(h.run);
    for (int x = 0; x <= 54; x += 6) {
        ck_assert_int_eq(cell_at(map, x, 0), FSMBOT_CELL_EMPTY);
        ck_assert_double_lt(fsmbot_radar_map_clearance(map, (fsmbot_point){x, 1}, 1), 0.3);
    }
    restore_twin(h.run);
    tick_by(&h.w, 0.1, 0);
    assert_twins();
    stop();
}

static void restore_at_every_step_while_carried(void) {
    h.restore_every = 1;
    for (int i = 0; i < 16; i++)
        tick_by(&h.w, 0, 0.1);
}

// With so small a slice, some job is nearly always under way.
SOAK_TEST(a_run_may_be_restored_while_it_is_carried_about_and_its_jobs_lag) {
    begin_walk(&h.w, step);
    add_ring(&h.w, 6);
    add_box(&h.w, 40, 40, 42.2, 41.7);
    h.slice = 8000;
    start((fsmbot_grid){60, 60, 0.2, {-3, -3}});
    walk_to(&h.w, 6, 0);
    walk_to(&h.w, 6, 6);
    h.w.pose = (fsmbot_pose){41, 41, 0};
    restore_at_every_step_while_carried();
    h.w.pose = (fsmbot_pose){5.5, 0.4, 1};
    restore_at_every_step_while_carried();
    h.restore_every = 7;
    for (int i = 0; i < 10; i++)
        wait_a_while();
    ck_assert_double_lt(fsb_distance(fsb_position(believed()), fsb_position(h.w.pose)), 0.05);
    assert_twins();
    stop();
}

enum { CHECKSUM_AT = 12, HEADER_SIZE = 16, MAX_FIELDS = 4000 };

typedef struct spoiler {
    uint8_t *bytes;
    size_t length, count;
    uint8_t *fields[MAX_FIELDS];
} spoiler;

static uint32_t length_of(const uint8_t *field) {
    uint32_t length;
    memcpy(&length, field + 2 + field[1], sizeof length);
    return length;
}

static bool is_named(const uint8_t *field, const char *name) {
    return field[1] == strlen(name) && !memcmp(field + 2, name, field[1]);
}

// Most keyframes are passed over, since they are many and alike.
static void list_fields(spoiler *s, uint8_t *field, const uint8_t *end, bool is_wanted) {
    for (int i = 0; field < end; i++) {
        uint8_t *contents = field + 6 + field[1];
        if (is_wanted && s->count < MAX_FIELDS && length_of(field) > 0)
            s->fields[s->count++] = field;
        if (field[0] == FSB_FIELD_GROUP && (i % 16 == 0 || !is_named(field, "keyframe")))
            list_fields(s, contents, contents + length_of(field),
                        is_wanted || is_named(field, "estimator") || is_named(field, "lidar"));
        field = contents + length_of(field);
    }
}

static void spoil(uint8_t *field, uint64_t *random) {
    static const double numbers[] = {0, -1, 1e-300, 3, 9e8, -9e8, 1e29, -1e29, NAN};
    uint8_t *contents = field + 6 + field[1];
    const uint64_t choice = fsb_random(random) % 64;
    const size_t width = field[0] >= FSB_FIELD_WORDS64 ? 8 : field[0] == FSB_FIELD_WORDS32 ? 4 : 1;
    uint8_t *item = contents + fsb_random(random) % (length_of(field) / width) * width;
    const double number = numbers[choice % COUNT(numbers)];
    int64_t integer = 0;
    memcpy(&integer, item, width);
    integer = choice < 24   ? (int64_t)choice
              : choice < 48 ? integer ^ (int64_t)(choice % 4)
                            : INT64_C(1) << (choice - 48) * 4;
    if (field[0] == FSB_FIELD_GROUP || fsb_random(random) % 8 == 0)
        field[2] ^= 0x40; // Under another name it is missing.
    else if (field[0] == FSB_FIELD_NUMBERS)
        memcpy(item, &number, width);
    else if (field[0] == FSB_FIELD_WORDS32)
        memcpy(item, &(float){(float)number}, width);
    else
        memcpy(item, &integer, width);
}

static void go_on_from(const spoiler *s) {
    const uint32_t checksum = fsb_crc32(0, s->bytes + HEADER_SIZE, s->length - HEADER_SIZE);
    memcpy(s->bytes + CHECKSUM_AT, &checksum, sizeof checksum);
    fsmbot_run *run = new_run();
    const fsmbot_snapshot_subject subject = {.size = sizeof subject, .run = run};
    fsmbot_status status = fsmbot_snapshot_read(&subject, s->bytes, s->length, NULL);
    for (int i = 1; i <= 3 && status >= 0; i++) {
        h.has_scan = true;
        status = fsmbot_run_step(run, h.w.time_ms + 100 * (int64_t)i);
        REQUIRE(isfinite(fsmbot_run_report(run)->senses->pose.x), "the pose is not finite");
    }
    fsmbot_radar_map *map;
    fsmbot_slam_finish(fsmbot_run_slam(run));
    if (fsmbot_slam_map_new(fsmbot_run_slam(run), 1, &map, NULL) == FSMBOT_OK)
        fsmbot_radar_map_free(map);
    fsmbot_run_free(run);
}

static void spoil_snapshots(int rounds) {
    static spoiler s;
    uint8_t *genuine = malloc(SNAPSHOT_BYTES);
    uint64_t random = (uint64_t)h.w.time_ms;
    s = (spoiler){.length = save(h.run, genuine)};
    s.bytes = memcpy(malloc(s.length), genuine, s.length);
    list_fields(&s, s.bytes + HEADER_SIZE, s.bytes + s.length, false);
    ck_assert_uint_gt(s.count, 50);
    for (int i = 0; i < rounds; i++) {
        for (int edit = 0; edit <= i % 3; edit++)
            spoil(s.fields[fsb_random(&random) % s.count], &random);
        go_on_from(&s);
        memcpy(s.bytes, genuine, s.length);
    }
    free(s.bytes);
    free(genuine);
}

SOAK_TEST(a_spoilt_snapshot_on_a_given_map_is_refused_or_does_no_harm) {
    static const uint32_t flags[] = {FSMBOT_RUN_LOST, FSMBOT_RUN_EXTENDS_MAP};
    begin_walk(&h.w, step);
    add_ring(&h.w, 6);
    start((fsmbot_grid){60, 60, 0.2, {-3, -3}});
    walk_to(&h.w, 6, 0);
    fsmbot_run *mapper = h.run;
    for (size_t i = 0; i < COUNT(flags); i++) {
        h.slice = 3000;
        h.flags = flags[i];
        h.run = new_run();
        for (int32_t y = 0; y < 60; y++)
            for (int32_t x = 0; x < 60; x++)
                fsmbot_radar_map_set_cell(fsmbot_run_map(h.run), x, y,
                                          fsmbot_radar_map_cell(fsmbot_run_map(mapper), x, y));
        for (int stage = 0; stage < 2; stage++) {
            for (int tick = 0; tick < 30; tick++)
                tick_by(&h.w, 0, 0.2);
            spoil_snapshots(10 * seeds(100));
        }
        fsmbot_run_free(h.run);
    }
    h.run = mapper;
    stop();
}

SOAK_TEST(a_spoilt_snapshot_of_slam_is_refused_or_does_no_harm) {
    begin_walk(&h.w, step);
    add_ring(&h.w, 6);
    h.slice = 3000;
    start((fsmbot_grid){60, 60, 0.2, {-3, -3}});
    walk_to(&h.w, 6, 0);
    while (fsmbot_run_slam(h.run)->job != FSB_FINDING_LOOPS)
        tick_by(&h.w, 0, 0.2);
    spoil_snapshots(20 * seeds(100));
    h.w.pose = (fsmbot_pose){2, 0.4, 1};
    while (fsmbot_run_slam(h.run)->job != FSB_STRAIGHTENING && h.w.time_ms < 100000)
        tick_by(&h.w, 0, 0.2);
    spoil_snapshots(20 * seeds(100));
    stop();
}
