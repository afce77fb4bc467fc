// Turning a heading into wheel speeds, for a robot on two driven wheels.
//
// The turn is in proportion to the heading's error, and the forward speed falls to nothing as that
// error grows. No wheel is ever asked for more than the robot's top speed.
#ifndef FSB_STEERING_H
#define FSB_STEERING_H

#include <fsmbot/hal.h>

typedef struct fsb_wheels {
    double left, right;
} fsb_wheels;

// The turn is at its fastest from `full_turn_error` on, and the robot does not advance while it is
// more than 30 degrees off.
fsb_wheels fsb_steer(const fsmbot_robot *robot, double error, double speed, double full_turn_error);

// Slows both wheels alike until neither is too fast, which keeps the curve.
fsb_wheels fsb_limit_wheels(const fsmbot_robot *robot, fsb_wheels wheels);

#endif
