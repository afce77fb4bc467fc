// The command line of `fsmbot maze`.
#ifndef MAZE_OPTIONS_H
#define MAZE_OPTIONS_H

#include "common/cli.h"

typedef struct maze_options {
    const char *maze;
    const char *agent, *strategy; // NULL for the built-in agent, and the agent's own strategy.
    const char *route, *save_route, *plot;
    uint64_t seed;
    double line_noise, wheel_slip, wheel_error;
    bool wants_json, may_overwrite;
} maze_options;

// PROCEED, or the exit status.
int parse_maze_options(int argc, char **argv, maze_options *options);

#endif
