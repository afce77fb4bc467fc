// All that SLAM remembers: a chain of submaps, the loops between them, and the scans that drew
// them.
//
// A submap is the surfels of a short stretch of driving, in a frame of its own. The last one is
// open, and has none yet. A finished submap never changes but for its pose, or by being
// emptied between two jobs. The first `fixed` are the tiles of a saved map, and never move. Every
// array has its full size from the start.
#ifndef FSB_ATLAS_H
#define FSB_ATLAS_H

#include "base/memory.h"
#include "localization/matrix.h"
#include "localization/slam/surfels.h"

// How one submap lies in the frame of another. The information is along that frame's axes.
typedef struct fsb_constraint {
    fsmbot_pose pose;
    fsb_matrix information;
} fsb_constraint;

typedef struct fsb_submap {
    fsmbot_pose pose;    // On the map.
    fsb_constraint step; // From the one before, as the tracker measured it.
    uint32_t first_surfel, surfel_count;
    bool follows_break; // The robot was carried here, so the step says next to nothing.
} fsb_submap;

typedef struct fsb_loop {
    uint32_t from, to; // `from` is the earlier submap, and the constraint is in its frame.
    fsb_constraint constraint;
} fsb_loop;

// A scan that is kept for drawing the map. Its hits, and then its misses, are in `points`.
typedef struct fsb_keyframe {
    fsmbot_pose pose; // In its submap.
    fsb_vector origin;
    uint32_t submap, first_point, hit_count, miss_count;
} fsb_keyframe;

#define FSB_POINT_UNIT 0.002F
typedef struct fsb_packed_point {
    int16_t x, y;
} fsb_packed_point;

typedef struct fsb_atlas {
    FSB_ARRAY(fsb_submap) submaps;
    FSB_ARRAY(fsb_surfel) surfels;
    FSB_ARRAY(fsb_loop) loops;
    FSB_ARRAY(fsb_keyframe) keyframes;
    FSB_ARRAY(fsb_packed_point) points;
    uint32_t fixed;
    uint32_t adrift; // The first submap that no loop has tied on since a break, or 0.
    bool is_full;    // There is no room for another submap, and the open one stays open.
} fsb_atlas;

bool fsb_atlas_init(fsb_atlas *atlas, size_t bytes, const fsmbot_env *env);
void fsb_atlas_release(fsb_atlas *atlas, const fsmbot_env *env);

static inline uint32_t fsb_open_submap(const fsb_atlas *atlas) {
    return atlas->submaps.count - 1;
}

static inline const fsb_surfel *fsb_submap_surfels(const fsb_atlas *atlas, uint32_t submap) {
    return atlas->surfels.items + atlas->submaps.items[submap].first_surfel;
}

static inline bool fsb_is_adrift(const fsb_atlas *atlas, uint32_t submap) {
    return atlas->adrift > 0 && submap >= atlas->adrift;
}

// The first of the submaps that lead up to this one with no break, at most `most` back.
uint32_t fsb_unbroken_start(const fsb_atlas *atlas, uint32_t submap, uint32_t most);

// False if there is no room, and then the atlas is full.
bool fsb_atlas_store_surfels(fsb_atlas *atlas, uint32_t submap, const fsb_surfel_map *surfels);
// Gives the open submap its surfels, and opens the next. False if there is no room.
bool fsb_atlas_finish_submap(fsb_atlas *atlas, const fsb_surfel_map *surfels, fsb_constraint step);

// The submaps from `first` up to `end` stay in the chain, but lose their surfels and their scans.
void fsb_atlas_empty(fsb_atlas *atlas, uint32_t first, uint32_t end);

// `pose` is in the open submap. It does nothing if there is no room.
void fsb_atlas_add_keyframe(fsb_atlas *atlas, const fsb_cloud *cloud, fsmbot_pose pose);
// Returns the keyframe's pose on the map. One that is adrift has no place there, and gives no
// points.
fsmbot_pose fsb_atlas_keyframe(const fsb_atlas *atlas, uint32_t index, fsb_cloud *cloud);

void fsb_persist_constraint(fsmbot_archive *archive, fsb_constraint *constraint);
void fsb_persist_matrix(fsmbot_archive *archive, const char *name, fsb_matrix *matrix);
// The loop must lead to a submap from `first` up to `end`.
void fsb_persist_loop(fsmbot_archive *archive, fsb_loop *loop, uint32_t first, uint32_t end);
void fsb_persist_atlas(fsmbot_archive *archive, fsb_atlas *atlas);

#endif
