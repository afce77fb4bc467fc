#include "actions/common/driving.h"

int32_t fsb_contact_signal(const fsmbot_context *context) {
    static const int32_t by_sides[] = {FSMBOT_RUNNING, FSB_FRONT_BLOCKED, FSB_REAR_BLOCKED,
                                       FSB_BLOCKED};
    return by_sides[fsmbot_context_senses(context)->contacts &
                    (FSMBOT_FRONT_BLOCKED | FSMBOT_REAR_BLOCKED)];
}

int32_t fsb_taken_contact_signal(const fsmbot_context *context) {
    const int32_t signal = fsb_contact_signal(context);
    return fsmbot_context_is_taken(context, signal) ? signal : FSMBOT_RUNNING;
}

bool fsb_turn_to(fsmbot_context *context, double yaw, double tolerance) {
    fsmbot_context_drive(context, yaw, 0);
    return fabs(fsb_wrap(yaw - fsmbot_context_senses(context)->pose.yaw)) <= tolerance;
}

void fsb_turn_lidar_to(fsmbot_context *context, double yaw) {
    fsmbot_context_drive(context, yaw - context->robot->description.scanners[0].mount.yaw, 0);
}

// A lidar gives the way ahead as a ray from the rim, which is put in `ray`.
static fsb_whereabouts situation_of(fsmbot_context *context, fsmbot_beam *ray) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const fsmbot_echo *echo = fsb_main_echo(senses);
    const fsmbot_beam *ahead = echo ? &echo->beam : NULL;
    const double travel = fsb_free_travel(context->robot, senses->pose.yaw, HUGE_VAL);
    if (travel < HUGE_VAL && (!ahead || ahead->distance == 0 || travel < ahead->distance)) {
        *ray = (fsmbot_beam){.from = senses->pose, .distance = fsb_max(travel, 1e-3)};
        ahead = ray;
    }
    return (fsb_whereabouts){fsb_position(senses->pose), senses->robot->radius, ahead,
                             fsmbot_context_map(context)};
}

void fsb_approach(fsmbot_context *context, fsmbot_point target, double stop, double max_speed) {
    fsmbot_beam ray;
    const fsb_whereabouts now = situation_of(context, &ray);
    const fsb_course course = fsb_course_to(&now, target, stop, max_speed);
    fsmbot_context_drive(context, course.heading, course.speed);
}

bool fsb_follow_path(fsmbot_context *context, fsb_path_follower *follower, fsmbot_value path,
                     fsb_pace pace) {
    fsmbot_beam ray;
    const fsb_whereabouts now = situation_of(context, &ray);
    fsb_course course;
    if (!fsb_course_along(follower, &now, path.as.path, path.count, pace, &course))
        return false;
    FSB_ASSERT(follower->index < path.count); // The callers read that point.
    fsmbot_context_drive(context, course.heading, course.speed);
    return true;
}

bool fsb_can_drive_to(fsmbot_context *context, fsmbot_point point, double clearance) {
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    const fsmbot_point here = fsb_here(context);
    return fsmbot_radar_map_line_is_free(map, here, point, clearance) ||
           fsb_way_is_free(map, here, point, clearance,
                           fsmbot_radar_map_clearance(map, here, clearance));
}
