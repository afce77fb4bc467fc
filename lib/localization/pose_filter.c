#include "localization/pose_filter.h"

#include "base/assert.h"

#include <string.h>

// A pose is carried forward by its speed for at most this long.
enum { MAX_GUESS_MS = 1000 };

// An error of more standard deviations than this is no drift: the robot has slipped or been moved.
#define SURPRISE 4.0

enum { X, Y, YAW, AXES };

static const fsb_timed_pose *steps_back(const fsb_pose_filter *filter, uint32_t steps) {
    FSB_ASSERT(steps < filter->count && filter->count <= FSB_POSE_HISTORY);
    return &filter->history[(filter->newest + FSB_POSE_HISTORY - steps) % FSB_POSE_HISTORY];
}

fsmbot_pose fsb_pose_at(const fsb_pose_filter *filter, int64_t time_ms) {
    const fsb_timed_pose *later = steps_back(filter, 0);
    if (time_ms >= later->time_ms) {
        const double max_speed = filter->robot->max_speed;
        const double travel = fsb_clamp(filter->last.speed, -max_speed, max_speed) *
                              fsb_min((double)(time_ms - later->time_ms), MAX_GUESS_MS) / 1000;
        return travel == 0 ? later->pose : fsb_compose(later->pose, (fsmbot_pose){travel, 0, 0});
    }
    for (uint32_t back = 1; back < filter->count; back++) {
        const fsb_timed_pose *earlier = steps_back(filter, back);
        if (earlier->time_ms <= time_ms) {
            const double share =
                (double)(time_ms - earlier->time_ms) / (double)(later->time_ms - earlier->time_ms);
            const fsmbot_point at =
                fsb_lerp(fsb_position(earlier->pose), fsb_position(later->pose), share);
            const double turn = fsb_wrap(later->pose.yaw - earlier->pose.yaw);
            return (fsmbot_pose){at.x, at.y, fsb_wrap(earlier->pose.yaw + share * turn)};
        }
        later = earlier;
    }
    return later->pose;
}

fsmbot_pose fsb_from_robot_frame(const fsb_pose_filter *filter, fsmbot_pose pose) {
    const fsmbot_pose frame = filter->frame;
    return frame.x == 0 && frame.y == 0 && frame.yaw == 0 ? pose : fsb_compose(frame, pose);
}

fsmbot_pose fsb_to_robot_frame(const fsb_pose_filter *filter, fsmbot_pose pose) {
    const fsmbot_pose frame = filter->frame;
    return fsb_compose((fsmbot_pose){0, 0, -frame.yaw},
                       (fsmbot_pose){pose.x - frame.x, pose.y - frame.y, pose.yaw});
}

static void grow_uncertainty(fsb_pose_filter *filter, fsmbot_pose from, fsmbot_pose to) {
    const fsmbot_point move = fsb_sub(fsb_position(to), fsb_position(from));
    const double track = filter->robot->track, drift = filter->robot->odometry_drift;
    const double travel_of_both =
        fsb_max(2 * sqrt(fsb_dot(move, move)), fabs(fsb_wrap(to.yaw - from.yaw)) * track);
    if (travel_of_both == 0)
        return;
    const double variance = drift * drift * travel_of_both;
    const double lever[AXES] = {-move.y, move.x, 0}; // What an error in the yaw does to this move.
    double(*covariance)[AXES] = filter->covariance;
    const double with_yaw[AXES] = {covariance[X][YAW], covariance[Y][YAW], covariance[YAW][YAW]};
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j < AXES; j++)
            covariance[i][j] += lever[i] * with_yaw[j] + lever[j] * with_yaw[i] +
                                lever[i] * lever[j] * with_yaw[YAW];
    covariance[X][X] += variance / 4;
    covariance[Y][Y] += variance / 4;
    covariance[YAW][YAW] += variance / (track * track);
}

static fsmbot_pose pose_from(const fsb_pose_filter *filter, const fsmbot_odometry *reading) {
    if (filter->reads_pose)
        return fsb_from_robot_frame(
            filter, (fsmbot_pose){reading->pose.x, reading->pose.y, fsb_wrap(reading->pose.yaw)});
    if (!fsb_has_pose(filter))
        return filter->start;
    return fsb_integrate_wheels(steps_back(filter, 0)->pose, reading->left - filter->last.left,
                                reading->right - filter->last.right, filter->robot->track);
}

// From now on a robot that reports `reported` is at `pose`.
static void lay_frame(fsb_pose_filter *filter, fsmbot_pose reported, fsmbot_pose pose) {
    const double turn = fsb_wrap(pose.yaw - reported.yaw);
    const fsmbot_point turned = fsb_rotate(fsb_position(reported), fsb_direction(turn));
    if (filter->reads_pose)
        filter->frame = (fsmbot_pose){pose.x - turned.x, pose.y - turned.y, turn};
}

void fsb_pose_filter_add(fsb_pose_filter *filter, const fsmbot_odometry *reading) {
    if (!fsb_has_pose(filter) && filter->is_at_start)
        lay_frame(filter, reading->pose, filter->start);
    const fsmbot_pose pose = pose_from(filter, reading);
    int64_t time_ms = reading->time_ms;
    if (fsb_has_pose(filter))
        grow_uncertainty(filter, steps_back(filter, 0)->pose, pose);
    // A reading that is no later than the last takes its place.
    if (fsb_has_pose(filter) && time_ms <= filter->last.time_ms) {
        time_ms = filter->last.time_ms;
    } else {
        filter->newest = (filter->newest + 1) % FSB_POSE_HISTORY;
        filter->count += filter->count < FSB_POSE_HISTORY;
    }
    filter->history[filter->newest] = (fsb_timed_pose){time_ms, pose};
    filter->last = *reading;
    filter->last.time_ms = time_ms;
}

void fsb_pose_filter_anchor(fsb_pose_filter *filter, const fsmbot_odometry *reading) {
    const int64_t time_ms = filter->last.time_ms;
    lay_frame(filter, reading->pose, steps_back(filter, 0)->pose);
    filter->last = *reading;
    filter->last.time_ms = time_ms;
}

// The motion that turns `pose` about itself by `by.yaw`, and shifts it by the rest of `by`.
static fsmbot_pose motion_of(fsmbot_pose pose, fsmbot_pose by) {
    const fsmbot_point turned = fsb_rotate(fsb_position(pose), fsb_direction(by.yaw));
    return (fsmbot_pose){pose.x + by.x - turned.x, pose.y + by.y - turned.y, by.yaw};
}

bool fsb_pose_filter_correct(fsb_pose_filter *filter, fsmbot_pose pose, fsmbot_pose axis,
                             double error, double deviation, fsmbot_pose *motion) {
    FSB_ASSERT(deviation >= 0 && fsb_is_sane(error));
    double(*covariance)[AXES] = filter->covariance;
    const double along[AXES] = {axis.x, axis.y, axis.yaw};
    double shared[AXES] = {0}, variance = deviation * deviation;
    for (int i = 0; i < AXES; i++) {
        for (int j = 0; j < AXES; j++)
            shared[i] += covariance[i][j] * along[j];
        variance += shared[i] * along[i];
    }
    // A surprise is put down to this axis alone, or it would throw the others far out.
    const double unforeseen =
        error * error > SURPRISE * SURPRISE * variance ? error * error - variance : 0;
    variance += unforeseen;
    if (variance < 1e-18)
        return false;
    for (int i = 0; i < AXES; i++)
        shared[i] += unforeseen * along[i];
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j < AXES; j++)
            covariance[i][j] += along[i] * along[j] * unforeseen - shared[i] * shared[j] / variance;
    const double gain = error / variance;
    *motion =
        motion_of(pose, (fsmbot_pose){shared[X] * gain, shared[Y] * gain, shared[YAW] * gain});
    fsb_pose_filter_move(filter, *motion);
    return true;
}

void fsb_pose_filter_move(fsb_pose_filter *filter, fsmbot_pose motion) {
    filter->frame = fsb_compose(motion, filter->frame);
    for (size_t i = 0; i < FSB_POSE_HISTORY; i++)
        filter->history[i].pose = fsb_compose(motion, filter->history[i].pose);
}

void fsb_pose_filter_reset(fsb_pose_filter *filter) {
    filter->count = 0;
    filter->frame = (fsmbot_pose){0};
    memset(filter->covariance, 0, sizeof filter->covariance);
}

void fsb_pose_filter_reset_times(fsb_pose_filter *filter) {
    filter->history[filter->newest].time_ms = filter->last.time_ms = 0;
    filter->count = fsb_has_pose(filter);
}

void fsb_persist_odometry(fsmbot_archive *archive, const char *name, fsmbot_odometry *odometry) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_time(archive, "timeMs", &odometry->time_ms);
    fsmbot_archive_pose(archive, "pose", &odometry->pose);
    fsb_archive_measure(archive, "speed", &odometry->speed);
    fsb_archive_measure(archive, "left", &odometry->left);
    fsb_archive_measure(archive, "right", &odometry->right);
    FSB_ARCHIVE_INTEGER(archive, "epoch", odometry->epoch, 0, UINT32_MAX);
    fsmbot_archive_end(archive);
}

void fsb_persist_pose_filter(fsmbot_archive *archive, fsb_pose_filter *filter) {
    FSB_ARCHIVE_INTEGER(archive, "newest", filter->newest, 0, FSB_POSE_HISTORY - 1);
    FSB_ARCHIVE_INTEGER(archive, "count", filter->count, 0, FSB_POSE_HISTORY);
    fsb_persist_odometry(archive, "last", &filter->last);
    fsmbot_archive_pose(archive, "frame", &filter->frame);
    for (size_t i = 0; i < FSB_POSE_HISTORY; i++) {
        fsmbot_archive_begin(archive, "history");
        FSB_ARCHIVE_INTEGER(archive, "timeMs", filter->history[i].time_ms, 0, INT64_MAX / 4);
        fsmbot_archive_pose(archive, "pose", &filter->history[i].pose);
        fsmbot_archive_end(archive);
    }
}
