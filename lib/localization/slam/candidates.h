// Chooses the earlier submaps that may show the same place as a new one, the subject.
//
// The shortest way through the graph, with variances for lengths, says how far off each earlier
// submap may be. So the window in which to look grows with the distance driven since a loop last
// closed nearby, and shrinks again when one does.
#ifndef FSB_CANDIDATES_H
#define FSB_CANDIDATES_H

#include "localization/slam/atlas.h"

enum { FSB_MAX_DIRECT = 6, FSB_MAX_SEARCHES = 2 };
enum { FSB_MAX_CANDIDATES = FSB_MAX_DIRECT + FSB_MAX_SEARCHES };

// A search takes in this many submaps on each side, and looks no further than this.
enum { FSB_CONTEXT = 4 };
#define FSB_MAX_WINDOW 20.0

typedef struct fsb_candidate {
    uint32_t submap;
    fsmbot_pose window; // How far off it may be.
    bool needs_search;  // Too far for a match to find its own way.
} fsb_candidate;

typedef struct fsb_candidates {
    fsb_candidate chosen[FSB_MAX_CANDIDATES];
    uint32_t count;

    uint32_t subject, sweeps;
    bool may_search;
    struct fsb_drift *drifts;     // Of each submap from the subject.
    struct fsb_graph_edge *edges; // The steps up to the subject, and then the loops.
    uint32_t edge_count;
} fsb_candidates;

bool fsb_candidates_init(fsb_candidates *candidates, const fsb_atlas *atlas, const fsmbot_env *env);
void fsb_candidates_release(fsb_candidates *candidates, const fsmbot_env *env);

void fsb_candidates_begin(fsb_candidates *candidates, uint32_t subject, bool may_search);
// Does a small part, and takes its cost from `work`. True when it has chosen.
bool fsb_candidates_advance(fsb_candidates *candidates, const fsb_atlas *atlas, int64_t *work);

#endif
