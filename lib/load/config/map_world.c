// The simulator's room and the robot's map, each made to suit the other.
//
// Where the room is a grid map, all that is not known to be free is solid. Only the outlines of the
// solid parts become obstacles, one box for each run of cells in a row. The robot starts where it
// has room, and its own map covers the whole room, with larger cells if it would otherwise be huge.
#include "load/config/setup.h"

#include "map/bits.h"

// The robot's own map is coarsened rather than made larger than this.
enum { MAX_OWN_SIDE = 2048 };

#define ROOM_TO_START 0.4

static bool is_free(const fsmbot_radar_map *map, int32_t x, int32_t y) {
    return fsmbot_radar_map_cell(map, x, y) == FSMBOT_CELL_EMPTY;
}

// Nothing can reach or see the inside of a solid, so its outline is enough.
static bool is_outline(const fsmbot_radar_map *map, int32_t x, int32_t y) {
    for (int32_t i = 0; i < 9 && !is_free(map, x, y); i++)
        if (is_free(map, x + i % 3 - 1, y + i / 3 - 1))
            return true;
    return false;
}

static fsb_obstacles outline_of(fsb_reporter *reporter, const fsmbot_radar_map *map) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    fsb_obstacles boxes = {0};
    for (int32_t y = -1; y <= grid->height; y++)
        for (int32_t x = -1; x <= grid->width; x++) {
            const int32_t first = x;
            while (is_outline(map, x, y))
                x++;
            if (x == first)
                continue;
            fsmbot_obstacle *box = fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, boxes));
            if (!box)
                return boxes;
            box->centre = fsb_grid_to_world(grid, (fsmbot_point){(first + x) / 2.0, y + 0.5});
            box->half_width = (x - first) * grid->cell_size / 2;
            box->half_height = grid->cell_size / 2;
        }
    return boxes;
}

static bool has_room(const fsmbot_radar_map *map, fsmbot_point world, double room) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    const fsmbot_point at = fsb_grid_to_cells(grid, world);
    const double reach = room / grid->cell_size;
    if (at.x < reach || at.y < reach || at.x + reach >= grid->width || at.y + reach >= grid->height)
        return false;
    const fsb_window window = fsb_window_of(grid, at, reach);
    for (int32_t y = window.bottom; y <= window.top; y++)
        for (int32_t x = window.left; x <= window.right; x++)
            if (!is_free(map, x, y))
                return false;
    return true;
}

// The origin if the robot has room there, else the place with room that is nearest the middle.
// `heights` counts, for each column, the rows so far in which a wide enough free run ends there.
static bool find_start(const fsmbot_radar_map *map, double room, int32_t *heights,
                       fsmbot_pose *start) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    if (has_room(map, fsb_position(*start), room))
        return true;
    const fsmbot_point middle = {grid->width / 2.0, grid->height / 2.0};
    const int32_t margin = (int32_t)fsb_min(room / grid->cell_size + 0.5, FSB_MAX_GRID_SIDE);
    double least = HUGE_VAL;
    for (int32_t y = 0; y < grid->height; y++)
        for (int32_t x = 0, run = 0; x < grid->width; x++) {
            run = is_free(map, x, y) ? run + 1 : 0;
            heights[x] = run <= 2 * margin ? 0 : y == 0 ? 1 : heights[x] + 1;
            const fsmbot_point centre = fsb_centre(x - margin, y - margin);
            if (heights[x] > 2 * margin && fsb_distance_squared(middle, centre) < least) {
                const fsmbot_point world = fsb_grid_to_world(grid, centre);
                least = fsb_distance_squared(middle, centre);
                *start = (fsmbot_pose){world.x, world.y, start->yaw};
            }
        }
    return least < HUGE_VAL;
}

void fsb_use_map_as_world(fsb_setup *setup, const fsmbot_radar_map *map) {
    fsb_reporter *reporter = &setup->loader->reporter;
    const fsmbot_grid *world = fsmbot_radar_map_grid(map);
    int32_t *heights = fsb_check_alloc(
        reporter, fsb_allocate(&reporter->env, (size_t)world->width, sizeof *heights));
    if (heights &&
        !find_start(map, setup->robot.radius + ROOM_TO_START, heights, &setup->sim.start) &&
        !find_start(map, setup->robot.radius, heights, &setup->sim.start))
        FSB_ERROR(reporter, FSB_NOWHERE, "no-room",
                  "the robot fits nowhere in this map's free space");
    fsb_release(&reporter->env, heights);
    fsb_add_floor_plan(setup, outline_of(reporter, map));

    const double width = (world->width + 2) * world->cell_size,
                 height = (world->height + 2) * world->cell_size;
    const double cell = fsb_max(setup->map.grid.cell_size, fsb_max(width, height) / MAX_OWN_SIDE);
    setup->map.grid = (fsmbot_grid){(int32_t)ceil(width / cell), (int32_t)ceil(height / cell), cell,
                                    fsb_grid_to_world(world, (fsmbot_point){-1, -1})};
}

void fsb_cover_floor_plan(fsmbot_grid *grid, const fsmbot_floor_plan *plan) {
    fsmbot_point low = {0, 0}, high = {grid->width, grid->height}; // In cells.
    for (size_t i = 0; i < plan->count; i++) {
        const fsmbot_obstacle *o = &plan->obstacles[i];
        const fsmbot_point half = {o->half_width + o->radius, o->half_height + o->radius};
        const fsmbot_point from = fsb_grid_to_cells(grid, fsb_along(o->centre, half, -1)),
                           to = fsb_grid_to_cells(grid, fsb_along(o->centre, half, 1));
        low = (fsmbot_point){fsb_min(low.x, floor(from.x)), fsb_min(low.y, floor(from.y))};
        high = (fsmbot_point){fsb_max(high.x, ceil(to.x)), fsb_max(high.y, ceil(to.y))};
    }
    const fsmbot_point size = fsb_sub(high, low);
    const int32_t largest = fsb_imax(MAX_OWN_SIDE, fsb_imax(grid->width, grid->height));
    const double scale = ceil(fsb_max(size.x, size.y) / largest);
    *grid = (fsmbot_grid){(int32_t)ceil(size.x / scale), (int32_t)ceil(size.y / scale),
                          grid->cell_size * scale, fsb_grid_to_world(grid, low)};
}
