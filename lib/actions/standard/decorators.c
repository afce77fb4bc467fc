// The decorators that change a child's status or guard it.
#include "actions/standard/nodes.h"

static int32_t step_subtree(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_pass_on(fsb_tick_only_child(context));
}

static int32_t step_inverter(fsmbot_context *context, void *state) {
    const int32_t status = step_subtree(context, state);
    return status == FSMBOT_SUCCESS   ? FSMBOT_FAILURE
           : status == FSMBOT_FAILURE ? FSMBOT_SUCCESS
                                      : status;
}

static int32_t step_force(fsmbot_context *context, void *state) {
    const int32_t status = step_subtree(context, state);
    return fsb_has_ended(status) ? fsb_status_of_type(context->node) : status;
}

static int32_t step_keep_running(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_tick_only_child(context) == FSMBOT_FAILURE ? FSMBOT_FAILURE : FSMBOT_RUNNING;
}

typedef struct run_once_state {
    bool has_run;
    int32_t result;
} run_once_state;

static int32_t step_run_once(fsmbot_context *context, void *state) {
    run_once_state *once = state;
    if (once->has_run)
        return fsb_need_flag(context, 0) ? FSB_SKIPPED_UNCHANGED : once->result;
    once->result = step_subtree(context, NULL);
    once->has_run = fsb_has_ended(once->result);
    return once->result;
}

bool fsb_has_had_its_run(fsmbot_context *context, const fsb_node *node) {
    return node->action->step == step_run_once &&
           ((const run_once_state *)fsb_node_state(context, node))->has_run;
}

static void persist_run_once(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    run_once_state *once = state;
    (void)context;
    fsmbot_archive_flag(archive, "hasRun", &once->has_run);
    FSB_ARCHIVE_INTEGER(archive, "result", once->result, FSMBOT_RUNNING, FSB_SKIPPED_UNCHANGED);
}

// A guard is not tested again while its child runs.
static int32_t tick_guarded(fsmbot_context *context, bool *is_open) {
    const int32_t status = fsb_tick_only_child(context);
    *is_open = status == FSMBOT_RUNNING;
    return status == FSMBOT_SKIPPED ? FSB_SKIPPED_UNCHANGED : status;
}

enum { IF, ELSE };

static int32_t step_precondition(fsmbot_context *context, void *state) {
    bool *is_open = state;
    if (*is_open || fsb_test_script(context, context->node, fsb_slot(context, IF)))
        return tick_guarded(context, is_open);
    return fsb_need_status(context, ELSE);
}

static void check_precondition(fsmbot_builder *builder) {
    fsb_check_status_literal(builder, ELSE);
}

typedef struct update_state {
    uint32_t seen_writes; // Kept.
    bool is_open;
} update_state;

static int32_t step_when_updated(fsmbot_context *context, void *state) {
    update_state *update = state;
    if (update->is_open || fsb_take_update(context, &update->seen_writes))
        return tick_guarded(context, &update->is_open);
    return fsb_status_of_type(context->node);
}

static void persist_update(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    update_state *update = state;
    (void)context;
    FSB_ARCHIVE_INTEGER(archive, "seenWrites", update->seen_writes, 0, UINT32_MAX);
    fsmbot_archive_flag(archive, "isOpen", &update->is_open);
}

static const fsmbot_port run_once_ports[] = {FSB_INPUT("then_skip", FSMBOT_BOOL, "true")};
static const fsmbot_port precondition_ports[] = {FSB_NEEDED("if", FSMBOT_TEXT, FSB_PORT_SCRIPT),
                                                 FSB_INPUT("else", FSMBOT_TEXT, "FAILURE")};
static const fsmbot_port update_ports[] = {FSB_NEEDED("entry", FSMBOT_UNSET, FSB_PORT_ENTRY)};

#define WHEN_UPDATED(name, otherwise)                                                              \
    {                                                                                              \
        .action = {                                                                                \
            FSB_DECORATOR(name, step_when_updated),                                                \
            FSB_PORTS(update_ports),                                                               \
            .state_size = sizeof(update_state),                                                    \
            .persist = persist_update,                                                             \
            .kept_size = sizeof(uint32_t),                                                         \
            .data = (void *)&(const int32_t){otherwise}                                            \
        }                                                                                          \
    }

const fsb_node_type fsb_decorators[] = {
    {.action = {FSB_NODE("SubTree", FSMBOT_KIND_DECORATOR, FSB_ACTION_TIDY | FSB_ACTION_SUBTREE,
                         step_subtree)}},
    {.action = {FSB_DECORATOR("Inverter", step_inverter)}},
    {.action = {FSB_DECORATOR("ForceSuccess", step_force), .data = (void *)&fsb_success}},
    {.action = {FSB_DECORATOR("ForceFailure", step_force), .data = (void *)&fsb_failure}},
    {.action = {FSB_DECORATOR("KeepRunningUntilFailure", step_keep_running)}},
    {.action = {FSB_DECORATOR("RunOnce", step_run_once), FSB_PORTS(run_once_ports),
                FSB_KEPT(run_once_state), .persist = persist_run_once}},
    {.action = {FSB_DECORATOR("Precondition", step_precondition), FSB_PORTS(precondition_ports),
                .state_size = sizeof(bool), .persist = fsb_persist_flag},
     .check = check_precondition},
    WHEN_UPDATED("SkipUnlessUpdated", FSB_SKIPPED_UNCHANGED),
    WHEN_UPDATED("WaitValueUpdate", FSMBOT_RUNNING),
    FSB_LAST_NODE};
