// The opening is what a recording holds before its first step: the behaviour's files, and how the
// run began. The files are read again, and the behaviour that they give must have the run's
// fingerprint. A run that has stepped begins with a snapshot. Any other begins with an item for
// each variable and each stretch of the map in which it differs from a new run.
#ifndef FSB_OPENING_H
#define FSB_OPENING_H

#include "record/capture.h"

// The host's inputs, and the ports that its `prepare` may have set, which a replay gets as if they
// were inputs. The caller releases the list. NULL if there is no memory.
const char **fsb_inputs_of_replay(const fsmbot_behaviour *behaviour, const char *const *inputs,
                                  const fsmbot_env *env);
// Attaches the behaviour's files, and gives what a replay will load from them.
fsmbot_status fsb_embed_behaviour(fsmbot_recorder *recorder, const fsmbot_run *run,
                                  const char *agent, const fsmbot_load_options *load,
                                  fsmbot_behaviour **out, fsmbot_diagnostic *error);
fsmbot_status fsb_embed_snapshot(fsmbot_recorder *recorder, fsmbot_run *run,
                                 fsmbot_diagnostic *error);
// Where the run differs from a new one of `behaviour`, and its snapshot does not say so.
void fsb_capture_opening(fsmbot_recorder *recorder, const fsmbot_behaviour *behaviour);

#endif
