// Walls as surfels: short pieces of surface, each with a place and the direction that it faces.
//
// A scan becomes surfels by joining neighbouring points and fitting a line through their
// neighbours. A surfel map merges those of many scans into running means, so it is far more exact
// than its spacing, and it keeps the two faces of a thin wall apart. Buckets on a grid that wraps
// round find a surfel's neighbours, so a map has no edge.
#ifndef FSB_SURFELS_H
#define FSB_SURFELS_H

#include "localization/search.h"

enum { FSB_MAX_SCAN_SURFELS = 1024, FSB_MAX_MAP_SURFELS = 8192, FSB_BUCKETS = 128 };

typedef struct fsb_surfel {
    fsb_vector at;
    fsb_vector normal; // A unit vector, towards the side from which it was seen.
    float weight;      // 1 for one good sighting.
} fsb_surfel;

typedef struct fsb_surfel_map {
    uint32_t count;
    fsb_surfel surfels[FSB_MAX_MAP_SURFELS];
    // Each bucket is a list, newest first. A link is an index plus one, or 0 at the end.
    uint16_t bucket_of[FSB_MAX_MAP_SURFELS], next[FSB_MAX_MAP_SURFELS];
    uint16_t first[FSB_BUCKETS * FSB_BUCKETS];
} fsb_surfel_map;

// How far a wall 5 m from a pose may move when that pose moves by this.
static inline double fsb_wall_shift(fsmbot_pose by) {
    return sqrt(by.x * by.x + by.y * by.y) + 5 * fabs(by.yaw);
}

// A pose in the form that moves many surfels quickly.
typedef struct fsb_placement {
    float x, y, cos, sin;
} fsb_placement;

static inline fsb_placement fsb_placement_of(fsmbot_pose pose) {
    const fsmbot_point turn = fsb_direction(pose.yaw);
    return (fsb_placement){(float)pose.x, (float)pose.y, (float)turn.x, (float)turn.y};
}

static inline fsb_vector fsb_turn_by(fsb_placement by, fsb_vector v) {
    return (fsb_vector){by.cos * v.x - by.sin * v.y, by.sin * v.x + by.cos * v.y};
}

static inline fsb_surfel fsb_place(fsb_placement by, fsb_surfel surfel) {
    const fsb_vector at = fsb_turn_by(by, surfel.at);
    return (fsb_surfel){{at.x + by.x, at.y + by.y}, fsb_turn_by(by, surfel.normal), surfel.weight};
}

// `surfels` has room for FSB_MAX_SCAN_SURFELS. Returns how many it has made.
uint32_t fsb_surfels_of(const fsb_cloud *cloud, fsb_surfel *surfels);

// A map that is all zero is empty.
void fsb_surfel_map_clear(fsb_surfel_map *map);
// Merges the surfels, which are given in the frame of `pose`. A full map takes no new ones.
void fsb_surfel_map_merge(fsb_surfel_map *map, const fsb_surfel *surfels, uint32_t count,
                          fsmbot_pose pose);
// The same for surfels that are known to lie apart, in the map's own frame.
void fsb_surfel_map_append(fsb_surfel_map *map, const fsb_surfel *surfels, uint32_t count);

// The nearest that faces roughly the same way, or NULL if none lies within `radius`. That is at
// most FSB_BUCKET_SIZE.
const fsb_surfel *fsb_nearest_surfel(const fsb_surfel_map *map, fsb_surfel to, float radius);
#define FSB_BUCKET_SIZE 0.4F

void fsb_persist_surfels(fsmbot_archive *archive, fsb_surfel *surfels, size_t count);
void fsb_persist_surfel_map(fsmbot_archive *archive, const char *name, fsb_surfel_map *map);

#endif
