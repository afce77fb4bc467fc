// A maze as a graph of cells, and routes through it.
//
// The graph holds the exits of each cell that the robot has scanned. Breadth-first searches over it
// choose where to look next, and give the shortest route. Cells are counted from the start, as the
// robot stood there. Each line is an exit of both its cells, so a search can always be traced back.
#ifndef FSB_MAZE_GRAPH_H
#define FSB_MAZE_GRAPH_H

#include "base/archive.h"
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

enum { FSB_MAZE_GRAPH_CELLS = FSMBOT_MAX_MAZE_SIDE * FSMBOT_MAX_MAZE_SIDE };

// All zeros is an empty graph with the robot at the start. The start may be anywhere in the maze,
// so the graph wraps round at its sides.
typedef struct fsb_maze_graph {
    uint8_t cells[FSB_MAZE_GRAPH_CELLS];
    int32_t x, y; // The robot's cell.
    int32_t least_x, max_x, least_y, max_y;

    // Room for the searches.
    uint16_t from_start[FSB_MAZE_GRAPH_CELLS], from_robot[FSB_MAZE_GRAPH_CELLS],
        queue[FSB_MAZE_GRAPH_CELLS];
} fsb_maze_graph;

void fsb_maze_graph_move(fsb_maze_graph *graph, fsb_leg leg);

// These concern the robot's cell.
bool fsb_maze_graph_is_known(const fsb_maze_graph *graph);
void fsb_maze_graph_set_goal(fsb_maze_graph *graph);
// False if they do not fit the graph: a line that is known to lead here is not among them, or one
// leads beyond the largest maze. The graph is then of no more use.
bool fsb_maze_graph_set_exits(fsb_maze_graph *graph, unsigned exits);

// The first leg to the nearest unknown cell that is nearer to the start than any known goal. Such a
// cell could be a goal, or lead to one. When there is none, the leg has no cells.
fsb_leg fsb_maze_graph_next_leg(fsb_maze_graph *graph, fsb_way facing);

// The shortest known route to a goal. False if there is none.
bool fsb_maze_graph_route(fsb_maze_graph *graph, fsb_route_cells *route);

void fsb_persist_leg(fsmbot_archive *archive, const char *name, fsb_leg *leg);
void fsb_persist_legs(fsmbot_archive *archive, const char *name, fsb_legs *legs);
void fsb_persist_route(fsmbot_archive *archive, const char *name, fsb_route_cells *route);
void fsb_persist_maze_graph(fsmbot_archive *archive, const char *name, fsb_maze_graph *graph);

#endif
