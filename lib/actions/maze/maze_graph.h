// The graph of a maze as far as it has been seen, and where to look next.
#ifndef FSB_MAZE_GRAPH_H
#define FSB_MAZE_GRAPH_H

#include "actions/maze/route.h"

enum { FSB_CHART_CELLS = FSMBOT_MAX_MAZE_SIDE * FSMBOT_MAX_MAZE_SIDE };

// All zeros is an empty chart with the robot at the start. The start may be anywhere in the maze,
// so the chart wraps round at its sides.
typedef struct fsb_chart {
    uint8_t cells[FSB_CHART_CELLS];
    int32_t x, y; // The robot's cell.
    int32_t least_x, most_x, least_y, most_y;

    // Room for the searches.
    uint16_t from_start[FSB_CHART_CELLS], from_robot[FSB_CHART_CELLS], queue[FSB_CHART_CELLS];
} fsb_chart;

void fsb_chart_move(fsb_chart *chart, fsb_leg leg);

// These concern the robot's cell.
bool fsb_chart_is_known(const fsb_chart *chart);
void fsb_chart_set_goal(fsb_chart *chart);
// False if they do not fit the chart: a line that is known to lead here is not among them, or one
// leads beyond the largest maze. The chart is then of no more use.
bool fsb_chart_set_exits(fsb_chart *chart, unsigned exits);

// The first leg to the nearest unknown cell that is nearer to the start than any known goal. Such a
// cell could be a goal, or lead to one. When there is none, the leg has no cells.
fsb_leg fsb_chart_next_leg(fsb_chart *chart, fsb_way facing);

// The shortest known route to a goal. False if there is none.
bool fsb_chart_route(fsb_chart *chart, fsb_route_cells *route);

#endif
