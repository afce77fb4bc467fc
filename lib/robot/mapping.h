// Keeps the run's map, its labels and the dock in step with SLAM, whose poses move when it closes a
// loop.
#ifndef FSB_MAPPING_H
#define FSB_MAPPING_H

#include "robot/state.h"

typedef struct fsb_mapping {
    uint32_t revision; // SLAM's, as of the latest step.
} fsb_mapping;

// SLAM has begun anew.
void fsb_mapping_begin(fsb_mapping *mapping, fsb_robot *robot, const fsmbot_slam *slam);

// Once in each step, after SLAM's slice and when the pose has followed its estimate. The step's
// readings come afterwards.
void fsb_mapping_step(fsb_mapping *mapping, fsb_robot *robot, const fsmbot_slam *slam,
                      int64_t work);

// Into the open group, after the map and SLAM.
void fsb_persist_mapping(fsmbot_archive *archive, fsb_mapping *mapping, fsb_robot *robot);

#endif
