#include "actions/wheelly/follower.h"

void fsb_approach(fsmbot_context *context, fsmbot_point target, double stop, double max_pps) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const fsmbot_point here = fsb_position(senses->pose);
    const double heading = fsb_bearing(here, target);
    double distance = fsb_distance(here, target);
    const fsmbot_echo *echo = fsb_main_echo(senses);
    if (echo && echo->beam.distance > 0 &&
        fabs(fsb_wrap(echo->beam.from.yaw - heading)) < 15 * FSB_DEGREE)
        distance = fsb_min(distance, echo->beam.distance);
    fsmbot_context_drive(context, heading, fsb_ramp(max_pps, distance - stop));
}

bool fsb_can_drive_to(fsmbot_context *context, fsmbot_point point, double clearance) {
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    const fsmbot_point here = fsb_here(context);
    return fsmbot_radar_map_line_is_free(map, here, point, clearance) ||
           fsb_way_is_free(map, here, point, clearance,
                           fsmbot_radar_map_clearance(map, here, clearance));
}

static double reach_of(const fsb_path_follower *follower, fsmbot_value path, fsb_pace pace) {
    const bool is_last = follower->index + 1 == path.count;
    const double leg = fsb_distance(follower->leg_start, path.as.path[follower->index]);
    return fsb_max(is_last && pace.stop >= 0 ? pace.stop : fsb_min(pace.approach, leg / 4),
                   FSB_ARRIVED);
}

// Turning early for the next point cuts the corner, which is there for a reason.
static bool may_cut_corner(fsmbot_context *context, const fsb_path_follower *follower,
                           fsmbot_value path) {
    const double body = fsmbot_context_senses(context)->robot->radius + 0.05;
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    if (follower->index + 1 == path.count)
        return true;
    const fsmbot_point corner = path.as.path[follower->index],
                       next = path.as.path[follower->index + 1];
    return fsmbot_radar_map_line_is_free(map, fsb_here(context), next, body) ||
           !fsmbot_radar_map_line_is_free(map, corner, next, body);
}

bool fsb_follow_path(fsmbot_context *context, fsb_path_follower *follower, fsmbot_value path,
                     fsb_pace pace) {
    const fsmbot_point here = fsb_here(context);
    if (!follower->has_begun)
        *follower = (fsb_path_follower){.has_begun = true, .leg_start = here};
    for (; follower->index < path.count; follower->index++) {
        const fsmbot_point point = path.as.path[follower->index];
        const double distance = fsb_distance(here, point), reach = reach_of(follower, path, pace);
        if (!(distance <= reach) ||
            (distance > FSB_ARRIVED && !may_cut_corner(context, follower, path))) {
            fsb_approach(context, point, reach, pace.max_pps);
            return true;
        }
        follower->leg_start = point;
    }
    return false;
}

void fsb_persist_follower(fsmbot_archive *archive, const char *name, fsb_path_follower *follower) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "index", follower->index, 0, INT32_MAX);
    fsmbot_archive_flag(archive, "hasBegun", &follower->has_begun);
    fsmbot_archive_point(archive, "legStart", &follower->leg_start);
    fsmbot_archive_end(archive);
}
