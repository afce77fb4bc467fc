// A built-in node of a tree. Compiled behaviours include this, so it is installed with the core.
#ifndef FSB_NODE_TYPE_H
#define FSB_NODE_TYPE_H

#include <fsmbot/behaviour.h>

typedef struct fsb_node_type {
    fsmbot_action action;
    uint32_t least_children, max_children;  // Of a control; 0 for any number.
    void (*check)(fsmbot_builder *builder); // Of the open node's literals.

    // For priority lists. See fsb_is_child_willing().
    bool (*is_willing)(fsmbot_context *context, void *state);
    // Whether the open node is to be a watcher; see `next_watcher`.
    bool (*is_watcher)(const fsmbot_builder *builder);
    const char *condition_key; // The key whose value is its first child, if not "condition".
    bool is_test;              // A call of its step gives success or failure, and is all it needs.
} fsb_node_type;

#endif
