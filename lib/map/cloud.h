// One turn of a lidar as points in the robot's frame, as if all had been measured at one instant.
// The map, SLAM and the localizer all take scans in this form.
#ifndef FSB_CLOUD_H
#define FSB_CLOUD_H

#include "base/archive.h"
#include "base/maths.h"

#include <fsmbot/scan.h>

// A turn with more points than this is thinned evenly, to between half as many and this.
enum { FSB_MAX_CLOUD = 2048 };

// Single precision holds a millimetre at a kilometre, and takes half of the memory.
typedef struct fsb_vector {
    float x, y;
} fsb_vector;

typedef struct fsb_cloud {
    fsb_vector origin; // The scanner.
    float reach;
    uint32_t hit_count, miss_count;
    fsb_vector hits[FSB_MAX_CLOUD];   // In the order of the sweep.
    fsb_vector misses[FSB_MAX_CLOUD]; // The ends, at the reach, of the beams that met nothing.
} fsb_cloud;

// A point as the library keeps it. Nothing else of a host's point has any effect, so this is all
// that a recording has to hold.
typedef struct fsb_sample {
    uint32_t range_mm; // 0 says nothing. FSB_NO_RETURN if it was infinite or beyond any reach.
    uint16_t angle;    // In 1/65,536 of a turn.
    uint16_t age;      // In 1/8 ms.
} fsb_sample;

enum { FSB_NO_RETURN = 2000000, FSB_AGES_PER_MS = 8 };

fsb_sample fsb_sample_of(fsmbot_scan_point point);
// A point that gives the same sample again.
fsmbot_scan_point fsb_point_of(fsb_sample sample);

// Keeps one point in each run of neighbours, and doubles the runs' length whenever the list is
// full.
typedef struct fsb_thinning {
    uint32_t doublings;
    uint32_t left; // Of the present run, the points still to come.
} fsb_thinning;

// Gathers the parts of a turn, and takes out the skew that the robot's motion has put in it.
// Between two calls the robot is taken to have moved evenly. Begin with one that is all zero.
typedef struct fsb_deskewer {
    fsb_cloud cloud;
    fsb_thinning hits, misses;
    fsmbot_pose odometry; // At the latest call. The cloud is in the robot's frame at that time.
    int64_t time_ms;      // Of the latest call.
    bool has_begun;       // There has been a call.
    bool is_whole;        // The cloud is a whole turn, and the next call begins another.
} fsb_deskewer;

// `odometry` is the robot's pose at the scan's time, in a frame that never jumps. True if this has
// completed a turn. The scan has been checked with fsb_scan_is_valid().
bool fsb_deskew(fsb_deskewer *deskewer, const fsmbot_scanner *scanner, const fsmbot_scan *scan,
                fsmbot_pose odometry);

bool fsb_scanner_is_valid(const fsmbot_scanner *scanner);
// Any point is valid. `scan` is the library's own copy, of its own size.
bool fsb_scan_is_valid(const fsmbot_scan *scan, size_t scanner_count);

void fsb_persist_cloud(fsmbot_archive *archive, const char *name, fsb_cloud *cloud);
void fsb_persist_deskewer(fsmbot_archive *archive, fsb_deskewer *deskewer);

#endif
