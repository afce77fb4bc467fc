// Doorways and hallways in a sweep. At a doorway the range jumps at each jamb; along a hallway it
// climbs two parallel walls.
#ifndef FSB_OPENINGS_H
#define FSB_OPENINGS_H

#include "actions/motion/sweep.h"

typedef struct fsb_opening {
    fsmbot_point centre;
    double yaw; // The heading that leads through it.
    double width;
} fsb_opening;

// Of the doorways with such a width, the one nearest the middle of the sweep.
bool fsb_find_doorway(const fsb_sweep *sweep, double min_width, double max_width, fsb_opening *out);

// Likewise.
bool fsb_find_hallway(const fsb_sweep *sweep, double min_width, double max_width, fsb_opening *out);

#endif
