// What the robot sees now, whichever of its range sensors and lidars has seen it.
#ifndef FSB_SIGHT_H
#define FSB_SIGHT_H

#include "robot/state.h"

// An echo or a lidar's point, as something that the robot might run into.
typedef struct fsb_obstacle {
    fsmbot_point at;
    double range;    // From its sensor.
    double distance; // From the robot's centre.
} fsb_obstacle;

// Begin with `within` set, and the rest zero.
typedef struct fsb_obstacle_cursor {
    double within; // Of the robot's centre.
    size_t sensor, scanner;
    uint32_t point;
    fsmbot_pose body; // As the present scanner's turn sees it.
} fsb_obstacle_cursor;

// Gives in turn each obstacle that the sensors see near enough.
bool fsb_next_obstacle(const fsb_robot *robot, fsb_obstacle_cursor *cursor, fsb_obstacle *obstacle);

// The latest reading of the sensor that looks most nearly along the head, or NULL if none has come.
const fsmbot_echo *fsb_main_echo(const fsmbot_senses *senses);
// That sensor's reach, or 0 if the robot has none.
double fsb_sensor_reach(const fsmbot_senses *senses);

#endif
