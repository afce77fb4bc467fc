// Range sensors that give one distance at a time, such as sonars. Each reading is placed where the
// robot was at its time, goes onto the map as a beam, and stays as its sensor's latest echo. An
// echo's time is -1 until its sensor has spoken in this frame.
#include "robot/state.h"

#include "base/assert.h"

static fsmbot_status add_reading(fsb_robot *robot, const fsmbot_range_reading *reading) {
    FSB_ASSERT(reading->time_ms >= 0 && reading->time_ms <= robot->now_ms);
    const fsmbot_pose pose = reading->has_pose
                                 ? fsb_from_robot_frame(&robot->pose_filter, reading->pose)
                                 : fsb_pose_at(&robot->pose_filter, reading->time_ms);
    fsmbot_echo *echo = &robot->echoes[reading->sensor];
    *echo = (fsmbot_echo){
        reading->time_ms, reading->head_angle,
        fsb_sensor_beam(&robot->description, reading->sensor, pose, reading->head_angle)};
    echo->beam.distance = reading->distance < echo->beam.reach ? reading->distance : 0;
    if (reading->time_ms > robot->ranged_ms)
        robot->ranged_ms = reading->time_ms;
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
    const int64_t ranged_before = robot->ranged_ms;
    const fsmbot_point centre = fsb_position(robot->senses.pose);
    const fsmbot_status status =
        robot->hal.read_range ? fsb_hal_drain(robot, read_one, NULL) : FSMBOT_OK;
    if (status != FSMBOT_OK || (robot->ranged_ms == ranged_before &&
                                centre.x == robot->footprint.x && centre.y == robot->footprint.y))
        return status;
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
    for (size_t i = 0; i < robot->description.sensor_count; i++)
        robot->echoes[i].time_ms = -1;
}

void fsb_move_ranges(fsb_robot *robot, fsmbot_pose motion) {
    for (size_t i = 0; i < robot->description.sensor_count; i++)
        robot->echoes[i].beam.from = fsb_compose(motion, robot->echoes[i].beam.from);
}

bool fsb_next_obstacle(const fsb_robot *robot, size_t *cursor, fsb_obstacle *obstacle) {
    while (*cursor < robot->description.sensor_count) {
        const fsmbot_echo *echo = &robot->echoes[(*cursor)++];
        const fsmbot_beam *beam = &echo->beam;
        if (echo->time_ms < 0 || beam->distance == 0)
            continue;
        const fsmbot_point at =
            fsb_along(fsb_position(beam->from), fsb_direction(beam->from.yaw), beam->distance);
        *obstacle =
            (fsb_obstacle){at, beam->distance, fsb_distance(fsb_position(robot->senses.pose), at)};
        return true;
    }
    return false;
}

static size_t main_sensor(const fsmbot_robot *description) {
    size_t best = 0;
    double least = HUGE_VAL;
    for (size_t i = 0; i < description->sensor_count; i++) {
        const fsmbot_range_sensor *sensor = &description->sensors[i];
        const double off = fabs(fsb_wrap(sensor->mount.yaw)) + (sensor->on_head ? 0 : 2 * FSB_PI);
        if (off < least) {
            least = off;
            best = i;
        }
    }
    return best;
}

const fsmbot_echo *fsb_main_echo(const fsmbot_senses *senses) {
    if (senses->robot->sensor_count == 0)
        return NULL;
    const fsmbot_echo *echo = &senses->echoes[main_sensor(senses->robot)];
    return echo->time_ms < 0 ? NULL : echo;
}

double fsb_sensor_reach(const fsmbot_senses *senses) {
    const fsmbot_robot *description = senses->robot;
    return description->sensor_count ? description->sensors[main_sensor(description)].reach : 0;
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
