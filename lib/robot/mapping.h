// Keeps the run's map, its labels and the dock in step with SLAM, whose poses move when it closes a
// loop.
//
// Whatever is on the map belongs to the submap that was open when it was last seen, and moves as
// that does. Labels and the dock move at once. Cells cannot be moved without loss, so when walls
// have shifted by more than a cell or two, SLAM's keyframes are drawn on a second map, a slice in
// each step, and that then takes the first one's place. The same lets a grid that nobody chose
// follow a robot that nears its edge, with larger cells if need be.
#ifndef FSB_MAPPING_H
#define FSB_MAPPING_H

#include "robot/state.h"

typedef struct fsb_mapping {
    struct fsb_mapping_memory *memory;
    struct fsb_submap_note *notes; // One for each submap.
    fsmbot_radar_map *draft;
    uint32_t note_count;
    uint32_t revision;    // SLAM's, as of the latest step.
    fsmbot_point dock;    // Where the dock was after the latest step...
    uint32_t dock_submap; // ...and what it belongs to.
    bool may_be_stale;    // Submaps have moved since the map was last compared with them.
    bool is_redrawing;
    int32_t cleared_rows;
    uint32_t drawn_keyframes;
} fsb_mapping;

// Begin with one that is all zero. False if it is out of memory, and then it must still be
// released.
bool fsb_mapping_reserve(fsb_mapping *mapping, const fsb_robot *robot, const fsmbot_slam *slam,
                         const fsmbot_env *env);
void fsb_mapping_release(fsb_mapping *mapping, const fsmbot_env *env);

// SLAM has begun anew.
void fsb_mapping_begin(fsb_mapping *mapping);

// Once in each step, after SLAM's slice and when the pose has followed its estimate. The step's
// readings come afterwards.
void fsb_mapping_step(fsb_mapping *mapping, fsb_robot *robot, const fsmbot_slam *slam,
                      int64_t work);

// Into the open group, after the map and SLAM.
void fsb_persist_mapping(fsmbot_archive *archive, fsb_mapping *mapping, const fsb_robot *robot,
                         const fsmbot_slam *slam);

#endif
