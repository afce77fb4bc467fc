// All that one `fsmbot run` holds.
#ifndef SESSION_H
#define SESSION_H

#include "checkpoint.h"
#include "hardware.h"
#include "journal.h"

typedef struct session {
    run_options options;
    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    fsmbot_radar_map *starting_map;
    hardware hardware;
    fsmbot_run *run;
    checkpoint checkpoint;
    fsmbot_recorder *recorder;
    FILE *trace, *plot;
    bool has_sensed, has_announced_silence;
    int64_t sensed_ms; // When the run last went on, or waited for a link.
} session;

// command_run.c. It says why if it returns false.
bool save_learning(session *s);

// run_loop.c. Returns the status to exit with, and leaves the motors stopped.
int step_until_done(session *s, journal *j);

#endif
