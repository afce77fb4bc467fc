#include "actions/navigation/itinerary.h"

// The map's cells already reach a little beyond what they stand for, and the controller goes by
// the readings themselves, so the hard margin is small.
#define MARGIN 0.02
#define CLEARANCE 0.35

// A leg with n steps of room keeps n - 1 of these from the robot's rim. With 0 it is blocked.
#define ROOM_STEP 0.05
enum { MOST_ROOM = 6 };

// A pose that is a little off may lie in a wall of the given map, where no path can begin.
static fsmbot_point out_of_walls(const fsmbot_radar_map *map, fsmbot_point start, double reach) {
    if (fsmbot_radar_map_line_is_free(map, start, start, 0))
        return start;
    const fsb_window box = fsb_window_around(map, start, reach);
    fsmbot_point best = start;
    double least = HUGE_VAL;
    for (int32_t y = box.bottom; y <= box.top; y++)
        for (int32_t x = box.left; x <= box.right; x++) {
            const fsmbot_point centre = fsb_cell_centre(map, x, y);
            if (fsb_bit(&map->known, x, y) && !fsb_bit(&map->hindered, x, y) &&
                fsb_distance(start, centre) < least) {
                least = fsb_distance(start, centre);
                best = centre;
            }
        }
    return best;
}

// Whoever made the given map has seen the ways between its rooms, and what it lacks is mostly
// walls.
static bool is_on_given_map(const fsmbot_radar_map *map, fsmbot_point point) {
    const fsb_window cell = fsb_window_around(map, point, 0);
    return cell.left == cell.right && cell.bottom == cell.top &&
           (fsb_bit(&map->given_floor, cell.left, cell.bottom) ||
            map->stamps[fsb_map_index(map, cell.left, cell.bottom)] == FSB_PRESET);
}

fsmbot_query fsb_route_query(fsmbot_context *context, fsmbot_point start, fsmbot_point goal) {
    const double radius = fsmbot_context_senses(context)->robot->radius;
    const bool is_here = fsb_distance(start, fsb_here(context)) == 0;
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    start = is_here ? out_of_walls(map, start, 2 * radius) : start;
    return (fsmbot_query){.size = sizeof(fsmbot_query),
                          .start = start,
                          .goal = goal,
                          .radius = radius + MARGIN,
                          .clearance = CLEARANCE,
                          .unknown_cells = is_on_given_map(map, start) && is_on_given_map(map, goal)
                                               ? FSMBOT_UNKNOWN_IS_LAST_RESORT
                                               : FSMBOT_UNKNOWN_IS_FREE};
}

static bool has_room(fsmbot_context *context, fsmbot_point from, fsmbot_point to, int32_t steps) {
    const double radius = fsmbot_context_senses(context)->robot->radius;
    return steps == 0 || fsmbot_radar_map_line_is_free(fsmbot_context_map(context), from, to,
                                                       radius + (steps - 1) * ROOM_STEP);
}

void fsb_itinerary_adopt(fsmbot_context *context, fsb_itinerary *route, const fsmbot_plan *plan) {
    *route = (fsb_itinerary){.count = plan->count < FSB_ITINERARY_POINTS ? plan->count
                                                                         : FSB_ITINERARY_POINTS,
                             .next = plan->count > 1,
                             .end = plan->path[plan->count - 1]};
    route->points[0] = plan->path[0];
    for (uint32_t i = 1; i < route->count; i++) {
        route->points[i] = plan->path[i];
        route->room[i] = MOST_ROOM;
        while (!has_room(context, plan->path[i - 1], plan->path[i], route->room[i]))
            route->room[i]--;
        // The map may have changed during the search. Only the way out of a tight spot is excused.
        if (i > 1 && route->room[i] == 0)
            route->room[i] = 1;
    }
    for (uint32_t i = route->count; i < plan->count; i++)
        route->beyond += fsb_distance(plan->path[i - 1], plan->path[i]);
}

static fsmbot_point nearest_on_leg(const fsb_itinerary *route, uint32_t leg, fsmbot_point here) {
    return fsb_nearest_on_leg(route->points[leg ? leg - 1 : 0], route->points[leg], here);
}

double fsb_itinerary_advance(fsb_itinerary *route, fsmbot_point here) {
    // Short legs round a corner may be cut all at once.
    enum { LEGS_AHEAD = 4 };
    double least = HUGE_VAL;
    for (uint32_t i = route->next, end = i + LEGS_AHEAD; i < route->count && i < end; i++) {
        const double squared = fsb_distance_squared(here, nearest_on_leg(route, i, here));
        if (squared <= least) {
            least = squared;
            route->next = i;
        }
    }
    double left = route->beyond + fsb_distance(here, route->points[route->next]);
    for (uint32_t i = route->next + 1; i < route->count; i++)
        left += fsb_distance(route->points[i - 1], route->points[i]);
    return left;
}

// One step may be lost to noise, but not the last.
bool fsb_itinerary_has_lost_room(fsmbot_context *context, const fsb_itinerary *route) {
    fsmbot_point from = nearest_on_leg(route, route->next, fsb_here(context));
    for (uint32_t i = route->next; i < route->count; from = route->points[i++])
        if (!has_room(context, from, route->points[i], route->room[i] - (route->room[i] > 1)))
            return true;
    return false;
}

void fsb_persist_itinerary(fsmbot_archive *archive, fsb_itinerary *route) {
    fsmbot_archive_begin(archive, "route");
    FSB_ARCHIVE_INTEGER(archive, "count", route->count, 0, FSB_ITINERARY_POINTS);
    FSB_ARCHIVE_INTEGER(archive, "next", route->next, 0, route->count ? route->count - 1 : 0);
    for (uint32_t i = 0; i < route->count; i++)
        fsmbot_archive_point(archive, "point", &route->points[i]);
    fsmbot_archive_bytes(archive, "room", route->room, route->count);
    fsb_archive_measure(archive, "beyond", &route->beyond);
    fsmbot_archive_point(archive, "end", &route->end);
    fsmbot_archive_end(archive);
}
