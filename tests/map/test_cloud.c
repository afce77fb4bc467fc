// Turns of a lidar, gathered into clouds.
#include "test.h"

#include "map/cloud.h"

static const fsmbot_scanner centred = {.field_of_view = 2 * PI, .reach = 12};
static fsb_deskewer deskewer;
static const fsb_cloud *const cloud = &deskewer.cloud;
static fsmbot_scan_point points[100000];

static bool add(const fsmbot_scanner *scanner, size_t first, size_t count, bool is_partial,
                int64_t time_ms, fsmbot_pose odometry) {
    const fsmbot_scan scan = {sizeof scan, time_ms, points + first, count, 0, is_partial};
    return fsb_deskew(&deskewer, scanner, &scan, odometry);
}

static void make_ring(size_t count, float range) {
    for (size_t i = 0; i < count; i++)
        points[i] = (fsmbot_scan_point){(float)(2 * PI * (double)i / (double)count), range, 0};
}

TEST(a_turn_of_any_size_is_thinned_evenly_and_keeps_its_nearest_point) {
    static const size_t counts[] = {0, 1, 450, 2048, 2049, 3200, 4097, 30001, COUNT(points)};
    deskewer = (fsb_deskewer){0};
    for (size_t i = 0; i < COUNT(counts); i++) {
        const size_t count = counts[i];
        make_ring(count, 5);
        points[count / 3].range = 1;
        ck_assert(add(&centred, 0, count, false, 0, (fsmbot_pose){0}));
        ck_assert_uint_le(cloud->hit_count, FSB_MAX_CLOUD);
        ck_assert(count <= FSB_MAX_CLOUD ? cloud->hit_count == count
                                         : cloud->hit_count > FSB_MAX_CLOUD / 2);
        int quarters[4] = {0}, near = 0;
        for (uint32_t j = 0; j < cloud->hit_count; j++) {
            quarters[(cloud->hits[j].x < 0) + 2 * (cloud->hits[j].y < 0)]++;
            near += hypotf(cloud->hits[j].x, cloud->hits[j].y) < 1.01F;
        }
        ck_assert_int_eq(near, count > 0);
        for (int j = 0; j < 4; j++)
            ASSERT_NEAR(quarters[j], cloud->hit_count / 4.0, 2.5);
    }
}

TEST(values_that_are_no_range_say_nothing_or_that_nothing_is_there) {
    const fsmbot_scan_point odd[] = {
        {0, NAN, 0},       {0, 0, 0},        {0, -1, 0},      {0, -INFINITY, 0}, {NAN, 1, 0},
        {INFINITY, 1, 0},  {0, INFINITY, 0}, {0, 12, 0},      {0, 3e38F, 0},     {0, 2, NAN},
        {0, 2, -INFINITY}, {0, 2, INFINITY}, {-6.2832F, 2, 0}};
    deskewer = (fsb_deskewer){0};
    memcpy(points, odd, sizeof odd);
    ck_assert(add(&centred, 0, COUNT(odd), false, 0, (fsmbot_pose){0}));
    ck_assert_uint_eq(cloud->miss_count, 3);
    ck_assert_uint_eq(cloud->hit_count, 4);
    for (uint32_t i = 0; i < cloud->miss_count; i++)
        ASSERT_NEAR(cloud->misses[i].x, 12, 1e-6);
    for (uint32_t i = 0; i < cloud->hit_count; i++)
        ASSERT_NEAR(hypot(cloud->hits[i].x - 2.0, cloud->hits[i].y), 0, 1e-3);
}

TEST(a_sample_is_the_same_after_it_has_been_a_point) {
    uint64_t random = 1;
    for (int i = 0; i < 10000; i++) {
        const fsb_sample sample = fsb_sample_of((fsmbot_scan_point){
            (float)random_between(&random, -7, 7), (float)random_between(&random, 0.01, 2100),
            (float)random_between(&random, 0, 9000)});
        const fsb_sample again = fsb_sample_of(fsb_point_of(sample));
        REQUIRE(memcmp(&sample, &again, sizeof sample) == 0, "point %d", i);
    }
}

// The robot drives at 0.5 m/s and turns at 1.5 rad/s, in a round room with a radius of 5 m.
static fsmbot_pose true_pose(double time_ms) {
    const double yaw = 1.5 * time_ms / 1000;
    return (fsmbot_pose){1 + sin(yaw) / 3, 2 + (1 - cos(yaw)) / 3, yaw};
}

TEST(the_skew_of_a_turn_is_removed_whether_it_comes_whole_or_in_parts) {
    enum { BEAMS = 400 };
    static const fsmbot_scanner scanner = {{0.1, -0.05, 1}, 2 * PI, 12, 10, BEAMS};
    static const int parts[] = {1, 4, 100};
    for (size_t way = 0; way < COUNT(parts); way++) {
        const int each = BEAMS / parts[way];
        deskewer = (fsb_deskewer){0};
        add(&scanner, 0, 0, false, 0, true_pose(0));
        fsmbot_point ends[BEAMS];
        for (int i = 0; i < BEAMS; i++) {
            const double time_ms = (i + 1) / 4.0, angle = -2 * PI * i / BEAMS;
            const int part_ms = (i / each + 1) * each / 4;
            const fsmbot_pose from = fsb_compose(true_pose(time_ms), scanner.mount);
            const fsmbot_point along = fsb_direction(from.yaw + angle), at = fsb_position(from);
            const double range = sqrt(25 - pow(fsb_cross(at, along), 2)) - fsb_dot(at, along);
            ends[i] = fsb_along(at, along, range);
            points[i] = (fsmbot_scan_point){(float)angle, (float)range, (float)(part_ms - time_ms)};
            if ((i + 1) % each == 0)
                REQUIRE(add(&scanner, (size_t)(i + 1 - each), (size_t)each, i + 1 < BEAMS, part_ms,
                            true_pose(part_ms)) == (i + 1 == BEAMS),
                        "beam %d", i);
        }
        ck_assert_uint_eq(cloud->hit_count, BEAMS);
        for (int i = 0; i < BEAMS; i++) {
            const fsmbot_pose hit = {cloud->hits[i].x, cloud->hits[i].y, 0};
            const double off =
                fsb_distance(fsb_position(fsb_compose(true_pose(100), hit)), ends[i]);
            REQUIRE(off < 0.003, "in %d parts, beam %d is %g m off", parts[way], i, off);
        }
    }
}
