// The small line follower that the tests put on a simulated floor.
#ifndef LINE_ROBOT_H
#define LINE_ROBOT_H

#include "test.h"

static inline fsmbot_sim_config floor_with(const fsmbot_floor_mark *marks, size_t count) {
    static const fsmbot_robot robot = {
        .size = sizeof robot, .radius = 0.08, .track = 0.12, .max_speed = 0.5};
    static const fsmbot_floor_plan no_walls = {NULL, 0};
    return (fsmbot_sim_config){.size = sizeof(fsmbot_sim_config),
                               .robot = &robot,
                               .parts = FSMBOT_SIM_LINE_SENSOR,
                               .acceleration = 4,
                               .floor_plans = &no_walls,
                               .floor_plan_count = 1,
                               .interval_ms = 10,
                               .floor_marks = marks,
                               .floor_mark_count = count,
                               .line_sensor = {0.07, 0}};
}

#endif
