// Range sensors that give one distance at a time, such as sonars. Each reading is placed where the
// robot was at its time, goes onto the map as a beam, and stays as its sensor's latest echo. An
// echo's time is -1 until its sensor has spoken in this frame.
#include "robot/sight.h"

#include "base/assert.h"

static fsmbot_pose pose_of(const fsb_robot *robot, const fsmbot_range_reading *reading) {
    return reading->has_pose ? fsb_from_robot_frame(&robot->pose_filter, reading->pose)
                             : fsb_pose_at(&robot->pose_filter, reading->time_ms);
}

static fsmbot_beam beam_of(const fsb_robot *robot, const fsmbot_range_reading *reading,
                           fsmbot_pose body) {
    fsmbot_beam beam =
        fsb_sensor_beam(&robot->description, reading->sensor, body, reading->head_angle);
    beam.distance = reading->distance < beam.reach ? reading->distance : 0;
    return beam;
}

static fsmbot_status hand_on(fsb_robot *robot, const fsmbot_range_reading *reading) {
    const fsmbot_beam beam = beam_of(robot, reading, (fsmbot_pose){0});
    return robot->on_beam(robot, &beam,
                          fsb_to_robot_frame(&robot->pose_filter, pose_of(robot, reading)),
                          reading->time_ms);
}

static fsmbot_status add_reading(fsb_robot *robot, const fsmbot_range_reading *reading) {
    FSB_ASSERT(reading->time_ms >= 0 && reading->time_ms <= robot->now_ms);
    const fsmbot_status status = robot->on_beam ? hand_on(robot, reading) : FSMBOT_OK;
    if (status < 0)
        return status;
    fsmbot_echo *echo = &robot->echoes[reading->sensor];
    *echo = (fsmbot_echo){reading->time_ms, reading->head_angle,
                          beam_of(robot, reading, pose_of(robot, reading))};
    if (reading->time_ms > robot->ranged_ms) {
        robot->ranged_ms = reading->time_ms;
        robot->has_drawn = true;
    }
    if (!fsb_may_draw(robot))
        return FSMBOT_OK;
    return fsb_hal_check(
        robot, fsmbot_radar_map_add_beam(robot->map, &echo->beam, reading->time_ms) == FSMBOT_OK,
        "read_range");
}

static fsmbot_status read_one(fsb_robot *robot, void *data) {
    (void)data;
    fsmbot_range_reading reading = {.time_ms = robot->now_ms,
                                    .head_angle = robot->motors.sent.head_angle};
    fsmbot_status status = robot->hal.read_range(robot->config.host, &reading);
    if (status != FSMBOT_OK)
        return fsb_hal_result(robot, status, "read_range");
    status = fsb_hal_check_timed(robot,
                                 reading.sensor < robot->description.sensor_count &&
                                     reading.distance >= 0 && fsb_is_sane(reading.head_angle) &&
                                     fsb_is_sane_pose(reading.pose),
                                 &reading.time_ms, "read_range");
    return status == FSMBOT_OK ? add_reading(robot, &reading) : status;
}

fsmbot_status fsb_read_ranges(fsb_robot *robot) {
    return robot->hal.read_range ? fsb_hal_drain(robot, read_one, NULL) : FSMBOT_OK;
}

fsmbot_status fsb_clear_footprint(fsb_robot *robot) {
    const fsmbot_point centre = fsb_position(robot->senses.pose);
    if (!fsb_may_draw(robot) ||
        (!robot->has_drawn && centre.x == robot->footprint.x && centre.y == robot->footprint.y))
        return FSMBOT_OK;
    // Whatever an echo's arc has claimed, there is nothing where the robot stands.
    robot->footprint = centre;
    return fsb_hal_check(robot,
                         fsmbot_radar_map_add_footprint(robot->map, centre,
                                                        robot->description.radius,
                                                        robot->now_ms) == FSMBOT_OK,
                         "odometry");
}

// Each sensor counts for itself: a live one at the back must not hide a dead one in front.
bool fsb_ranges_are_fresh(const fsb_robot *robot) {
    for (size_t i = 0; i < robot->description.sensor_count && robot->hal.read_range; i++)
        if (!fsb_is_fresh(robot, robot->echoes[i].time_ms))
            return false;
    return true;
}

void fsb_forget_ranges(fsb_robot *robot) {
    for (size_t i = 0; i < fsb_echo_count(&robot->description); i++)
        robot->echoes[i].time_ms = -1;
}

void fsb_move_ranges(fsb_robot *robot, fsmbot_pose motion) {
    for (size_t i = 0; i < robot->description.sensor_count; i++)
        robot->echoes[i].beam.from = fsb_compose(motion, robot->echoes[i].beam.from);
}

static void persist_echo(fsmbot_archive *archive, fsmbot_echo *echo) {
    fsmbot_archive_begin(archive, "echo");
    fsmbot_archive_time(archive, "timeMs", &echo->time_ms);
    fsb_archive_measure(archive, "headAngle", &echo->head_angle);
    fsmbot_archive_pose(archive, "from", &echo->beam.from);
    fsb_archive_measure(archive, "halfAngle", &echo->beam.half_angle);
    fsb_archive_measure(archive, "reach", &echo->beam.reach);
    fsb_archive_measure(archive, "distance", &echo->beam.distance);
    fsmbot_archive_end(archive);
}

void fsb_persist_ranges(fsmbot_archive *archive, fsb_robot *robot) {
    fsb_archive_shape(archive, "sensorCount", (int64_t)robot->description.sensor_count,
                      "its robot has another number of range sensors");
    for (size_t i = 0; i < robot->description.sensor_count; i++)
        persist_echo(archive, &robot->echoes[i]);
    fsmbot_archive_time(archive, "rangedMs", &robot->ranged_ms);
    fsb_archive_array(archive, "trodden", FSB_FIELD_NUMBERS, &robot->footprint, 2);
}
