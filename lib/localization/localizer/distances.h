// The map as a signed distance field, at one byte a cell.
//
// A cell holds its kind, and its distance to the nearest face between a solid cell and an open one.
// Each face stamps the distances from itself onto the cells around it, which keep the least. That
// needs no scratch memory, and can stop after any row. Very fine maps are merged and coarse ones
// are split, so that a cell is about as large as a sensor's error.
//
// Walls are solid. Some maps have hardly any, because their walls came out grey and so unknown. The
// edge of the floor is then all that there is to go by, and unknown cells are solid too.
#ifndef FSB_DISTANCES_H
#define FSB_DISTANCES_H

#include "map/radar_map.h"

enum { FSB_STAMP_SIDE = 32, FSB_KIND_MASK = 3 };

typedef struct fsb_distances {
    uint8_t *cells;
    size_t capacity;
    bool wants_unknown_solid, is_unknown_solid;
    float distances[256]; // For each byte, in cells. Negative within a solid.
    uint8_t stamps[2][FSB_STAMP_SIDE][FSB_STAMP_SIDE]; // Of a cell's left face, and its lower one.

    const fsmbot_radar_map *map; // Used only while it is being read.
    bool is_given_only;
    fsmbot_grid map_grid;
    fsmbot_grid grid;      // Has a margin of unknown cells. Its width is 0 until there is a map.
    int32_t merged, split; // So many of the map's cells make one of ours, or the reverse.
    int32_t stage, row;
    int32_t floor_count;
    int32_t wall_edges, blank_edges; // Faces of the floor, by what lies beyond them.
} fsb_distances;

// The grid of the field for a map on `grid`.
fsmbot_grid fsb_distances_grid(fsmbot_grid grid);

bool fsb_distances_init(fsb_distances *field, fsmbot_grid largest, bool is_unknown_solid,
                        const fsmbot_env *env);
void fsb_distances_begin(fsb_distances *field, const fsmbot_radar_map *map, bool is_given_only);
// Takes what it does from `work`. True when nothing is left to do.
bool fsb_distances_build(fsb_distances *field, int64_t *work);
bool fsb_distances_are_ready(const fsb_distances *field);

void fsb_persist_distances(fsmbot_archive *archive, fsb_distances *field,
                           const fsmbot_radar_map *map);

// From here on, places are in cells, and the centre of cell (0, 0) is at (0, 0).
static inline fsmbot_point fsb_to_field(const fsb_distances *field, fsmbot_point world) {
    return fsb_sub(fsb_grid_to_cells(&field->grid, world), (fsmbot_point){0.5, 0.5});
}

static inline bool fsb_is_in_field(const fsb_distances *field, float x, float y) {
    return x >= 0 && y >= 0 && x < (float)(field->grid.width - 1) &&
           y < (float)(field->grid.height - 1);
}

// The rest need a place that the field has.
static inline uint8_t fsb_byte_at(const fsb_distances *field, float x, float y) {
    return field->cells[(int32_t)(y + 0.5F) * field->grid.width + (int32_t)(x + 0.5F)];
}

// One of FSMBOT_CELL_*.
static inline int32_t fsb_kind_at(const fsb_distances *field, float x, float y) {
    return fsb_byte_at(field, x, y) & FSB_KIND_MASK;
}

typedef struct fsb_slope {
    float distance, along_x, along_y;
} fsb_slope;

static inline fsb_slope fsb_slope_at(const fsb_distances *field, float x, float y) {
    const int32_t column = (int32_t)x, row = (int32_t)y, width = field->grid.width;
    const uint8_t *at = field->cells + (ptrdiff_t)row * width + column;
    const float u = x - (float)column, v = y - (float)row;
    const float low = field->distances[at[0]], high = field->distances[at[width]];
    const float low_rise = field->distances[at[1]] - low;
    const float high_rise = field->distances[at[width + 1]] - high;
    const float below = low + u * low_rise, above = high + u * high_rise;
    return (fsb_slope){below + v * (above - below), low_rise + v * (high_rise - low_rise),
                       above - below};
}

#endif
