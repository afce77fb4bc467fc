// The nodes that choose which child runs: IfThenElse, WhileDoElse, the switches, and the checks of
// an entry from version 3 of BehaviorTree.CPP.
//
// All but IfThenElse choose again in each tick, and halt the branch that they leave before they
// tick another.
#include "actions/standard/nodes.h"

#include "script/convert.h"

#include <math.h>

enum { CONDITION, THEN, ELSE };

static int32_t tick_condition(fsmbot_context *context, const fsb_node *node) {
    const int32_t status = fsb_tick_child(context, node, CONDITION);
    return status == FSMBOT_SKIPPED
               ? fsmbot_context_fail(context, "its condition was skipped, so no branch is chosen")
               : status;
}

static int32_t tick_branch(fsmbot_context *context, const fsb_node *node, uint32_t branch) {
    const int32_t status =
        branch < node->child_count ? fsb_tick_child(context, node, branch) : FSMBOT_FAILURE;
    if (status != FSMBOT_RUNNING)
        fsb_reset_children(context, node);
    return fsb_pass_on(status);
}

static int32_t step_if(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    uint32_t *branch = state;
    if (*branch == CONDITION) {
        const int32_t condition = tick_condition(context, node);
        if (condition == FSMBOT_RUNNING || (condition == FSMBOT_FAILURE && node->child_count == 2))
            return condition;
        *branch = condition == FSMBOT_SUCCESS ? THEN : ELSE;
    }
    const int32_t status = tick_branch(context, node, *branch);
    if (status != FSMBOT_RUNNING)
        *branch = CONDITION;
    return status;
}

static int32_t step_while(fsmbot_context *context, void *state) {
    (void)state;
    const fsb_node *node = context->node;
    const int32_t condition = tick_condition(context, node);
    if (condition == FSMBOT_RUNNING)
        return condition;
    const uint32_t other = condition == FSMBOT_SUCCESS ? ELSE : THEN;
    if (other < node->child_count)
        fsb_reset_child(context, node, other);
    return tick_branch(context, node, other == ELSE ? THEN : ELSE);
}

// Whether two ports are equal as text or as numbers. One that is unreadable equals nothing.
static bool are_equal(fsmbot_context *context, size_t first, size_t second) {
    char buffers[2][FSB_FIXED_TEXT_SIZE];
    const char *a = fsb_store_text(&context->store, fsb_slot(context, first), buffers[0]);
    const char *b = fsb_store_text(&context->store, fsb_slot(context, second), buffers[1]);
    double x, y;
    return a && b &&
           (strcmp(a, b) == 0 ||
            (fsb_parse_number(context->store.bytecode, a, &x) &&
             fsb_parse_number(context->store.bytecode, b, &y) && fabs(x - y) <= FSB_EPSILON));
}

// Its state is the running branch plus one.
static int32_t step_switch(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    uint32_t *running = state, branch = 0;
    FSB_ASSERT(node->child_count == node->action->port_count); // A case for each but the last.
    while (branch + 1 < node->child_count && !are_equal(context, 0, branch + 1))
        branch++;
    if (*running && *running != branch + 1)
        fsb_reset_child(context, node, *running - 1);
    const int32_t status = fsb_tick_child(context, node, branch);
    *running = status == FSMBOT_RUNNING ? branch + 1 : 0;
    if (fsb_has_ended(status))
        fsb_reset_children(context, node);
    return status == FSMBOT_SKIPPED ? FSB_SKIPPED_UNCHANGED : status;
}

static void persist_switch(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    FSB_ARCHIVE_INTEGER(archive, "running", *(uint32_t *)state, 0, context->node->child_count);
}

#define CASE(number)                                                                               \
    FSB_INPUT("case_" #number, FSMBOT_TEXT, 0, NULL,                                               \
              "Child " #number " runs if `variable` equals this.")

static const fsmbot_port switch_ports[] = {
    FSB_INPUT("variable", FSMBOT_TEXT, 0, NULL,
              "This value is compared with each case. They are equal if they are the same text or "
              "the same number."),
    CASE(1),
    CASE(2),
    CASE(3),
    CASE(4),
    CASE(5),
    CASE(6),
};

#define SWITCH(cases)                                                                              \
    {                                                                                              \
        .action = {FSB_CONTROL(                                                                    \
                       "Switch" #cases, step_switch,                                               \
                       "It compares `variable` with " #cases                                       \
                       " cases, and runs the child of the first case that is equal. If none is, "  \
                       "it runs its last child. It compares again in each tick, and halts a "      \
                       "child that no longer applies.\n" FSB_STATUSES_OF_CHILD),                   \
                   .ports = switch_ports, .port_count = (cases) + 1,                               \
                   .state_size = sizeof(uint32_t), .persist = persist_switch},                     \
        .least_children = (cases) + 1, .max_children = (cases) + 1                                 \
    }

const fsb_node_type fsb_switch2_node = SWITCH(2);
const fsb_node_type fsb_switch3_node = SWITCH(3);
const fsb_node_type fsb_switch4_node = SWITCH(4);
const fsb_node_type fsb_switch5_node = SWITCH(5);
const fsb_node_type fsb_switch6_node = SWITCH(6);

const fsb_node_type fsb_if_then_else_node = {
    .action =
        {FSB_CONTROL(
             "IfThenElse", step_if,
             "It runs its first child once, as a condition. If that succeeds it runs the second "
             "child, and otherwise the third. A condition that is skipped makes the run fail.\n"
             "success: The chosen child has succeeded.\n"
             "failure: The chosen child has failed, or the condition has failed and there is no "
             "third child.\n"
             "skipped: The chosen child was skipped."),
         .state_size = sizeof(uint32_t), .persist = fsb_persist_count},
    .least_children = 2,
    .max_children = 3};

const fsb_node_type fsb_while_do_else_node = {
    .action = {FSB_CONTROL("WhileDoElse", step_while,
                           "It tests its first child, a condition, in each tick. It runs the "
                           "second child while that succeeds and the third while it fails, and "
                           "halts the other one. A condition that is skipped makes the run fail.\n"
                           "success: The chosen child has succeeded.\n"
                           "failure: The chosen child has failed, or the condition has failed and "
                           "there is no third child.\n"
                           "skipped: The chosen child was skipped.")},
    .least_children = 2,
    .max_children = 3};

enum { VALUE_A, VALUE_B, ON_MISMATCH };

static const fsmbot_port check_ports[] = {
    FSB_INPUT("value_A", FSMBOT_UNSET, FSMBOT_PORT_REQUIRED, NULL,
              "It is one of the two values to compare."),
    FSB_INPUT("value_B", FSMBOT_UNSET, FSMBOT_PORT_REQUIRED, NULL, "It is the other value."),
    FSB_INPUT("return_on_mismatch", FSMBOT_TEXT, 0, "FAILURE",
              "The node gives this status while the values differ. It is SUCCESS, FAILURE, RUNNING "
              "or SKIPPED."),
};

static bool values_match(fsmbot_context *context) {
    const int32_t type = *(const int32_t *)context->node->action->data;
    fsmbot_value a, b;
    if (!fsb_context_convert(context, fsb_slot(context, VALUE_A), type, &a) ||
        !fsb_context_convert(context, fsb_slot(context, VALUE_B), type, &b))
        return false;
    return type == FSMBOT_TEXT   ? strcmp(a.as.text, b.as.text) == 0
           : type == FSMBOT_BOOL ? a.as.flag == b.as.flag
                                 : fabs(a.as.number - b.as.number) <= FSB_EPSILON;
}

static int32_t step_check(fsmbot_context *context, void *state) {
    (void)state;
    if (values_match(context))
        return fsb_pass_on(fsb_tick_only_child(context));
    fsb_reset_children(context, context->node);
    return fsb_need_status(context, ON_MISMATCH);
}

static void check_mismatch(fsmbot_builder *builder) {
    fsb_check_status_literal(builder, ON_MISMATCH);
}

#define CHECK(name, type, kind)                                                                    \
    {                                                                                              \
        .action = {FSB_DECORATOR(                                                                  \
                       name, step_check,                                                           \
                       "It runs its child while two values are equal as " kind                     \
                       ", and halts the child when they differ. It comes from version 3 of "       \
                       "BehaviorTree.CPP.\n"                                                       \
                       "success: The child has succeeded.\n"                                       \
                       "failure: The child has failed or, by default, the values differ.\n"        \
                       "skipped: The child was skipped."),                                         \
                   FSB_PORTS(check_ports), .data = (void *)&(const int32_t){type}},                \
        .check = check_mismatch                                                                    \
    }

const fsb_node_type fsb_blackboard_check_int_node =
    CHECK("BlackboardCheckInt", FSB_INTEGER, "whole numbers");
const fsb_node_type fsb_blackboard_check_double_node =
    CHECK("BlackboardCheckDouble", FSMBOT_NUMBER, "numbers");
const fsb_node_type fsb_blackboard_check_bool_node =
    CHECK("BlackboardCheckBool", FSMBOT_BOOL, "booleans");
const fsb_node_type fsb_blackboard_check_string_node =
    CHECK("BlackboardCheckString", FSMBOT_TEXT, "text");
