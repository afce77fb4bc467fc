// What a host's control or decorator can ask.
#include "engine/tick.h"

size_t fsmbot_context_child_count(const fsmbot_context *context) {
    return context ? context->node->child_count : 0;
}

static bool has_child(fsmbot_context *context, size_t child) {
    if (!context)
        return false;
    if (child >= context->node->child_count)
        fsb_fail(context, FSMBOT_E_ARGUMENT, context->node, "bad-argument", "it has no child %u",
                 (unsigned)child);
    return child < context->node->child_count;
}

int32_t fsmbot_context_tick_child(fsmbot_context *context, size_t child) {
    if (!has_child(context, child))
        return FSMBOT_RUNNING;
    FSB_NOTIFY(context->observer, FSB_TICK_CHILD, .whole = (int64_t)child);
    fsb_spend_work(context, (uint32_t)child);
    const int32_t status = context->node->action->kind == FSMBOT_KIND_DECORATOR
                               ? fsb_tick_only_child(context)
                               : fsb_tick_child(context, context->node, (uint32_t)child);
    FSB_NOTIFY(context->observer, FSB_CHILD_RETURNS, .whole = status);
    return context->status == FSMBOT_OK ? status : FSMBOT_RUNNING;
}

void fsmbot_context_reset_child(fsmbot_context *context, size_t child) {
    if (!has_child(context, child))
        return;
    FSB_NOTIFY(context->observer, FSB_RESET_CHILD, .whole = (int64_t)child);
    fsb_reset_child(context, context->node, (uint32_t)child);
    FSB_NOTIFY(context->observer, FSB_CHILD_RETURNS, .whole = FSMBOT_IDLE);
}

void fsmbot_context_wake_at(fsmbot_context *context, int64_t time_ms) {
    if (context && time_ms < context->wake_ms)
        context->wake_ms = time_ms > context->now_ms ? time_ms : context->now_ms;
}
