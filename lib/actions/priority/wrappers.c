// The nodes that a list puts around a behaviour, one for each key that any behaviour may have.
#include "actions/priority/dispatch.h"

static bool has_started(const fsmbot_context *context) {
    const fsb_node *node = context->node;
    return fsb_child_status(context, node, node->child_count - 1) == FSMBOT_RUNNING;
}

static int32_t step_weighted(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_run_child(context, 0);
}

// A Cooldown's state is the time from which it is willing again.
static void begin_cooldown(fsmbot_context *context, void *state) {
    fsb_reset_children(context, context->node);
    const double span = fsmbot_context_number(context, 0);
    *(int64_t *)state = span < 0 ? INT64_MAX : context->now_ms + (int64_t)span;
}

static bool has_cooled(fsmbot_context *context, void *state) {
    const int64_t ready_ms = *(int64_t *)state;
    if (context->now_ms < ready_ms)
        fsmbot_context_wake_at(context, ready_ms);
    return context->now_ms >= ready_ms && fsb_is_child_willing(context, context->node, 0);
}

static int32_t step_cooldown(fsmbot_context *context, void *state) {
    if (!has_started(context) && !has_cooled(context, state))
        return fsb_give_up(context, FSMBOT_FAILURE);
    const int32_t status = fsb_run_child(context, 0);
    if (status != FSMBOT_RUNNING)
        begin_cooldown(context, state);
    return status;
}

static void halt_cooldown(fsmbot_context *context, void *state) {
    if (has_started(context))
        begin_cooldown(context, state);
}

static void persist_cooldown(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    FSB_ARCHIVE_INTEGER(archive, "readyMs", *(int64_t *)state, 0, INT64_MAX);
}

static bool may_start(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_child_holds(context, context->node, FSB_CONDITION_CHILD) &&
           fsb_is_child_willing(context, context->node, FSB_GUARDED_CHILD);
}

static int32_t step_start_when(fsmbot_context *context, void *state) {
    (void)state;
    return has_started(context) || fsb_child_holds(context, context->node, FSB_CONDITION_CHILD)
               ? fsb_run_child(context, FSB_GUARDED_CHILD)
               : fsb_give_up(context, FSMBOT_FAILURE);
}

// The child is asked first: it is seldom willing, and the condition is then not tested at all.
static bool would_go_on(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_is_child_willing(context, context->node, FSB_GUARDED_CHILD) &&
           !fsb_child_holds(context, context->node, FSB_CONDITION_CHILD);
}

static int32_t step_cancel_when(fsmbot_context *context, void *state) {
    (void)state;
    if (!fsb_child_holds(context, context->node, FSB_CONDITION_CHILD))
        return fsb_run_child(context, FSB_GUARDED_CHILD);
    const bool had_started = has_started(context);
    fsb_reset_children(context, context->node);
    return had_started ? FSMBOT_FAILURE : fsb_give_up(context, FSMBOT_FAILURE);
}

static void lower_flag(fsmbot_context *context, void *state) {
    (void)state;
    fsb_reset_children(context, context->node);
    fsmbot_context_set(context, 0, fsmbot_bool(false));
}

static int32_t step_while_running(fsmbot_context *context, void *state) {
    if (!has_started(context))
        fsmbot_context_set(context, 0, fsmbot_bool(true));
    const int32_t status = fsb_run_child(context, 0);
    if (status != FSMBOT_RUNNING)
        lower_flag(context, state);
    return status;
}

static void check_flag(fsmbot_builder *builder) {
    fsb_note_entry_written(builder, 0);
}

static const fsmbot_port weighted_ports[] = {FSB_SPAN("weight", FSMBOT_PORT_REQUIRED, NULL, 1e-9)};
static const fsmbot_port cooldown_ports[] = {
    FSB_DURATION("cooldown_ms", FSMBOT_PORT_REQUIRED, NULL, -1)};
static const fsmbot_port flag_ports[] = {FSB_NEEDED("variable", FSMBOT_UNSET, FSB_PORT_ENTRY)};

const fsb_node_type fsb_wrappers[] = {
    [FSB_WEIGHTED] = {.action = {FSB_DECORATOR("Weighted", step_weighted),
                                 FSB_PORTS(weighted_ports)}},
    [FSB_COOLDOWN] = {.action = {FSB_DECORATOR("Cooldown", step_cooldown),
                                 FSB_PORTS(cooldown_ports), FSB_KEPT(int64_t),
                                 .halt = halt_cooldown, .persist = persist_cooldown},
                      .is_willing = has_cooled},
    [FSB_START_WHEN] = {.action = {FSB_CONTROL("StartWhen", step_start_when)},
                        .least_children = 2,
                        .max_children = 2,
                        .is_willing = may_start},
    [FSB_CANCEL_WHEN] = {.action = {FSB_CONTROL("CancelWhen", step_cancel_when)},
                         .least_children = 2,
                         .max_children = 2,
                         .is_willing = would_go_on},
    [FSB_WHILE_RUNNING] = {.action = {FSB_DECORATOR("WhileRunning", step_while_running),
                                      FSB_PORTS(flag_ports), .init = lower_flag,
                                      .halt = lower_flag},
                           .check = check_flag},
    FSB_LAST_NODE};
