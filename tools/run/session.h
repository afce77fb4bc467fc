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
    char map_image[PATH_MAX]; // The starting map's.
    hardware hardware;
    fsmbot_run *run;
    checkpoint checkpoint;
    background learning_writer;
    fsmbot_recorder *recorder;
    FILE *trace;
    bool has_announced_silence, has_stopped;
    bool has_reached_robot; // It is simulated, or a step has had its sensors' readings.
    bool has_failed;        // The run has ended, and the exit status will be EXIT_FAULT.
    int64_t sensed_ms;      // When the run last went on, or waited for a link.
} session;

// Whether what this run has made is good enough to replace a file of the user's.
static inline bool has_gone_well(const session *s) {
    return s->has_reached_robot && !s->has_failed;
}

// command_run.c. False, after saying so, if there is a file at `path` that must stay as it is.
bool may_save(const session *s, const char *path);

// command_run.c. It takes the session, and says why if it returns false.
bool save_learning(void *data);

// run_loop.c. Returns the status to exit with, and stops the motors.
int step_until_done(session *s, statistics *j);

#endif
