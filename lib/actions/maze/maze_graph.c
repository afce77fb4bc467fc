#include "actions/maze/maze_graph.h"

#include "base/assert.h"
#include "map/bits.h"

#include <string.h>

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
        FSB_ASSERT(leg.way != FSB_NO_WAY && legs->count < FSB_COUNT(legs->items));
        if (legs->count > 0 && legs->items[legs->count - 1].way == leg.way)
            legs->items[legs->count - 1].cells += leg.cells;
        else
            legs->items[legs->count++] = leg;
    }
}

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

static void add_neighbour(fsb_maze_graph *graph, fsb_way way) {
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
            add_neighbour(graph, way);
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
            FSB_ASSERT(count < FSB_COUNT(graph->queue));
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
        FSB_ASSERT(way != FSB_NO_WAY);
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

void fsb_persist_leg(fsmbot_archive *archive, const char *name, fsb_leg *leg) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "way", leg->way, FSB_NORTH, FSB_NO_WAY);
    FSB_ARCHIVE_INTEGER(archive, "cells", leg->cells, 0, FSMBOT_MAX_ROUTE_CELLS);
    fsmbot_archive_end(archive);
}

void fsb_persist_legs(fsmbot_archive *archive, const char *name, fsb_legs *legs) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "count", legs->count, 0, FSMBOT_MAX_ROUTE_CELLS);
    for (uint32_t i = 0; i < legs->count; i++)
        fsb_persist_leg(archive, "leg", &legs->items[i]);
    fsmbot_archive_end(archive);
}

void fsb_persist_route(fsmbot_archive *archive, const char *name, fsb_route_cells *route) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "count", route->count, 0, FSMBOT_MAX_ROUTE_CELLS);
    for (uint32_t i = 0; i < route->count; i++)
        fsmbot_archive_point(archive, "cell", &route->cells[i]);
    fsmbot_archive_end(archive);
}

static bool has_only_two_way_lines(const fsb_maze_graph *graph) {
    for (unsigned cell = 0; cell < FSB_MAZE_GRAPH_CELLS; cell++)
        for (fsb_way way = FSB_NORTH; way < FSB_NO_WAY; way++)
            if (graph->cells[cell] & 1U << way &&
                !(graph->cells[neighbour(cell, way)] & 1U << fsb_turned(way, 2)))
                return false;
    return true;
}

void fsb_persist_maze_graph(fsmbot_archive *archive, const char *name, fsb_maze_graph *graph) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_bytes(archive, "cells", graph->cells, sizeof graph->cells);
    fsb_archive_check(archive, "cells", has_only_two_way_lines(graph));
    FSB_ARCHIVE_INTEGER(archive, "x", graph->x, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "y", graph->y, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "leastX", graph->least_x, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "mostX", graph->max_x, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "leastY", graph->least_y, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "mostY", graph->max_y, INT16_MIN, INT16_MAX);
    fsmbot_archive_end(archive);
}
