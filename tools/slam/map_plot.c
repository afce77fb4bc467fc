#include "slam/map_plot.h"

#include "common/svg.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_BLOCKS_A_SIDE = 1200, WALLS_A_STRAY = 200 };

// The known part of a map, in square blocks of cells. A block has the greatest state among its
// cells, so a thin wall is never lost.
typedef struct blocks {
    fsmbot_grid grid;
    uint8_t *states;
} blocks;

typedef struct cell_box {
    int32_t left, bottom, right, top; // The last two are past the box.
} cell_box;

// Narrows [*low, *high) to leave out at most `strays` of the counts at each end.
static void trim(const int64_t *counts, int64_t strays, int32_t *low, int32_t *high) {
    for (int64_t passed = 0; (passed += counts[*low]) <= strays;)
        ++*low;
    for (int64_t passed = 0; (passed += counts[*high - 1]) <= strays;)
        --*high;
}

// Beams that leave by a window end far beyond the building, so the frame may miss a few walls.
static cell_box frame_of(const fsmbot_radar_map *map) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    cell_box box = {0, 0, grid->width, grid->height};
    int64_t *in_column = allocate((size_t)grid->width, sizeof *in_column),
            *in_row = allocate((size_t)grid->height, sizeof *in_row), walls = 0;
    for (int32_t row = 0; row < grid->height; row++)
        for (int32_t column = 0; column < grid->width; column++)
            if (fsmbot_radar_map_cell(map, column, row) == FSMBOT_CELL_HINDERED) {
                in_column[column]++;
                in_row[row]++;
                walls++;
            }
    if (walls > 0) {
        trim(in_column, walls / WALLS_A_STRAY, &box.left, &box.right);
        trim(in_row, walls / WALLS_A_STRAY, &box.bottom, &box.top);
    }
    free(in_column);
    free(in_row);
    return box;
}

static void widen_for_path(cell_box *box, const fsmbot_grid *grid, const timed_pose *path,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double column = fmin(fmax((path[i].pose.x - grid->origin.x) / grid->cell_size, 0),
                                   grid->width),
                     row = fmin(fmax((path[i].pose.y - grid->origin.y) / grid->cell_size, 0),
                                grid->height);
        *box = (cell_box){(int32_t)fmin(box->left, column), (int32_t)fmin(box->bottom, row),
                          (int32_t)fmax(box->right, column), (int32_t)fmax(box->top, row)};
    }
    const int32_t margin = 1 + (box->right - box->left + box->top - box->bottom) / 50;
    *box = (cell_box){box->left - margin, box->bottom - margin, box->right + margin,
                      box->top + margin};
}

static blocks gather_blocks(const fsmbot_radar_map *map, cell_box box) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    const int32_t width = box.right - box.left, height = box.top - box.bottom;
    const int32_t side = ((width > height ? width : height) - 1) / MOST_BLOCKS_A_SIDE + 1;
    blocks b = {.grid = {(width - 1) / side + 1,
                         (height - 1) / side + 1,
                         side * grid->cell_size,
                         {grid->origin.x + box.left * grid->cell_size,
                          grid->origin.y + box.bottom * grid->cell_size}}};
    b.states = allocate((size_t)b.grid.width, (size_t)b.grid.height);
    for (int32_t row = 0; row < height; row++)
        for (int32_t column = 0; column < width; column++) {
            const int32_t state = fsmbot_radar_map_cell(map, box.left + column, box.bottom + row);
            if (state == FSMBOT_CELL_UNKNOWN)
                continue;
            uint8_t *block = &b.states[row / side * b.grid.width + column / side];
            *block = state > *block ? (uint8_t)state : *block;
        }
    return b;
}

// Each stretch between gaps is a line. A point that would not show is left out.
static void draw_path(const svg *p, const timed_pose *path, size_t count) {
    const double least_step = 3 / p->scale;
    fsmbot_point *points = allocate(count, sizeof *points);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const fsmbot_point at = {path[i].pose.x, path[i].pose.y};
        const bool is_last = i + 1 == count || path[i + 1].follows_gap;
        if (kept == 0 || is_last ||
            hypot(at.x - points[kept - 1].x, at.y - points[kept - 1].y) >= least_step)
            points[kept++] = at;
        if (is_last) {
            draw_line(p, points, kept, PATH_COLOUR, 1);
            kept = 0;
        }
    }
    free(points);
}

void plot_map(FILE *file, const char *title, const fsmbot_radar_map *map, const timed_pose *path,
              size_t count) {
    cell_box box = frame_of(map);
    widen_for_path(&box, fsmbot_radar_map_grid(map), path, count);
    const blocks b = gather_blocks(map, box);
    const fsmbot_point far = {b.grid.origin.x + b.grid.width * b.grid.cell_size,
                              b.grid.origin.y + b.grid.height * b.grid.cell_size};
    svg p = svg_begin(file, b.grid.origin, far, false, title);
    draw_raster(&p, &b.grid, b.states, FSMBOT_CELL_EMPTY, EMPTY_COLOUR);
    draw_raster(&p, &b.grid, b.states, FSMBOT_CELL_HINDERED, SOLID_COLOUR);
    free(b.states);
    add_legend(&p, UNKNOWN_COLOUR, "unknown");
    add_legend(&p, EMPTY_COLOUR, "free");
    add_legend(&p, SOLID_COLOUR, "occupied");
    if (count > 0) {
        draw_path(&p, path, count);
        draw_dot(&p, (fsmbot_point){path->pose.x, path->pose.y}, 5, START_COLOUR);
        draw_dot(&p, (fsmbot_point){path[count - 1].pose.x, path[count - 1].pose.y}, 3.5,
                 LABEL_COLOUR);
        add_legend(&p, PATH_COLOUR, "path");
        add_legend(&p, START_COLOUR, "start");
        add_legend(&p, LABEL_COLOUR, "end");
    }
    svg_end(&p, "m");
}
