// A sweep is a fan of range readings, which the robot takes by turning on the spot from right to
// left, or reads from a turn of its lidar. This module takes one, and finds the edges and the
// openings in it.
//
// At a doorway the range jumps at each jamb, and along a hallway it climbs two parallel walls. The
// samples are in the order of the turn, and their angles do not wrap. A complete sweep has at least
// one sample, and one that is not complete has room for another.
#ifndef FSB_SWEEP_H
#define FSB_SWEEP_H

#include "actions/common/driving.h"

#define FSB_SWEEP_STEP (1.5 * FSB_DEGREE)

// A step in range this large, from one reading to the next, is the edge of something.
#define FSB_EDGE_JUMP 0.3

enum { FSB_MAX_SAMPLES = 242 }; // A whole turn.

// A measured width may be this far out, and an opening at the end of the range must still count.
#define FSB_WIDTH_SLACK 0.05

// clang-format off
#define FSB_SWEEP_PORT(fallback) \
    FSB_QUANTITY("sweepDeg", 0, fallback, 30, 360, "deg", \
                 "The sweep is this wide, and is centred on the robot's heading.")
#define FSB_DOORWAY_WIDTH_PORTS \
    FSB_QUANTITY("minWidth", 0, "0.6", 0, 1e6, "m", "A doorway is at least this wide."), \
    FSB_QUANTITY("maxWidth", 0, "1.0", 0, 1e6, "m", "A doorway is at most this wide.")
// clang-format on

typedef struct fsb_sweep_sample {
    fsmbot_point from;
    double yaw;   // Grows along the sweep, without wrapping.
    double range; // The sensor's reach if there was no echo.
} fsb_sweep_sample;

typedef struct fsb_sweep {
    double middle, arc;
    double half_angle, reach; // Of the sensor.
    double aim;
    fsmbot_point place; // Where the robot stood as it got under way.
    bool is_under_way, is_complete;
    int64_t read_ms;
    int count;
    fsb_sweep_sample samples[FSB_MAX_SAMPLES];
} fsb_sweep;

void fsb_sweep_begin(fsb_sweep *sweep, double middle, double arc);
// Begins around the present heading, with the arc that the port `sweepDeg` gives.
void fsb_sweep_begin_ahead(fsb_sweep *sweep, fsmbot_context *context, size_t port);
// True once the sweep is complete.
bool fsb_sweep_step(fsb_sweep *sweep, fsmbot_context *context);

// The `resume` of an action whose state begins with a sweep.
void fsb_sweep_resume(fsmbot_context *context, void *state, int64_t away_ms);

void fsb_move_sweep(fsb_sweep *sweep, fsmbot_pose motion);

static inline bool fsb_sweep_has(const fsb_sweep *sweep, int index) {
    return index >= 0 && index < sweep->count;
}

// How much farther the reading after sample `index` is, going `way`: 1 or -1.
static inline double fsb_sweep_rise(const fsb_sweep *sweep, int index, int way) {
    FSB_ASSERT(fsb_sweep_has(sweep, index) && fsb_sweep_has(sweep, index + way));
    return sweep->samples[index + way].range - sweep->samples[index].range;
}

// The mean range of a sample and its neighbours.
double fsb_sweep_smooth_range(const fsb_sweep *sweep, int index);

// Where a thing ends, if sample `index` is the last to hit it going `way`.
fsmbot_point fsb_sweep_edge(const fsb_sweep *sweep, int index, int way);

void fsb_persist_sweep(fsmbot_archive *archive, const char *name, fsb_sweep *sweep);

typedef struct fsb_opening {
    fsmbot_point centre;
    double yaw; // The heading that leads through it.
    double width;
} fsb_opening;

// Of the doorways with such a width, the one nearest the middle of the sweep.
bool fsb_find_doorway(const fsb_sweep *sweep, double min_width, double max_width, fsb_opening *out);

// The same for hallways.
bool fsb_find_hallway(const fsb_sweep *sweep, double min_width, double max_width, fsb_opening *out);

#endif
