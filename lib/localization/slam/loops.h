// Measures how a new submap, the subject, lies to the earlier ones that show the same place.
//
// A candidate that cannot be far off is matched directly. For any other, a search tries every pose
// that it may have, with the neighbours of both submaps, since a short piece of wall fits anywhere.
// A wrong loop ruins a map, so a search counts only if it has one clear answer, and the searches of
// the next submaps must agree with it.
#ifndef FSB_LOOPS_H
#define FSB_LOOPS_H

#include "localization/slam/candidates.h"
#include "localization/slam/matching.h"

enum { FSB_MAX_PROPOSALS = 16 };

// How a loop was found: by a direct match, or by a search that does or does not need confirming.
typedef enum fsb_finding { FSB_MATCHED, FSB_PROPOSED, FSB_CERTAIN } fsb_finding;

typedef struct fsb_loop_finder {
    // What searches have found, and others have yet to confirm. The oldest comes first.
    fsb_loop proposals[FSB_MAX_PROPOSALS];
    uint32_t proposal_count;

    // At the end: the earliest submap for which a loop has been confirmed, or FSB_NONE.
    uint32_t closed;

    // The rest is worked out anew for each subject. The atlas and the proposals change only at the
    // end.
    uint32_t subject;
    int32_t stage;
    fsb_candidates candidates;
    uint32_t cursor; // Among those.
    fsb_loop found[FSB_MAX_CANDIDATES];
    fsb_finding findings[FSB_MAX_CANDIDATES];
    uint32_t found_count;
    uint32_t gathered, last_gathered; // The submaps that are being merged into the target.
    fsb_surfel_map source, target;
    uint8_t *scores;
    fsb_pyramid pyramid;
    fsb_search search;
} fsb_loop_finder;

bool fsb_loop_finder_init(fsb_loop_finder *finder, const fsb_atlas *atlas, const fsmbot_env *env);
void fsb_loop_finder_release(fsb_loop_finder *finder, const fsmbot_env *env);

void fsb_loop_finder_begin(fsb_loop_finder *finder, uint32_t subject, bool may_search);
// Does a small part, and takes its cost from `work`. True at the end.
bool fsb_loop_finder_advance(fsb_loop_finder *finder, fsb_atlas *atlas, int64_t *work);

#endif
