// The nodes of priority lists, and the two questions that they ask of a child.
#ifndef FSB_DISPATCH_H
#define FSB_DISPATCH_H

#include "actions/standard/nodes.h"

// The places of the types in fsb_dispatchers, fsb_wrappers, fsb_conditions and fsb_comparisons.
enum { FSB_STRICT, FSB_STRICT_WITH_COOLDOWN, FSB_QUEUE, FSB_RANDOM, FSB_PASS_THROUGH };
enum { FSB_WEIGHTED, FSB_COOLDOWN, FSB_START_WHEN, FSB_CANCEL_WHEN, FSB_WHILE_RUNNING };
enum { FSB_AND, FSB_OR, FSB_NOT, FSB_HELD, FSB_BECOMES, FSB_DECISION_LIST, FSB_SLEEP_DEBT };
enum { FSB_SIGNAL, FSB_VARIABLE };

// The children of StartWhen and CancelWhen.
enum { FSB_CONDITION_CHILD, FSB_GUARDED_CHILD };

// The ports of Signal and Variable. The last is Signal's alone.
enum { FSB_SUBJECT, FSB_ABOVE, FSB_BELOW, FSB_EQUALS, FSB_HYSTERESIS, FSB_OPTIONAL };

#define FSB_IS(node, list, index) ((node)->action == &(list)[index].action)

#define FSB_SPAN(name, flags, fallback, min)                                                       \
    { name, FSMBOT_NUMBER, FSMBOT_PORT_IN | (flags), fallback, min, 1e15 }

#define FSB_DURATION(name, flags, fallback, min)                                                   \
    FSB_SPAN(name, FSMBOT_PORT_TRUNCATED | (flags), fallback, min)

static inline int32_t fsb_status_for(bool holds) {
    return holds ? FSMBOT_SUCCESS : FSMBOT_FAILURE;
}

bool fsb_tick_as_condition(fsmbot_context *context, const fsb_node *parent, uint32_t child);

// Whether the child, a condition, succeeds now. It is idle afterwards.
static inline bool fsb_child_holds(fsmbot_context *context, const fsb_node *parent,
                                   uint32_t child) {
    const fsb_node *node = fsb_child(context, parent, child);
    const fsb_node_type *type = fsb_type_of(node);
    if (!type || !type->is_test || node->hooks)
        return fsb_tick_as_condition(context, parent, child);
    context->node = node;
    const bool holds = fsb_node_is_live(context, node) &&
                       node->action->step(context, fsb_node_state(context, node)) == FSMBOT_SUCCESS;
    context->node = parent;
    return holds;
}

// The same, from the step of a watcher while `is_watching` is set.
bool fsb_watch_child(fsmbot_context *context, uint32_t child);

// Whether the child, which is not running, would start if it were ticked now. A decorator that
// does not say is as willing as its child, and any other node always is.
bool fsb_is_child_willing(fsmbot_context *context, const fsb_node *parent, uint32_t child);

// Ticks a child of the calling node. It is idle again once it has ended.
int32_t fsb_run_child(fsmbot_context *context, uint32_t child);

// What the calling node returns when it has nothing to run: `status`, unless the whole behaviour
// would end with it. It then waits for something to become willing.
int32_t fsb_give_up(const fsmbot_context *context, int32_t status);

// The behaviour inside a wrapper or a DispatcherPassThrough is its last child.
bool fsb_is_wrapper(const fsb_node *node);

// Takes the next of the words that ';' parts, and moves `*list` on. False past the last.
bool fsb_next_word(const char **list, const char **word, size_t *length);

// watchers.c. The first fills the behaviour's `watchers`.
void fsb_list_watchers(fsmbot_builder *builder);
// Whether two slots are one entry, or equal literals.
bool fsb_is_same_operand(const fsmbot_behaviour *behaviour, uint32_t first, uint32_t second);

// shadows.c. Warns of each branch that a higher one keeps from ever starting.
void fsb_check_shadows(fsmbot_builder *builder);

#endif
