// The graph of a maze as far as it has been seen, and where to look next.
#ifndef FSB_MAZE_GRAPH_H
#define FSB_MAZE_GRAPH_H

#include "actions/maze/route.h"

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

#endif
