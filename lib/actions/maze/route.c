#include "actions/maze/route.h"

fsb_way fsb_way_of(fsmbot_point step) {
    if (fabs(step.x) > fabs(step.y))
        return step.x > 0 ? FSB_NORTH : FSB_SOUTH;
    if (fabs(step.y) > fabs(step.x))
        return step.y > 0 ? FSB_WEST : FSB_EAST;
    return FSB_NO_WAY;
}

const char *fsb_route_fault(fsmbot_value route, uint32_t *index) {
    *index = 0;
    if (route.type != FSMBOT_PATH || route.count == 0 || !route.as.path ||
        route.as.path[0].x != 0 || route.as.path[0].y != 0)
        return "a route is a list of cells that begins with [0, 0]";
    double cells = 1;
    fsb_way before = FSB_NO_WAY;
    for (*index = 1; *index < route.count; ++*index) {
        const fsmbot_point step = fsb_sub(route.as.path[*index], route.as.path[*index - 1]);
        const double length = fabs(step.x + step.y);
        if ((step.x == 0) == (step.y == 0) || length != floor(length))
            return "each point of a route lies a whole number of cells along x or y from the last";
        if (fsb_turned(fsb_way_of(step), 2) == before)
            return "a route does not turn back on itself";
        before = fsb_way_of(step);
        cells += length;
        if (cells > FSMBOT_MAX_ROUTE_CELLS)
            return "a route has at most 1024 cells";
    }
    return NULL;
}

void fsb_route_to_legs(fsmbot_value route, fsb_legs *legs) {
    legs->count = 0;
    for (uint32_t i = 1; i < route.count; i++) {
        const fsmbot_point step = fsb_sub(route.as.path[i], route.as.path[i - 1]);
        const fsb_leg leg = {(uint16_t)fsb_way_of(step), (uint16_t)fabs(step.x + step.y)};
        if (legs->count > 0 && legs->items[legs->count - 1].way == leg.way)
            legs->items[legs->count - 1].cells += leg.cells;
        else
            legs->items[legs->count++] = leg;
    }
}
