#include "building.h"

void begin_walk(walker *w, void (*after_tick)(walker *self)) {
    *w = (walker){.scanner = {.field_of_view = 2 * PI, .reach = 6, .rate = 10, .beams = BEAMS},
                  .scale = 1,
                  .random = 1,
                  .after_tick = after_tick};
}

void add_wall(walker *w, double x1, double y1, double x2, double y2) {
    REQUIRE(w->wall_count < MAX_WALLS, "too many walls");
    w->walls[w->wall_count][0] = (fsmbot_point){x1, y1};
    w->walls[w->wall_count++][1] = (fsmbot_point){x2, y2};
}

void add_box(walker *w, double left, double bottom, double right, double top) {
    add_wall(w, left, bottom, right, bottom);
    add_wall(w, right, bottom, right, top);
    add_wall(w, right, top, left, top);
    add_wall(w, left, top, left, bottom);
}

void add_ring(walker *w, double side) {
    uint64_t random = 5;
    add_box(w, -1.5, -1.5, side + 1.5, side + 1.5);
    add_box(w, 1.5, 1.5, side - 1.5, side - 1.5);
    for (int wall = 0; wall < 4; wall++)
        for (int i = 0; 3 * i + 3 < side; i++) {
            const double from = 3 * i + random_between(&random, 1, 2.5);
            const double to = from + random_between(&random, 0.3, 1.2);
            const double depth = random_between(&random, 0.3, 0.8);
            const double low = wall < 2 ? -1.5 : side + 1.5 - depth;
            if (wall % 2)
                add_box(w, low, from, low + depth, to);
            else
                add_box(w, from, low, to, low + depth);
        }
}

static void look(walker *w) {
    const fsmbot_point at = fsb_position(w->pose);
    fsmbot_point ways[BEAMS];
    for (int i = 0; i < BEAMS; i++) {
        w->points[i] = (fsmbot_scan_point){(float)(2 * PI * i / BEAMS - PI), INFINITY, 0};
        ways[i] = fsb_direction(w->pose.yaw + w->points[i].angle);
    }
    for (size_t wall = 0; wall < w->wall_count; wall++) {
        const fsmbot_point to = fsb_sub(w->walls[wall][0], at),
                           along = fsb_sub(w->walls[wall][1], w->walls[wall][0]);
        if (sqrt(fsb_dot(to, to)) > w->scanner.reach + sqrt(fsb_dot(along, along)))
            continue;
        for (int i = 0; i < BEAMS; i++) {
            const double cross = fsb_cross(ways[i], along);
            if (cross == 0)
                continue;
            const double range = fsb_cross(to, along) / cross,
                         share = fsb_cross(to, ways[i]) / cross;
            if (range > 0 && range < w->points[i].range && share >= 0 && share <= 1)
                w->points[i].range = (float)range;
        }
    }
    for (int i = 0; i < BEAMS; i++)
        w->points[i].range =
            w->is_blind ? NAN
                        : w->points[i].range + (float)random_between(&w->random, -0.015, 0.015);
}

void tick_by(walker *w, double forward, double turn) {
    w->pose = fsb_compose(w->pose, (fsmbot_pose){forward, 0, turn});
    w->odometry =
        fsb_compose(w->odometry, (fsmbot_pose){forward * w->scale, 0, turn + forward * w->veer});
    w->time_ms += 100;
    look(w);
    w->after_tick(w);
}

void walk_to(walker *w, double x, double y) {
    const fsmbot_point goal = {x, y};
    while (fsb_distance(fsb_position(w->pose), goal) > 1e-3) {
        const double turn = fsb_wrap(fsb_bearing(fsb_position(w->pose), goal) - w->pose.yaw);
        const double forward = fsb_min(fsb_distance(fsb_position(w->pose), goal), 0.15);
        tick_by(w, fabs(turn) < 1e-6 ? forward : 0, fsb_clamp(turn, -0.25, 0.25));
    }
}

fsmbot_scan scan_of(const walker *w) {
    return (fsmbot_scan){sizeof(fsmbot_scan), w->time_ms, w->points, BEAMS, 0, false};
}

int32_t cell_at(const fsmbot_radar_map *map, double x, double y) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    return fsmbot_radar_map_cell(map, (int32_t)floor((x - grid->origin.x) / grid->cell_size),
                                 (int32_t)floor((y - grid->origin.y) / grid->cell_size));
}
