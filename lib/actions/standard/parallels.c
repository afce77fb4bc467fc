// The controls that keep several children running, by ticking each in turn within one step.
//
// A child that has ended keeps its status until the control ends, and is not ticked again. So the
// tally in the control's state counts each child at most once.
#include "actions/standard/nodes.h"

#include "builder/builder.h"

typedef struct tally {
    uint32_t successes, failures;
} tally;

#define TOO_MANY "'%s' is %.0f, but there are only %u children"

// A negative count is taken from the number of children.
static uint32_t count_in(fsmbot_context *context, size_t port, bool *is_relative) {
    const fsb_node *node = context->node;
    const double count = fsmbot_context_number(context, port);
    *is_relative = count < 0;
    if (count > node->child_count)
        fsb_fail(context, FSMBOT_E_BEHAVIOUR, node, "out-of-range", TOO_MANY,
                 node->action->ports[port].name, count, (unsigned)node->child_count);
    return (uint32_t)(count >= 0                          ? count
                      : count + node->child_count + 1 > 0 ? count + node->child_count + 1
                                                          : 0);
}

static void check_counts(fsmbot_builder *builder) {
    const fsb_node *node = fsb_open_node(builder);
    for (size_t port = 0; port < node->action->port_count; port++) {
        const fsmbot_value count = fsb_literal(builder, port);
        if (count.type == FSMBOT_NUMBER && count.as.number > node->child_count &&
            node->child_count > 0)
            FSB_ERROR(&builder->reporter, node->location, "out-of-range", TOO_MANY,
                      node->action->ports[port].name, count.as.number, (unsigned)node->child_count);
    }
}

// Returns whether the child was skipped.
static bool tick_unless_ended(fsmbot_context *context, uint32_t child, tally *ended) {
    if (fsb_has_ended(fsb_child_status(context, context->node, child)))
        return false;
    const int32_t status = fsb_tick_child(context, context->node, child);
    ended->successes += status == FSMBOT_SUCCESS;
    ended->failures += status == FSMBOT_FAILURE;
    return status == FSMBOT_SKIPPED;
}

static int32_t finish(fsmbot_context *context, int32_t status) {
    fsb_reset_children(context, context->node);
    return status;
}

// Whether a node that was just skipped will be for as long as the tree lasts. An entry may change
// at any time, so a guard that reads one gives no such promise.
static bool stays_skipped(fsmbot_context *context, const fsb_node *parent, uint32_t child) {
    const fsb_node *node = fsb_child(context, parent, child);
    for (int hook = FSB_FAILURE_IF; hook <= FSB_WHILE && node->hooks; hook++) {
        const uint32_t guard = context->behaviour->hooks.items[node->hooks - 1].programs[hook];
        double value;
        if (guard == FSB_EMPTY_PROGRAM)
            continue;
        if (!fsb_is_constant_script(context->store.bytecode, guard, &value))
            return false;
        if (hook == FSB_SKIP_IF ? value != 0 : hook == FSB_WHILE && value == 0)
            return true;
    }
    if (fsb_is_finished_run_once(context, node))
        return true;
    for (uint32_t i = 0; i < node->child_count; i++)
        if (!stays_skipped(context, node, i))
            return false;
    return node->child_count > 0 && node->action->port_count == 0 && fsb_type_of(node);
}

static uint32_t count_lost_to_skips(fsmbot_context *context) {
    const fsb_node *node = context->node;
    uint32_t lost = 0;
    for (uint32_t child = 0; child < node->child_count; child++)
        lost += !fsb_has_ended(fsb_child_status(context, node, child)) &&
                stays_skipped(context, node, child);
    return lost;
}

enum { SUCCESS_COUNT, FAILURE_COUNT };

static int32_t step_parallel(fsmbot_context *context, void *state) {
    const uint32_t count = context->node->child_count;
    tally *ended = state;
    bool counts_skips, is_relative;
    const uint32_t to_succeed = count_in(context, SUCCESS_COUNT, &counts_skips),
                   to_fail = count_in(context, FAILURE_COUNT, &is_relative);
    const uint32_t unfinished = count - ended->successes - ended->failures;
    uint32_t skipped = 0;
    for (uint32_t child = 0; child < count; child++) {
        skipped += tick_unless_ended(context, child, ended);
        if (ended->successes + (counts_skips ? skipped : 0) >= to_succeed)
            return finish(context, FSMBOT_SUCCESS);
        if (ended->failures == to_fail || count - ended->failures < to_succeed)
            return finish(context, FSMBOT_FAILURE);
    }
    if (skipped == count)
        return FSB_SKIPPED_RUNNING;
    // BehaviorTree.CPP would wait for ever.
    if (skipped == unfinished &&
        count - ended->failures - count_lost_to_skips(context) < to_succeed)
        return finish(context, FSMBOT_FAILURE);
    return FSMBOT_RUNNING;
}

static int32_t step_parallel_all(fsmbot_context *context, void *state) {
    const uint32_t count = context->node->child_count;
    tally *ended = state;
    bool is_relative;
    const uint32_t to_fail = count_in(context, 0, &is_relative);
    uint32_t skipped = 0;
    for (uint32_t child = 0; child < count; child++)
        skipped += tick_unless_ended(context, child, ended);
    if (skipped == count)
        return FSB_SKIPPED_RUNNING;
    if (ended->successes + ended->failures + skipped < count)
        return FSMBOT_RUNNING;
    return finish(context, ended->failures >= to_fail ? FSMBOT_FAILURE : FSMBOT_SUCCESS);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    tally *ended = state;
    FSB_ARCHIVE_INTEGER(archive, "successes", ended->successes, 0, context->node->child_count);
    FSB_ARCHIVE_INTEGER(archive, "failures", ended->failures, 0, context->node->child_count);
}

static const fsmbot_port parallel_ports[] = {
    FSB_QUANTITY("success_count", FSMBOT_PORT_INTEGER, "-1", INT32_MIN, INT32_MAX, "count",
                 "The node succeeds when this many children have succeeded. -1 means all of them, "
                 "-2 all but one, and so on."),
    FSB_QUANTITY("failure_count", FSMBOT_PORT_INTEGER, "1", INT32_MIN, INT32_MAX, "count",
                 "The node fails when this many children have failed. -1 means all of them, -2 all "
                 "but one, and so on."),
};
static const fsmbot_port parallel_all_ports[] = {
    FSB_QUANTITY("max_failures", FSMBOT_PORT_INTEGER, "1", INT32_MIN, INT32_MAX, "count",
                 "The node fails if at least this many children have failed. -1 means all of them, "
                 "-2 all but one, and so on."),
};

// Version 3 had other names for the counts.
static const char *port_for(const char *attribute) {
    if (strcmp(attribute, "threshold") == 0 || strcmp(attribute, "success_threshold") == 0)
        return parallel_ports[SUCCESS_COUNT].name;
    return strcmp(attribute, "failure_threshold") == 0 ? parallel_ports[FAILURE_COUNT].name
                                                       : attribute;
}

// The oldest Parallel fails only when its `threshold` is out of reach.
static void before_attribute(fsmbot_builder *builder, const char *attribute) {
    if (strcmp(attribute, "threshold") == 0 &&
        fsb_port_slot(builder->behaviour, fsb_open_node(builder), FAILURE_COUNT) == FSB_NONE)
        fsb_bind_port(builder, FAILURE_COUNT, fsmbot_number(-1));
}

const fsb_node_type fsb_parallel_node = {
    .action =
        {FSB_CONTROL(
             "Parallel", step_parallel,
             "It runs its children together until enough of them have succeeded or failed, and "
             "then halts the rest. Each tick goes to every child that has not ended.\n"
             "With a negative `success_count`, a skipped child counts as a success. Otherwise the "
             "node waits for a skipped child that it needs, unless that child can never run.\n"
             "The older names `success_threshold` and `failure_threshold` are accepted for the two "
             "ports. So is `threshold`, with which the node fails only when that many successes "
             "are out of reach.\n"
             "success: `success_count` children have succeeded.\n"
             "failure: `failure_count` children have failed, or too few are left to succeed.\n"
             "skipped: Every child was skipped."),
         FSB_PORTS(parallel_ports), .state_size = sizeof(tally), .persist = persist},
    .port_for = port_for,
    .before_attribute = before_attribute,
    .check = check_counts};

const fsb_node_type fsb_parallel_all_node = {
    .action = {FSB_CONTROL("ParallelAll", step_parallel_all,
                           "It runs its children together until all of them have ended or are "
                           "skipped. It halts none of them.\n"
                           "success: Fewer than `max_failures` children have failed.\n"
                           "failure: At least `max_failures` children have failed.\n"
                           "skipped: Every child was skipped."),
               FSB_PORTS(parallel_all_ports), .state_size = sizeof(tally), .persist = persist},
    .check = check_counts};
