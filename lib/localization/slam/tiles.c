#include "localization/slam/tiles.h"

#include <string.h>

#define LATTICE 5.0
#define TILE_REACH 8.0

// A wall's surfel counts as having been seen this often.
#define GIVEN_WEIGHT 4.0F

// The standard deviations of a start pose that a user gives.
#define START_SHIFT 0.2
#define START_TURN 0.06

// Any floor that a robot fits on is wider than the gaps between the cells that this tries.
static bool has_floor(const fsmbot_radar_map *map, fsmbot_point centre) {
    const fsb_window box = fsb_window_around(map, centre, LATTICE / 2);
    const int32_t stride = (int32_t)fsb_clamp(0.3 / map->config.grid.cell_size, 1, 1000);
    for (int32_t y = box.bottom; y <= box.top; y += stride)
        for (int32_t x = box.left; x <= box.right; x += stride)
            if (fsb_given_cell(map, x, y) == FSMBOT_CELL_EMPTY)
                return true;
    return false;
}

static void append(fsb_atlas *atlas, fsmbot_pose pose, fsb_matrix information) {
    fsb_submap *submap = &atlas->submaps.items[atlas->submaps.count++];
    const fsmbot_pose before = submap == atlas->submaps.items ? pose : submap[-1].pose;
    *submap = (fsb_submap){.pose = pose, .step = {fsb_relative(before, pose), information}};
}

void fsb_lay_tiles(fsb_atlas *atlas, const fsmbot_radar_map *map) {
    const fsmbot_grid *grid = &map->config.grid;
    const fsmbot_pose start = atlas->submaps.items[0].pose;
    const double columns = fsb_min(grid->width * grid->cell_size / LATTICE, grid->width),
                 rows = fsb_min(grid->height * grid->cell_size / LATTICE, grid->height);
    atlas->submaps.count = 0;
    for (int32_t row = 0; row < rows; row++)
        for (int32_t column = 0; column < columns; column++) {
            const fsmbot_point centre = fsb_along(grid->origin, fsb_centre(column, row), LATTICE);
            if (atlas->submaps.count < atlas->submaps.capacity / 2 && has_floor(map, centre))
                append(atlas, (fsmbot_pose){centre.x, centre.y, 0}, fsb_diagonal(1e12, 1e12, 1e15));
        }
    atlas->fixed = atlas->submaps.count;
    // The doubt is about the robot's own position, and not about its distance from the last tile.
    append(atlas, start, fsb_inverse(fsb_variances(START_SHIFT, START_TURN)));
}

// The way in which the floor lies from a wall's cell, on the side that `side` points to.
static fsb_vector normal_at(const fsmbot_radar_map *map, int32_t x, int32_t y,
                            const int32_t side[2]) {
    enum { REACH = 3 };
    fsmbot_point all = {0, 0}, ahead = {0, 0};
    for (int32_t dy = -REACH; dy <= REACH; dy++)
        for (int32_t dx = -REACH; dx <= REACH; dx++) {
            if (dx * dx + dy * dy > REACH * REACH + 1 ||
                fsb_given_cell(map, x + dx, y + dy) != FSMBOT_CELL_EMPTY)
                continue;
            all = (fsmbot_point){all.x + dx, all.y + dy};
            if (dx * side[0] + dy * side[1] > 0)
                ahead = (fsmbot_point){ahead.x + dx, ahead.y + dy};
        }
    // A thin wall has floor behind it too, which cancels that in front.
    const fsmbot_point way = fsb_dot(all, ahead) > fsb_dot(ahead, ahead) / 2 ? all : ahead;
    return fsb_narrow(fsb_along((fsmbot_point){0, 0}, way, 1 / sqrt(fsb_dot(way, way))));
}

static void add_faces(fsb_surfel_map *surfels, const fsmbot_radar_map *map, int32_t x, int32_t y,
                      fsmbot_point centre, int64_t *work) {
    static const int32_t sides[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (size_t i = 0; i < FSB_COUNT(sides); i++) {
        if (fsb_given_cell(map, x + sides[i][0], y + sides[i][1]) != FSMBOT_CELL_EMPTY)
            continue;
        const fsb_surfel face = {fsb_narrow(fsb_sub(fsb_cell_centre(map, x, y), centre)),
                                 normal_at(map, x, y, sides[i]), GIVEN_WEIGHT};
        fsb_surfel_map_merge(surfels, &face, 1, (fsmbot_pose){0});
        *work -= 10;
    }
}

void fsb_fill_tile(fsb_atlas *atlas, uint32_t tile, const fsmbot_radar_map *map,
                   fsb_surfel_map *scratch, int64_t *work) {
    fsb_submap *submap = &atlas->submaps.items[tile];
    const fsmbot_point centre = fsb_position(submap->pose);
    const fsb_window box = fsb_window_around(map, centre, TILE_REACH);
    fsb_surfel_map_clear(scratch);
    for (int32_t y = box.bottom; y <= box.top; y++) {
        for (int32_t x = box.left; x <= box.right; x++)
            if (fsb_bit(&map->hindered, x, y) && fsb_given_cell(map, x, y) == FSMBOT_CELL_HINDERED)
                add_faces(scratch, map, x, y, centre, work);
        *work -= (box.right - box.left) / 16 + 1;
    }
    fsb_atlas_store_surfels(atlas, tile, scratch);
}
