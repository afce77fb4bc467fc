#include "actions/docking/dock_search.h"

// These are shares of the beacon's reach.
#define FIRST_RADIUS 0.35
#define PATCH 0.5
#define SURELY_HEARD 0.7

// The square of the radius grows by this much for each unit of travel. So a place that proves hard
// to reach, as one beyond a wall, soon gives way to others.
#define GROWTH 0.15

#define ROOM_SLACK 0.25

static fsmbot_grid patches_of(const fsb_dock_search *search) {
    const double size = PATCH * search->reach, half = size * FSB_SEARCH_SIDE / 2;
    return (fsmbot_grid){
        FSB_SEARCH_SIDE, FSB_SEARCH_SIDE, size, {search->centre.x - half, search->centre.y - half}};
}

static bool find_patch(const fsb_dock_search *search, fsmbot_point point, int32_t *column,
                       int32_t *row) {
    const fsmbot_grid patches = patches_of(search);
    const fsmbot_point at = fsb_grid_to_cells(&patches, point);
    *column = fsb_cell_at(at.x, FSB_SEARCH_SIDE);
    *row = fsb_cell_at(at.y, FSB_SEARCH_SIDE);
    return fsb_grid_has(&patches, *column, *row);
}

void fsb_search_begin(fsb_dock_search *search, fsmbot_point centre, double reach) {
    *search = (fsb_dock_search){.centre = centre, .radius = FIRST_RADIUS * reach, .reach = reach};
}

void fsb_search_listen(fsb_dock_search *search, fsmbot_context *context, double travel) {
    const fsmbot_point here = fsb_here(context);
    const double likely_radius =
        FIRST_RADIUS * search->reach + 2 * fsmbot_context_senses(context)->uncertainty;
    search->is_near = search->is_near || fsb_distance(here, search->centre) <= likely_radius;
    if (search->is_near)
        search->radius = sqrt(search->radius * search->radius + GROWTH * search->reach * travel);

    const fsmbot_grid patches = patches_of(search);
    const fsb_window window =
        fsb_window_of(&patches, fsb_grid_to_cells(&patches, here), SURELY_HEARD / PATCH);
    FSB_ASSERT(window.bottom >= 0 && window.top < FSB_SEARCH_SIDE && window.left >= 0 &&
               window.right < FSB_SEARCH_SIDE);
    for (int32_t row = window.bottom; row <= window.top; row++)
        for (int32_t column = window.left; column <= window.right; column++) {
            const fsmbot_point middle = fsb_grid_to_world(&patches, fsb_centre(column, row));
            const double distance = fsb_distance(here, middle) / search->reach;
            // A wall hides the beacon. The patch underfoot counts even if its middle is in one.
            if (!(search->tried[row] >> column & 1) && distance <= SURELY_HEARD &&
                (distance <= PATCH ||
                 fsmbot_radar_map_line_is_free(fsmbot_context_map(context), here, middle, 0)))
                search->tried[row] |= UINT32_C(1) << column;
        }
}

bool fsb_search_widen(fsb_dock_search *search) {
    const bool has_more = search->radius < PATCH * search->reach * FSB_SEARCH_SIDE;
    search->is_near = true;
    search->radius += fsb_max(search->reach / 2, search->radius / 4);
    return has_more;
}

fsb_search_goals fsb_search_goals_of(const fsb_dock_search *search, fsmbot_context *context,
                                     bool is_selective) {
    const fsb_dock *dock = fsb_dock_of(context);
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    double nearest = HUGE_VAL;
    for (size_t i = 0; i < FSB_VIEW_SECTORS && dock->has_view && is_selective; i++)
        nearest = fsb_min(nearest, dock->view[i] / 1000.0);
    const double cells = (nearest + ROOM_SLACK) / fsmbot_radar_map_grid(map)->cell_size;
    return (fsb_search_goals){search, map,
                              is_selective && fsb_main_echo(fsmbot_context_senses(context)),
                              nearest < search->reach ? (int32_t)fsb_min(cells, 1000) : 0};
}

static bool is_open_floor(const fsb_search_goals *goals, int32_t column, int32_t row) {
    for (int32_t y = -1; y <= 1; y++)
        for (int32_t x = -1; x <= 1; x++)
            if (fsmbot_radar_map_cell(goals->map, column + x * goals->room,
                                      row + y * goals->room) != FSMBOT_CELL_EMPTY)
                return false;
    return true;
}

bool fsb_search_wants(void *goals, int32_t column, int32_t row) {
    const fsb_search_goals *g = goals;
    const fsb_dock_search *search = g->search;
    const fsmbot_point point = fsb_cell_centre(g->map, column, row);
    const double squared = fsb_distance_squared(point, search->centre);
    const double first = FIRST_RADIUS * search->reach;
    int32_t x, y;
    if (squared > search->radius * search->radius || !find_patch(search, point, &x, &y) ||
        search->tried[y] >> x & 1)
        return false;
    if (g->wants_seen && squared > first * first &&
        fsmbot_radar_map_cell(g->map, column, row) != FSMBOT_CELL_EMPTY)
        return false;
    return g->room == 0 || !is_open_floor(g, column, row);
}

void fsb_persist_search(fsb_dock_search *search, fsmbot_archive *archive) {
    fsmbot_archive_begin(archive, "search");
    fsmbot_archive_point(archive, "centre", &search->centre);
    fsb_archive_measure(archive, "radius", &search->radius);
    fsb_archive_measure(archive, "reach", &search->reach);
    fsmbot_archive_flag(archive, "isNear", &search->is_near);
    fsb_archive_array(archive, "tried", FSB_FIELD_WORDS32, search->tried, FSB_SEARCH_SIDE);
    fsmbot_archive_end(archive);
}
