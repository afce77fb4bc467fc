// What lies around the robot, as points in its own frame, which has x ahead and y to the left.
#ifndef FSB_SURROUNDINGS_H
#define FSB_SURROUNDINGS_H

#include "map/cloud.h"

enum { FSB_MAX_SURROUNDINGS = 256 };

typedef struct fsb_surroundings {
    uint32_t count;
    uint32_t sure_count; // These come first. The rest may be phantoms, as on the arc of an echo.
    bool is_exact;       // A lidar sees the way ahead.
    fsb_vector points[FSB_MAX_SURROUNDINGS];
} fsb_surroundings;

#endif
