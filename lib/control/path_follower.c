#include "control/path_follower.h"

#include "base/maths.h"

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

fsb_course fsb_course_to(const fsb_whereabouts *now, fsmbot_point target, double stop,
                         double max_speed) {
    const double heading = fsb_bearing(now->position, target);
    double distance = fsb_distance(now->position, target);
    if (now->ahead && now->ahead->distance > 0 &&
        fabs(fsb_wrap(now->ahead->from.yaw - heading)) < AHEAD)
        distance = fsb_min(distance, now->ahead->distance);
    return (fsb_course){heading, fsb_ramp(max_speed, distance - stop)};
}

// Turning early for the next point cuts the corner, which is there for a reason.
static bool may_cut_corner(const fsb_whereabouts *now, fsmbot_point corner, fsmbot_point next) {
    const double clearance = now->radius + CORNER_MARGIN;
    return fsmbot_radar_map_line_is_free(now->map, now->position, next, clearance) ||
           !fsmbot_radar_map_line_is_free(now->map, corner, next, clearance);
}

bool fsb_course_along(fsb_path_follower *follower, const fsb_whereabouts *now,
                      const fsmbot_point *path, uint32_t count, fsb_pace pace, fsb_course *course) {
    if (!follower->has_begun)
        *follower = (fsb_path_follower){.has_begun = true, .leg_start = now->position};
    for (; follower->index < count; follower->index++) {
        const fsmbot_point *point = &path[follower->index];
        const bool is_last = follower->index + 1 == count;
        const double distance = fsb_distance(now->position, *point);
        const double leg = fsb_distance(follower->leg_start, *point);
        const double reach = fsb_max(
            is_last && pace.stop >= 0 ? pace.stop : fsb_min(pace.approach, leg / 4), FSB_ARRIVED);
        if (!(distance <= reach) ||
            (distance > FSB_ARRIVED && !is_last && !may_cut_corner(now, point[0], point[1]))) {
            *course = fsb_course_to(now, *point, reach, pace.max_speed);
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
