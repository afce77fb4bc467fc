// A lidar's scans: kept exactly, replayed, read back in order, and shown in frames.
#include "bench_robot.h"
#include "map/cloud.h"
#include "map/radar_map.h"
#include "record/scans.h"
#include "rig.h"

#include <math.h>
#include <stdlib.h>

static void assert_same_samples(const fsmbot_scan_point *a, const fsmbot_scan_point *b,
                                size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fsb_sample x = fsb_sample_of(a[i]), y = fsb_sample_of(b[i]);
        REQUIRE(x.range_mm == y.range_mm &&
                    (x.range_mm == 0 || (x.angle == y.angle && x.age == y.age)),
                "point %zu", i);
    }
}

static float any_number(uint64_t *random, double most) {
    static const float odd[] = {0, -1, NAN, INFINITY, -INFINITY, 1e-4F, 1999.9994F, 2000, 1e30F};
    const size_t kind = (size_t)random_between(random, 0, 30);
    return kind < COUNT(odd) ? odd[kind] : (float)random_between(random, 0, most);
}

TEST(a_piece_keeps_the_sample_of_any_point_within_its_bound_of_bytes) {
    static fsmbot_scan_point points[FSB_PIECE_POINTS], again[FSB_PIECE_POINTS];
    static uint8_t bytes[FSB_PIECE_POINTS * FSB_MAX_POINT_BYTES];
    uint64_t random = 1;
    for (int round = 0; round < 20 * seeds(5); round++) {
        const fsb_piece piece = {3, 77, -5, (uint32_t)random_between(&random, 3, FSB_PIECE_POINTS)};
        for (uint32_t i = 0; i < piece.count; i++)
            points[i] = (fsmbot_scan_point){any_number(&random, 999), any_number(&random, 2001),
                                            any_number(&random, 9000)};
        fsb_byte_writer out = {.bytes = bytes, .capacity = piece.count * FSB_MAX_POINT_BYTES + 5};
        fsb_byte_writer room = {.bytes = (uint8_t *)again, .capacity = sizeof again};
        fsb_pack_piece(&out, &piece, points);
        fsb_byte_reader in = {bytes, out.count, out.has_failed};
        const fsb_piece head = fsb_unpack_piece_head(&in);
        fsb_unpack_piece_points(&in, &head, &room);
        ck_assert(!in.has_failed && in.left == 0 && room.count == piece.count * sizeof *again);
        ck_assert(head.scanner == 3 && head.turn == 77 && head.time_ms == -5);
        assert_same_samples(points, again, piece.count);
    }
}

// A robot with a lidar in a round room about the origin. Each step brings one turn, in `parts`.
typedef struct lidar_bench {
    bench_robot b; // First, so that the host's pointer leads here.
    fsmbot_recorder_config config;
    fsmbot_recorder *recorder;
    size_t beams, parts, next_part;
    double turn_rate; // Of the body, in rad/s.
    fsmbot_scan_point *points;
    void (*spoil)(fsmbot_scan *scan);
} lidar_bench;

#define ROOM_RADIUS 2.0
static const fsmbot_scanner scanner = {{0.05, 0.02, 0.3}, 2 * PI, 8, 10, 450};

static fsmbot_pose true_pose(const lidar_bench *l, double time_ms) {
    return (fsmbot_pose){0.5, -0.3, l->turn_rate * time_ms / 1000};
}

static fsmbot_scan make_part(const lidar_bench *l, int64_t turn_ms, size_t part) {
    const size_t first = l->beams * part / l->parts, end = l->beams * (part + 1) / l->parts;
    const int64_t time_ms = turn_ms - (int64_t)(100 * (l->parts - 1 - part) / l->parts);
    for (size_t i = first; i < end; i++) {
        const double share = (double)(i + 1) / (double)l->beams;
        const double at_ms = fmin((double)turn_ms - 100 + 100 * share, (double)time_ms);
        const fsmbot_pose from = fsb_compose(true_pose(l, at_ms), scanner.mount);
        const double angle = -2 * PI * share;
        const double along = from.x * cos(from.yaw + angle) + from.y * sin(from.yaw + angle);
        const double range = -along + sqrt(along * along + ROOM_RADIUS * ROOM_RADIUS -
                                           from.x * from.x - from.y * from.y);
        l->points[i] = (fsmbot_scan_point){(float)angle, i % 10 == 3 ? NAN : (float)range,
                                           (float)((double)time_ms - at_ms)};
    }
    return (fsmbot_scan){sizeof(fsmbot_scan), time_ms, l->points + first,
                         end - first,         0,       part + 1 < l->parts};
}

static fsmbot_status read_scan(void *host, fsmbot_scan *scan) {
    lidar_bench *l = host;
    if (l->next_part == l->parts)
        return FSMBOT_PENDING;
    *scan = make_part(l, scan->time_ms, l->next_part++);
    if (l->spoil)
        l->spoil(scan);
    return FSMBOT_OK;
}

static void start(lidar_bench *l, size_t queue_bytes) {
    bench_init(&l->b);
    l->b.robot.scanners = &scanner;
    l->b.robot.scanner_count = 1;
    l->b.hal.read_scan = read_scan;
    l->b.now_ms = 1000;
    l->b.range = 1.25;
    l->points = calloc(l->beams + 1, sizeof *l->points);
    bench_start(&l->b, "flow: {entry: go, states: {go: {class: MoveTo, x: -1, y: 1}}}", NULL);
    l->config = (fsmbot_recorder_config){.size = sizeof l->config,
                                         .path = scratch_path("lidar.mcap"),
                                         .overwrite = true,
                                         .may_wait = true,
                                         .frame_ms = 1,
                                         .queue_bytes = queue_bytes};
    ASSERT_OK(fsmbot_recorder_new(l->b.run, &l->config, NULL, &l->recorder, NULL));
}

static fsmbot_status step(lidar_bench *l, int count) {
    fsmbot_status status = FSMBOT_OK;
    for (; count > 0 && status >= 0; count--) {
        l->b.odometry.pose = true_pose(l, (double)l->b.now_ms);
        l->b.has_range = true;
        l->next_part = 0;
        status = bench_try_step(&l->b);
    }
    return status;
}

// Closes the recording, and checks its replay.
static fsmbot_recording *finish(lidar_bench *l) {
    fsmbot_diagnostic error;
    REQUIRE(fsmbot_recorder_close(l->recorder, &error) == FSMBOT_OK, "%s", error.text);
    const fsmbot_replay_config config = {.size = sizeof config, .behaviour = l->b.behaviour};
    const fsmbot_replay_result result = must_replay(l->config.path, &config);
    REQUIRE(!result.differs, "%s\n%s", result.recorded, result.replayed);
    ck_assert_uint_eq(result.trace_hash, l->b.report->trace_hash);
    return must_open(l->config.path);
}

static void release(lidar_bench *l, fsmbot_recording *recording) {
    fsmbot_recording_free(recording);
    bench_free(&l->b);
    free(l->points);
}

typedef struct tally {
    lidar_bench *l;
    size_t scans, beams, wanted;
    double progress;
} tally;

static bool check_reading(void *data, const fsmbot_recorded_reading *reading) {
    tally *t = data;
    const fsmbot_pose truth = true_pose(t->l, fmax((double)reading->time_ms, 1000));
    REQUIRE(fabs(fsb_wrap(reading->odometry.yaw - truth.yaw)) < 1e-9 &&
                fabs(reading->odometry.x - truth.x) < 1e-9,
            "odometry at %ld ms", (long)reading->time_ms);
    REQUIRE(reading->progress > t->progress && reading->progress <= 1, "progress");
    t->progress = reading->progress;
    if (reading->scan) {
        const size_t turn = t->scans / t->l->parts, part = t->scans++ % t->l->parts;
        const fsmbot_scan given = make_part(t->l, 1000 + 100 * (int64_t)turn, part);
        REQUIRE(reading->scan->count == given.count && reading->scan->time_ms == given.time_ms &&
                    reading->scan->is_partial == given.is_partial,
                "scan %zu", t->scans);
        assert_same_samples(reading->scan->points, given.points, given.count);
    } else {
        REQUIRE(reading->beam->distance == 1.25 && reading->beam->from.x == 0, "an echo");
        t->beams++;
    }
    return t->scans < t->wanted;
}

static tally read_back(lidar_bench *l, fsmbot_recording *recording, size_t wanted) {
    tally t = {l, .wanted = wanted};
    ASSERT_OK(fsmbot_recording_readings(recording, check_reading, &t, NULL));
    return t;
}

TEST(turns_of_any_size_in_any_parts_pass_through_a_small_queue) {
    static const size_t shapes[][2] = {{450, 1}, {450, 38},  {0, 1},
                                       {3, 7},   {60000, 1}, {9000, 3000}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        lidar_bench l = {.beams = shapes[i][0], .parts = shapes[i][1], .turn_rate = 0.5};
        start(&l, 1 << 14);
        ck_assert_int_ge(step(&l, 4), FSMBOT_OK);
        fsmbot_recording *recording = finish(&l);
        const tally all = read_back(&l, recording, SIZE_MAX);
        ck_assert_uint_eq(all.scans, 4 * l.parts);
        ck_assert_uint_eq(all.beams, 4);
        ck_assert_double_gt(all.progress, 0.8);
        ck_assert_uint_eq(read_back(&l, recording, 2).scans, 2);
        release(&l, recording);
    }
}

static void lose_points(fsmbot_scan *scan) {
    scan->points = NULL;
}

static void name_no_scanner(fsmbot_scan *scan) {
    scan->scanner = 9;
    scan->count = SIZE_MAX;
}

TEST(a_scan_that_fails_the_run_fails_the_replay_and_is_not_read_back) {
    void (*const faults[])(fsmbot_scan *) = {lose_points, name_no_scanner};
    for (size_t i = 0; i < COUNT(faults); i++) {
        lidar_bench l = {.beams = 90, .parts = 1};
        start(&l, 0);
        step(&l, 3);
        l.spoil = faults[i];
        ck_assert_int_eq(step(&l, 1), FSMBOT_E_ROBOT);
        fsmbot_recording *recording = finish(&l);
        ck_assert_uint_eq(read_back(&l, recording, SIZE_MAX).scans, 3);
        release(&l, recording);
    }
}

TEST(odometry_is_read_back_unbroken_across_a_reboot) {
    lidar_bench l = {.beams = 90, .parts = 1};
    start(&l, 0);
    step(&l, 3);
    l.b.odometry = (fsmbot_odometry){.pose = {7, 7, 2}, .epoch = 1};
    l.next_part = 0;
    ck_assert_int_ge(bench_try_step(&l.b), FSMBOT_OK);
    fsmbot_recording *recording = finish(&l);
    ck_assert_uint_eq(read_back(&l, recording, SIZE_MAX).scans, 4);
    release(&l, recording);
}

// Skew would put a point of this spinning robot up to 10 cm off the wall.
TEST(a_frame_shows_the_latest_turn_on_the_walls) {
    for (size_t parts = 1; parts <= 5; parts += 4) {
        lidar_bench l = {.beams = 450, .parts = parts, .turn_rate = 1.8};
        start(&l, 0);
        step(&l, 220); // More than one chunk holds.
        fsmbot_recording *recording = finish(&l);
        for (int64_t time_ms = 22900; time_ms > 1000; time_ms -= 700) {
            const fsmbot_frame *frame;
            ASSERT_OK(fsmbot_recording_seek(recording, time_ms, &frame, NULL));
            ck_assert_uint_eq(frame->scan_point_count, 405);
            // The run may have corrected its pose, and the room moves with that.
            const fsmbot_pose room = fsb_compose(
                frame->pose, fsb_relative(true_pose(&l, (double)time_ms), (fsmbot_pose){0}));
            for (size_t i = 0; i < frame->scan_point_count; i++)
                REQUIRE(fabs(fsb_distance(frame->scan_points[i], fsb_position(room)) -
                             ROOM_RADIUS) < 0.01,
                        "point %zu at %ld ms", i, (long)time_ms);
        }
        release(&l, recording);
    }
}

#ifdef HAS_ZSTD
static bool add_up(void *data, const fsmbot_recorded_reading *reading) {
    uint64_t *sums = data;
    sums[reading->scan ? 0 : 1]++;
    for (size_t i = 0; reading->scan && i < reading->scan->count; i++) {
        const fsb_sample sample = fsb_sample_of(reading->scan->points[i]);
        sums[2] += sample.range_mm;
        sums[3] += sample.angle;
        sums[4] += sample.age;
    }
    return true;
}

TEST(the_sample_of_version_2) {
    static const uint64_t expected[] = {21, 21, 10392289, 61919672, 747600};
    const char *path = example_path("../tests/compatibility/lidar-version-2.mcap");
    fsmbot_recording *recording = must_open(path);
    ck_assert_uint_eq(fsmbot_recording_overview(recording)->robot->scanners[0].beams, 90);
    uint64_t sums[COUNT(expected)] = {0};
    ASSERT_OK(fsmbot_recording_readings(recording, add_up, sums, NULL));
    for (size_t i = 0; i < COUNT(sums); i++)
        ck_assert_uint_eq(sums[i], expected[i]);
    const fsmbot_frame *frame;
    ASSERT_OK(fsmbot_recording_seek(recording, INT64_MAX, &frame, NULL));
    ck_assert_uint_eq(frame->scan_point_count, 90);
    fsmbot_recording_free(recording);
    ck_assert(!must_replay(path, NULL).differs);
}
#endif

TEST(frames_follow_a_grid_that_moves_and_a_robot_that_is_lost) {
    rig r;
    rig_open(&r, example_path("agents/explorer.yml"), NULL);
    fsmbot_radar_map *map = fsmbot_run_map(r.run);
    const fsmbot_grid before = map->config.grid;
    rig_record(&r);
    rig_step(&r, 20);
    const int64_t moved_ms = r.now_ms;
    map->config.grid.origin.x += 1.5;
    rig_step(&r, 20);
    ((fsmbot_senses *)r.report->senses)->localization = FSMBOT_AMBIGUOUS;
    map->config.grid.origin.y -= 1;
    rig_step(&r, 1);
    rig_close(&r);
    fsmbot_recording *recording = must_open(r.path);
    const fsmbot_frame *frame;
    ASSERT_OK(fsmbot_recording_seek(recording, INT64_MAX, &frame, NULL));
    ck_assert_int_eq(frame->localization, FSMBOT_AMBIGUOUS);
    ck_assert_double_eq(frame->grid.origin.y, before.origin.y - 1);
    ASSERT_OK(fsmbot_recording_seek(recording, moved_ms + 500, &frame, NULL));
    ck_assert_double_eq(frame->grid.origin.x, before.origin.x + 1.5);
    ASSERT_OK(fsmbot_recording_seek(recording, moved_ms - 1, &frame, NULL));
    ck_assert(frame->grid.origin.x == before.origin.x && frame->grid.origin.y == before.origin.y);
    ck_assert_int_eq(frame->localization, FSMBOT_LOCATED);
    fsmbot_recording_free(recording);
}
