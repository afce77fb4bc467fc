#include "actions/priority/dispatch.h"

bool fsb_tick_as_condition(fsmbot_context *context, const fsb_node *parent, uint32_t child) {
    const int32_t status = fsb_tick_child(context, parent, child);
    fsb_reset_child(context, parent, child);
    return status == FSMBOT_SUCCESS;
}

bool fsb_watch_child(fsmbot_context *context, uint32_t child) {
    // A watcher beneath has had its turn, and must only give its result.
    context->is_watching = false;
    const bool holds = fsb_child_holds(context, context->node, child);
    context->is_watching = true;
    return holds;
}

bool fsb_is_child_willing(fsmbot_context *context, const fsb_node *parent, uint32_t child) {
    const fsb_node *node = fsb_child(context, parent, child);
    const fsb_node_type *type = fsb_type_of(node);
    bool is_willing = true;
    context->node = node;
    if (type && type->is_willing)
        is_willing = type->is_willing(context, fsb_node_state(context, node));
    else if (node->action->kind == FSMBOT_KIND_DECORATOR)
        is_willing = fsb_is_child_willing(context, node, 0);
    context->node = parent;
    return is_willing;
}

int32_t fsb_run_child(fsmbot_context *context, uint32_t child) {
    const fsb_node *parent = context->node;
    const int32_t status = fsb_tick_child(context, parent, child);
    if (status != FSMBOT_RUNNING)
        fsb_reset_child(context, parent, child);
    return status;
}

bool fsb_is_wrapper(const fsb_node *node) {
    for (const fsb_node_type *type = fsb_wrappers; type->action.name; type++)
        if (node->action == &type->action)
            return true;
    return FSB_IS(node, fsb_dispatchers, FSB_PASS_THROUGH);
}

int32_t fsb_give_up(const fsmbot_context *context, int32_t status) {
    const fsb_node *above = &context->nodes[context->node->parent];
    while (fsb_is_wrapper(above))
        above = &context->nodes[above->parent];
    return above->parent == FSB_NONE ? FSMBOT_RUNNING : status;
}

bool fsb_next_word(const char **list, const char **word, size_t *length) {
    *word = *list + strspn(*list, "; ");
    *length = strcspn(*word, ";");
    *list = *word + *length;
    while (*length > 0 && (*word)[*length - 1] == ' ')
        --*length;
    return *length > 0;
}
