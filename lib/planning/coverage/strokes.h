// Strokes: the drives along one lane that together sweep a floor.
//
// A stroke keeps to its lane's middle where the robot fits there. Elsewhere it shifts sideways, so
// the same rule takes it round a chair's leg and along a wall. The shifts are chosen by dynamic
// programming over the columns ahead, and the stroke ends where it has gained the most.
//
// The next stroke begins at a near end of what is left of some lane, which makes the robot go to
// and fro. Where none is in sight, the caller finds a way to the nearest cell that offers one.
#ifndef FSB_STROKES_H
#define FSB_STROKES_H

#include "planning/coverage/lanes.h"

enum { FSB_STROKE_COLUMNS = 48, FSB_STROKE_POINTS = FSB_STROKE_COLUMNS + 1 };

typedef struct fsb_stroke {
    fsb_spot start;
    int32_t direction; // 1 along the lanes, or -1.
    bool goes_on;      // Past the columns that were looked at.
    uint32_t count;
    fsmbot_point points[FSB_STROKE_POINTS];
} fsb_stroke;

// Chooses one that begins within `reach` of the robot, in a straight line that is free. `stroke`
// holds the last one, or zeros. False if there is none.
bool fsb_choose_stroke(const fsb_lanes *lanes, const fsb_floor *floor, fsmbot_point here,
                       double reach, fsb_stroke *stroke);

// Plans the rest anew once the robot has got some way along it. True if the points have changed.
bool fsb_renew_stroke(const fsb_lanes *lanes, const fsb_floor *floor, fsmbot_point here,
                      fsb_stroke *stroke);

// Whether a stroke begins within `reach` of the point that is worth a journey of `distance`.
bool fsb_offers_stroke(const fsb_lanes *lanes, const fsb_floor *floor, fsmbot_point point,
                       double reach, double distance);

void fsb_persist_stroke(fsmbot_archive *archive, fsb_stroke *stroke);

#endif
