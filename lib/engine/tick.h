// Ticking and resetting the children of a tree's node.
#ifndef FSB_TICK_H
#define FSB_TICK_H

#include "actions/standard/persist.h"
#include "engine/activity.h"

#include <fsmbot/tree.h>

// A parent sees FSMBOT_SKIPPED for each of these, and after that one the node is idle. These are
// for the standard nodes, which as in BehaviorTree.CPP count as running from when they tick a
// child, or else stay as they were.
enum { FSB_SKIPPED_RUNNING = FSMBOT_SKIPPED + 1, FSB_SKIPPED_UNCHANGED };

static inline void fsb_set_status(fsmbot_context *context, uint32_t link, int32_t status) {
    context->statuses[link] = (uint8_t)(status - FSMBOT_IDLE);
    if (status == FSMBOT_RUNNING)
        FSB_NOTIFY(context->observer, FSB_LINK_RUNS, .whole = link);
}

static inline int32_t fsb_child_status(const fsmbot_context *context, const fsb_node *parent,
                                       uint32_t child) {
    return fsb_status_at(context, parent->detail + child);
}

static inline bool fsb_has_ended(int32_t status) {
    return status == FSMBOT_SUCCESS || status == FSMBOT_FAILURE;
}

int32_t fsb_tick_in_full(fsmbot_context *context, uint32_t link);
// Records what a node's step returned, and gives the status that its parent sees.
int32_t fsb_settle(fsmbot_context *context, uint32_t link, int32_t result);
void fsb_halt_link(fsmbot_context *context, uint32_t link);

// Once the context has failed it ticks nothing and gives FSMBOT_RUNNING, so that the parents
// unwind.
static inline int32_t fsb_tick_child(fsmbot_context *context, const fsb_node *parent,
                                     uint32_t child) {
    const uint32_t link = parent->detail + child;
    const fsb_node *node = &context->nodes[context->links[link]];
    int32_t status;
    if (!node->is_plain || context->status != FSMBOT_OK) {
        status = fsb_tick_in_full(context, link);
    } else {
        context->node = node;
        status = node->action->step(context, fsb_node_state(context, node));
        if (FSB_RARELY(!fsb_has_ended(status)))
            status = fsb_settle(context, link, status);
        else
            fsb_set_status(context, link, status);
    }
    context->node = parent;
    return status;
}

static inline void fsb_reset_child(fsmbot_context *context, const fsb_node *parent,
                                   uint32_t child) {
    if (FSB_RARELY(fsb_child_status(context, parent, child) == FSMBOT_RUNNING))
        fsb_halt_link(context, parent->detail + child);
    fsb_set_status(context, parent->detail + child, FSMBOT_IDLE);
}

static inline void fsb_reset_children(fsmbot_context *context, const fsb_node *parent) {
    uint8_t *const statuses = context->statuses;
    for (uint32_t link = parent->detail, end = link + parent->child_count; link < end; link++) {
        if (FSB_RARELY(statuses[link] == FSMBOT_RUNNING - FSMBOT_IDLE))
            fsb_halt_link(context, link);
        statuses[link] = 0;
    }
}

// Ticks the calling decorator's child, which is idle again once it has ended.
int32_t fsb_tick_only_child(fsmbot_context *context);

// Whatever may tick a child again and again within one step calls this before each tick. Past the
// step's limit it fails the context, so that the tick gives FSMBOT_RUNNING.
void fsb_spend_work(fsmbot_context *context, uint32_t child);

static inline int32_t fsb_yield(fsmbot_context *context) {
    context->wake_ms = context->now_ms;
    return FSMBOT_RUNNING;
}

// The root of a tree.
extern const fsmbot_action fsb_tree_action;

#endif
