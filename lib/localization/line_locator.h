// Where the robot is in the maze: an extended Kalman filter that adds sightings of lines to
// odometry, and learns how the wheels err.
#ifndef FSB_LINE_LOCATOR_H
#define FSB_LINE_LOCATOR_H

#include "base/maths.h"

enum { FSB_LOCATOR_TERMS = 6 };

typedef struct fsb_locator {
    fsmbot_pose pose;
    double scale;      // Ground covered for each metre of odometry.
    double turn_scale; // The same for each radian.
    double veer;       // Radians turned in each metre, unseen by odometry.
    double covariance[FSB_LOCATOR_TERMS][FSB_LOCATOR_TERMS];
} fsb_locator;

// The robot has been put down by hand at (0, 0, 0).
void fsb_locator_begin(fsb_locator *locator, double scale);

void fsb_locator_move(fsb_locator *locator, double advance, double turn);

// Learns that a point of the robot, thought to be at `point`, is really `error` further along the
// unit vector `axis`, give or take `deviation`.
void fsb_locator_correct(fsb_locator *locator, fsmbot_point point, fsmbot_point axis, double error,
                         double deviation);

// The standard deviation of the place of such a point along `axis`.
double fsb_locator_deviation(const fsb_locator *locator, fsmbot_point point, fsmbot_point axis);

// Something has moved the robot, by about a careless hand's worth.
void fsb_locator_unsettle(fsb_locator *locator);

#endif
