// Where the robot is, how sure that is, and where it was a moment ago.
//
// This is a Kalman filter on x, y and yaw. Odometry is its prediction, in which each wheel's error
// is a random walk over its travel. A correction is its update, along one axis at a time. A ring of
// recent poses places the readings that come late.
//
// There are two frames. The robot's own is the one that its odometry reports in, and no correction
// moves it. Every pose that the filter gives is in the map's frame, and `frame` leads from the one
// to the other. The ring's times increase strictly, and the covariance stays symmetric.
#ifndef FSB_POSE_FILTER_H
#define FSB_POSE_FILTER_H

#include "base/archive.h"
#include "base/maths.h"

#include <fsmbot/hal.h>

enum { FSB_POSE_HISTORY = 16 };

typedef struct fsb_timed_pose {
    int64_t time_ms;
    fsmbot_pose pose;
} fsb_timed_pose;

typedef struct fsb_pose_filter {
    const fsmbot_robot *robot;
    bool reads_pose;   // Readings give a pose, and not the wheels' travel.
    fsmbot_pose start; // Where dead reckoning from travel begins.
    bool is_at_start;  // And what the first pose that is read means.

    fsb_timed_pose history[FSB_POSE_HISTORY];
    uint32_t newest, count;
    fsmbot_odometry last;
    fsmbot_pose frame;
    double covariance[3][3];
} fsb_pose_filter;

static inline bool fsb_has_pose(const fsb_pose_filter *filter) {
    return filter->count > 0;
}

void fsb_pose_filter_add(fsb_pose_filter *filter, const fsmbot_odometry *reading);

// For odometry that has begun anew while the robot stood: `reading` now means the newest pose.
void fsb_pose_filter_anchor(fsb_pose_filter *filter, const fsmbot_odometry *reading);

// As fsmbot_context_correct_pose(), for a robot that is now at `pose`. True if it has moved the
// poses, and then `motion` is what to compose with whatever else must move along.
bool fsb_pose_filter_correct(fsb_pose_filter *filter, fsmbot_pose pose, fsmbot_pose axis,
                             double error, double deviation, fsmbot_pose *motion);

// Moves every pose by `motion`, as a correction does, and leaves the covariance.
void fsb_pose_filter_move(fsb_pose_filter *filter, fsmbot_pose motion);

// Forgets every pose and correction. The next reading begins a new frame.
void fsb_pose_filter_reset(fsb_pose_filter *filter);

// For a clock that begins again: every pose counts as that of time 0.
void fsb_pose_filter_reset_times(fsb_pose_filter *filter);

// Interpolates between readings, and carries the newest forward by its speed.
fsmbot_pose fsb_pose_at(const fsb_pose_filter *filter, int64_t time_ms);

fsmbot_pose fsb_from_robot_frame(const fsb_pose_filter *filter, fsmbot_pose pose);
fsmbot_pose fsb_to_robot_frame(const fsb_pose_filter *filter, fsmbot_pose pose);

static inline double fsb_to_robot_heading(const fsb_pose_filter *filter, double heading) {
    return fsb_wrap(heading - filter->frame.yaw);
}

// The root-mean-square error to expect of the position.
static inline double fsb_pose_uncertainty(const fsb_pose_filter *filter) {
    return sqrt(fsb_max(filter->covariance[0][0] + filter->covariance[1][1], 0));
}

// Into the open group. It leaves out the covariance, which snapshots hold among the senses.
void fsb_persist_pose_filter(fsmbot_archive *archive, fsb_pose_filter *filter);
void fsb_persist_odometry(fsmbot_archive *archive, const char *name, fsmbot_odometry *odometry);

#endif
