// A trial is one run of a simulated robot through a maze. The robot is judged by its true pose, and
// never by what it believes: a trial fails as soon as it passes between two cells that no line
// joins.
#ifndef TRIAL_H
#define TRIAL_H

#include "common/cli.h"

#include <fsmbot/maze.h>

typedef struct maze_options {
    const char *maze;
    const char *agent, *strategy; // NULL for the built-in agent, and the agent's own strategy.
    const char *route, *save_route, *plot;
    uint64_t seed;
    double line_noise, wheel_slip, wheel_error;
    bool wants_json, may_overwrite;
} maze_options;

// What both runs share.
typedef struct contest {
    maze_options options;
    fsmbot_maze *maze;
    fsmbot_behaviour *agent;
    const char *explorer, *driver; // The agent's ExploreMaze and DriveRoute states.
} contest;

typedef struct point_list {
    fsmbot_point *points;
    size_t count, capacity;
} point_list;

typedef struct trial {
    point_list cells;   // That the robot entered, the start first.
    point_list track;   // In metres, and only for a plot.
    point_list learned; // The explorer's route, if it gave one.
    double seconds;
    const char *failure; // NULL if it went well.
} trial;

// The agent explores if `route` is unset. False if the run could not be made or broke down, which
// has been reported.
bool run_trial(const contest *c, fsmbot_value route, trial *t);
void release_trial(trial *t);

static inline size_t moves_of(const trial *t) {
    return t->cells.count ? t->cells.count - 1 : 0;
}

// The bits of the cell at `cell`; none if it is outside the maze.
unsigned cell_bits(const fsmbot_maze *maze, fsmbot_point cell);

#endif
