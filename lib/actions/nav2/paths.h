// What Nav2's nodes share about poses and paths: reading a pose, measuring along a path, and
// composing a new one.
//
// Nav2's paths have a point in every cell, and its nodes pick among them. Here a path has only its
// corners, so a place on it is a distance from its start, and may lie between two points.
#ifndef FSB_NAV2_PATHS_H
#define FSB_NAV2_PATHS_H

#include "actions/nav2/nodes.h"

// clang-format off
#define FSB_POSE_INPUT(name, flags, about) \
    FSB_PORT(name, FSMBOT_POSE, FSMBOT_PORT_IN | (flags), NULL, 0, 0, "m", about)
#define FSB_POSES_INPUT(name, about) \
    FSB_PORT(name, FSMBOT_POSES, FSMBOT_PORT_IN | FSMBOT_PORT_REQUIRED, NULL, 0, 0, "m", about)
#define FSB_FRAME_PORTS \
    FSB_IGNORED("global_frame", FSMBOT_UNSET), FSB_IGNORED("robot_base_frame", FSMBOT_UNSET)
#define FSB_SEARCH_DISTANCE_PORT \
    FSB_QUANTITY("max_robot_pose_search_dist", 0, "-1", 0, 0, "m", \
                 "The robot is looked for on this much of the path, beyond where it was last " \
                 "found. A negative number means on all of it.")
// The first two ports of a node that calls fsb_hash_goals().
#define FSB_WATCHED_GOALS \
    FSB_INPUT("goal", FSMBOT_UNSET, 0, "{goal}", "It is the goal whose changes the node watches."), \
    FSB_INPUT("goals", FSMBOT_UNSET, 0, "{goals}", \
              "It is a list of goals, which is watched in the same way.")
// clang-format on

// A port's pose, or that of the place which it names. Its yaw is NaN if it has no heading. False if
// there is none.
bool fsb_read_pose(fsmbot_context *context, size_t port, fsmbot_pose *pose);
const char *fsb_why_no_goal(fsmbot_context *context, size_t port);
void fsb_write_pose(fsmbot_context *context, size_t port, fsmbot_pose pose);

// A port's path or poses, which are none if it has no value. The context fails if one is not sane.
fsmbot_value fsb_read_poses(fsmbot_context *context, size_t port);

static inline double fsb_final_yaw(fsmbot_value path) {
    return fsmbot_value_pose(path, path.count - 1).yaw;
}

// Goes on from `hash` with the port's value, of any type. A path's headings count.
uint64_t fsb_hash_port(fsmbot_context *context, size_t port, uint64_t hash);

static inline uint64_t fsb_hash_goals(fsmbot_context *context) {
    return fsb_hash_port(context, 1, fsb_hash_port(context, 0, 0));
}

double fsb_path_length(fsmbot_value path);

// The place on the path that is nearest to `point`, of those from `from` to `to`.
double fsb_nearest_along(fsmbot_value path, fsmbot_point point, double from, double to);

// The last place that is `distance` from the path's end in a straight line, or 0.
double fsb_short_of_end(fsmbot_value path, double distance);

// The path must have a point.
fsmbot_point fsb_point_along(fsmbot_value path, double along);

// The first place from `from` to `to` where the map leaves less than `room` beside the robot, or
// HUGE_VAL. A path may lead out of a tight spot at which it begins.
double fsb_first_blocked(fsmbot_context *context, fsmbot_value path, double from, double to,
                         double room);

// Follows the robot along one path, so that a later part which passes nearby is not taken for it.
typedef struct fsb_path_tracker {
    uint64_t path_hash;
    double along;
} fsb_path_tracker;

// The place nearest to `point`, at most `reach` beyond the last. A negative reach has no limit.
double fsb_track_on_path(fsmbot_context *context, fsb_path_tracker *tracker, size_t port,
                         fsmbot_point point, double reach);
void fsb_persist_path_tracker(fsmbot_context *context, void *state, fsmbot_archive *archive);

// Poses that are being composed in the store's free memory.
typedef struct fsb_new_poses {
    double *numbers;
    uint32_t count, capacity;
} fsb_new_poses;

// It may move the store's values, so read the ports again afterwards, and write none until
// fsb_write_poses(). If there is no room the context fails, and nothing is added or written.
fsb_new_poses fsb_begin_poses(fsmbot_context *context, size_t port, size_t capacity);
void fsb_add_pose(fsb_new_poses *poses, fsmbot_point point, double yaw);
// Those from `first` to before `end`.
void fsb_add_poses(fsb_new_poses *poses, fsmbot_value from, uint32_t first, uint32_t end);
// Goes on along `path` between two places on it, which adds at most two more points than it has.
void fsb_add_stretch(fsb_new_poses *poses, fsmbot_value path, double from, double to);
void fsb_set_final_yaw(fsb_new_poses *poses, double yaw);
// They are written as a plain path if none has a heading.
void fsb_write_poses(fsmbot_context *context, size_t port, fsb_new_poses *poses);

#endif
