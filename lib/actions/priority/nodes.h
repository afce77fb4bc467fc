// The nodes of priority lists. A list is a tree in which a dispatcher asks each child whether it is
// willing to start, before it ticks one. Asking starts nothing and halts nothing that was running.
// This header has the nodes that the loader and the checks must know by name.
#ifndef FSB_PRIORITY_NODES_H
#define FSB_PRIORITY_NODES_H

#include "actions/common/nodes.h"

// dispatchers.c
extern const fsb_node_type fsb_dispatcher_strict_priority_node,
    fsb_dispatcher_strict_priority_with_cooldown_node, fsb_dispatcher_pass_through_node,
    fsb_weighted_node, fsb_cooldown_node, fsb_start_when_node, fsb_cancel_when_node,
    fsb_while_running_node;

// The nodes that a list puts around a behaviour, from the outermost in.
extern const fsb_node_type *const fsb_wrappers[5];

// Whether it is one of those, or a DispatcherPassThrough. The behaviour inside is its last child.
bool fsb_is_wrapper(const fsb_node *node);

// The children of StartWhen and CancelWhen.
enum { FSB_CONDITION_CHILD, FSB_GUARDED_CHILD };

// conditions.c
extern const fsb_node_type fsb_and_node, fsb_or_node, fsb_not_node, fsb_held_node;

// comparisons.c
extern const fsb_node_type fsb_signal_node, fsb_variable_node;

// The ports of Signal and Variable. The last is Signal's alone.
enum { FSB_SUBJECT, FSB_ABOVE, FSB_BELOW, FSB_EQUALS, FSB_HYSTERESIS, FSB_OPTIONAL };

// shadows.c. Warns of each branch that a higher one keeps from ever starting.
void fsb_check_shadows(fsmbot_builder *builder);

#endif
