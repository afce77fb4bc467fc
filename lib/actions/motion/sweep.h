// A fan of range readings, taken by turning on the spot from right to left, and the openings in it.
//
// At a doorway the range jumps at each jamb, and along a hallway it climbs two parallel walls. The
// samples' angles always grow, and never wrap.
#ifndef FSB_SWEEP_H
#define FSB_SWEEP_H

#include "actions/common/driving.h"

#define FSB_SWEEP_STEP (1.5 * FSB_DEGREE)

// A step in range this large, from one reading to the next, is the edge of something.
#define FSB_EDGE_JUMP 0.3

enum { FSB_MAX_SAMPLES = 242 }; // A whole turn.

// clang-format off
#define FSB_SWEEP_PORT(fallback) {"sweepDeg", FSMBOT_NUMBER, FSMBOT_PORT_IN, fallback, 30, 360}
// clang-format on

typedef struct fsb_sample {
    fsmbot_point from;
    double yaw;   // Grows along the sweep, without wrapping.
    double range; // The sensor's reach if there was no echo.
} fsb_sample;

typedef struct fsb_sweep {
    double middle, arc;
    double half_angle, reach; // Of the sensor.
    double aim;
    fsmbot_point place; // Where the robot stood as it got under way.
    bool is_under_way, is_complete;
    int64_t heard_ms;
    int count;
    fsb_sample samples[FSB_MAX_SAMPLES];
} fsb_sweep;

// Turns on the spot. True once the robot is within `tolerance` of `yaw`.
bool fsb_turn_to(fsmbot_context *context, double yaw, double tolerance);

void fsb_sweep_begin(fsb_sweep *sweep, double middle, double arc);
// Begins around the present heading, with the arc that the port `sweepDeg` gives.
void fsb_sweep_begin_ahead(fsb_sweep *sweep, fsmbot_context *context, size_t port);
// True once the sweep is complete.
bool fsb_sweep_step(fsb_sweep *sweep, fsmbot_context *context);

// The `resume` of an action whose state begins with a sweep.
void fsb_sweep_resume(fsmbot_context *context, void *state, int64_t away_ms);

// How much farther the reading after sample `index` is, going `way`: 1 or -1.
static inline double fsb_sweep_rise(const fsb_sweep *sweep, int index, int way) {
    return sweep->samples[index + way].range - sweep->samples[index].range;
}

static inline bool fsb_sweep_has(const fsb_sweep *sweep, int index) {
    return index >= 0 && index < sweep->count;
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

// Likewise.
bool fsb_find_hallway(const fsb_sweep *sweep, double min_width, double max_width, fsb_opening *out);

#endif
