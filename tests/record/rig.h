// A simulated robot with a behaviour from a file, and a recorder on it.
#ifndef RIG_H
#define RIG_H

#include "test.h"

typedef struct rig {
    // Change these between rig_open() and rig_record().
    fsmbot_recorder_config config;
    fsmbot_load_options load;

    char path[512], agent[512];
    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    fsmbot_sim *sim;
    fsmbot_run *run;
    const fsmbot_report *report;
    fsmbot_recorder *recorder;
    int64_t now_ms; // Of the next step.
    spy spy;        // The recorder's.
} rig;

// Programs may read the variable `wanted.name`.
void rig_open(rig *r, const char *agent_path, const fsmbot_action *const *actions);
void rig_record(rig *r);
// Each must succeed.
void rig_step(rig *r, int count);
// Closes the recording, frees all, and returns the trace hash.
uint64_t rig_close(rig *r);

fsmbot_recording *must_open(const char *path);
// `config` may be NULL.
fsmbot_replay_result must_replay(const char *path, const fsmbot_replay_config *config);
void assert_replays_to(const char *path, uint64_t trace_hash);
fsmbot_replay_result replay_edited(const char *path, const char *name, const char *text);

#endif
