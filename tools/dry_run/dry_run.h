// The actions that play a dry run's script in place of a robot's.
#ifndef DRY_RUN_H
#define DRY_RUN_H

#include "common/json.h"
#include "common/tree_options.h"
#include "dry_run/script_file.h"

typedef struct rehearsal {
    script script;
    const fsmbot_behaviour *behaviour;
    json_t *turns;  // How often each of the script's leaves has been played.
    json_t *events; // Of this tick.
    fsmbot_action *stubs;
    fsmbot_signal *signals; // Theirs.
    const fsmbot_action **actions;
} rehearsal;

// Says what is wrong and returns false. The caller releases it either way.
bool rehearsal_load(rehearsal *r, const char *path);
void rehearsal_release(rehearsal *r);

// Makes the stand-ins, which `actions` then lists. They point to `r`.
void rehearsal_cast(rehearsal *r);

// The next word that the script has for a leaf or a state, or NULL if it lists none.
const char *rehearsal_next(rehearsal *r, const char *name);
// Whether a word stands for no signal.
bool is_silence(const char *word);
void note_event(rehearsal *r, const char *name, const char *what);

#endif
