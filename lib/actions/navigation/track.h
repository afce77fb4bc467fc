// Where a robot has been. One that has no SLAM has no other record of that.
//
// It has two forms: the latest part as a line, and all of it as a set of tiles. The tiles repeat
// every 51 m, so that they need no origin.
#ifndef FSB_TRACK_H
#define FSB_TRACK_H

#include "base/archive.h"
#include "base/maths.h"

enum { FSB_TRACK_POINTS = 512, FSB_TRACK_TILES = 128 };

// Zeroed, it is empty.
typedef struct fsb_track {
    float points[FSB_TRACK_POINTS][2]; // A ring.
    uint32_t count, newest;
    uint64_t tiles[FSB_TRACK_TILES * FSB_TRACK_TILES / 64];
} fsb_track;

// Returns the number of tiles that are new.
int32_t fsb_track_add(fsb_track *track, fsmbot_point here);

// Counts the point's tile as visited.
void fsb_track_mark(fsb_track *track, fsmbot_point point);

// Whether the robot has been within about half a metre.
bool fsb_track_is_near(const fsb_track *track, fsmbot_point point);

// `age` is less than the count, and 0 for the newest.
fsmbot_point fsb_track_point(const fsb_track *track, uint32_t age);

void fsb_persist_track(fsmbot_archive *archive, fsb_track *track);

#endif
