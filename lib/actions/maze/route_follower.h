// Drives a route by direction sampling: follows the left edge while the samples agree with the
// route, and turns back to the route where they do not.
#ifndef FSB_ROUTE_FOLLOWER_H
#define FSB_ROUTE_FOLLOWER_H

#include "actions/maze/edge_follower.h"
#include "actions/maze/sampler.h"

// A turn takes the robot to the junction, and points the sensor beside the line to take.
typedef enum fsb_replay_phase {
    FSB_FOLLOWING,
    FSB_AIMING_AT_JUNCTION,
    FSB_NEARING_JUNCTION,
    FSB_TURNING_TO_LINE
} fsb_replay_phase;

typedef struct fsb_replay {
    uint32_t agreeing_samples, settling_samples;

    fsb_edge_follower follower;
    fsb_sampler sampler;
    uint32_t leg;
    fsmbot_point place; // Of the latest sample, from where the leg begins.
    uint32_t settling;  // Samples yet to be ignored.

    fsb_replay_phase phase;
    fsb_way wanted;
    double approach;
    double turned_at; // The cell of this leg at which it last turned.
} fsb_replay;

// `legs` is not empty.
void fsb_replay_begin(fsb_replay *replay, const fsb_legs *legs, uint32_t agreeing_samples,
                      uint32_t settling_samples);
fsb_progress fsb_replay_step(fsb_replay *replay, fsb_line_robot *robot, const fsb_legs *legs);

#endif
