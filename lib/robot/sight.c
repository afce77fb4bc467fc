// What the robot sees now. An echo has its place on the map already. A lidar's points stay in the
// frame of their turn, and a question is taken into that frame, so that only the answer is moved.
#include "robot/sight.h"

// Where the robot is now, in the frame of the turn's cloud.
static fsmbot_pose body_in(const fsb_robot *robot, const fsb_turn *turn) {
    return fsb_relative(fsb_from_robot_frame(&robot->pose_filter, turn->odometry),
                        robot->senses.pose);
}

static fsmbot_point point_of(fsb_vector vector) {
    return (fsmbot_point){vector.x, vector.y};
}

static bool next_echo(const fsb_robot *robot, fsb_obstacle_cursor *cursor, fsb_obstacle *obstacle) {
    while (cursor->sensor < robot->description.sensor_count) {
        const fsmbot_echo *echo = &robot->echoes[cursor->sensor++];
        const fsmbot_beam *beam = &echo->beam;
        if (echo->time_ms < 0 || beam->distance == 0)
            continue;
        const fsmbot_point at =
            fsb_along(fsb_position(beam->from), fsb_direction(beam->from.yaw), beam->distance);
        *obstacle =
            (fsb_obstacle){at, beam->distance, fsb_distance(fsb_position(robot->senses.pose), at)};
        if (obstacle->distance <= cursor->within)
            return true;
    }
    return false;
}

static bool next_hit(const fsb_robot *robot, const fsb_turn *turn, fsb_obstacle_cursor *cursor,
                     fsb_obstacle *obstacle) {
    const fsb_cloud *cloud = &turn->cloud;
    if (cursor->point == 0)
        cursor->body = body_in(robot, turn);
    const fsmbot_point centre = fsb_position(cursor->body);
    for (uint32_t i = cursor->point; i < cloud->hit_count; i++) {
        const fsmbot_point hit = point_of(cloud->hits[i]);
        const double squared = fsb_distance_squared(centre, hit);
        if (squared > cursor->within * cursor->within)
            continue;
        const fsmbot_point offset = fsb_rotate(
            fsb_sub(hit, centre), fsb_direction(robot->senses.pose.yaw - cursor->body.yaw));
        *obstacle = (fsb_obstacle){fsb_along(fsb_position(robot->senses.pose), offset, 1),
                                   fsb_distance(point_of(cloud->origin), hit), sqrt(squared)};
        cursor->point = i + 1;
        return true;
    }
    return false;
}

bool fsb_next_obstacle(const fsb_robot *robot, fsb_obstacle_cursor *cursor,
                       fsb_obstacle *obstacle) {
    if (next_echo(robot, cursor, obstacle))
        return true;
    for (; cursor->scanner < robot->lidars.count; cursor->scanner++, cursor->point = 0) {
        const fsb_turn *turn = fsb_latest_turn(robot, cursor->scanner);
        if (turn && next_hit(robot, turn, cursor, obstacle))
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
