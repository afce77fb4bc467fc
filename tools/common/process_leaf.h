// These are leaves that are other processes. Each time one is entered it gets a process of its own,
// so that a bad one harms no other. A tick only posts a job and collects its result. All the
// talking is done by the pump, between steps.
#ifndef PROCESS_LEAF_H
#define PROCESS_LEAF_H

#include <fsmbot/action.h>

typedef struct process_leaves {
    double timeout_seconds;
    struct definition *definitions;
    struct job *jobs;
} process_leaves;

// `leaves` owns the action, and must not move. `shell_command` must outlive it.
const fsmbot_action *define_process_leaf(process_leaves *leaves, const char *name,
                                         size_t name_length, const char *shell_command);

void pump_process_leaves(process_leaves *leaves, int64_t patience_ms);
void close_process_leaves(process_leaves *leaves);

#endif
