// The charger, as the robot senses and remembers it.
//
// The first meeting fixes the dock's place on the map, and each later one corrects the robot's
// position by it. A view is the ranges all the way round the dock. Taken again there, it tells how
// far the yaw has drifted.
#ifndef FSB_DOCK_H
#define FSB_DOCK_H

#include "actions/landmarks/landmark.h"

// Where the beacon puts the dock, in the map's frame. False if it is not heard.
bool fsb_hear_beacon(fsmbot_context *context, fsmbot_point *dock);

static inline fsb_dock *fsb_dock_of(fsmbot_context *context) {
    return &context->robot->dock;
}

// The dock seems to be at `seen`: remembers that the first time, and from then on corrects the
// pose. A robot that is lost does neither.
void fsb_meet_dock(fsmbot_context *context, fsmbot_point seen, double deviation);

// The same, for a robot that stands on it.
void fsb_stand_on_dock(fsmbot_context *context);

#define FSB_VIEW_STEP (2 * FSB_PI / FSB_VIEW_SECTORS)

// Zeroed, it has not begun.
typedef struct fsb_view {
    uint16_t ranges[FSB_VIEW_SECTORS]; // As in fsb_dock.
    int32_t count;
    int32_t next;      // The sector to fill. It counts on past the last, as the angles below do.
    double yaw, range; // The latest reading.
    double aim;
    int64_t read_ms;
    bool has_begun;
} fsb_view;

// Turns on the spot, unless a lidar sees all round. True once the view is complete.
bool fsb_view_step(fsb_view *view, fsmbot_context *context);

// Finds what to add to the yaw to make `view` the `known` one. `deviation` is the yaw's standard
// deviation. False if the two are not alike, or are as alike at other angles.
bool fsb_match_view(const uint16_t *view, const uint16_t *known, double deviation, double *turn);

// The direction with the most room around it.
double fsb_most_open_direction(const uint16_t *view);

void fsb_persist_view(fsb_view *view, fsmbot_archive *archive);

#endif
