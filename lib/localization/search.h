// Finds where a scan fits a map best, anywhere in a window of poses, by branch and bound.
//
// A pose scores the mean of the map's scores under the scan's points. Level h of a pyramid holds,
// for each cell, the highest score in the square of 2^h cells that begins there, so one sum over it
// bounds all those shifts from above. The search goes depth first, best child first, and drops
// whatever cannot matter. Scores are whole numbers, and the stack is explicit, so neither the CPU
// nor the size of the slices changes the result.
#ifndef FSB_SEARCH_H
#define FSB_SEARCH_H

#include "map/cloud.h"

enum { FSB_MAX_LEVELS = 8, FSB_MAX_PROBES = 128, FSB_MAX_FITS = 16, FSB_TOP_SCORE = 255 };

// Each level has a border of zeros all round, as wide as the coarsest square.
typedef struct fsb_pyramid {
    uint8_t *cells;
    fsmbot_grid grid;
    int32_t levels, border, stride;
    size_t level_size;
    int32_t built_rows; // Of all the levels above the lowest.
} fsb_pyramid;

size_t fsb_pyramid_bytes(int32_t width, int32_t height, int32_t levels);
// Clears the lowest level, for the caller to fill through fsb_pyramid_row().
void fsb_pyramid_begin(fsb_pyramid *pyramid, uint8_t *memory, fsmbot_grid grid, int32_t levels);
// Works out the other levels, taking what it does from `work`. True when they are all done.
bool fsb_pyramid_build(fsb_pyramid *pyramid, int64_t *work);

static inline uint8_t *fsb_pyramid_row(const fsb_pyramid *pyramid, int32_t y) {
    return pyramid->cells + (ptrdiff_t)(y + pyramid->border) * pyramid->stride + pyramid->border;
}

typedef struct fsb_search_query {
    fsmbot_pose centre;
    fsmbot_pose window; // How far to look each way along each axis. A yaw of pi tries all.
    double min_score;   // From 0 to 1.
    // It keeps the best `wanted` fits that lie `separation` apart or face different ways, and of
    // those only the ones that score at least `rival_share` of the best.
    uint32_t wanted;
    double separation, rival_share;
} fsb_search_query;

typedef struct fsb_fit {
    fsmbot_pose pose;
    double score; // From 0 to 1.
} fsb_fit;

typedef struct fsb_search_node {
    int32_t x, y, level, score;
} fsb_search_node;

// It holds no pointer, so a copy of it goes on where it was.
typedef struct fsb_search {
    fsb_fit fits[FSB_MAX_FITS]; // The best first.
    uint32_t fit_count;

    fsb_search_query query;
    fsb_vector probes[FSB_MAX_PROBES];
    int32_t offsets[2][FSB_MAX_PROBES]; // The probes' cells at the present yaw: columns, then rows.
    uint32_t probe_count;
    double yaw_step;
    int32_t turn, turns, root;
    fsb_search_node stack[4 * FSB_MAX_LEVELS];
    uint32_t depth;
} fsb_search;

// Picks at most `most` of the points, spread evenly along the walls that they show, and no further
// than `reach` from the origin. `probes` has room for that many. Returns how many it picked.
uint32_t fsb_pick_probes(const fsb_vector *points, uint32_t count, double reach, fsb_vector *probes,
                         uint32_t most);

// The probes are in the robot's frame, and there are at most FSB_MAX_PROBES of them.
void fsb_search_begin(fsb_search *search, const fsb_pyramid *pyramid, const fsb_vector *probes,
                      uint32_t count, const fsb_search_query *query);
// Takes what it does from `work`. True when the search has ended.
bool fsb_search_step(fsb_search *search, const fsb_pyramid *pyramid, int64_t *work);

static inline fsmbot_point fsb_widen(fsb_vector vector) {
    return (fsmbot_point){vector.x, vector.y};
}

static inline fsb_vector fsb_narrow(fsmbot_point point) {
    return (fsb_vector){(float)point.x, (float)point.y};
}

void fsb_persist_vectors(fsmbot_archive *archive, const char *name, fsb_vector *vectors,
                         size_t count);
void fsb_persist_search(fsmbot_archive *archive, fsb_search *search);

#endif
