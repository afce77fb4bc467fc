// Turns sampled directions into a route: summarises them into runs, and removes the U-turns.
#ifndef FSB_TRAIL_H
#define FSB_TRAIL_H

#include "actions/maze/route.h"

// All zeros is an empty trail. Lengths are in cells.
typedef struct fsb_trail {
    fsb_way way;          // Of the run that is open.
    fsmbot_point surplus; // How far the runs lead beyond the route's last cell.
    uint32_t moves;
    fsb_way first_move;
    bool is_endless; // The follower has begun to repeat itself, or has left every possible maze.
} fsb_trail;

// `route` begins as the start cell alone.
void fsb_trail_add(fsb_trail *trail, fsb_route_cells *route, fsb_way way, double length);

// Ends the open run, so that the route is up to date.
void fsb_trail_close(fsb_trail *trail, fsb_route_cells *route);

#endif
