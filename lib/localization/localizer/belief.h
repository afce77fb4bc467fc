// A pose with a normal error, and how odometry moves it.
#ifndef FSB_BELIEF_H
#define FSB_BELIEF_H

#include "base/archive.h"
#include "localization/matrix.h"

typedef struct fsb_belief {
    fsmbot_pose pose;
    fsb_matrix covariance;
} fsb_belief;

// How much variance a metre of driving adds to the odometry, by the wheels' random errors alone.
typedef struct fsb_drift {
    double forward, yaw;
    double half_track;
} fsb_drift;

// The root-mean-square error to expect of the position.
static inline double fsb_spread(const fsb_belief *belief) {
    return sqrt(fsb_max(belief->covariance.at[0][0] + belief->covariance.at[1][1], 0));
}

// Moves it by `move`, which is in the robot's frame. It allows for wheels of the wrong size too.
void fsb_predict(fsb_belief *belief, fsmbot_pose move, const fsb_drift *drift);

void fsb_persist_belief(fsmbot_archive *archive, const char *name, fsb_belief *belief);

#endif
