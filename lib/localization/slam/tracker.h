// Follows the robot from scan to scan, and fills the atlas. This is SLAM's front end.
//
// Each scan is matched against a local map, which is the open submap and the last few before it.
// Odometry gives the first guess, and decides in a direction that the walls leave open. Since real
// odometry stalls, jumps and takes the wrong sign, other guesses are tried too, and after those a
// search. Everything here is in the open submap's frame, so closing a loop changes none of it.
//
// Scans that suddenly fit nowhere near mean that the robot has been carried. The chain of submaps
// then has a break, until a loop ties the new part on.
//
// When the atlas is full, the local map is gathered from the nearest submaps instead, which keeps
// the robot localized on the map that it has.
#ifndef FSB_TRACKER_H
#define FSB_TRACKER_H

#include "localization/slam/atlas.h"
#include "localization/slam/matching.h"

enum { FSB_TRACKER_CELLS = 256, FSB_TRACKER_LEVELS = 4 };

// The ways to guess a motion: as odometry says, the same backwards, and the same as last time.
enum { FSB_BY_ODOMETRY, FSB_BY_REVERSAL, FSB_BY_MOMENTUM, FSB_GUESSES };

typedef struct fsb_tracker {
    bool has_begun;
    fsmbot_pose pose, odometry;
    fsmbot_pose motion;         // Between the last two scans, in the frame of the earlier.
    fsb_matrix covariance;      // Of the pose.
    double errors[FSB_GUESSES]; // Of each way of guessing, lately.
    double usual_fit;
    double unmatched; // How far the robot has moved since a scan last fitted.
    uint32_t misfits; // Scans in a row that have fitted nowhere near, and were not used.
    // Where each scanner's last keyframe was taken, if `has_keyframe`.
    fsmbot_pose keyframes[FSMBOT_MAX_SCANNERS];
    bool has_keyframe[FSMBOT_MAX_SCANNERS];
    fsmbot_point cut_at;     // Where the local map was last gathered.
    uint32_t keyframe_count; // Since then.
    fsb_surfel_map open, local;

    // These hold nothing between scans.
    fsb_surfel scan[FSB_MAX_SCAN_SURFELS];
    uint32_t scan_count;
    fsb_search search;
    uint8_t scores[(FSB_TRACKER_CELLS + (1 << FSB_TRACKER_LEVELS)) *
                   (FSB_TRACKER_CELLS + (1 << FSB_TRACKER_LEVELS)) * FSB_TRACKER_LEVELS];
} fsb_tracker;

// Begin with a tracker that is all zero.
void fsb_track(fsb_tracker *tracker, fsb_atlas *atlas, uint32_t scanner, const fsb_cloud *cloud,
               fsmbot_pose odometry);

// Finishes the open submap, if it has anything in it, and opens the next where the robot is.
void fsb_tracker_cut(fsb_tracker *tracker, fsb_atlas *atlas);

void fsb_persist_tracker(fsmbot_archive *archive, fsb_tracker *tracker);

#endif
