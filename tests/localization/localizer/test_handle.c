#include "base/memory.h"
#include "flat.h"

#include <stdlib.h>

TEST(a_localizer_refuses_wrong_arguments) {
    rover r = rover_on(box, map_of(box, 0.1), true, TOUR_START, true, 1);
    const fsmbot_scanner blind = {.reach = 0};
    const fsmbot_pose nowhere = {NAN, 0, 0};
    const size_t size = sizeof(fsmbot_localizer_config);
    const fsmbot_localizer_config wrong[] = {
        {.map = r.map},
        {.size = size},
        {.size = size, .map = r.map, .scanner_count = 1},
        {.size = size, .map = r.map, .scanners = &blind, .scanner_count = 1},
        {.size = size, .map = r.map, .scanners = &test_scanner, .scanner_count = 5},
        {.size = size, .map = r.map, .start = &nowhere}};
    for (size_t i = 0; i < COUNT(wrong); i++) {
        fsmbot_localizer *made = r.localizer;
        ck_assert_int_eq(fsmbot_localizer_new(&wrong[i], NULL, &made, NULL), FSMBOT_E_ARGUMENT);
        ck_assert_ptr_null(made);
    }
    const fsmbot_scan fine = {.size = sizeof fine}, second = {.size = sizeof fine, .scanner = 1};
    ck_assert_int_eq(fsmbot_localizer_add_scan(r.localizer, &fine, nowhere), FSMBOT_E_ARGUMENT);
    ck_assert_int_eq(fsmbot_localizer_add_scan(r.localizer, &second, r.pose), FSMBOT_E_ARGUMENT);
    ck_assert_int_eq(fsmbot_localizer_add_beam(r.localizer, NULL, r.pose), FSMBOT_E_ARGUMENT);
    ck_assert_int_eq(fsmbot_localizer_step(NULL, 1), FSMBOT_E_ARGUMENT);
    free_rover(&r);
}

TEST(only_making_a_localizer_allocates_and_that_may_fail) {
    for (int has_lidar = 0; has_lidar < 2; has_lidar++) {
        rover r = rover_on(box, map_of(box, 0.1), has_lidar, TOUR_START, false, 1);
        fsmbot_localizer_free(r.localizer);
        const fsmbot_localizer_config config = {sizeof config,     r.map, &test_scanner,
                                                (size_t)has_lidar, NULL,  1};
        spy s;
        fsmbot_status status = FSMBOT_E_MEMORY;
        for (long failing = 1; status == FSMBOT_E_MEMORY; failing++) {
            spy_init(&s);
            s.failing_allocation = failing;
            status = fsmbot_localizer_new(&config, &s.env, &r.localizer, NULL);
            ck_assert(status == FSMBOT_OK || s.live_blocks == 0);
        }
        ASSERT_OK(status);
        const long allocations = s.allocations;
        r.estimate = fsmbot_localizer_estimate(r.localizer);
        drive_to(&r, 2, 1.75);
        ck_assert_int_eq(s.allocations, allocations);
        free_rover(&r);
        ck_assert_int_eq(s.live_blocks, 0);
    }
}

TEST(wild_odometry_and_beams_leave_the_estimate_finite) {
    for (int has_lidar = 0; has_lidar < 2; has_lidar++) {
        rover r = rover_on(box, map_of(box, 0.1), has_lidar, TOUR_START, true, 1);
        for (int i = 0; i < 20; i++) {
            r.odometry = (fsmbot_pose){i % 2 ? 9e8 : -9e8, i % 3 * 4e8, i * 1e7};
            const fsmbot_beam beam = {{1e9, -1e9, 1e9}, i % 2 * 1.5, 1e9, i % 3 ? 1e-9 : INFINITY};
            ASSERT_OK(fsmbot_localizer_add_beam(r.localizer, &beam, r.odometry));
            tick(&r, 0, 0);
            ck_assert(isfinite(error_of(&r)) && isfinite(r.estimate->covariance[0][0]));
        }
        free_rover(&r);
    }
}

TEST(a_correction_moves_the_pose_along_its_axis) {
    for (int has_lidar = 0; has_lidar < 2; has_lidar++) {
        rover r = rover_on(rooms, map_of(rooms, 0.1), has_lidar, TOUR_START, true, 1);
        fsb_localizer_set_pose(r.localizer, (fsmbot_pose){1.1, 1.75, 0},
                               (fsmbot_pose){0.3, 0.02, 0.02}, r.odometry);
        fsb_localizer_correct(r.localizer, (fsmbot_pose){1, 0, 0}, 0.4, 0.01, r.odometry);
        ck_assert_double_lt(error_of(&r), 0.01);
        ck_assert_double_lt(r.estimate->covariance[0][0], 0.001);
        drive_to(&r, 2, 1.75);
        ck_assert_double_lt(r.worst, 0.06);
        fsb_localizer_forget_pose(r.localizer);
        ck_assert_int_eq(r.estimate->state, FSMBOT_LOST);
        free_rover(&r);
    }
}

// An archive that keeps the fields' bytes in order, and nothing else.
typedef struct tape {
    fsmbot_archive archive;
    uint8_t *bytes;
    size_t at;
} tape;

enum { TAPE_BYTES = 1 << 20 };

static size_t transfer(fsmbot_archive *archive, const char *name, fsb_field_kind kind, void *items,
                       size_t count) {
    static const size_t widths[] = {0, 1, 2, 4, 8, 8};
    tape *t = (tape *)archive;
    const size_t size = count * widths[kind];
    REQUIRE(t->at + size <= TAPE_BYTES, "no room for %s", name);
    if (size > 0)
        memcpy(archive->is_restoring ? items : t->bytes + t->at,
               archive->is_restoring ? t->bytes + t->at : items, size);
    t->at += size;
    return count;
}

static void close_group(fsmbot_archive *archive) {
    (void)archive;
}

static bool run_tape(tape *t, const rover *r, bool is_restoring) {
    t->archive = (fsmbot_archive){transfer, close_group, is_restoring, false, NULL, NULL};
    t->at = 0;
    fsb_persist_localizer(&t->archive, r->localizer, r->map);
    return !t->archive.fault;
}

// As a run makes it: with no map and no pose.
static void renew(rover *r) {
    const fsb_localizer_settings settings = {.method = r->has_lidar ? &fsb_lidar_method
                                                                    : &fsb_sonar_method,
                                             .grid = *fsmbot_radar_map_grid(r->map),
                                             .max_particles = 300};
    fsmbot_env env;
    fsb_copy_env(&env, NULL);
    fsmbot_localizer_free(r->localizer);
    r->localizer = fsb_localizer_new(&settings, &env);
    r->estimate = fsmbot_localizer_estimate(r->localizer);
}

static void feed(rover *r, int step) {
    static fsb_cloud cloud = {.reach = 8, .hit_count = 90};
    r->pose = fsb_compose(r->pose, (fsmbot_pose){0.04, 0, step % 8 < 4 ? 0.02 : -0.02});
    for (uint32_t i = 0; i < cloud.hit_count; i++) {
        const double angle = i * PI / 45;
        const double range =
            range_in(r->plan, (fsmbot_pose){r->pose.x, r->pose.y, r->pose.yaw + angle}, 8);
        cloud.hits[i] = (fsb_vector){(float)(range * cos(angle)), (float)(range * sin(angle))};
    }
    fsb_localizer_add_cloud(r->localizer, &cloud, r->pose);
    fsb_localizer_add_beam(r->localizer, &(fsmbot_beam){{0, 0, 0}, 0.01, 8, cloud.hits[0].x},
                           r->pose);
    REQUIRE(fsmbot_localizer_step(r->localizer, step < 20 ? 700 : 6000) >= 0, "the step failed");
}

static rover as_in_a_run(bool has_lidar) {
    rover r = {
        .plan = rooms, .has_lidar = has_lidar, .map = map_of(rooms, 0.1), .pose = TOUR_START};
    renew(&r);
    fsb_localizer_read_map(r.localizer, r.map, true);
    return r;
}

TEST(a_localizer_that_is_restored_at_every_step_goes_on_bit_for_bit) {
    tape t = {.bytes = calloc(TAPE_BYTES, 1)}, other = {.bytes = calloc(TAPE_BYTES, 1)};
    for (int has_lidar = 0; has_lidar < 2; has_lidar++) {
        rover steady = as_in_a_run(has_lidar), restored = as_in_a_run(has_lidar);
        for (int step = 0; step < 120; step++) {
            feed(&steady, step);
            feed(&restored, step);
            REQUIRE(run_tape(&t, &restored, false) && run_tape(&other, &steady, false),
                    "not saved");
            REQUIRE(t.at == other.at && !memcmp(t.bytes, other.bytes, t.at), "step %d", step);
            renew(&restored);
            REQUIRE(run_tape(&t, &restored, true), "%s", t.archive.faulty_field);
        }
        ck_assert_double_eq(restored.estimate->pose.x, steady.estimate->pose.x);
        if (has_lidar)
            ck_assert_int_eq(restored.estimate->state, FSMBOT_LOCATED);
        free_rover(&steady);
        free_rover(&restored);
    }
    free(t.bytes);
    free(other.bytes);
}

TEST(a_spoilt_snapshot_is_refused_or_harmless) {
    tape t = {.bytes = calloc(TAPE_BYTES, 1)};
    uint64_t random = 1;
    for (int has_lidar = 0; has_lidar < 2; has_lidar++) {
        rover r = as_in_a_run(has_lidar);
        for (int step = 0; step < 30; step++)
            feed(&r, step);
        ck_assert(run_tape(&t, &r, false));
        const fsmbot_pose pose = r.pose;
        const size_t size = t.at;
        int refused = 0;
        for (int round = 0; round < 150 * seeds(100); round++) {
            // The cells fill the middle, and any byte is a valid one.
            const size_t at = round % 4 ? size - 1 - fsb_random(&random) % (round % 2 ? 700 : 3000)
                                        : fsb_random(&random) % 260;
            const uint8_t was = t.bytes[at];
            t.bytes[at] = (uint8_t)fsb_random(&random);
            renew(&r);
            r.pose = pose;
            const bool is_taken = run_tape(&t, &r, true);
            refused += !is_taken;
            for (int step = 30; step < 34 && is_taken; step++)
                feed(&r, step);
            REQUIRE(!is_taken || isfinite(r.estimate->pose.x), "byte %zu", at);
            t.bytes[at] = was;
        }
        ck_assert_int_gt(refused, 0);
        free_rover(&r);
    }
    free(t.bytes);
}
