// Odometry, as a pose or as the travel of each wheel. A pose may leap, because a host may correct
// its own. Travel may not: it is held to what the wheels can have rolled since it last changed.
#include "robot/state.h"

#include "map/radar_map.h"

#include <string.h>

// A wheel that is lifted or pushed may pass its top speed this many times between two reports. A
// report may also be JITTER_MS later than its time says, and the wheel has been driven meanwhile.
#define OVERSPEED 3.0
#define DRIVEN_OVERSPEED 1.25
enum { JITTER_MS = 250 };

// Corrections up to these leave the map good enough to plan on.
#define TOLERABLE_SHIFT 0.3
#define TOLERABLE_TURN (6 * FSB_DEGREE)

fsmbot_status fsb_read_odometry(fsb_robot *robot, fsmbot_odometry *reading) {
    const fsmbot_hal *hal = &robot->hal;
    const char *name = hal->read_pose ? "read_pose" : "read_wheels";
    *reading = (fsmbot_odometry){.time_ms = robot->now_ms};
    const fsmbot_status status =
        (hal->read_pose ? hal->read_pose : hal->read_wheels)(robot->config.host, reading);
    if (status != FSMBOT_OK)
        return fsb_hal_result(robot, status, name);
    return fsb_hal_check_timed(robot,
                               fsb_is_sane_pose(reading->pose) && fabs(reading->speed) <= 1000 &&
                                   fsb_is_sane(reading->left) && fsb_is_sane(reading->right),
                               &reading->time_ms, name);
}

// A host that has no news may repeat its last travel, which then catches up all at once.
fsmbot_status fsb_check_wheel_travel(fsb_robot *robot, const fsmbot_odometry *reading) {
    if (robot->hal.read_pose || !fsb_has_pose(&robot->pose_filter))
        return FSMBOT_OK;
    const fsmbot_odometry *last = &robot->pose_filter.last;
    const double travel =
        fsb_max(fabs(reading->left - last->left), fabs(reading->right - last->right));
    const int64_t gap_ms = reading->time_ms > last->time_ms ? reading->time_ms - last->time_ms : 0;
    const int64_t span_ms = robot->unreported_ms + gap_ms;
    const double possible_ms =
        OVERSPEED * (double)gap_ms + DRIVEN_OVERSPEED * (double)(robot->unreported_ms + JITTER_MS);
    if (travel > 0)
        robot->unreported_ms = 0;
    else if (robot->motors.sent.drive != FSMBOT_DRIVE_STOP)
        robot->unreported_ms = span_ms < robot->config.stale_ms ? span_ms : robot->config.stale_ms;
    if (travel <= robot->description.max_speed * possible_ms / 1000)
        return FSMBOT_OK;
    return fsb_robot_fail(
        robot, FSMBOT_E_ROBOT, "bad-reading",
        "the robot's read_wheels has a wheel roll %lld mm in %lld ms; has a counter wrapped?",
        (long long)(travel * 1000), (long long)span_ms);
}

void fsb_show_uncertainty(fsb_robot *robot) {
    memcpy(robot->senses.covariance, robot->pose_filter.covariance,
           sizeof robot->senses.covariance);
    robot->senses.uncertainty = fsb_pose_uncertainty(&robot->pose_filter);
}

void fsb_move_along(fsb_robot *robot, fsmbot_pose motion) {
    fsb_robot_news *news = &robot->news;
    robot->senses.pose = fsb_compose(motion, robot->senses.pose);
    robot->stall.since = fsb_compose(motion, robot->stall.since);
    fsb_move_ranges(robot, motion);
    news->motion = news->has_moved ? fsb_compose(motion, news->motion) : motion;
    news->has_moved = true;
}

void fsb_forget_smeared_readings(fsb_robot *robot, fsmbot_pose before) {
    const fsmbot_pose pose = robot->senses.pose;
    if (fsb_distance(fsb_position(before), fsb_position(pose)) > TOLERABLE_SHIFT ||
        fabs(fsb_wrap(pose.yaw - before.yaw)) > TOLERABLE_TURN)
        fsb_map_forget_readings(robot->map);
}

void fsb_persist_wheels(fsmbot_archive *archive, fsb_robot *robot) {
    fsmbot_archive_begin(archive, "odometer");
    FSB_ARCHIVE_INTEGER(archive, "unreportedMs", robot->unreported_ms, 0, INT64_MAX / 4);
    fsmbot_archive_flag(archive, "isAdrift", &robot->is_adrift);
    fsb_persist_pose_filter(archive, &robot->pose_filter);
    fsmbot_archive_end(archive);
    fsmbot_archive_flag(archive, "hasNewFrame", &robot->has_new_frame);
}
