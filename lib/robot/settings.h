// The tables of a robot's description, its range sensors and its lidars.
//
// Robot files come in two dialects. The class Robot spells the description itself, in the group
// "body". Wheelly's classes have Wheelly's own keys and units, in the group "wheelly".
#ifndef FSB_ROBOT_SETTINGS_H
#define FSB_ROBOT_SETTINGS_H

#include "base/fields.h"
#include "base/maths.h"

#include <fsmbot/hal.h>

extern const fsb_field_table fsb_robot_fields, fsb_range_sensor_fields;

#define FSB_CAMERA_HALF_ANGLE (30 * FSB_DEGREE)

// What a Wheelly's firmware accepts. It refuses anything else, and its configuration never ends.
enum {
    FSB_MAX_PPS = 60,
    FSB_MAX_TURN_PPS = 20,
    FSB_MAX_TURN_ANGLE = 180,
    FSB_MAX_INTERVAL_MS = 60000,
    FSB_MAX_GOAL_PULSES = 1000
};

// A Wheelly reports its pose, its ranges and its pictures this often, unless its file says not.
enum { FSB_WHEELLY_INTERVAL_MS = 500 };

#endif
