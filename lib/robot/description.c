#include "robot/description.h"

#include "base/memory.h"
#include "base/report.h"

#include <string.h>

static bool is_within(double value, double low, double high) {
    return value >= low && value <= high;
}

static const char *fault_in(const fsmbot_robot *robot) {
    if (!is_within(robot->radius, 1e-3, 100) || !is_within(robot->track, 1e-3, 100) ||
        !is_within(robot->max_speed, 1e-3, 100))
        return "its radius, track and max_speed must be from 0.001 to 100";
    if (!is_within(robot->max_turn_rate, 0, 1000) || !is_within(robot->head_limit, 0, FSB_PI) ||
        !is_within(robot->camera_half_angle, 0, FSB_PI) || !fsb_is_sane_point(robot->head) ||
        !is_within(robot->contact_radius, 0, 100) || !is_within(robot->stop_gap, 0, 100) ||
        !is_within(robot->odometry_drift, 0, 1))
        return "a rate, an angle or a distance is negative, too large or not a number";
    if (robot->flags > (FSMBOT_ROBOT_MAY_PUSH | FSMBOT_ROBOT_HALTS_WHEN_BLOCKED))
        return "it has a flag of a later release";
    if (robot->sensor_count > FSMBOT_MAX_RANGE_SENSORS || (robot->sensor_count && !robot->sensors))
        return "its sensors are NULL, or more than 64";
    for (size_t i = 0; i < robot->sensor_count; i++)
        if (!fsb_is_sane_pose(robot->sensors[i].mount) ||
            !is_within(robot->sensors[i].half_angle, 0, 1.5) ||
            !is_within(robot->sensors[i].reach, 1e-3, 1000))
            return "each sensor needs a finite mount, a half angle from 0 to 1.5 and a reach";
    return NULL;
}

static void default_to(double *field, double fallback) {
    if (*field == 0)
        *field = fallback;
}

fsmbot_status fsb_copy_description(fsmbot_robot *ours, const fsmbot_robot *theirs,
                                   const fsmbot_env *env, fsmbot_diagnostic *error) {
    fsmbot_robot robot;
    if (!theirs || !fsb_copy_sized(&robot, sizeof robot, theirs))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "the robot's description is NULL or has no size");
    if (fault_in(&robot))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "bad robot description: %s",
                             fault_in(&robot));
    default_to(&robot.max_turn_rate, fsb_min(robot.max_speed / robot.track, 1.5));
    default_to(&robot.camera_half_angle, 30 * FSB_DEGREE);
    default_to(&robot.contact_radius, robot.radius + 0.1);
    default_to(&robot.stop_gap, 0.08);
    default_to(&robot.odometry_drift, 0.005);
    fsmbot_range_sensor *sensors = fsb_reserve(env, robot.sensor_count, sizeof *sensors);
    if (!sensors)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    if (robot.sensor_count > 0)
        memcpy(sensors, robot.sensors, robot.sensor_count * sizeof *sensors);
    robot.sensors = sensors;
    *ours = robot;
    return FSMBOT_OK;
}

void fsb_release_description(fsmbot_robot *robot, const fsmbot_env *env) {
    fsb_release(env, (void *)robot->sensors);
}

fsmbot_beam fsb_sensor_beam(const fsmbot_robot *robot, uint32_t sensor, fsmbot_pose body,
                            double head_angle) {
    const fsmbot_range_sensor *mounted = &robot->sensors[sensor];
    const fsmbot_pose base = mounted->on_head ? fsb_head_pose(robot, body, head_angle) : body;
    return (fsmbot_beam){fsb_compose(base, mounted->mount), mounted->half_angle, mounted->reach, 0};
}
