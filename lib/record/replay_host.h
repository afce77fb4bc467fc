// In a replay the recording stands in for the host: for its robot, for its own actions, and for
// what it did to the map and the variables. Each does again what the step's items say that it did,
// through the same calls that the host used. The file is not trusted: an item that cannot be true
// marks the replay as senseless, and never reaches the run.
#ifndef FSB_REPLAY_HOST_H
#define FSB_REPLAY_HOST_H

#include "record/replay_step.h"

// Changes the map or the store as an item says.
void fsb_replay_change(fsb_replay *replay, const fsb_item *item);

// These two are the replay's hooks.
int32_t fsb_replay_call(fsb_run_hooks *hooks, fsb_hook hook, int64_t away_ms);
void fsb_replay_hardware(void *data, fsb_hardware_call *call);

#endif
