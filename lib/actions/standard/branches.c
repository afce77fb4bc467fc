// The controls that choose one child: IfThenElse, WhileDoElse and the switches; and version 3's
// checks of an entry.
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

static const fsmbot_port switch_ports[] = {
    FSB_INPUT("variable", FSMBOT_TEXT, NULL), FSB_INPUT("case_1", FSMBOT_TEXT, NULL),
    FSB_INPUT("case_2", FSMBOT_TEXT, NULL),   FSB_INPUT("case_3", FSMBOT_TEXT, NULL),
    FSB_INPUT("case_4", FSMBOT_TEXT, NULL),   FSB_INPUT("case_5", FSMBOT_TEXT, NULL),
    FSB_INPUT("case_6", FSMBOT_TEXT, NULL)};

#define SWITCH(cases)                                                                              \
    {                                                                                              \
        .action = {FSB_CONTROL("Switch" #cases, step_switch), .ports = switch_ports,               \
                   .port_count = (cases) + 1, .state_size = sizeof(uint32_t),                      \
                   .persist = persist_switch},                                                     \
        .least_children = (cases) + 1, .max_children = (cases) + 1                                 \
    }

const fsb_node_type fsb_branches[] = {
    {.action = {FSB_CONTROL("IfThenElse", step_if), .state_size = sizeof(uint32_t),
                .persist = fsb_persist_count},
     .least_children = 2,
     .max_children = 3},
    {.action = {FSB_CONTROL("WhileDoElse", step_while)}, .least_children = 2, .max_children = 3},
    SWITCH(2),
    SWITCH(3),
    SWITCH(4),
    SWITCH(5),
    SWITCH(6),
    FSB_LAST_NODE};

enum { VALUE_A, VALUE_B, ON_MISMATCH };

static const fsmbot_port check_ports[] = {FSB_NEEDED("value_A", FSMBOT_UNSET, 0),
                                          FSB_NEEDED("value_B", FSMBOT_UNSET, 0),
                                          FSB_INPUT("return_on_mismatch", FSMBOT_TEXT, "FAILURE")};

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

#define CHECK(name, type)                                                                          \
    {                                                                                              \
        .action = {FSB_DECORATOR(name, step_check), FSB_PORTS(check_ports),                        \
                   .data = (void *)&(const int32_t){type}},                                        \
        .check = check_mismatch                                                                    \
    }

const fsb_node_type fsb_legacy_checks[] = {
    CHECK("BlackboardCheckInt", FSB_INTEGER), CHECK("BlackboardCheckDouble", FSMBOT_NUMBER),
    CHECK("BlackboardCheckBool", FSMBOT_BOOL), CHECK("BlackboardCheckString", FSMBOT_TEXT),
    FSB_LAST_NODE};
