// The decorators that pass on or change their child's status, and those that decide whether it runs
// at all.
//
// Each leaves its child idle once that has ended. SubTree is among them because at run time it only
// ticks its child: the builder has already given the subtree's keys their slots.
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

bool fsb_is_finished_run_once(fsmbot_context *context, const fsb_node *node) {
    return node->action->step == step_run_once &&
           ((const run_once_state *)fsb_node_state(context, node))->has_run;
}

static void persist_run_once(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    run_once_state *once = state;
    (void)context;
    fsmbot_archive_flag(archive, "hasRun", &once->has_run);
    FSB_ARCHIVE_INTEGER(archive, "result", once->result, FSMBOT_RUNNING, FSB_SKIPPED_UNCHANGED);
}

enum { IF, ELSE };

static int32_t step_precondition(fsmbot_context *context, void *state) {
    bool *is_open = state;
    if (*is_open || fsb_test_script(context, context->node, fsb_slot(context, IF)))
        return fsb_tick_guarded(context, is_open);
    return fsb_need_status(context, ELSE);
}

static void check_precondition(fsmbot_builder *builder) {
    fsb_check_status_literal(builder, ELSE);
}

static const fsmbot_port run_once_ports[] = {
    FSB_INPUT("then_skip", FSMBOT_BOOL, 0, "true",
              "If it is true, the node is skipped once its child has ended. Otherwise it repeats "
              "the child's result."),
};
static const fsmbot_port precondition_ports[] = {
    FSB_INPUT("if", FSMBOT_TEXT, FSMBOT_PORT_REQUIRED | FSB_PORT_SCRIPT, NULL,
              "This [script](../behaviours/scripts.md) must be true for the child to start."),
    FSB_INPUT("else", FSMBOT_TEXT, 0, "FAILURE",
              "The node gives this status while the script is false. It is SUCCESS, FAILURE, "
              "RUNNING or SKIPPED."),
};

const fsb_node_type fsb_sub_tree_node = {
    .action = {FSB_NODE(
        "SubTree", FSMBOT_KIND_DECORATOR, FSB_ACTION_TIDY | FSB_ACTION_SUBTREE, step_subtree,
        "It runs another tree, whose name is the attribute `ID`. That tree has [entries of its "
        "own](../behaviours/trees.md).\n"
        "Any other attribute sets one of those entries. `speed=\"2\"` gives the entry a value, and "
        "`goal=\"{target}\"` joins it to an entry of the parent. With `_autoremap=\"true\"`, the "
        "remaining entries are joined to the parent's entries of the same names, except those that "
        "begin with `_`.\n"
        "success: The other tree has succeeded.\n"
        "failure: The other tree has failed.\n"
        "skipped: The other tree was skipped.")}};

const fsb_node_type fsb_inverter_node = {
    .action = {FSB_DECORATOR("Inverter", step_inverter,
                             "It runs its child, and gives the opposite result.\n"
                             "success: The child has failed.\n"
                             "failure: The child has succeeded.\n"
                             "skipped: The child was skipped.")}};

const fsb_node_type fsb_force_success_node = {
    .action = {FSB_DECORATOR("ForceSuccess", step_force,
                             "It runs its child, and succeeds even if the child fails.\n"
                             "success: The child has succeeded or failed.\n"
                             "skipped: The child was skipped."),
               .data = (void *)&fsb_success}};

const fsb_node_type fsb_force_failure_node = {
    .action = {FSB_DECORATOR("ForceFailure", step_force,
                             "It runs its child, and fails even if the child succeeds.\n"
                             "failure: The child has succeeded or failed.\n"
                             "skipped: The child was skipped."),
               .data = (void *)&fsb_failure}};

const fsb_node_type fsb_keep_running_until_failure_node = {
    .action = {FSB_DECORATOR("KeepRunningUntilFailure", step_keep_running,
                             "It runs its child again and again, until the child fails.\n"
                             "failure: The child has failed.")}};

const fsb_node_type fsb_run_once_node = {
    .action = {
        FSB_DECORATOR(
            "RunOnce", step_run_once,
            "It runs its child until that has succeeded or failed once, and never runs it again.\n"
            "success: The child has succeeded.\n"
            "failure: The child has failed.\n"
            "skipped: The child has ended before and `then_skip` is true, or the child was "
            "skipped."),
        FSB_PORTS(run_once_ports), FSB_KEPT(run_once_state), .persist = persist_run_once}};

const fsb_node_type fsb_precondition_node = {
    .action = {FSB_DECORATOR("Precondition", step_precondition,
                             "It starts its child only if a script is true. The script is not "
                             "tested while the child runs.\n"
                             "success: The child has succeeded.\n"
                             "failure: The child has failed or, by default, the script is false.\n"
                             "skipped: The child was skipped."),
               FSB_PORTS(precondition_ports), .state_size = sizeof(bool),
               .persist = fsb_persist_flag},
    .check = check_precondition};
