#include "flat.h"

#define SQUARE 0.5

// clang-format off
const char *const rooms[] = {
    "####################",
    "##......#.......##.#",
    "#.......#..........#",
    "#..................#",
    "#..................#",
    "#....#..#...#......#",
    "##..#########....###",
    "#.......#..........#",
    "#.....#.#..........#",
    "#..................#",
    "#..................#",
    "###.....#..##....#.#",
    "####################", NULL};
const char *const changed_rooms[] = {
    "####################",
    "#x..oo..#.o.....xx.#",
    "#.......#.........o#",
    "#..................#",
    "#..................#",
    "#....x.o#...x......#",
    "##..#########....###",
    "#.......#o.........#",
    "#....ox.#..........#",
    "#..................#",
    "#..................#",
    "#xx..o..#..xx.oo.#.#",
    "####################", NULL};
const char *const other_rooms[] = {
    "####################",
    "#....#.......#.....#",
    "#....#.............#",
    "#..........#.#..#..#",
    "#....#.......#.....#",
    "###.####..####.....#",
    "#..........###..####",
    "#..##..............#",
    "#..........#.......#",
    "####################", NULL};
const char *const box[] = {
    "##########",
    "#........#",
    "#........#",
    "#........#",
    "#........#",
    "#........#",
    "##########", NULL};
// clang-format on

const fsmbot_scanner test_scanner = {{0.05, 0, 0}, 2 * PI, 8, 10, 180};

fsmbot_radar_map *map_of(const char *const *plan, double cell_size) {
    int rows = 0;
    while (plan[rows])
        rows++;
    const int split = (int)(SQUARE / cell_size + 0.5);
    const fsmbot_radar_map_config config = {
        .size = sizeof config,
        .grid = {(int32_t)strlen(plan[0]) * split, rows * split, cell_size, {0, 0}}};
    fsmbot_radar_map *map;
    ASSERT_OK(fsmbot_radar_map_new(&config, NULL, &map, NULL));
    for (int y = 0; y < config.grid.height; y++)
        for (int x = 0; x < config.grid.width; x++) {
            const char mark = plan[y / split][x / split];
            if (!strchr("?%", mark))
                fsmbot_radar_map_set_cell(
                    map, x, y, strchr("#x", mark) ? FSMBOT_CELL_HINDERED : FSMBOT_CELL_EMPTY);
        }
    return map;
}

double range_in(const char *const *plan, fsmbot_pose from, double reach) {
    const fsmbot_point way = fsb_direction(from.yaw + 1e-9);
    int x = (int)(from.x / SQUARE), y = (int)(from.y / SQUARE);
    double gone = 0;
    while (gone < reach && !strchr("#o%", plan[y][x])) {
        const double across = ((x + (way.x > 0)) * SQUARE - from.x) / way.x;
        const double up = ((y + (way.y > 0)) * SQUARE - from.y) / way.y;
        gone = fsb_min(across, up);
        if (across < up)
            x += way.x > 0 ? 1 : -1;
        else
            y += way.y > 0 ? 1 : -1;
    }
    return fsb_min(gone, reach);
}

rover rover_on(const char *const *plan, fsmbot_radar_map *map, bool has_lidar, fsmbot_pose pose,
               bool knows_start, uint64_t seed) {
    rover r = {.plan = plan,
               .has_lidar = has_lidar,
               .map = map,
               .pose = pose,
               .odometry = {500, -20, 2},
               .slice = 200000,
               .random = seed};
    const fsmbot_localizer_config config = {
        sizeof config, map, &test_scanner, has_lidar, knows_start ? &pose : NULL, seed};
    ASSERT_OK(fsmbot_localizer_new(&config, NULL, &r.localizer, NULL));
    r.estimate = fsmbot_localizer_estimate(r.localizer);
    return r;
}

void free_rover(rover *r) {
    fsmbot_localizer_free(r->localizer);
    fsmbot_radar_map_free(r->map);
}

void clear_record(rover *r) {
    r->ticks = r->located = r->ambiguous = 0;
    r->worst = 0;
}

double error_of(const rover *r) {
    return fsb_distance(fsb_position(r->estimate->pose), fsb_position(r->pose));
}

static double measured(rover *r, double range, double reach) {
    return range < reach ? fsb_max(range + 0.02 * fsb_gaussian(&r->random), 0.02) : reach;
}

static void scan(rover *r) {
    const fsmbot_pose eye = fsb_compose(r->pose, test_scanner.mount);
    fsmbot_scan_point points[180];
    for (size_t i = 0; i < COUNT(points); i++) {
        const double angle = (double)i * PI / 90, reach = test_scanner.reach;
        const double range = range_in(r->plan, (fsmbot_pose){eye.x, eye.y, eye.yaw + angle}, reach);
        points[i] = (fsmbot_scan_point){(float)angle, (float)measured(r, range, reach), 0};
    }
    const fsmbot_scan turn = {.size = sizeof turn, .points = points, .count = COUNT(points)};
    REQUIRE(fsmbot_localizer_add_scan(r->localizer, &turn, r->odometry) == FSMBOT_OK, "refused");
}

static void ping(rover *r) {
    for (int side = -1; side <= 1; side++) {
        fsmbot_beam beam = {{0.08, 0.06 * side, 0.7 * side}, 0.26, 3, 0};
        const fsmbot_pose eye = fsb_compose(r->pose, beam.from);
        double range = beam.reach;
        for (int i = -8; i <= 8; i++)
            range = range_in(r->plan,
                             (fsmbot_pose){eye.x, eye.y, eye.yaw + i * beam.half_angle / 8}, range);
        beam.distance = measured(r, range, beam.reach);
        REQUIRE(fsmbot_localizer_add_beam(r->localizer, &beam, r->odometry) == FSMBOT_OK,
                "refused");
    }
}

static double counted(rover *r, double travel, double size) {
    return travel * size + 0.005 * sqrt(fabs(travel)) * fsb_gaussian(&r->random);
}

void tick(rover *r, double forward, double turn) {
    const double track = 0.2, spin = turn * track / 2;
    r->pose = fsb_integrate_wheels(r->pose, forward - spin, forward + spin, track);
    const double ahead = r->counts_backwards ? fabs(forward) : forward;
    const double left = counted(r, ahead - spin, 1.01), right = counted(r, ahead + spin, 0.99);
    if (!r->is_stalled)
        r->odometry = fsb_integrate_wheels(r->odometry, left, right, track);
    (r->has_lidar ? scan : ping)(r);
    REQUIRE(fsmbot_localizer_step(r->localizer, r->slice) >= 0, "the step failed");
    r->ticks++;
    r->ambiguous += r->estimate->state == FSMBOT_AMBIGUOUS;
    if (r->estimate->state == FSMBOT_LOCATED) {
        r->located++;
        r->worst = fsb_max(r->worst, error_of(r));
    }
}

void drive_to(rover *r, double x, double y) {
    const fsmbot_point goal = {x, y};
    while (fsb_distance(fsb_position(r->pose), goal) > 0.05) {
        const double off = fsb_wrap(fsb_bearing(fsb_position(r->pose), goal) - r->pose.yaw);
        tick(r, fabs(off) < 0.1 ? 0.05 : 0, fsb_clamp(off, -0.15, 0.15));
    }
}

void tour(rover *r) {
    drive_to(r, 7.5, 2);
    drive_to(r, 7.5, 5);
    drive_to(r, 1.5, 5);
    drive_to(r, 1.5, 1.75);
}
