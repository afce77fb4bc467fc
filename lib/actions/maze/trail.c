#include "actions/maze/trail.h"

// A follower goes along each line of the largest maze at most once each way.
enum { MAX_MOVES = 4 * FSMBOT_MAX_ROUTE_CELLS };

// A move to a cell of the route undoes all that came after that cell. This removes a U-turn
// whichever way it points and however deep it is, and leaves a real bend of that shape alone.
static void add_move(fsb_trail *trail, fsb_route_cells *route, fsb_way way) {
    if (trail->moves == 0)
        trail->first_move = way;
    else if ((route->count == 1 && way == trail->first_move) || trail->moves == MAX_MOVES)
        trail->is_endless = true;
    trail->moves++;
    const fsmbot_point cell = fsb_along(route->cells[route->count - 1], fsb_way_vector(way), 1);
    uint32_t index = 0;
    while (index < route->count && fsb_distance_squared(route->cells[index], cell) > 0)
        index++;
    if (index == FSMBOT_MAX_ROUTE_CELLS) {
        trail->is_endless = true;
        return;
    }
    route->cells[index] = cell;
    route->count = index + 1;
}

// A run too short to reach a cell, such as the one across the end of a line, makes no move.
void fsb_trail_close(fsb_trail *trail, fsb_route_cells *route) {
    const fsmbot_point ahead = fsb_way_vector(trail->way);
    double length = fsb_dot(trail->surplus, ahead);
    while (length > 0.5 && !trail->is_endless) {
        add_move(trail, route, trail->way);
        length--;
        // The robot was on a line, so whatever led to the side of it was error.
        trail->surplus = (fsmbot_point){ahead.x * length, ahead.y * length};
    }
}

void fsb_trail_add(fsb_trail *trail, fsb_route_cells *route, fsb_way way, double length) {
    if (way == FSB_NO_WAY)
        return;
    if (way != trail->way)
        fsb_trail_close(trail, route);
    trail->way = way;
    trail->surplus = fsb_along(trail->surplus, fsb_way_vector(way), length);
}
