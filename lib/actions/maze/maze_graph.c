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

void fsb_maze_graph_move(fsb_maze_graph *graph, fsb_leg leg) {
    graph->x += leg.cells * (int32_t)fsb_way_vector(leg.way).x;
    graph->y += leg.cells * (int32_t)fsb_way_vector(leg.way).y;
}

bool fsb_maze_graph_is_known(const fsb_maze_graph *graph) {
    return graph->cells[index_of(graph->x, graph->y)] & KNOWN;
}

void fsb_maze_graph_set_goal(fsb_maze_graph *graph) {
    graph->cells[index_of(graph->x, graph->y)] |= KNOWN | GOAL;
}

static void take_in(fsb_maze_graph *graph, fsb_way way) {
    const int32_t x = graph->x + (int32_t)fsb_way_vector(way).x;
    const int32_t y = graph->y + (int32_t)fsb_way_vector(way).y;
    graph->cells[index_of(x, y)] |= (uint8_t)(1U << fsb_turned(way, 2));
    graph->least_x = fsb_imin(graph->least_x, x);
    graph->max_x = fsb_imax(graph->max_x, x);
    graph->least_y = fsb_imin(graph->least_y, y);
    graph->max_y = fsb_imax(graph->max_y, y);
}

bool fsb_maze_graph_set_exits(fsb_maze_graph *graph, unsigned exits) {
    uint8_t *cell = &graph->cells[index_of(graph->x, graph->y)];
    if (*cell & EXITS & ~exits)
        return false;
    *cell |= (uint8_t)(KNOWN | exits);
    for (fsb_way way = FSB_NORTH; way < FSB_NO_WAY; way++)
        if (exits & 1U << way)
            take_in(graph, way);
    return graph->max_x - graph->least_x < SIDE && graph->max_y - graph->least_y < SIDE;
}

// Breadth first, through known cells. Returns how many it reached: the queue holds them, nearest
// first, and of those as near the ones towards `first_way` first.
static unsigned flood(fsb_maze_graph *graph, unsigned origin, fsb_way first_way,
                      uint16_t *distances) {
    memset(distances, 0xff, FSB_MAZE_GRAPH_CELLS * sizeof *distances);
    distances[origin] = 0;
    graph->queue[0] = (uint16_t)origin;
    unsigned count = 1;
    for (unsigned head = 0; head < count; head++) {
        const unsigned cell = graph->queue[head];
        for (unsigned turn = 0; turn < 4 && graph->cells[cell] & KNOWN; turn++) {
            const fsb_way way = fsb_turned(first_way, turn);
            if (!(graph->cells[cell] & 1U << way) || distances[neighbour(cell, way)] != UNREACHED)
                continue;
            distances[neighbour(cell, way)] = (uint16_t)(distances[cell] + 1);
            graph->queue[count++] = (uint16_t)neighbour(cell, way);
        }
    }
    return count;
}

// Also fills `from_start`.
static unsigned nearest_goal(fsb_maze_graph *graph) {
    const unsigned count = flood(graph, START, FSB_NORTH, graph->from_start);
    for (unsigned i = 0; i < count; i++)
        if (graph->cells[graph->queue[i]] & GOAL)
            return graph->queue[i];
    return UNREACHED;
}

// The way from `cell` towards the origin of a flood; `preferred` if that will do.
static fsb_way downhill(const fsb_maze_graph *graph, const uint16_t *distances, unsigned cell,
                        fsb_way preferred) {
    for (unsigned turn = 0; turn < 4; turn++) {
        const fsb_way way = fsb_turned(preferred, turn);
        const unsigned next = neighbour(cell, way);
        if (graph->cells[cell] & 1U << way && graph->cells[next] & KNOWN &&
            distances[next] + 1 == distances[cell])
            return way;
    }
    return FSB_NO_WAY;
}

static fsb_leg first_leg_to(const fsb_maze_graph *graph, unsigned cell) {
    fsb_way back = FSB_NORTH;
    uint16_t cells = 0;
    while (graph->from_robot[cell] > 0) {
        const fsb_way way = downhill(graph, graph->from_robot, cell, back);
        cells = way == back ? (uint16_t)(cells + 1) : 1;
        back = way;
        cell = neighbour(cell, way);
    }
    return (fsb_leg){(uint16_t)fsb_turned(back, 2), cells};
}

fsb_leg fsb_maze_graph_next_leg(fsb_maze_graph *graph, fsb_way facing) {
    const unsigned goal = nearest_goal(graph);
    const unsigned to_beat = goal == UNREACHED ? UNREACHED : graph->from_start[goal];
    const unsigned count = flood(graph, index_of(graph->x, graph->y), facing, graph->from_robot);
    for (unsigned i = 0; i < count; i++) {
        const unsigned cell = graph->queue[i];
        if (!(graph->cells[cell] & KNOWN) && graph->from_start[cell] < to_beat)
            return first_leg_to(graph, cell);
    }
    return (fsb_leg){FSB_NORTH, 0};
}

bool fsb_maze_graph_route(fsb_maze_graph *graph, fsb_route_cells *route) {
    unsigned cell = nearest_goal(graph);
    if (cell == UNREACHED)
        return false;
    route->count = graph->from_start[cell] + 1U;
    fsb_way back = FSB_NORTH;
    for (uint32_t i = route->count; i-- > 0;) {
        route->cells[i] = (fsmbot_point){
            graph->least_x + (int32_t)((cell - (unsigned)graph->least_x) % SIDE),
            graph->least_y + (int32_t)((cell / SIDE - (unsigned)graph->least_y) % SIDE)};
        back = downhill(graph, graph->from_start, cell, back);
        cell = neighbour(cell, back);
    }
    return true;
}
