// Correcting the pose from a landmark, which is something whose place is known.
//
// A sighting becomes one measurement of the pose filter for each direction in which it says
// something. An action that learns its landmarks keeps them in a list of fixed size. That list
// holds only for one epoch of the odometry, since a robot that reboots has a new frame.
#ifndef FSB_LANDMARK_H
#define FSB_LANDMARK_H

#include "actions/common/driving.h"

// The standard deviation of the position along `direction`, and of the yaw.
double fsb_deviation_along(const fsmbot_context *context, fsmbot_point direction);
double fsb_yaw_deviation(const fsmbot_context *context);

// A thing that the robot places at `*seen` lies at `known`, as far as `direction` goes. `*seen`
// moves with the robot.
void fsb_correct_along(fsmbot_context *context, fsmbot_point *seen, fsmbot_point known,
                       fsmbot_point direction, double deviation);

// The same in both directions.
void fsb_correct_to(fsmbot_context *context, fsmbot_point seen, fsmbot_point known,
                    double deviation);

// Whether the path is pairs of different points.
bool fsb_are_lines(fsmbot_value lines);

enum { FSB_MAX_LANDMARKS = 16 };

typedef struct fsb_landmark {
    fsmbot_pose pose; // Its yaw is the way across it.
    double size;      // What tells it from others: a width, or a change of level.
    double deviation; // The standard deviation of the robot's position when it first met it.
} fsb_landmark;

// Those that one action has met. Zeroed, it is empty.
typedef struct fsb_landmarks {
    fsb_landmark items[FSB_MAX_LANDMARKS];
    uint32_t count, epoch;
} fsb_landmarks;

// Forgets them if the robot has lost its frame since the last call.
void fsb_check_frame(fsb_landmarks *landmarks, const fsmbot_context *context);

// The earliest landmarks were placed best, so once the list is full a new one replaces the last.
void fsb_remember(fsb_landmarks *landmarks, fsb_landmark landmark);

void fsb_persist_landmarks(fsb_landmarks *landmarks, fsmbot_archive *archive);

#endif
