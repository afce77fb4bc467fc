// Direction sampling, which solves a maze without loops and never stops at a junction.
//
// The robot follows the left edge of the lines. The sampler averages the places of its sensor, and
// names the direction from each sample to the next. The trail sums those up into straight runs and
// removes the U-turns, which leaves the route. To drive that route, the robot follows the left edge
// while the samples agree with it, and turns back to it where they do not.
#ifndef FSB_DIRECTION_SAMPLING_H
#define FSB_DIRECTION_SAMPLING_H

#include "actions/maze/line_robot.h"
#include "actions/maze/maze_graph.h"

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

// All zeros is an empty trail. Lengths are in cells.
typedef struct fsb_trail {
    fsb_way way;          // Of the run that is open.
    fsmbot_point surplus; // How far the runs lead beyond the route's last cell.
    uint32_t moves;
    fsb_way first_move;
    bool is_endless; // The follower has begun to repeat itself, or has left every possible maze.
} fsb_trail;

// `route` begins as the start cell alone.
void fsb_trail_add(fsb_trail *trail, fsb_route_cells *route, fsb_way way, double length);

// Ends the open run, so that the route is up to date.
void fsb_trail_close(fsb_trail *trail, fsb_route_cells *route);

// A turn takes the robot to the junction, and points the sensor beside the line to take.
typedef enum fsb_route_follower_phase {
    FSB_FOLLOWING,
    FSB_AIMING_AT_JUNCTION,
    FSB_NEARING_JUNCTION,
    FSB_TURNING_TO_LINE
} fsb_route_follower_phase;

typedef struct fsb_route_follower {
    uint32_t agreeing_samples, settling_samples;

    fsb_edge_follower follower;
    fsb_sampler sampler;
    uint32_t leg;
    fsmbot_point place; // Of the latest sample, from where the leg begins.
    uint32_t settling;  // Samples yet to be ignored.

    fsb_route_follower_phase phase;
    fsb_way wanted;
    double approach;
    double turned_at; // The cell of this leg at which it last turned.
} fsb_route_follower;

// `legs` is not empty.
void fsb_route_follower_begin(fsb_route_follower *route_follower, const fsb_legs *legs,
                              uint32_t agreeing_samples, uint32_t settling_samples);
fsb_line_progress fsb_route_follower_step(fsb_route_follower *route_follower, fsb_line_robot *robot,
                                          const fsb_legs *legs);

void fsb_persist_sampler(fsmbot_archive *archive, const char *name, fsb_sampler *sampler);
void fsb_persist_trail(fsmbot_archive *archive, const char *name, fsb_trail *trail);
void fsb_persist_route_follower(fsmbot_archive *archive, const char *name,
                                fsb_route_follower *route_follower);

#endif
