// The controls that tick their children in order: sequences, fallbacks and TryCatch.
//
// A fallback is a sequence with success and failure swapped, so both take the status that lets them
// go on as `onward`. The reactive ones start at the first child in each tick, and the others keep a
// cursor. At most one child runs at a time.
#include "actions/standard/nodes.h"

static int32_t step_sequence(fsmbot_context *context, void *state) {
    return fsb_step_in_order(context, state, FSMBOT_SUCCESS, false);
}

static int32_t step_fallback(fsmbot_context *context, void *state) {
    return fsb_step_in_order(context, state, FSMBOT_FAILURE, false);
}

static int32_t step_async(fsmbot_context *context, void *state) {
    return fsb_step_in_order(context, state, fsb_status_of_type(context->node), true);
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
    const int32_t status = fsb_advance(context, cursor, node->child_count, FSMBOT_SUCCESS, true);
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
    FSB_ASSERT(node->child_count >= 2);
    const uint32_t last = node->child_count - 1;
    fsb_cursor *cursor = state;
    int32_t status = FSMBOT_FAILURE;
    if (cursor->child != last) {
        status = fsb_advance(context, cursor, last, FSMBOT_SUCCESS, false);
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

static const fsmbot_port try_catch_ports[] = {
    FSB_INPUT(
        "catch_on_halt", FSMBOT_BOOL, 0, "false",
        "If it is true, halting the node before it has failed also ticks the last child once."),
};

#define WITH_CURSOR FSB_KEPT(fsb_cursor), .persist = fsb_persist_cursor, .halt = rewind_cursor

const fsb_node_type fsb_sequence_node = {
    .action = {FSB_CONTROL("Sequence", step_sequence,
                           "It runs its children in order, for as long as they succeed. Each tick "
                           "goes on from the child that is running.\n"
                           "success: Every child has succeeded or was skipped.\n"
                           "failure: A child has failed.\n"
                           "skipped: Every child was skipped."),
               WITH_CURSOR}};

const fsb_node_type fsb_fallback_node = {
    .action = {FSB_CONTROL("Fallback", step_fallback,
                           "It tries its children in order, until one succeeds. Each tick goes on "
                           "from the child that is running.\n"
                           "success: A child has succeeded.\n"
                           "failure: Every child has failed or was skipped.\n"
                           "skipped: Every child was skipped."),
               WITH_CURSOR}};

const fsb_node_type fsb_async_sequence_node = {
    .action = {
        FSB_CONTROL("AsyncSequence", step_async,
                    "It is a [Sequence](#sequence) that yields after a child that succeeded in its "
                    "first tick. So a parent can interrupt it between any two children.\n"
                    "success: Every child has succeeded or was skipped.\n"
                    "failure: A child has failed.\n"
                    "skipped: Every child was skipped."),
        WITH_CURSOR, .data = (void *)&fsb_success}};

const fsb_node_type fsb_async_fallback_node = {
    .action = {
        FSB_CONTROL("AsyncFallback", step_async,
                    "It is a [Fallback](#fallback) that yields after a child that failed in its "
                    "first tick. So a parent can interrupt it between any two children.\n"
                    "success: A child has succeeded.\n"
                    "failure: Every child has failed or was skipped.\n"
                    "skipped: Every child was skipped."),
        WITH_CURSOR, .data = (void *)&fsb_failure}};

const fsb_node_type fsb_sequence_with_memory_node = {
    .action = {
        FSB_CONTROL("SequenceWithMemory", step_with_memory,
                    "It is an [AsyncSequence](#asyncsequence) that keeps its place after a failure "
                    "or a halt. The children that have succeeded do not run again until the whole "
                    "sequence has succeeded. Its older name, SequenceStar, is accepted too.\n"
                    "success: Every child has succeeded or was skipped.\n"
                    "failure: A child has failed.\n"
                    "skipped: Every child was skipped."),
        FSB_KEPT(fsb_cursor), .persist = fsb_persist_cursor, .halt = forget_skips}};

const fsb_node_type fsb_reactive_sequence_node = {
    .action = {FSB_CONTROL("ReactiveSequence", step_reactive_sequence,
                           "It is a [Sequence](#sequence) that starts at its first child in each "
                           "tick, so it tests its earlier children again while a later one runs. "
                           "If an earlier child fails or starts to run, the later one is halted.\n"
                           "success: Every child has succeeded or was skipped.\n"
                           "failure: A child has failed.\n"
                           "skipped: Every child was skipped.")}};

const fsb_node_type fsb_reactive_fallback_node = {
    .action = {
        FSB_CONTROL("ReactiveFallback", step_reactive_fallback,
                    "It is a [Fallback](#fallback) that starts at its first child in each tick, so "
                    "it tries its earlier children again while a later one runs. If an earlier "
                    "child succeeds or starts to run, the later one is halted.\n"
                    "success: A child has succeeded.\n"
                    "failure: Every child has failed or was skipped.\n"
                    "skipped: Every child was skipped.")}};

const fsb_node_type fsb_try_catch_node = {
    .action =
        {FSB_CONTROL(
             "TryCatch", step_try_catch,
             "It runs all but its last child as a [Sequence](#sequence). If one of those fails, it "
             "runs the last child to clean up.\n"
             "success: Every child before the last has succeeded or was skipped.\n"
             "failure: One of those has failed, and the last child has ended with any result.\n"
             "skipped: Every child before the last was skipped."),
         FSB_PORTS(try_catch_ports), .state_size = sizeof(fsb_cursor),
         .persist = fsb_persist_cursor, .halt = halt_try_catch},
    .least_children = 2};
