// The four directions of a maze, and routes through its cells.
#ifndef FSB_ROUTE_H
#define FSB_ROUTE_H

#include "base/maths.h"

#include <fsmbot/maze.h>

// As the robot stands at the start: north is ahead and +x, and west is +y.
typedef enum fsb_way { FSB_NORTH, FSB_WEST, FSB_SOUTH, FSB_EAST, FSB_NO_WAY } fsb_way;

static inline fsb_way fsb_turned(fsb_way way, unsigned quarters_left) {
    return (fsb_way)((way + quarters_left) % 4);
}

static inline double fsb_way_angle(fsb_way way) {
    return (double)way * FSB_PI / 2;
}

static inline fsmbot_point fsb_way_vector(fsb_way way) {
    static const fsmbot_point vectors[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {0, 0}};
    return vectors[way];
}

// The way that `step` mostly goes; none if it is exactly diagonal, or nothing.
fsb_way fsb_way_of(fsmbot_point step);

// Every cell from the start on.
typedef struct fsb_route_cells {
    fsmbot_point cells[FSMBOT_MAX_ROUTE_CELLS];
    uint32_t count;
} fsb_route_cells;

// A straight stretch.
typedef struct fsb_leg {
    uint16_t way, cells;
} fsb_leg;

typedef struct fsb_legs {
    fsb_leg items[FSMBOT_MAX_ROUTE_CELLS];
    uint32_t count;
} fsb_legs;

// What is wrong with a route, or NULL. `*index` is then the point at fault.
const char *fsb_route_fault(fsmbot_value route, uint32_t *index);

// `route` has no fault.
void fsb_route_to_legs(fsmbot_value route, fsb_legs *legs);

#endif
