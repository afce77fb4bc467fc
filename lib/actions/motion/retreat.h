// A retreat moves the robot away from a cliff or a contact. The docking actions use one, and the
// action BackOff is nothing more.
//
// The robot drives straight away from the end that is blocked. While both ends are blocked it turns
// on the spot, to free one. A retreat has a time limit, so it always ends.
#ifndef FSB_RETREAT_H
#define FSB_RETREAT_H

#include "actions/common/driving.h"

// Zeroed, it has not begun.
typedef struct fsb_retreat {
    fsmbot_pose from;
    int64_t began_ms;
    int32_t way; // -1 backwards, 1 forwards, 0 while neither end is free.
    bool has_begun;
} fsb_retreat;

typedef enum fsb_retreat_result { FSB_RETREATING, FSB_RETREATED, FSB_TRAPPED } fsb_retreat_result;

// Whether a cliff or a contact blocks the way ahead.
bool fsb_is_blocked_ahead(fsmbot_context *context);

// Marks a cliff on the map, and moves `distance` away from whichever end is blocked.
fsb_retreat_result fsb_retreat_step(fsb_retreat *retreat, fsmbot_context *context, double distance);

// It is also the `move` of an action whose state is a retreat.
void fsb_move_retreat(void *retreat, fsmbot_pose motion);

void fsb_persist_retreat(fsb_retreat *retreat, fsmbot_archive *archive);

#endif
