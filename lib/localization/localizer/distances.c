#include "localization/localizer/distances.h"

enum { NO_MAP, READING, SURVEYING, STAMPING, READY };

enum { MARGIN = 2, HALF_STAMP = FSB_STAMP_SIDE / 2, MAX_SPLIT_CELLS = 4000000 };

// Distances go in eighths of a cell up to 4 cells, and in halves from there to the stamp's edge.
enum { FINE_CODES = 32, LAST_CODE = 54 };

static double distance_of(int32_t code) {
    return code < FINE_CODES ? code / 8.0 : 4 + (code - FINE_CODES) / 2.0;
}

static uint8_t byte_of(double distance) {
    const double code = distance < 4 ? distance * 8 + 0.5 : FINE_CODES + (distance - 4) * 2;
    return (uint8_t)((int32_t)fsb_min(code, LAST_CODE) << 2);
}

static bool is_solid(const fsb_distances *field, int32_t byte) {
    const int32_t kind = byte & FSB_KIND_MASK;
    return field->is_unknown_solid ? kind != FSMBOT_CELL_EMPTY : kind == FSMBOT_CELL_HINDERED;
}

static int32_t merged_for(fsmbot_grid grid) {
    return (int32_t)fsb_clamp(0.06 / grid.cell_size, 1, 16);
}

static int32_t split_for(fsmbot_grid grid) {
    const double room = sqrt(MAX_SPLIT_CELLS / ((double)grid.width * grid.height));
    return (int32_t)fsb_clamp(fsb_min(grid.cell_size / 0.1 + 0.5, room), 1, 10);
}

fsmbot_grid fsb_distances_grid(fsmbot_grid grid) {
    const int32_t merged = merged_for(grid), split = split_for(grid);
    const double cell_size = grid.cell_size * merged / split;
    return (fsmbot_grid){(grid.width * split + merged - 1) / merged + 2 * MARGIN,
                         (grid.height * split + merged - 1) / merged + 2 * MARGIN, cell_size,
                         fsb_along(grid.origin, (fsmbot_point){-MARGIN, -MARGIN}, cell_size)};
}

static size_t cell_count(fsmbot_grid grid) {
    return (size_t)grid.width * (size_t)grid.height;
}

// A patch of floor amid the unknown lacks walls too, but only because it is where mapping began.
static bool lacks_walls(const fsb_distances *field) {
    const double blank = field->blank_edges;
    return blank > 3.0 * field->wall_edges && blank * blank > 50.0 * field->floor_count;
}

static void choose_solids(fsb_distances *field) {
    field->is_unknown_solid = field->wants_unknown_solid || lacks_walls(field);
    for (int32_t byte = 0; byte < 256; byte++)
        field->distances[byte] = (float)(distance_of(byte >> 2) * (is_solid(field, byte) ? -1 : 1));
}

bool fsb_distances_init(fsb_distances *field, fsmbot_grid largest, bool is_unknown_solid,
                        const fsmbot_env *env) {
    field->wants_unknown_solid = is_unknown_solid;
    for (int32_t y = 0; y < FSB_STAMP_SIDE; y++)
        for (int32_t x = 0; x < FSB_STAMP_SIDE; x++) {
            const fsmbot_point off = {x - HALF_STAMP + 0.5,
                                      fsb_max(fabs(0.0 + y - HALF_STAMP) - 0.5, 0)};
            field->stamps[0][y][x] = field->stamps[1][x][y] = byte_of(sqrt(fsb_dot(off, off)));
        }
    field->capacity = cell_count(fsb_distances_grid(largest));
    field->cells = fsb_reserve(env, field->capacity, 1);
    return field->cells != NULL;
}

// False if the field has no room for it, or no robot could drive on cells of that size.
static bool lay_out(fsb_distances *field, fsmbot_grid grid) {
    if (grid.cell_size < 1e-4 || grid.cell_size > 1e3 ||
        cell_count(fsb_distances_grid(grid)) > field->capacity)
        return false;
    field->map_grid = grid;
    field->grid = fsb_distances_grid(grid);
    field->merged = merged_for(grid);
    field->split = split_for(grid);
    return true;
}

void fsb_distances_begin(fsb_distances *field, const fsmbot_radar_map *map, bool is_given_only) {
    field->map = map;
    field->is_given_only = is_given_only;
    field->stage = lay_out(field, map->config.grid) ? READING : NO_MAP;
    field->row = field->floor_count = field->wall_edges = field->blank_edges = 0;
}

static int32_t kind_on_map(const fsb_distances *field, int32_t x, int32_t y) {
    const fsmbot_radar_map *map = field->map;
    if (!fsb_grid_has(&map->config.grid, x, y))
        return FSMBOT_CELL_UNKNOWN;
    return field->is_given_only ? fsb_given_cell(map, x, y) : fsb_map_lasting_cell(map, x, y);
}

// Of the cells that are merged, a wall outranks floor, and floor outranks the unknown.
static int32_t kind_of(const fsb_distances *field, int32_t column, int32_t row) {
    if (column < MARGIN || row < MARGIN)
        return FSMBOT_CELL_UNKNOWN;
    const int32_t left = (column - MARGIN) * field->merged / field->split;
    const int32_t bottom = (row - MARGIN) * field->merged / field->split;
    int32_t kind = FSMBOT_CELL_UNKNOWN;
    for (int32_t y = bottom; y < bottom + field->merged; y++)
        for (int32_t x = left; x < left + field->merged; x++)
            kind = fsb_imax(kind, kind_on_map(field, x, y));
    return kind;
}

static int64_t read_row(fsb_distances *field, uint8_t *cells) {
    for (int32_t x = 0; x < field->grid.width; x++) {
        const int32_t kind = kind_of(field, x, field->row);
        cells[x] = (uint8_t)(LAST_CODE << 2 | kind);
        field->floor_count += kind == FSMBOT_CELL_EMPTY;
    }
    return (int64_t)field->grid.width * field->merged * field->merged / 3;
}

// Counts the edge of the floor between `cell` and the next, if there is one. The streaks between a
// lidar's far beams are too thin to count.
static void count_edge(fsb_distances *field, const uint8_t *cell, ptrdiff_t next) {
    if ((cell[0] & FSB_KIND_MASK) == FSMBOT_CELL_EMPTY) {
        cell += next;
        next = -next;
    }
    if (cell[0] == cell[next] || (cell[next] & FSB_KIND_MASK) != FSMBOT_CELL_EMPTY)
        return;
    if ((cell[0] & FSB_KIND_MASK) == FSMBOT_CELL_HINDERED)
        field->wall_edges++;
    else
        field->blank_edges += cell[-next] == cell[0] && cell[-2 * next] == cell[0] &&
                              cell[2 * next] == cell[next] && cell[3 * next] == cell[next];
}

static int64_t survey_row(fsb_distances *field, uint8_t *cells) {
    const int32_t width = field->grid.width;
    if (field->floor_count == 0) {
        // A map that gives only walls means that the rest is floor.
        for (int32_t x = 0; x < width; x++)
            if ((cells[x] & FSB_KIND_MASK) == FSMBOT_CELL_UNKNOWN)
                cells[x] |= FSMBOT_CELL_EMPTY;
    } else if (field->row >= 2 && field->row + 3 < field->grid.height) {
        for (int32_t x = 2; x + 3 < width; x++)
            if (cells[x] != cells[x + 1] || cells[x] != cells[x + width]) {
                count_edge(field, cells + x, 1);
                count_edge(field, cells + x, width);
            }
    }
    return width / 8;
}

static void lower(uint8_t *restrict cells, const uint8_t *restrict stamp, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        const uint8_t stamped = (uint8_t)(stamp[i] | (cells[i] & FSB_KIND_MASK));
        cells[i] = stamped < cells[i] ? stamped : cells[i];
    }
}

static int64_t stamp_face(fsb_distances *field, int32_t face, int32_t column) {
    const int32_t left = column - HALF_STAMP, bottom = field->row - HALF_STAMP;
    const int32_t first = fsb_imax(left, 0), width = field->grid.width;
    const int32_t count = fsb_imin(left + FSB_STAMP_SIDE, width) - first;
    const int32_t top = fsb_imin(bottom + FSB_STAMP_SIDE, field->grid.height);
    for (int32_t y = fsb_imax(bottom, 0); y < top; y++)
        lower(field->cells + (ptrdiff_t)y * width + first,
              &field->stamps[face][y - bottom][first - left], count);
    return 8;
}

static int64_t stamp_row(fsb_distances *field, const uint8_t *cells) {
    int64_t work = field->grid.width / 8;
    for (int32_t x = 1; x < field->grid.width && field->row > 0; x++) {
        const bool here = is_solid(field, cells[x]);
        if (here != is_solid(field, cells[x - 1]))
            work += stamp_face(field, 0, x);
        if (here != is_solid(field, cells[x - field->grid.width]))
            work += stamp_face(field, 1, x);
    }
    return work;
}

bool fsb_distances_build(fsb_distances *field, int64_t *work) {
    while (field->stage != NO_MAP && field->stage != READY) {
        if (*work <= 0)
            return false;
        uint8_t *cells = field->cells + (ptrdiff_t)field->row * field->grid.width;
        *work -= 1 + (field->stage == READING     ? read_row(field, cells)
                      : field->stage == SURVEYING ? survey_row(field, cells)
                                                  : stamp_row(field, cells));
        if (++field->row == field->grid.height) {
            field->row = 0;
            field->stage++;
            choose_solids(field);
        }
    }
    return true;
}

bool fsb_distances_are_ready(const fsb_distances *field) {
    return field->stage == READY;
}

// The cells are stored, because readings may have changed the map since it was read.
void fsb_persist_distances(fsmbot_archive *archive, fsb_distances *field,
                           const fsmbot_radar_map *map) {
    fsmbot_archive_begin(archive, "distances");
    int32_t stage = field->stage;
    FSB_ARCHIVE_INTEGER(archive, "stage", stage, NO_MAP, READY);
    if (stage != NO_MAP) {
        fsmbot_grid grid = field->map_grid;
        FSB_ARCHIVE_INTEGER(archive, "width", grid.width, 1, FSB_MAX_GRID_SIDE);
        FSB_ARCHIVE_INTEGER(archive, "height", grid.height, 1, FSB_MAX_GRID_SIDE);
        fsb_archive_measure(archive, "cellSize", &grid.cell_size);
        fsmbot_archive_point(archive, "origin", &grid.origin);
        if (!fsb_archive_check(archive, "cellSize",
                               grid.width > 0 && grid.height > 0 && grid.cell_size > 0 &&
                                   (map || stage != READING) && lay_out(field, grid)))
            return;
        FSB_ARCHIVE_INTEGER(archive, "row", field->row, 0, field->grid.height - 1);
        FSB_ARCHIVE_INTEGER(archive, "floorCount", field->floor_count, 0, INT32_MAX / 2);
        FSB_ARCHIVE_INTEGER(archive, "wallEdges", field->wall_edges, 0, INT32_MAX / 2);
        FSB_ARCHIVE_INTEGER(archive, "blankEdges", field->blank_edges, 0, INT32_MAX / 2);
        choose_solids(field);
        fsmbot_archive_flag(archive, "isGivenOnly", &field->is_given_only);
        fsmbot_archive_bytes(archive, "cells", field->cells,
                             (size_t)field->grid.width *
                                 (size_t)(stage == READING ? field->row : field->grid.height));
    }
    field->stage = stage;
    if (archive->is_restoring)
        field->map = map;
    fsmbot_archive_end(archive);
}
