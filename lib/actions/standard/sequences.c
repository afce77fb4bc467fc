// The controls that tick their children in order: sequences, fallbacks and TryCatch.
#include "actions/standard/nodes.h"

// Ticks children before `end` from the cursor on, for as long as they give `onward` or are
// skipped. Returns `onward`, or FSMBOT_SKIPPED if all were, once it is past them.
static inline int32_t advance(fsmbot_context *context, fsb_cursor *cursor, uint32_t end,
                              int32_t onward, bool yields) {
    const fsb_node *node = context->node;
    for (uint32_t child = cursor->child; child < end; child++) {
        const bool is_fresh = yields && fsb_child_status(context, node, child) == FSMBOT_IDLE;
        const int32_t status = fsb_tick_child(context, node, child);
        if (status == FSMBOT_SKIPPED) {
            cursor->skipped++;
        } else if (status != onward) {
            cursor->child = child;
            return status;
        } else if (is_fresh && child + 1 < end) {
            cursor->child = child + 1;
            return fsb_yield(context);
        }
    }
    return cursor->skipped == end ? FSMBOT_SKIPPED : onward;
}

static inline int32_t step_in_order(fsmbot_context *context, fsb_cursor *cursor, int32_t onward,
                                    bool yields) {
    const fsb_node *node = context->node;
    const int32_t status = advance(context, cursor, node->child_count, onward, yields);
    if (status == FSMBOT_RUNNING)
        return status;
    *cursor = (fsb_cursor){0};
    fsb_reset_children(context, node);
    return fsb_pass_on(status);
}

int32_t fsb_step_sequence(fsmbot_context *context, void *state) {
    return step_in_order(context, state, FSMBOT_SUCCESS, false);
}

static int32_t step_fallback(fsmbot_context *context, void *state) {
    return step_in_order(context, state, FSMBOT_FAILURE, false);
}

static int32_t step_async(fsmbot_context *context, void *state) {
    return step_in_order(context, state, fsb_status_of_type(context->node), true);
}

static void rewind_cursor(fsmbot_context *context, void *state) {
    (void)context;
    *(fsb_cursor *)state = (fsb_cursor){0};
}

static void forget_skips(fsmbot_context *context, void *state) {
    (void)context;
    ((fsb_cursor *)state)->skipped = 0;
}

static int32_t step_with_memory(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    fsb_cursor *cursor = state;
    const int32_t status = advance(context, cursor, node->child_count, FSMBOT_SUCCESS, true);
    if (status == FSMBOT_RUNNING)
        return status;
    *cursor = (fsb_cursor){.child = status == FSMBOT_FAILURE ? cursor->child : 0};
    for (uint32_t child = cursor->child; child < node->child_count; child++)
        fsb_reset_child(context, node, child);
    return fsb_pass_on(status);
}

static inline int32_t step_reactive(fsmbot_context *context, int32_t onward) {
    const fsb_node *node = context->node;
    int32_t result = FSB_SKIPPED_RUNNING;
    for (uint32_t child = 0; child < node->child_count; child++) {
        const int32_t status = fsb_tick_child(context, node, child);
        if (FSB_RARELY(status == FSMBOT_RUNNING)) {
            for (uint32_t other = 0; other < node->child_count; other++)
                if (other != child)
                    fsb_reset_child(context, node, other);
            return status;
        }
        if (FSB_RARELY(status == FSMBOT_SKIPPED)) {
            fsb_reset_child(context, node, child);
            continue;
        }
        result = status;
        if (status != onward)
            break;
    }
    fsb_reset_children(context, node);
    return result;
}

static int32_t step_reactive_sequence(fsmbot_context *context, void *state) {
    (void)state;
    return step_reactive(context, FSMBOT_SUCCESS);
}

static int32_t step_reactive_fallback(fsmbot_context *context, void *state) {
    (void)state;
    return step_reactive(context, FSMBOT_FAILURE);
}

// In the catch phase the cursor is on the last child.
static int32_t step_try_catch(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    const uint32_t last = node->child_count - 1;
    fsb_cursor *cursor = state;
    int32_t status = FSMBOT_FAILURE;
    if (cursor->child != last) {
        status = advance(context, cursor, last, FSMBOT_SUCCESS, false);
        if (status == FSMBOT_RUNNING)
            return status;
        fsb_reset_children(context, node);
    }
    if (status == FSMBOT_FAILURE) {
        cursor->child = last;
        if (fsb_tick_child(context, node, last) == FSMBOT_RUNNING)
            return FSMBOT_RUNNING;
        fsb_reset_children(context, node);
    }
    *cursor = (fsb_cursor){0};
    return fsb_pass_on(status);
}

static void halt_try_catch(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    const uint32_t last = node->child_count - 1;
    if (((fsb_cursor *)state)->child == last || !fsb_need_flag(context, 0))
        return;
    for (uint32_t child = 0; child < last; child++)
        fsb_reset_child(context, node, child);
    fsb_tick_child(context, node, last);
}

static const fsmbot_port try_catch_ports[] = {FSB_INPUT("catch_on_halt", FSMBOT_BOOL, "false")};

#define WITH_CURSOR FSB_KEPT(fsb_cursor), .persist = fsb_persist_cursor, .halt = rewind_cursor

const fsb_node_type fsb_sequences[] = {
    {.action = {FSB_CONTROL("Sequence", fsb_step_sequence), WITH_CURSOR}},
    {.action = {FSB_CONTROL("Fallback", step_fallback), WITH_CURSOR}},
    {.action = {FSB_CONTROL("AsyncSequence", step_async), WITH_CURSOR,
                .data = (void *)&fsb_success}},
    {.action = {FSB_CONTROL("AsyncFallback", step_async), WITH_CURSOR,
                .data = (void *)&fsb_failure}},
    {.action = {FSB_CONTROL("SequenceWithMemory", step_with_memory), FSB_KEPT(fsb_cursor),
                .persist = fsb_persist_cursor, .halt = forget_skips}},
    {.action = {FSB_CONTROL("ReactiveSequence", step_reactive_sequence)}},
    {.action = {FSB_CONTROL("ReactiveFallback", step_reactive_fallback)}},
    {.action = {FSB_CONTROL("TryCatch", step_try_catch), FSB_PORTS(try_catch_ports),
                .state_size = sizeof(fsb_cursor), .persist = fsb_persist_cursor,
                .halt = halt_try_catch},
     .least_children = 2},
    FSB_LAST_NODE};
