#include "robot/description.h"

#include "base/report.h"
#include "robot/settings.h"

fsmbot_status fsb_copy_description(fsmbot_robot *ours, const fsmbot_robot *theirs,
                                   const fsmbot_env *env, fsmbot_diagnostic *error) {
    fsmbot_robot robot;
    if (!theirs || !fsb_copy_sized(&robot, sizeof robot, theirs))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "the robot's description is NULL or has no size");
    const fsmbot_status status = fsb_complete_with_lists(&fsb_robot_fields, &robot, env, error);
    if (status == FSMBOT_OK)
        *ours = robot;
    return status;
}

void fsb_release_description(fsmbot_robot *robot, const fsmbot_env *env) {
    fsb_release_lists(&fsb_robot_fields, robot, env);
}

double fsb_longest_reach(const fsmbot_robot *robot) {
    double reach = 0;
    for (size_t i = 0; i < robot->sensor_count; i++)
        reach = fsb_max(reach, robot->sensors[i].reach);
    for (size_t i = 0; i < robot->scanner_count; i++)
        reach = fsb_max(reach, robot->scanners[i].reach);
    return reach;
}

fsmbot_beam fsb_sensor_beam(const fsmbot_robot *robot, uint32_t sensor, fsmbot_pose body,
                            double head_angle) {
    const fsmbot_range_sensor *mounted = &robot->sensors[sensor];
    const fsmbot_pose base = mounted->on_head ? fsb_head_pose(robot, body, head_angle) : body;
    return (fsmbot_beam){fsb_compose(base, mounted->mount), mounted->half_angle, mounted->reach, 0};
}
