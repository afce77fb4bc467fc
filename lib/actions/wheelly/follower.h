// Driving to a point and along a path, for the states that do either.
#ifndef FSB_FOLLOWER_H
#define FSB_FOLLOWER_H

#include "actions/wheelly/wheelly.h"

// No robot stops more exactly than this.
#define FSB_ARRIVED 0.04

// Drives towards `target`, slowing as it, or an echo ahead, comes within `stop`.
void fsb_approach(fsmbot_context *context, fsmbot_point target, double stop, double max_pps);

// Zeroed, it is at the start of a path.
typedef struct fsb_path_follower {
    uint32_t index; // The point being driven to.
    bool has_begun;
    fsmbot_point leg_start;
} fsb_path_follower;

typedef struct fsb_pace {
    double max_pps;
    double approach; // A point counts as reached from this far, or a quarter of its leg if less.
    double stop;     // The same for the last point, whatever its leg. Negative: as the others.
} fsb_pace;

// Commands this step's move. Returns false, with no command, once the last point is reached.
bool fsb_follow_path(fsmbot_context *context, fsb_path_follower *follower, fsmbot_value path,
                     fsb_pace pace);

// Whether the map leaves `clearance` free from the robot to `point`.
bool fsb_can_drive_to(fsmbot_context *context, fsmbot_point point, double clearance);

void fsb_persist_follower(fsmbot_archive *archive, const char *name, fsb_path_follower *follower);

#endif
