#include "actions/maze/maze_graph.h"

#include "map/bits.h"

#include <string.h>

// A cell's low four bits are its exits.
enum { EXITS = 15, KNOWN = 16, GOAL = 32 };
enum { SIDE = FSMBOT_MAX_MAZE_SIDE, START = 0, UNREACHED = UINT16_MAX };

static unsigned index_of(int32_t x, int32_t y) {
    return (unsigned)y % SIDE * SIDE + (unsigned)x % SIDE;
}

static unsigned neighbour(unsigned cell, fsb_way way) {
    const fsmbot_point step = fsb_way_vector(way);
    return index_of((int32_t)(cell % SIDE) + (int32_t)step.x,
                    (int32_t)(cell / SIDE) + (int32_t)step.y);
}

void fsb_chart_move(fsb_chart *chart, fsb_leg leg) {
    chart->x += leg.cells * (int32_t)fsb_way_vector(leg.way).x;
    chart->y += leg.cells * (int32_t)fsb_way_vector(leg.way).y;
}

bool fsb_chart_is_known(const fsb_chart *chart) {
    return chart->cells[index_of(chart->x, chart->y)] & KNOWN;
}

void fsb_chart_set_goal(fsb_chart *chart) {
    chart->cells[index_of(chart->x, chart->y)] |= KNOWN | GOAL;
}

static void take_in(fsb_chart *chart, fsb_way way) {
    const int32_t x = chart->x + (int32_t)fsb_way_vector(way).x;
    const int32_t y = chart->y + (int32_t)fsb_way_vector(way).y;
    chart->cells[index_of(x, y)] |= (uint8_t)(1U << fsb_turned(way, 2));
    chart->least_x = fsb_imin(chart->least_x, x);
    chart->most_x = fsb_imax(chart->most_x, x);
    chart->least_y = fsb_imin(chart->least_y, y);
    chart->most_y = fsb_imax(chart->most_y, y);
}

bool fsb_chart_set_exits(fsb_chart *chart, unsigned exits) {
    uint8_t *cell = &chart->cells[index_of(chart->x, chart->y)];
    if (*cell & EXITS & ~exits)
        return false;
    *cell |= (uint8_t)(KNOWN | exits);
    for (fsb_way way = FSB_NORTH; way < FSB_NO_WAY; way++)
        if (exits & 1U << way)
            take_in(chart, way);
    return chart->most_x - chart->least_x < SIDE && chart->most_y - chart->least_y < SIDE;
}

// Breadth first, through known cells. Returns how many it reached: the queue holds them, nearest
// first, and of those as near the ones towards `first_way` first.
static unsigned flood(fsb_chart *chart, unsigned origin, fsb_way first_way, uint16_t *distances) {
    memset(distances, 0xff, FSB_CHART_CELLS * sizeof *distances);
    distances[origin] = 0;
    chart->queue[0] = (uint16_t)origin;
    unsigned count = 1;
    for (unsigned head = 0; head < count; head++) {
        const unsigned cell = chart->queue[head];
        for (unsigned turn = 0; turn < 4 && chart->cells[cell] & KNOWN; turn++) {
            const fsb_way way = fsb_turned(first_way, turn);
            if (!(chart->cells[cell] & 1U << way) || distances[neighbour(cell, way)] != UNREACHED)
                continue;
            distances[neighbour(cell, way)] = (uint16_t)(distances[cell] + 1);
            chart->queue[count++] = (uint16_t)neighbour(cell, way);
        }
    }
    return count;
}

// Also fills `from_start`.
static unsigned nearest_goal(fsb_chart *chart) {
    const unsigned count = flood(chart, START, FSB_NORTH, chart->from_start);
    for (unsigned i = 0; i < count; i++)
        if (chart->cells[chart->queue[i]] & GOAL)
            return chart->queue[i];
    return UNREACHED;
}

// The way from `cell` towards the origin of a flood; `preferred` if that will do.
static fsb_way downhill(const fsb_chart *chart, const uint16_t *distances, unsigned cell,
                        fsb_way preferred) {
    for (unsigned turn = 0; turn < 4; turn++) {
        const fsb_way way = fsb_turned(preferred, turn);
        const unsigned next = neighbour(cell, way);
        if (chart->cells[cell] & 1U << way && chart->cells[next] & KNOWN &&
            distances[next] + 1 == distances[cell])
            return way;
    }
    return FSB_NO_WAY;
}

static fsb_leg first_leg_to(const fsb_chart *chart, unsigned cell) {
    fsb_way back = FSB_NORTH;
    uint16_t cells = 0;
    while (chart->from_robot[cell] > 0) {
        const fsb_way way = downhill(chart, chart->from_robot, cell, back);
        cells = way == back ? (uint16_t)(cells + 1) : 1;
        back = way;
        cell = neighbour(cell, way);
    }
    return (fsb_leg){(uint16_t)fsb_turned(back, 2), cells};
}

fsb_leg fsb_chart_next_leg(fsb_chart *chart, fsb_way facing) {
    const unsigned goal = nearest_goal(chart);
    const unsigned to_beat = goal == UNREACHED ? UNREACHED : chart->from_start[goal];
    const unsigned count = flood(chart, index_of(chart->x, chart->y), facing, chart->from_robot);
    for (unsigned i = 0; i < count; i++) {
        const unsigned cell = chart->queue[i];
        if (!(chart->cells[cell] & KNOWN) && chart->from_start[cell] < to_beat)
            return first_leg_to(chart, cell);
    }
    return (fsb_leg){FSB_NORTH, 0};
}

bool fsb_chart_route(fsb_chart *chart, fsb_route_cells *route) {
    unsigned cell = nearest_goal(chart);
    if (cell == UNREACHED)
        return false;
    route->count = chart->from_start[cell] + 1U;
    fsb_way back = FSB_NORTH;
    for (uint32_t i = route->count; i-- > 0;) {
        route->cells[i] = (fsmbot_point){
            chart->least_x + (int32_t)((cell - (unsigned)chart->least_x) % SIDE),
            chart->least_y + (int32_t)((cell / SIDE - (unsigned)chart->least_y) % SIDE)};
        back = downhill(chart, chart->from_start, cell, back);
        cell = neighbour(cell, back);
    }
    return true;
}
