// All that one `fsmbot run` holds.
#ifndef SESSION_H
#define SESSION_H

#include "run/checkpoint.h"
#include "run/hardware.h"
#include "run/statistics.h"

#include <limits.h>

typedef struct session {
    run_options options;
    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    fsmbot_radar_map *starting_map;
    char map_image[PATH_MAX];  // The starting map's.
    const char *map_extension; // That of its format.
    hardware hardware;
    fsmbot_run *run;
    checkpoint checkpoint;
    background learning_writer;
    fsmbot_recorder *recorder;
    FILE *trace;
    bool has_announced_silence, has_stopped;
    int64_t sensed_ms; // When the run last went on, or waited for a link.
} session;

// command_run.c. It takes the session, and says why if it returns false.
bool save_learning(void *data);

// run_loop.c. Returns the status to exit with, and stops the motors.
int step_until_done(session *s, statistics *j);

#endif
