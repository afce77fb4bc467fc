// Distances from a point, along a ray and within a cone, to one obstacle.
//
// An obstacle is a box grown by a radius, of which one or the other is nothing: a disc has no half
// width or height. So every obstacle is convex, and all the distances are exact.
#ifndef FSB_SHAPES_H
#define FSB_SHAPES_H

#include "base/maths.h"

#include <fsmbot/sim.h>

// The point of the obstacle's box, or the centre of its disc, that is nearest to `point`.
static inline fsmbot_point fsb_core_point(const fsmbot_obstacle *obstacle, fsmbot_point point) {
    const fsmbot_point c = obstacle->centre;
    return (fsmbot_point){
        fsb_clamp(point.x, c.x - obstacle->half_width, c.x + obstacle->half_width),
        fsb_clamp(point.y, c.y - obstacle->half_height, c.y + obstacle->half_height)};
}

static inline double fsb_gap(const fsmbot_obstacle *obstacle, fsmbot_point point) {
    return fsb_distance(point, fsb_core_point(obstacle, point)) - obstacle->radius;
}

static inline bool fsb_area_has(const fsmbot_area *area, fsmbot_point point) {
    return point.x >= area->low.x && point.x <= area->high.x && point.y >= area->low.y &&
           point.y <= area->high.y;
}

static inline bool fsb_is_valid_area(const fsmbot_area *area) {
    return fsb_is_sane_point(area->low) && fsb_is_sane_point(area->high) &&
           area->low.x < area->high.x && area->low.y < area->high.y;
}

// How far a ray with a unit direction goes before it meets the obstacle; HUGE_VAL if it misses.
double fsb_ray_distance(const fsmbot_obstacle *obstacle, fsmbot_point from, fsmbot_point direction);

// A sensor's cone, by its unit directions.
typedef struct fsb_cone {
    fsmbot_point apex, axis, right, left;
    double cosine; // Of the half angle.
} fsb_cone;

fsb_cone fsb_cone_of(const fsmbot_beam *beam);

// The distance to the nearest part of the obstacle inside the cone, or `limit` if that is less.
double fsb_cone_distance(const fsmbot_obstacle *obstacle, const fsb_cone *cone, double limit);

// The same for a person or a door, which is a segment grown by a radius, and so is convex too.
fsmbot_point fsb_mover_core_point(const fsmbot_mover *mover, fsmbot_point point);
double fsb_mover_ray_distance(const fsmbot_mover *mover, fsmbot_point from, fsmbot_point direction);
double fsb_mover_cone_distance(const fsmbot_mover *mover, const fsb_cone *cone, double limit);

static inline double fsb_mover_gap(const fsmbot_mover *mover, fsmbot_point point) {
    return fsb_distance(point, fsb_mover_core_point(mover, point)) - mover->radius;
}

// Negative if they overlap.
double fsb_gap_between(const fsmbot_mover *a, const fsmbot_mover *b);

#endif
