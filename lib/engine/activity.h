// Which nodes are at work.
#ifndef FSB_ENGINE_ACTIVITY_H
#define FSB_ENGINE_ACTIVITY_H

#include "engine/context.h"

// A status is kept as its distance from FSMBOT_IDLE, so that zeroed memory is idle.
static inline int32_t fsb_status_at(const fsmbot_context *context, uint32_t link) {
    return context->statuses[link] + FSMBOT_IDLE;
}

// The link that leads to a node of a tree.
uint32_t fsb_link_to(const fsmbot_context *context, uint32_t node);

// Whether it and each node above it is a current state or a running node of a tree.
bool fsb_node_is_active(const fsmbot_context *context, uint32_t node);

#endif
