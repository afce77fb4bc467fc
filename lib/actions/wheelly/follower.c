#include "actions/wheelly/follower.h"

// Speeds are whole multiples of this, so that a Wheelly gets exactly the speed that was meant.
#define SPEED_STEP 0.00526217
#define CRAWL_STEPS 10
#define RAMP_LENGTH 0.4

// An echo counts as ahead within this angle of the heading.
#define AHEAD (15 * FSB_DEGREE)

// The room to leave beside the body when a corner is cut.
#define CORNER_MARGIN 0.05

double fsb_ramp(double max_speed, double distance_left) {
    const double fastest = max_speed / SPEED_STEP, slowest = fsb_min(CRAWL_STEPS, fastest);
    const double share = fsb_clamp(distance_left / RAMP_LENGTH, 0, 1);
    return floor(slowest + (fastest - slowest) * share + 0.5) * SPEED_STEP;
}

// What the main range sensor or a lidar finds ahead, if the robot looks along `heading`.
static double room_ahead(const fsmbot_context *context, double heading) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const fsmbot_echo *echo = fsb_main_echo(senses);
    const double travel = fsb_free_travel(context->robot, senses->pose.yaw, HUGE_VAL);
    const bool is_echo = echo && echo->beam.distance > 0 && echo->beam.distance <= travel;
    if (fabs(fsb_wrap((is_echo ? echo->beam.from.yaw : senses->pose.yaw) - heading)) >= AHEAD)
        return HUGE_VAL;
    return is_echo ? echo->beam.distance : fsb_max(travel, 1e-3);
}

void fsb_approach(fsmbot_context *context, fsmbot_point target, double stop, double max_speed) {
    const fsmbot_point here = fsb_here(context);
    const double heading = fsb_bearing(here, target);
    const double distance = fsb_min(fsb_distance(here, target), room_ahead(context, heading));
    fsmbot_context_drive(context, heading, fsb_ramp(max_speed, distance - stop));
}

// Turning early for the next point cuts the corner, which is there for a reason.
static bool may_cut_corner(fsmbot_context *context, fsmbot_point corner, fsmbot_point next) {
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    const double clearance = context->robot->description.radius + CORNER_MARGIN;
    return fsmbot_radar_map_line_is_free(map, fsb_here(context), next, clearance) ||
           !fsmbot_radar_map_line_is_free(map, corner, next, clearance);
}

bool fsb_follow_path(fsmbot_context *context, fsb_path_follower *follower, fsmbot_value path,
                     fsb_pace pace) {
    const fsmbot_point here = fsb_here(context);
    if (!follower->has_begun)
        *follower = (fsb_path_follower){.has_begun = true, .leg_start = here};
    for (; follower->index < path.count; follower->index++) {
        const fsmbot_point *point = &path.as.path[follower->index];
        const bool is_last = follower->index + 1 == path.count;
        const double distance = fsb_distance(here, *point);
        const double leg = fsb_distance(follower->leg_start, *point);
        const double reach = fsb_max(
            is_last && pace.stop >= 0 ? pace.stop : fsb_min(pace.approach, leg / 4), FSB_ARRIVED);
        if (!(distance <= reach) ||
            (distance > FSB_ARRIVED && !is_last && !may_cut_corner(context, point[0], point[1]))) {
            fsb_approach(context, *point, reach, pace.max_speed);
            return true;
        }
        follower->leg_start = *point;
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
