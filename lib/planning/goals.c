#include "planning/goals.h"

enum { CELLS_A_STEP = 16384 };

// The cells that a label's own echoes make hindered lie within this of it.
#define LABEL_BULK 0.35

// A gap in the map is worth a drive if it is about this deep.
#define WORTHWHILE_DEPTH 0.5

static bool sees_label(const fsmbot_radar_map *map, fsmbot_point from, fsmbot_point label) {
    const double distance = fsb_distance(from, label);
    return distance <= LABEL_BULK ||
           fsmbot_radar_map_line_is_free(map, from, fsb_lerp(label, from, LABEL_BULK / distance),
                                         0.1);
}

static bool is_near_label(const fsb_goals *goals, fsmbot_point point) {
    for (size_t i = 0; fsmbot_radar_map_label(goals->map, i); i++) {
        const fsmbot_point label = fsmbot_radar_map_label(goals->map, i)->position;
        if (fsb_distance_squared(point, label) <= goals->distance * goals->distance &&
            (!goals->wants_best || sees_label(goals->map, point, label)))
            return true;
    }
    return false;
}

// How many of the eight cells `step` cells away, in each direction, are unknown and on the map.
static int32_t unknown_around(const fsmbot_radar_map *map, int32_t column, int32_t row,
                              int32_t step) {
    int32_t count = 0;
    for (int32_t y = row - step; y <= row + step; y += step)
        for (int32_t x = column - step; x <= column + step; x += step)
            count += (x != column || y != row) && fsb_grid_has(fsmbot_radar_map_grid(map), x, y) &&
                     fsmbot_radar_map_cell(map, x, y) == FSMBOT_CELL_UNKNOWN;
    return count;
}

// Whether all the cells from `column` - 1 to `column` + 1, in three rows, are unknown and on the
// map. Most cells are so, and this is the quick way to learn it.
static bool is_deep_in_unknown(const fsmbot_radar_map *map, int32_t column, int32_t row) {
    const fsmbot_grid *grid = &map->config.grid;
    if (column < 1 || column > grid->width - 2 || row < 1 || row > grid->height - 2)
        return false;
    uint64_t known = 0;
    for (int32_t word = (column - 1) >> 6; word <= (column + 1) >> 6; word++)
        known |= (fsb_bits_row(&map->known, row - 1)[word] | fsb_bits_row(&map->known, row)[word] |
                  fsb_bits_row(&map->known, row + 1)[word]) &
                 fsb_span_mask(word, column - 1, column + 1);
    return known == 0;
}

// For an unknown cell that has a known neighbour.
static bool is_frontier(const fsb_goals *goals, int32_t column, int32_t row) {
    const fsmbot_radar_map *map = goals->map;
    const double cells =
        fsb_clamp(WORTHWHILE_DEPTH / fsmbot_radar_map_grid(map)->cell_size, 2, 1000);
    return !goals->wants_best || unknown_around(map, column, row, (int32_t)cells) >= 3;
}

static bool is_stale(const fsb_goals *goals, int32_t column, int32_t row, fsmbot_point point) {
    if (goals->seen_before_ms > 0)
        return fsmbot_radar_map_cell(goals->map, column, row) == FSMBOT_CELL_EMPTY &&
               fsmbot_radar_map_cell_time(goals->map, column, row) < goals->seen_before_ms &&
               fsb_distance(point, goals->robot) > goals->beyond;
    if (goals->wants_best)
        return point.x == goals->oldest.x && point.y == goals->oldest.y;
    // It cannot be reached, but it may be seen from a cell that is nearer to it than the robot.
    const double distance = fsb_distance(point, goals->oldest);
    return distance <= fsb_min(goals->distance, fsb_distance(goals->robot, goals->oldest)) / 2;
}

bool fsb_is_goal(void *goals, int32_t column, int32_t row) {
    const fsb_goals *g = goals;
    if (g->kind == FSB_SEEK_UNKNOWN &&
        (fsb_bit(&g->map->known, column, row) || is_deep_in_unknown(g->map, column, row)))
        return false;
    const fsmbot_point point = fsb_grid_to_world(&g->map->config.grid, fsb_centre(column, row));
    if (fsb_distance_squared(point, g->robot) < FSB_NEAREST_GOAL * FSB_NEAREST_GOAL)
        return false;
    if (g->kind == FSB_SEEK_LABEL)
        return is_near_label(g, point);
    return g->kind == FSB_SEEK_UNKNOWN ? is_frontier(g, column, row)
                                       : is_stale(g, column, row, point);
}

static bool has_known_cell(const fsmbot_radar_map *map, int32_t row) {
    uint64_t known = 0;
    for (int32_t word = 0; word < map->known.stride; word++)
        known |= fsb_bits_row(&map->known, row)[word];
    return known != 0;
}

static void take_in(fsmbot_point *low, fsmbot_point *high, fsmbot_point point) {
    *low = (fsmbot_point){fsb_min(low->x, point.x), fsb_min(low->y, point.y)};
    *high = (fsmbot_point){fsb_max(high->x, point.x), fsb_max(high->y, point.y)};
}

void fsb_bound_goals(const fsb_goals *goals, fsmbot_query *query) {
    const fsmbot_radar_map *map = goals->map;
    const fsmbot_grid *grid = &map->config.grid;
    fsmbot_point low = goals->robot, high = goals->robot;
    for (int32_t y = 0; y < grid->height && goals->kind != FSB_SEEK_LABEL; y++)
        for (int32_t word = 0; word < map->known.stride; word++) {
            const uint64_t known = fsb_bits_row(&map->known, y)[word];
            if (known) {
                take_in(&low, &high, fsb_cell_centre(map, 64 * word + fsb_lowest_bit(known), y));
                take_in(&low, &high, fsb_cell_centre(map, 64 * word + fsb_highest_bit(known), y));
            }
        }
    for (size_t i = 0; goals->kind == FSB_SEEK_LABEL && fsmbot_radar_map_label(map, i); i++)
        take_in(&low, &high, fsmbot_radar_map_label(map, i)->position);
    query->goal = fsb_lerp(low, high, 0.5);
    query->goal_reach = fsb_max(high.x - low.x, high.y - low.y) / 2 + 2 * grid->cell_size +
                        (goals->kind == FSB_SEEK_UNKNOWN ? 0 : goals->distance);
}

bool fsb_find_oldest(fsb_oldest_search *search, const fsmbot_radar_map *map, fsmbot_point robot,
                     double beyond, double clearance) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    for (int32_t rows_left = CELLS_A_STEP / grid->width;
         rows_left > 0 && search->rows_done < grid->height; search->rows_done++) {
        // Most rows of a large map have never been seen, and those cost next to nothing.
        if (!has_known_cell(map, search->rows_done))
            continue;
        rows_left--;
        for (int32_t column = 0, row = search->rows_done; column < grid->width; column++) {
            const int64_t time_ms = fsmbot_radar_map_cell_time(map, column, row);
            if (fsmbot_radar_map_cell(map, column, row) != FSMBOT_CELL_EMPTY ||
                (search->is_found && time_ms >= search->time_ms))
                continue;
            const fsmbot_point point = fsb_cell_centre(map, column, row);
            if (fsb_distance(point, robot) > beyond &&
                fsmbot_radar_map_line_is_free(map, point, point, clearance))
                *search = (fsb_oldest_search){row, true, time_ms, point};
        }
    }
    return search->rows_done >= grid->height;
}

void fsb_persist_oldest(fsmbot_archive *archive, const char *name, fsb_oldest_search *search) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "rowsDone", search->rows_done, 0, FSB_MAX_GRID_SIDE);
    fsmbot_archive_flag(archive, "isFound", &search->is_found);
    fsmbot_archive_time(archive, "timeMs", &search->time_ms);
    fsmbot_archive_point(archive, "cell", &search->cell);
    fsmbot_archive_end(archive);
}
