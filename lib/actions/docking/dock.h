// The charger, as the robot senses and remembers it.
#ifndef FSB_DOCK_H
#define FSB_DOCK_H

#include "actions/landmarks/landmark.h"

// Where the beacon puts the dock, in the map's frame. False if it is not heard.
bool fsb_hear_beacon(fsmbot_context *context, fsmbot_point *dock);

static inline fsb_dock *fsb_dock_of(fsmbot_context *context) {
    return &context->robot->dock;
}

// The dock seems to be at `seen`: remembers that the first time, and from then on corrects the
// pose.
void fsb_meet_dock(fsmbot_context *context, fsmbot_point seen, double deviation);

// The same, for a robot that stands on it.
void fsb_stand_on_dock(fsmbot_context *context);

// Forgets the map's readings, if the pose has just been corrected so far from `before` that they
// must be smeared.
void fsb_forget_smear(fsmbot_context *context, fsmbot_pose before);

#endif
