// Shortens a path by pulling it tight around its corners, a vertex at a time.
//
// Its passes drop the vertices that can be skipped, cut corners, and slide vertices towards the
// obstacles. A change is made only if the new edges keep the radius, and the two ends never move.
// Everything is in cells.
#ifndef FSB_SMOOTHING_H
#define FSB_SMOOTHING_H

#include "planning/space.h"

typedef struct fsb_polyline {
    fsmbot_point *points;
    uint32_t count;
} fsb_polyline;

// Each pass reads `path` and writes `spare`, then swaps them, so `path` is always whole.
typedef struct fsb_smoother {
    fsb_polyline path, spare;
    uint32_t capacity;
    uint32_t pass;
    uint32_t next; // The vertex of `path` that the pass has come to; 0 as it begins.
} fsb_smoother;

static inline void fsb_smooth_begin(fsb_smoother *t) {
    t->pass = t->next = 0;
}

// Returns true when the path is finished.
bool fsb_smooth_step(fsb_smoother *t, const fsb_space *space, int64_t *work);

#endif
