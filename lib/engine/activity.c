#include "engine/activity.h"

#include "engine/machine.h"

uint32_t fsb_link_to(const fsmbot_context *context, uint32_t node) {
    const fsb_node *parent = &context->nodes[context->nodes[node].parent];
    uint32_t low = parent->detail, high = low + parent->child_count - 1;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (context->links[middle] < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_chosen(const fsmbot_context *context, uint32_t node) {
    if (context->nodes[node].in_tree)
        return fsb_status_at(context, fsb_link_to(context, node)) == FSMBOT_RUNNING;
    const fsb_machine_state *m =
        fsb_node_state(context, &context->nodes[context->nodes[node].parent]);
    return context->behaviour->states.items[m->current].node == node;
}

bool fsb_node_is_active(const fsmbot_context *context, uint32_t node) {
    for (; context->nodes[node].parent != FSB_NONE; node = context->nodes[node].parent)
        if (!is_chosen(context, node))
            return false;
    return context->is_started;
}
