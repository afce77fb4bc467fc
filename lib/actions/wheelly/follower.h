// How Wheelly's states drive to a point, and from point to point.
//
// The robot heads straight for each, and slows down as that point, or an echo ahead, comes near. It
// turns early for the next point only where the map leaves room to cut the corner. It never steers
// round anything: these states give a signal instead, and the agent's file decides. They do without
// the local controller also because that would not fit the label hunt's microcontroller.
#ifndef FSB_FOLLOWER_H
#define FSB_FOLLOWER_H

#include "actions/common/driving.h"

// Zeroed, it is at the start of a path.
typedef struct fsb_path_follower {
    uint32_t index; // The point being driven to.
    bool has_begun;
    fsmbot_point leg_start;
} fsb_path_follower;

typedef struct fsb_pace {
    double max_speed;
    double approach; // A point counts as reached from this far, or a quarter of its leg if less.
    double stop;     // The same for the last point, whatever its leg. Negative: as the others.
} fsb_pace;

// Full speed until 0.4 m are left, and then down to a crawl.
double fsb_ramp(double max_speed, double distance_left);

// Drives towards `target`, so as to halt `stop` short of it.
void fsb_approach(fsmbot_context *context, fsmbot_point target, double stop, double max_speed);

// Commands this step's move. Returns false, with no command, once the last point is reached.
bool fsb_follow_path(fsmbot_context *context, fsb_path_follower *follower, fsmbot_value path,
                     fsb_pace pace);

void fsb_persist_follower(fsmbot_archive *archive, const char *name, fsb_path_follower *follower);

#endif
