// Keeps the heading of a robot that has only sonars and no map, by the walls of a building, most of
// which run in two directions at a right angle.
//
// Wheels that differ by a hundredth turn a small robot by some degrees in every metre, so without
// this its map would be bent beyond use within a room. For each batch of echoes it finds the
// direction in which most of them lie on straight walls. A Kalman filter compares that with the
// building's direction, and learns from it both the pose's error and the wheels'. A wall that runs
// some other way is too far from what the filter expects, and is passed over. The pieces of wall
// are kept, and one that is met again corrects the position too.
#ifndef FSB_WALL_TRACKER_H
#define FSB_WALL_TRACKER_H

#include "base/archive.h"
#include "base/maths.h"

#include <fsmbot/hal.h>
#include <fsmbot/radar_map.h>

enum { FSB_KEPT_ECHOES = 80, FSB_KEPT_WALLS = 160, FSB_WALL_UNKNOWNS = 6 };

typedef struct fsb_kept_echo {
    float x, y, yaw, half_angle, range;
} fsb_kept_echo;

// A straight piece, by its middle.
typedef struct fsb_kept_wall {
    float x, y, half_length;
    float side; // From 0 to 3: the quarter turns from the axis to the way in which it is seen.
} fsb_kept_wall;

// Zeroed, it has not begun.
typedef struct fsb_wall_tracker {
    bool has_begun, has_axis, is_due;
    fsmbot_pose pose;      // At the last call.
    double axis;           // The direction of the building's walls.
    double veer, overturn; // The odometry's excess turn, for each metre and for each radian.
    double covariance[FSB_WALL_UNKNOWNS][FSB_WALL_UNKNOWNS];
    int32_t refusals; // Clear directions in a row that did not fit.

    fsb_kept_echo echoes[FSB_KEPT_ECHOES];
    uint32_t count;
    double travel; // Since the batch began.

    fsb_kept_wall walls[FSB_KEPT_WALLS];
    uint32_t wall_count;
} fsb_wall_tracker;

void fsb_walls_add_echo(fsb_wall_tracker *tracker, const fsmbot_beam *beam);

// Takes the pose that the odometry has led to, and returns a better one, which the next call must
// have gone on from.
fsmbot_pose fsb_walls_correct(fsb_wall_tracker *tracker, const fsmbot_robot *robot,
                              fsmbot_pose pose);

// It has seen no clear wall for a while. A turn on the spot makes a good batch, so begin a new one.
bool fsb_walls_is_unsure(const fsb_wall_tracker *tracker);
void fsb_walls_end_batch(fsb_wall_tracker *tracker);

void fsb_persist_walls(fsmbot_archive *archive, fsb_wall_tracker *tracker);

#endif
