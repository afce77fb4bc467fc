// The nodes of BehaviorTree.CPP and of MoveIt Pro. Each ticks, halts and resets its children in the
// order in which the original does. This header has the few that other code must know by name.
#ifndef FSB_STANDARD_NODES_H
#define FSB_STANDARD_NODES_H

#include "actions/common/nodes.h"

extern const fsb_node_type fsb_sequence_node, fsb_for_each_node, fsb_load_objective_parameters_node;

// The ports of LoadObjectiveParameters. The loader fills the last two.
enum { FSB_CONFIG_NAME_PORT, FSB_PARAMETERS_PORT, FSB_LOADED_NAME_PORT, FSB_LOADED_TEXT_PORT };

// Whether the node is a RunOnce whose child has ended.
bool fsb_is_finished_run_once(fsmbot_context *context, const fsb_node *node);

// Ticks the child of a guard, which stays open, and is not tested again, while that runs.
static inline int32_t fsb_tick_guarded(fsmbot_context *context, bool *is_open) {
    const int32_t status = fsb_tick_only_child(context);
    *is_open = status == FSMBOT_RUNNING;
    return status == FSMBOT_SKIPPED ? FSB_SKIPPED_UNCHANGED : status;
}

#endif
