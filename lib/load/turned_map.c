// A grid lies along the axes, so a map with a yaw is drawn anew. Each new cell takes the worst of
// the cells that it overlaps: a wall may grow by a cell, and never gets a gap.
#include "load/load.h"
#include "load/map_image.h"
#include "world/bits.h"

// In cells. A smaller overlap does not count, so that a yaw of 1.5708 moves whole cells.
#define SLIVER 0.02

static int32_t worse(int32_t a, int32_t b) {
    return a == FSMBOT_CELL_HINDERED || b == FSMBOT_CELL_EMPTY ? a : b;
}

// `centre` is that of the new cell, and `axis` the direction of its rows, among the old cells.
static int32_t state_around(const fsmbot_radar_map *map, fsmbot_point centre, fsmbot_point axis) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    // Two squares overlap unless their centres are this far apart along an edge of either.
    const double reach = (1 + fabs(axis.x) + fabs(axis.y)) / 2 - SLIVER;
    const fsb_window window = fsb_window_of(grid, centre, reach - 0.5);
    int32_t state = fsmbot_radar_map_cell(map, fsb_cell_at(centre.x, grid->width),
                                          fsb_cell_at(centre.y, grid->height));
    for (int32_t y = window.bottom; y <= window.top; y++)
        for (int32_t x = window.left; x <= window.right; x++) {
            const fsmbot_point offset = fsb_between(centre, fsb_centre(x, y));
            if (fabs(fsb_dot(offset, axis)) < reach && fabs(fsb_cross(offset, axis)) < reach)
                state = worse(state, fsmbot_radar_map_cell(map, x, y));
        }
    return state;
}

fsmbot_radar_map *fsb_turn_map(fsb_reporter *reporter, fsb_place place, const fsmbot_radar_map *map,
                               double yaw) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    const fsmbot_point turn = fsb_direction(yaw), back = {turn.x, -turn.y};
    const fsmbot_point bottom = fsb_rotate((fsmbot_point){grid->width, 0}, turn),
                       side = fsb_rotate((fsmbot_point){0, grid->height}, turn);
    const fsmbot_point low = {floor(fsb_min(bottom.x, 0) + fsb_min(side.x, 0) + SLIVER),
                              floor(fsb_min(bottom.y, 0) + fsb_min(side.y, 0) + SLIVER)};
    const fsmbot_point high = {ceil(fsb_max(bottom.x, 0) + fsb_max(side.x, 0) - SLIVER),
                               ceil(fsb_max(bottom.y, 0) + fsb_max(side.y, 0) - SLIVER)};
    const fsmbot_grid upright = {(int32_t)(high.x - low.x), (int32_t)(high.y - low.y),
                                 grid->cell_size, fsb_grid_to_world(grid, low)};
    fsmbot_radar_map *turned = fsb_blank_map(reporter, place, upright);
    for (int32_t y = 0; turned && y < upright.height; y++)
        for (int32_t x = 0; x < upright.width; x++) {
            const fsmbot_point centre = fsb_rotate(fsb_along(low, fsb_centre(x, y), 1), back);
            fsmbot_radar_map_set_cell(turned, x, y, state_around(map, centre, back));
        }
    return turned;
}
