// What a behaviour does while its robot cannot tell where it is.
//
// No action that needs the robot's place is stepped then. A stand-in takes its turn: it has the
// robot look around, and fails the action when the time for that is up. To the action the wait is
// like a suspension, so it is resumed once the robot is found.
#ifndef FSB_LOST_H
#define FSB_LOST_H

#include "engine/context.h"

// Before each turn of the behaviour: puts the stand-in in place, or takes it away.
void fsb_mind_place(fsmbot_context *context);

void fsb_persist_wait(fsmbot_archive *archive, fsb_wait *wait);

#endif
