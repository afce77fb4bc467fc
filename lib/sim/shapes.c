#include "sim/shapes.h"

static double ray_to_disc(const fsmbot_obstacle *disc, fsmbot_point from, fsmbot_point direction) {
    const fsmbot_point offset = fsb_sub(disc->centre, from);
    const double ahead = fsb_dot(offset, direction), aside = fsb_cross(offset, direction);
    const double squared = disc->radius * disc->radius - aside * aside;
    return squared < 0 || ahead < 0 ? HUGE_VAL : fsb_max(ahead - sqrt(squared), 0);
}

// Narrows the stretch of a ray to where it lies within `half` of `offset` along one axis.
static void clip(double offset, double half, double direction, double *enters, double *leaves) {
    if (direction == 0) {
        if (fabs(offset) > half)
            *leaves = -1;
        return;
    }
    const double a = (offset - half) / direction, b = (offset + half) / direction;
    *enters = fsb_max(*enters, fsb_min(a, b));
    *leaves = fsb_min(*leaves, fsb_max(a, b));
}

double fsb_ray_distance(const fsmbot_obstacle *obstacle, fsmbot_point from,
                        fsmbot_point direction) {
    if (obstacle->radius > 0)
        return ray_to_disc(obstacle, from, direction);
    double enters = 0, leaves = HUGE_VAL;
    clip(obstacle->centre.x - from.x, obstacle->half_width, direction.x, &enters, &leaves);
    clip(obstacle->centre.y - from.y, obstacle->half_height, direction.y, &enters, &leaves);
    return enters <= leaves ? enters : HUGE_VAL;
}

fsb_cone fsb_cone_of(const fsmbot_beam *beam) {
    const fsmbot_point axis = fsb_direction(beam->from.yaw), half = fsb_direction(beam->half_angle);
    return (fsb_cone){fsb_position(beam->from), axis,
                      fsb_rotate(axis, (fsmbot_point){half.x, -half.y}), fsb_rotate(axis, half),
                      half.x};
}

// An obstacle is convex, so if its nearest point is outside the cone, the nearest inside is on an
// edge.
double fsb_cone_distance(const fsmbot_obstacle *obstacle, const fsb_cone *cone, double limit) {
    const fsmbot_point offset = fsb_sub(fsb_core_point(obstacle, cone->apex), cone->apex);
    const double squared = fsb_dot(offset, offset), within = limit + obstacle->radius;
    if (squared >= within * within)
        return limit;
    const double distance = sqrt(squared);
    if (fsb_dot(offset, cone->axis) >= distance * cone->cosine)
        return fsb_max(distance - obstacle->radius, 0);
    return fsb_min(limit, fsb_min(fsb_ray_distance(obstacle, cone->apex, cone->right),
                                  fsb_ray_distance(obstacle, cone->apex, cone->left)));
}
