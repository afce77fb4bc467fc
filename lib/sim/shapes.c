#include "sim/shapes.h"

static double ray_to_disc(fsmbot_point centre, double radius, fsmbot_point from,
                          fsmbot_point direction) {
    const fsmbot_point offset = fsb_sub(centre, from);
    const double ahead = fsb_dot(offset, direction), aside = fsb_cross(offset, direction);
    const double squared = radius * radius - aside * aside;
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
        return ray_to_disc(obstacle->centre, obstacle->radius, from, direction);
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

fsmbot_point fsb_mover_core_point(const fsmbot_mover *mover, fsmbot_point point) {
    const fsmbot_point span = fsb_sub(mover->to, mover->from);
    const double squared = fsb_dot(span, span), ahead = fsb_dot(span, fsb_sub(point, mover->from));
    return fsb_along(mover->from, span, ahead <= 0 ? 0 : ahead >= squared ? 1 : ahead / squared);
}

double fsb_mover_ray_distance(const fsmbot_mover *mover, fsmbot_point from,
                              fsmbot_point direction) {
    const fsmbot_point offset = fsb_sub(mover->from, from), span = fsb_sub(mover->to, mover->from);
    // Most rays pass both ends on one side.
    const double first = fsb_cross(direction, offset), second = first + fsb_cross(direction, span);
    if (fsb_min(first, second) > mover->radius || fsb_max(first, second) < -mover->radius)
        return HUGE_VAL;
    const double to_ends = fsb_min(ray_to_disc(mover->from, mover->radius, from, direction),
                                   ray_to_disc(mover->to, mover->radius, from, direction));
    const double length = sqrt(fsb_dot(span, span));
    if (length == 0)
        return to_ends;
    const fsmbot_point axis = {span.x / length, span.y / length};
    double enters = 0, leaves = HUGE_VAL;
    clip(fsb_dot(axis, offset) + length / 2, length / 2, fsb_dot(axis, direction), &enters,
         &leaves);
    clip(fsb_cross(axis, offset), mover->radius, fsb_cross(axis, direction), &enters, &leaves);
    return enters <= leaves ? fsb_min(enters, to_ends) : to_ends;
}

double fsb_mover_cone_distance(const fsmbot_mover *mover, const fsb_cone *cone, double limit) {
    const fsmbot_point offset = fsb_sub(fsb_mover_core_point(mover, cone->apex), cone->apex);
    const double distance = sqrt(fsb_dot(offset, offset));
    if (fsb_dot(offset, cone->axis) >= distance * cone->cosine)
        return fsb_clamp(distance - mover->radius, 0, limit);
    return fsb_min(limit, fsb_min(fsb_mover_ray_distance(mover, cone->apex, cone->right),
                                  fsb_mover_ray_distance(mover, cone->apex, cone->left)));
}

static bool straddles(const fsmbot_mover *a, const fsmbot_mover *b) {
    const fsmbot_point span = fsb_sub(b->to, b->from);
    return fsb_cross(span, fsb_sub(a->from, b->from)) * fsb_cross(span, fsb_sub(a->to, b->from)) <
           0;
}

// Two segments that do not cross are nearest at an end of one of them.
double fsb_gap_between(const fsmbot_mover *a, const fsmbot_mover *b) {
    if (straddles(a, b) && straddles(b, a))
        return -a->radius - b->radius;
    return fsb_min(fsb_min(fsb_mover_gap(a, b->from), fsb_mover_gap(a, b->to)) - b->radius,
                   fsb_min(fsb_mover_gap(b, a->from), fsb_mover_gap(b, a->to)) - a->radius);
}
