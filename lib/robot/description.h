// A robot's description, and the geometry that the run and the simulator must agree on.
#ifndef FSB_DESCRIPTION_H
#define FSB_DESCRIPTION_H

#include "base/maths.h"

#include <fsmbot/hal.h>

// Copies and checks a description and fills in its defaults. The copy owns its lists.
fsmbot_status fsb_copy_description(fsmbot_robot *ours, const fsmbot_robot *theirs,
                                   const fsmbot_env *env, fsmbot_diagnostic *error);
void fsb_release_description(fsmbot_robot *robot, const fsmbot_env *env);

// Where the head is and which way it looks.
static inline fsmbot_pose fsb_head_pose(const fsmbot_robot *robot, fsmbot_pose body, double angle) {
    return fsb_compose(body, (fsmbot_pose){robot->head.x, robot->head.y, angle});
}

static inline bool fsb_sees_all_round(const fsmbot_scanner *scanner) {
    return scanner->field_of_view > 359 * FSB_DEGREE;
}

// Of its range sensors and its lidars. 0 if it has neither.
double fsb_longest_reach(const fsmbot_robot *robot);

// A sensor's beam, with no echo yet.
fsmbot_beam fsb_sensor_beam(const fsmbot_robot *robot, uint32_t sensor, fsmbot_pose body,
                            double head_angle);

#endif
