// What the local controller must keep clear of, from the sensors and the map.
#ifndef FSB_ROBOT_SURROUNDINGS_H
#define FSB_ROBOT_SURROUNDINGS_H

#include "control/surroundings.h"
#include "robot/state.h"

// Gathers what lies within `reach` of the robot's centre. If that is too much, it keeps the
// nearest.
void fsb_gather_surroundings(const fsb_robot *robot, double reach, fsb_surroundings *around);

#endif
