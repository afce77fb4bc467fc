// Direction sampling: averages the places of the sensor while it follows an edge, and names the
// way from each sample to the next.
#ifndef FSB_SAMPLER_H
#define FSB_SAMPLER_H

#include "actions/maze/line_robot.h"
#include "actions/maze/route.h"

// All zeros is a sampler at the start.
typedef struct fsb_sampler {
    int64_t next_reading_ms;
    uint32_t readings;
    fsmbot_point sum, latest; // In the pilot's frame.
    double north;             // In that frame too, where it drifts.

    // Of the latest sample.
    fsmbot_point step; // In the maze's frame.
    fsb_way way;
    uint32_t agreeing; // Samples in a row that went this way.
} fsb_sampler;

// Takes a reading if one is due. True if that completes a sample.
bool fsb_sampler_read(fsb_sampler *sampler, const fsb_line_robot *robot);

// From the latest sample to `point` of the pilot's frame, in the maze's frame.
fsmbot_point fsb_sampler_step_to(const fsb_sampler *sampler, fsmbot_point point);

// Drops the readings of an unfinished sample, and counts agreeing samples anew.
void fsb_sampler_interrupt(fsb_sampler *sampler);

#endif
