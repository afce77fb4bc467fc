// Moves the submaps so that their steps and loops agree as well as they can.
//
// It takes Gauss-Newton steps on a copy of the poses, and changes the atlas only at its end. A loop
// that disagrees with the rest counts for less and less, and is dropped if it still does at the
// end. The first submap, or else the tiles of a saved map, stay where they are.
#ifndef FSB_POSE_GRAPH_H
#define FSB_POSE_GRAPH_H

#include "localization/slam/atlas.h"
#include "localization/slam/cholesky.h"

typedef struct fsb_pose_graph {
    fsb_cholesky system;
    fsmbot_pose *poses;
    uint32_t count, held; // Of the first `count` submaps, the first `held` do not move.
    bool may_drop;        // Only with all of the graph free does strain show a loop to be false.
    int32_t stage, iteration;
    uint32_t cursor;
    bool has_dropped; // At its end: loops have gone, so it is worth running again.
    double moved;     // At its end: about the most that any wall has moved.
} fsb_pose_graph;

bool fsb_pose_graph_init(fsb_pose_graph *graph, uint32_t capacity, const fsmbot_env *env);
void fsb_pose_graph_release(fsb_pose_graph *graph, const fsmbot_env *env);

// Frees the submaps from `first` up to `end`, beyond which no loop lies. The later ones follow
// their steps.
void fsb_pose_graph_begin(fsb_pose_graph *graph, const fsb_atlas *atlas, uint32_t first,
                          uint32_t end);
// Does a small part, and takes its cost from `work`. True at the end.
bool fsb_pose_graph_advance(fsb_pose_graph *graph, fsb_atlas *atlas, int64_t *work);

#endif
