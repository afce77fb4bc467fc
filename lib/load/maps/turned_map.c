// A grid lies along the axes, so a map with a yaw is drawn anew. Each new cell takes the worst of
// the cells that it overlaps: a wall may grow by a cell, and never gets a gap. So that this closes
// no door, the new cells are small.
#include "load/load.h"
#include "load/maps/map_image.h"
#include "map/bits.h"

// In cells. A smaller overlap does not count, so that a yaw of 1.5708 moves whole cells.
#define SLIVER 0.02

#define FINE_CELL 0.025
enum { MAX_REFINED_SIDE = 2048 };

// How many new cells go along an old one.
static double refinement(const fsmbot_grid *grid, fsmbot_point turn) {
    const double longest = fsb_imax(grid->width, grid->height);
    if (fabs(turn.x * turn.y) * longest < SLIVER)
        return 1;
    const double room = MAX_REFINED_SIDE / (longest * (fabs(turn.x) + fabs(turn.y)));
    return fsb_max(fsb_min(ceil(grid->cell_size / FINE_CELL - SLIVER), floor(room)), 1);
}

static int32_t worse(int32_t a, int32_t b) {
    return a == FSMBOT_CELL_HINDERED || b == FSMBOT_CELL_EMPTY ? a : b;
}

// The new cell is given among the old ones: its centre, its side, and the direction of its rows.
static int32_t state_around(const fsmbot_radar_map *map, fsmbot_point centre, double side,
                            fsmbot_point axis) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    // Two squares overlap unless they can be parted along an edge of either.
    const double slant = fabs(axis.x) + fabs(axis.y), reach = (side + slant) / 2 - SLIVER * side;
    const fsb_window window = fsb_window_of(grid, centre, (slant / 2 - SLIVER) * side);
    int32_t state = fsmbot_radar_map_cell(map, fsb_cell_at(centre.x, grid->width),
                                          fsb_cell_at(centre.y, grid->height));
    for (int32_t y = window.bottom; y <= window.top; y++)
        for (int32_t x = window.left; x <= window.right; x++) {
            const fsmbot_point offset = fsb_sub(fsb_centre(x, y), centre);
            if (fabs(fsb_dot(offset, axis)) < reach && fabs(fsb_cross(offset, axis)) < reach)
                state = worse(state, fsmbot_radar_map_cell(map, x, y));
        }
    return state;
}

fsmbot_radar_map *fsb_turn_map(fsb_reporter *reporter, fsb_location location,
                               const fsmbot_radar_map *map, double yaw) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    const fsmbot_point turn = fsb_direction(yaw), back = {turn.x, -turn.y};
    const double parts = refinement(grid, turn);
    const fsmbot_point bottom = fsb_rotate((fsmbot_point){grid->width * parts, 0}, turn),
                       side = fsb_rotate((fsmbot_point){0, grid->height * parts}, turn);
    const fsmbot_point low = {floor(fsb_min(bottom.x, 0) + fsb_min(side.x, 0) + SLIVER),
                              floor(fsb_min(bottom.y, 0) + fsb_min(side.y, 0) + SLIVER)};
    const fsmbot_point high = {ceil(fsb_max(bottom.x, 0) + fsb_max(side.x, 0) - SLIVER),
                               ceil(fsb_max(bottom.y, 0) + fsb_max(side.y, 0) - SLIVER)};
    const fsmbot_grid upright = {(int32_t)(high.x - low.x), (int32_t)(high.y - low.y),
                                 grid->cell_size / parts,
                                 fsb_along(grid->origin, low, grid->cell_size / parts)};
    fsmbot_radar_map *turned = fsb_blank_map(reporter, location, upright);
    for (int32_t y = 0; turned && y < upright.height; y++)
        for (int32_t x = 0; x < upright.width; x++) {
            const fsmbot_point offset = {(low.x + x + 0.5) / parts, (low.y + y + 0.5) / parts};
            fsmbot_radar_map_set_cell(turned, x, y,
                                      state_around(map, fsb_rotate(offset, back), 1 / parts, back));
        }
    return turned;
}
