// Driving to a point, and along a path.
//
// The robot heads straight for one point after another, and slows down as that point, or an echo
// ahead, comes near. It turns early for the next point only where the map leaves room to cut the
// corner. The result is a heading and a speed; the follower commands nothing itself.
#ifndef FSB_PATH_FOLLOWER_H
#define FSB_PATH_FOLLOWER_H

#include "control/controller.h"

#include <fsmbot/radar_map.h>

// What the follower knows of the robot in one step.
typedef struct fsb_whereabouts {
    fsmbot_point position;
    double radius;
    const fsmbot_beam *ahead; // The latest beam of the main range sensor, or NULL.
    const fsmbot_radar_map *map;
} fsb_whereabouts;

typedef struct fsb_course {
    double heading, speed;
} fsb_course;

// Zeroed, it is at the start of a path.
typedef struct fsb_path_follower {
    uint32_t index; // The point being driven to.
    bool has_begun;
    fsmbot_point leg_start;
} fsb_path_follower;

typedef struct fsb_pace {
    double max_speed;
    double approach; // A point counts as reached from this far, or a quarter of its leg if less.
    double stop;     // The same for the last point, whatever its leg. Negative: as the others.
} fsb_pace;

// Full speed until 0.4 m are left, and then down to a crawl.
double fsb_ramp(double max_speed, double distance_left);

// Towards `target`, so as to halt `stop` short of it.
fsb_course fsb_course_to(const fsb_whereabouts *now, fsmbot_point target, double stop,
                         double max_speed);

// False, with no course, once the last point is reached.
bool fsb_course_along(fsb_path_follower *follower, const fsb_whereabouts *now,
                      const fsmbot_point *path, uint32_t count, fsb_pace pace, fsb_course *course);

void fsb_persist_follower(fsmbot_archive *archive, const char *name, fsb_path_follower *follower);

#endif
