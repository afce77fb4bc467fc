// What a sonar would measure on the map: the distance to the nearest solid in its cone.
//
// The cone advances as a whole while the distance field shows that its front is clear, and splits
// in two when it comes near something. A part that is about a cell wide goes on as a ray. So open
// space costs a few look-ups, and a table's leg between two rays is not missed.
#ifndef FSB_CONE_H
#define FSB_CONE_H

#include "localization/localizer/distances.h"
#include "map/cloud.h"

enum { FSB_CONE_PARTS = 32 };

// In the body's frame, and in cells. Part 1 is the whole, and the halves of part n are 2n and 2n
// + 1.
typedef struct fsb_split_cone {
    fsb_vector apex;
    fsb_vector axes[FSB_CONE_PARTS];
    float half_angle;
    float limit; // It looks no further.
    float grain; // A part this wide to each side is not split again.
} fsb_split_cone;

// `limit` and `grain` are in metres.
void fsb_split_cone_of(fsb_split_cone *cone, const fsb_distances *field, const fsmbot_beam *beam,
                       double limit, double grain);

typedef struct fsb_cone_hit {
    float distance; // In cells. The limit if it met nothing.
    bool is_wall;   // Else it met the edge of what the map knows.
    int32_t lookups;
} fsb_cone_hit;

// For a body at `at` in the field, whose heading has the direction `turn`.
fsb_cone_hit fsb_cast_cone(const fsb_distances *field, const fsb_split_cone *cone, fsb_vector at,
                           fsb_vector turn);

#endif
