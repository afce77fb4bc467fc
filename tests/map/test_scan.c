// Turns of a lidar on the map, judged by the room that they were cast in.
#include "test.h"

#include "map/scan.h"
#include "sim/shapes.h"

static fsmbot_radar_map *map;
static uint64_t random_state;
static int64_t now_ms;

static void start(fsmbot_grid grid) {
    const fsmbot_radar_map_config config = {.size = sizeof config, .grid = grid};
    fsmbot_radar_map_free(map);
    ASSERT_OK(fsmbot_radar_map_new(&config, NULL, &map, NULL));
    random_state = 1;
    now_ms = 0;
}

// The cells' edges do not line up with the walls of these tests.
static const fsmbot_grid usual = {500, 500, 0.05, {-12.513, -12.487}};

typedef struct lidar {
    int beams;
    double noise;
    double dark_from, dark_to; // Between these angles it gives no reading.
} lidar;

static const lidar ld06 = {450, 0.015, 0, 0};

static void scan(lidar l, fsmbot_pose pose, const fsmbot_obstacle *room, size_t count, int turns) {
    static fsb_cloud cloud;
    static fsb_scan_workspace workspace;
    for (; turns > 0; turns--) {
        const double phase = random_between(&random_state, 0, 1);
        cloud.hit_count = cloud.miss_count = 0;
        for (int i = 0; i < l.beams; i++) {
            const double angle = 2 * PI * (i + phase) / l.beams - PI;
            const fsmbot_point along = fsb_direction(pose.yaw + angle), own = fsb_direction(angle);
            double range = 12;
            for (size_t j = 0; j < count; j++)
                range = fmin(range, fsb_ray_distance(&room[j], fsb_position(pose), along));
            if (angle > l.dark_from && angle < l.dark_to)
                continue;
            fsb_vector *end =
                range < 12 ? &cloud.hits[cloud.hit_count++] : &cloud.misses[cloud.miss_count++];
            range += range < 12 ? random_between(&random_state, -l.noise, l.noise) : 0;
            *end = (fsb_vector){(float)(own.x * range), (float)(own.y * range)};
        }
        fsb_map_add_cloud(map, &cloud, pose, now_ms += 100, FSB_TURN_MISS, &workspace);
    }
}

static int32_t cell_at(double x, double y) {
    const fsmbot_point at = fsb_grid_to_cells(fsmbot_radar_map_grid(map), (fsmbot_point){x, y});
    return fsmbot_radar_map_cell(map, (int32_t)floor(at.x), (int32_t)floor(at.y));
}

static bool shows(double x, double y, double within) {
    return fsmbot_radar_map_clearance(map, (fsmbot_point){x, y}, 1) <= within;
}

static const fsmbot_obstacle box_room[] = {{{0, 3.05}, 0, 4.1, 0.05, ""},
                                           {{0, -3.05}, 0, 4.1, 0.05, ""},
                                           {{4.05, 0}, 0, 0.05, 3.1, ""},
                                           {{-4.05, 0}, 0, 0.05, 3.1, ""}};

TEST(one_turn_shows_a_rooms_floor_and_nothing_beyond_its_walls) {
    static const int beams[] = {90, 450, 2000};
    for (int i = 0; i < 9; i++) {
        start(usual);
        scan((lidar){.beams = beams[i % 3]}, (fsmbot_pose){i * 0.7 - 3, 2 - i * 0.4, i}, box_room,
             4, 1);
        int floor_cells = 0;
        for (int32_t y = 0; y < usual.height; y++)
            for (int32_t x = 0; x < usual.width; x++) {
                const fsmbot_point at = fsb_cell_centre(map, x, y);
                const double outside = fmax(fabs(at.x) - 4, fabs(at.y) - 3);
                const int32_t state = fsmbot_radar_map_cell(map, x, y);
                floor_cells += state == FSMBOT_CELL_EMPTY;
                REQUIRE(state != FSMBOT_CELL_EMPTY || outside < 0.03, "%g, %g", at.x, at.y);
                REQUIRE(state != FSMBOT_CELL_HINDERED || fabs(outside) < 0.06, "%g, %g", at.x,
                        at.y);
            }
        ck_assert_double_gt(floor_cells * 0.05 * 0.05, (i % 3 ? 0.95 : 0.87) * 48);
    }
}

TEST(beams_that_graze_a_wall_do_not_wear_it_away) {
    for (int i = 0; i < 4; i++) {
        const double near = -0.3 - 0.012 * i;
        const fsmbot_obstacle corridor[] = {{{0, near - 0.05}, 0, 12, 0.05, ""},
                                            {{0, 0.85}, 0, 12, 0.05, ""}};
        start(usual);
        for (int step = 0; step <= 100; step++)
            scan(ld06, (fsmbot_pose){10 - step * 0.1, 0, 0.1 * step}, corridor, 2, 1);
        scan(ld06, (fsmbot_pose){0, 0, 0}, corridor, 2, 100);
        for (int step = 0; step < 400; step++) {
            const double x = step * 0.025;
            REQUIRE(shows(x, near, 0.04) && shows(x, 0.8, 0.04), "a gap at %g", x);
            REQUIRE(cell_at(x, near - 0.1) == FSMBOT_CELL_UNKNOWN &&
                        cell_at(x, 0.9) == FSMBOT_CELL_UNKNOWN,
                    "seen through at %g", x);
        }
    }
}

TEST(a_leg_that_is_thinner_than_the_gap_between_beams_stays_on_the_map) {
    const fsmbot_obstacle legs[] = {{{1, 0.3}, 0.01, 0, 0, ""}, {{-1.5, 2.5}, 0.01, 0, 0, ""}};
    start(usual);
    scan(ld06, (fsmbot_pose){0}, NULL, 0, 20);
    int far_shown = 0;
    for (int turn = 0; turn < 100; turn++) {
        scan(ld06, (fsmbot_pose){0}, legs, 2, 1);
        REQUIRE(shows(1, 0.3, 0.03), "turn %d", turn);
        far_shown += shows(-1.5, 2.5, 0.03);
    }
    ck_assert_int_ge(far_shown, 95);
}

TEST(a_person_shows_at_once_and_is_gone_soon_after_walking_off) {
    static const struct {
        double x;
        int turns;
    } cases[] = {{1, 13}, {3.5, 13}, {9, 40}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const fsmbot_obstacle person = {{cases[i].x, 0.4}, 0.2, 0, 0, ""};
        start(usual);
        scan(ld06, (fsmbot_pose){0}, NULL, 0, 20);
        scan(ld06, (fsmbot_pose){0}, &person, 1, 1);
        ck_assert(shows(cases[i].x, 0.4, 0.25));
        scan(ld06, (fsmbot_pose){0}, &person, 1, 30);
        scan(ld06, (fsmbot_pose){0}, NULL, 0, cases[i].turns);
        ck_assert(!shows(cases[i].x, 0.4, 0.9));
    }
}

TEST(where_no_reading_comes_nothing_is_learned) {
    start(usual);
    scan((lidar){450, 0, -0.05, 0.05}, (fsmbot_pose){0}, box_room, 4, 5);
    ck_assert_int_eq(cell_at(3, 0), FSMBOT_CELL_UNKNOWN);
    ck_assert_int_eq(cell_at(3, 0.4), FSMBOT_CELL_EMPTY);
    start(usual);
    scan((lidar){450, 0, -4, 4}, (fsmbot_pose){0}, box_room, 4, 1);
    ck_assert_int_eq(cell_at(0, 0), FSMBOT_CELL_UNKNOWN);
}

TEST(given_walls_and_bumps_stay_and_noise_does_not_thicken_a_given_wall) {
    start((fsmbot_grid){200, 200, 0.05, {-5, -5}});
    for (int32_t y = 0; y < 200; y++)
        fsmbot_radar_map_set_cell(map, 180, y, FSMBOT_CELL_HINDERED);
    fsmbot_radar_map_set_cell(map, 60, 100, FSMBOT_CELL_HINDERED);
    ASSERT_OK(fsmbot_radar_map_add_contact(map, (fsmbot_pose){0, 1, 0}, 0, 0.1, 0));
    scan(ld06, (fsmbot_pose){0}, box_room, 4, 40);
    ck_assert_int_eq(fsmbot_radar_map_cell(map, 60, 100), FSMBOT_CELL_HINDERED);
    ck_assert(shows(0.03, 1, 0.01));
    for (int32_t y = 45; y < 155; y++)
        REQUIRE(fsmbot_radar_map_cell(map, 179, y) == FSMBOT_CELL_EMPTY, "row %d", y);
}

// The widths end a row at each place in a word of bits, and the finest grid needs many bands.
TEST(a_turn_is_cut_to_a_map_of_any_shape_wherever_the_robot_is) {
    static const fsmbot_grid grids[] = {{1, 1, 1, {0, 0}},          {63, 5, 0.1, {-3, 0}},
                                        {64, 64, 0.1, {-3, -3}},    {65, 300, 0.1, {9, -15}},
                                        {128, 1, 0.5, {-30, 2}},    {8192, 40, 0.002, {-3, 1}},
                                        {10, 10, 1e-6, {0.5, 0.5}}, {30, 30, 0.1, {1e9, -1e9}}};
    for (size_t i = 0; i < COUNT(grids); i++) {
        start(grids[i]);
        scan(ld06, (fsmbot_pose){0.1, 0.2, 0.3}, NULL, 0, 1);
        for (int32_t y = 0; y < grids[i].height; y++) {
            REQUIRE(!fsb_bit(&map->known, grids[i].width, y), "the spare bit of row %d", y);
            for (int32_t x = 0; x < grids[i].width; x++) {
                const double range =
                    fsb_distance(fsb_cell_centre(map, x, y), (fsmbot_point){0.1, 0.2});
                const bool is_empty = fsmbot_radar_map_cell(map, x, y) == FSMBOT_CELL_EMPTY;
                REQUIRE(is_empty ? range < 12.1 : range > 11.6, "grid %zu at %d, %d", i, x, y);
                REQUIRE(fsmbot_radar_map_cell_time(map, x, y) == (is_empty ? 0 : -1), "its time");
            }
        }
    }
}
