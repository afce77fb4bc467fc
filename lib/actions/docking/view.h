// The ranges all the way round one spot. Taken again there, they tell how far the yaw has drifted.
#ifndef FSB_VIEW_H
#define FSB_VIEW_H

#include "actions/docking/dock.h"

#define FSB_VIEW_STEP (2 * FSB_PI / FSB_VIEW_SECTORS)

// Zeroed, it has not begun.
typedef struct fsb_view {
    uint16_t ranges[FSB_VIEW_SECTORS]; // As in fsb_dock.
    int32_t count;
    int32_t next;      // The sector to fill. It counts on past the last, as the angles below do.
    double yaw, range; // The latest reading.
    double aim;
    int64_t heard_ms;
    bool has_begun;
} fsb_view;

// Turns on the spot. True once the view is complete.
bool fsb_view_step(fsb_view *view, fsmbot_context *context);

// What to add to the yaw to make `view` the `known` one, give or take `doubt`. False if they are
// not alike, or are as alike at other angles.
bool fsb_match_view(const uint16_t *view, const uint16_t *known, double doubt, double *turn);

// The direction with the most room around it.
double fsb_openest_way(const uint16_t *view);

void fsb_persist_view(fsb_view *view, fsmbot_archive *archive);

#endif
