// The state machine, which is itself an action, so that machines and trees nest. Transitions are
// chosen and taken here and nowhere else.
//
// The builder has matched every pattern already. Each state has a compiled transition for each
// signal that it can give, so a step indexes a table. Taking a transition halts the state's action
// if that still runs, runs onTransition and onExit, and enters the target. A step takes at most
// one. If a program fails, the machine goes no further.
#ifndef FSB_MACHINE_H
#define FSB_MACHINE_H

#include "engine/context.h"

extern const fsmbot_action fsb_machine_action;
extern const fsmbot_action fsb_passive_action;
extern const fsmbot_action fsb_success_action;
extern const fsmbot_action fsb_failure_action;

// The step of an action that never signals.
int32_t fsb_stay(fsmbot_context *context, void *state);

enum { FSB_ENTRY_PORT, FSB_EXIT_FIRST_PORT };

typedef struct fsb_machine_state {
    uint32_t current;
    uint32_t held; // The route of a signal that waits for the reaction interval, or FSB_NONE.
    int64_t next_decision_ms;
    bool is_running; // The current state has been entered, and has not ended or been halted.
} fsb_machine_state;

static inline const fsb_compiled_transition *fsb_timeout_route(const fsmbot_behaviour *behaviour,
                                                               const fsb_state *state) {
    return &behaviour->routes.items[state->first_route +
                                    behaviour->nodes.items[state->node].action->signal_count];
}

// The node of the root machine's current state; before the start, of its entry state.
// Where the root is a tree, its running leaf.
uint32_t fsb_machine_current(const fsmbot_context *context);

// Whether the node and each node above it is a current state or a running node of a tree.
bool fsb_node_is_active(const fsmbot_context *context, uint32_t node);

// A whole step that takes the root machine's transition for a signal, as fsmbot_fsm_send().
fsmbot_status fsb_machine_send(fsmbot_context *context, uint32_t signal, int64_t now_ms);

#endif
