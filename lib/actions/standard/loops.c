// The decorators that run their child again: so many times, or once for each item of a list.
//
// A child that ends in the tick in which it started is not run again until the next tick, so no
// loop can make a step endless. A loop over a list works on a copy, so its child may change the
// original.
#include "actions/standard/nodes.h"

#include "script/convert.h"

#include <math.h>

static bool has_rounds_left(fsmbot_context *context, uint32_t done) {
    const double rounds = fsmbot_context_number(context, 0);
    return rounds == -1 || done < rounds;
}

static int32_t repeat(fsmbot_context *context, uint32_t *done, bool always_yields) {
    const fsb_node *node = context->node;
    const int32_t onward = fsb_status_of_type(node);
    // Repeat keeps to the count that it read before its child ran; a retry reads it again.
    const double rounds = fsmbot_context_number(context, 0);
    for (bool goes_on = has_rounds_left(context, *done); goes_on;) {
        const bool is_fresh = fsb_child_status(context, node, 0) == FSMBOT_IDLE;
        const int32_t status = fsb_tick_only_child(context);
        if (status == FSMBOT_SKIPPED)
            fsb_reset_children(context, node);
        if (status != onward)
            return fsb_pass_on(status);
        ++*done;
        goes_on = onward == FSMBOT_FAILURE ? has_rounds_left(context, *done)
                                           : rounds == -1 || *done < rounds;
        if (goes_on && (is_fresh || always_yields))
            return fsb_yield(context);
    }
    return onward;
}

static int32_t step_repeat(fsmbot_context *context, void *state) {
    return repeat(context, state, false);
}

static int32_t step_repeat_each_tick(fsmbot_context *context, void *state) {
    return repeat(context, state, true);
}

// A loop's list is copied into a slot of its own, which shares the original's blob.
enum { LIST, ITEM, EXTRA, COPY };

typedef struct list_state {
    uint32_t offset; // Of the next item: in text its first byte, else its number.
    uint32_t index;
    bool has_copy, is_in_round;
} list_state;

static bool copy_list(fsmbot_context *context, list_state *list) {
    fsb_cell *cells = context->store.cells;
    if (!list->has_copy && fsb_need(context, LIST).type != FSMBOT_UNSET) {
        fsb_cell_copy(&cells[fsb_slot(context, COPY)], &cells[fsb_slot(context, LIST)]);
        list->has_copy = true;
    }
    return list->has_copy;
}

// Copies the item of `a;b;c` at `*offset`, cut to fit, and moves past it. False at the end.
static bool next_word(const char *text, uint32_t *offset, char word[FSB_CONVERSION_SIZE]) {
    text += *offset;
    const size_t length = strcspn(text, ";"),
                 kept = length < FSB_CONVERSION_SIZE ? length : FSB_CONVERSION_SIZE - 1;
    memcpy(word, text, kept);
    word[kept] = '\0';
    *offset += (uint32_t)length + (text[length] == ';');
    return *text != '\0';
}

static bool pop_word(fsmbot_context *context, list_state *list, const char *text) {
    const fsmbot_port *port = &context->node->action->ports[ITEM];
    char word[FSB_CONVERSION_SIZE];
    if (!next_word(text, &list->offset, word))
        return false;
    const fsmbot_status status =
        strlen(word) + 1 == sizeof word
            ? FSMBOT_E_INPUT
            : fsb_store_write_parsed(&context->store, fsb_slot(context, ITEM),
                                     fsb_declared_type(port), word);
    if (status == FSMBOT_E_LIMIT)
        fsb_fail_full(context, port->name);
    else if (status != FSMBOT_OK)
        fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "bad-value",
                 "the item '%.60s' is too long or not %s", word,
                 fsb_type_name(port->type ? fsb_declared_type(port) : FSMBOT_TEXT));
    return true;
}

// A value that is no list is one item.
static bool has_more(const fsmbot_context *context, const list_state *list) {
    const fsmbot_value whole = fsb_store_read(&context->store, fsb_slot(context, COPY));
    const fsmbot_type *own = fsb_bytecode_type(context->store.bytecode, whole.type);
    if (whole.type == FSMBOT_TEXT)
        return whole.as.text[list->offset] != '\0';
    return list->offset < (own                                        ? whole.count / own->item_size
                           : fsb_types_agree(whole.type, FSMBOT_PATH) ? whole.count
                                                                      : 1);
}

// Writes the next item to its port. False if there is none.
static bool pop(fsmbot_context *context, list_state *list) {
    const fsmbot_value whole = fsb_store_read(&context->store, fsb_slot(context, COPY));
    const fsmbot_type *own = fsb_bytecode_type(context->store.bytecode, whole.type);
    if (whole.type == FSMBOT_TEXT)
        return pop_word(context, list, whole.as.text);
    if (!has_more(context, list))
        return false;
    const size_t at = list->offset++;
    fsmbot_value item = whole;
    const fsmbot_pose pose = fsmbot_value_pose(whole, (uint32_t)at);
    if (own)
        item = fsmbot_host_value(whole.type, (const char *)whole.as.bytes + at * own->item_size,
                                 own->item_size);
    else if (fsb_types_agree(whole.type, FSMBOT_PATH))
        item = isnan(pose.yaw) ? fsmbot_point_value(whole.as.path[at]) : fsmbot_pose_value(&pose);
    else if (!fsb_context_convert(context, fsb_slot(context, COPY),
                                  context->node->action->ports[ITEM].type, &item))
        item = whole;
    fsmbot_context_set(context, ITEM, item);
    return true;
}

static int32_t step_loop(fsmbot_context *context, void *state) {
    list_state *list = state;
    // A loop that has ended and has not been reset goes on with what is left of its list.
    if (context->is_fresh)
        *list = (list_state){0};
    if (!copy_list(context, list))
        return FSMBOT_RUNNING;
    if (!list->is_in_round && !pop(context, list))
        return fsb_need_status(context, EXTRA);
    const int32_t status = fsb_tick_only_child(context);
    list->is_in_round = status == FSMBOT_RUNNING;
    return status == FSMBOT_FAILURE ? status : FSMBOT_RUNNING;
}

static void check_queue(fsmbot_builder *builder) {
    const fsb_node *node = fsb_open_node(builder);
    const int32_t type = fsb_declared_type(&node->action->ports[ITEM]);
    const fsmbot_value queue = fsb_literal(builder, LIST);
    char word[FSB_CONVERSION_SIZE];
    fsmbot_value item;
    fsb_check_status_literal(builder, EXTRA);
    for (uint32_t offset = 0; queue.type == FSMBOT_TEXT && next_word(queue.as.text, &offset, word);)
        if (!fsb_parse_value(&builder->behaviour->bytecode, type, word, NULL, &item)) {
            FSB_ERROR(&builder->reporter, node->location, "bad-value",
                      "each item of 'queue' must be %s, not '%.60s'", fsb_type_name(type), word);
            return;
        }
}

static int32_t step_for_each(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    const int32_t onward = fsb_status_of_type(node);
    list_state *list = state;
    while (copy_list(context, list)) {
        const bool is_fresh = !list->is_in_round;
        if (is_fresh && !pop(context, list))
            return onward;
        if (is_fresh)
            fsmbot_context_set(context, EXTRA, fsmbot_number(list->index++));
        const int32_t status = fsb_tick_only_child(context);
        list->is_in_round = status == FSMBOT_RUNNING;
        if (status != onward && status != FSMBOT_SKIPPED)
            return status;
        fsb_reset_children(context, node);
        if (is_fresh && has_more(context, list))
            return fsb_yield(context);
    }
    return FSMBOT_RUNNING;
}

static void persist_list(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    list_state *list = state;
    const fsmbot_value whole = fsb_store_read(&context->store, fsb_slot(context, COPY));
    fsmbot_archive_flag(archive, "hasCopy", &list->has_copy);
    FSB_ARCHIVE_INTEGER(archive, "offset", list->offset, 0,
                        !list->has_copy             ? 0
                        : whole.type == FSMBOT_TEXT ? (int64_t)strlen(whole.as.text)
                                                    : UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "index", list->index, 0, UINT32_MAX);
    fsmbot_archive_flag(archive, "isInRound", &list->is_in_round);
}

static void check_rounds(fsmbot_builder *builder) {
    const fsb_node *node = fsb_open_node(builder);
    const fsmbot_value rounds = fsb_literal(builder, 0);
    if (rounds.type == FSMBOT_NUMBER && rounds.as.number < -1)
        FSB_WARN(&builder->reporter, node->location, "out-of-range",
                 "the child never runs unless '%s' is at least -1, which is without end",
                 node->action->ports[0].name);
}

static const fsmbot_port repeat_ports[] = {
    FSB_QUANTITY("num_cycles", FSMBOT_PORT_INTEGER | FSMBOT_PORT_REQUIRED, NULL, INT32_MIN,
                 INT32_MAX, "count",
                 "The child must succeed this many times. -1 means without end. With 0, or less "
                 "than -1, the child does not run."),
};
static const fsmbot_port retry_ports[] = {
    FSB_QUANTITY("num_attempts", FSMBOT_PORT_INTEGER | FSMBOT_PORT_REQUIRED, NULL, INT32_MIN,
                 INT32_MAX, "count",
                 "The child is tried at most this many times. -1 means without end. With 0, or "
                 "less than -1, the child does not run."),
};

#define REPEAT(name, step, ports, onward, about)                                                   \
    {                                                                                              \
        .action = {FSB_DECORATOR(name, step, about), FSB_PORTS(ports),                             \
                   .state_size = sizeof(uint32_t), .persist = fsb_persist_count,                   \
                   .data = (void *)&(onward)},                                                     \
        .check = check_rounds                                                                      \
    }

const fsb_node_type fsb_repeat_node =
    REPEAT("Repeat", step_repeat, repeat_ports, fsb_success,
           "It runs its child again after each success, a number of times. It yields after a round "
           "that ended in its first tick.\n"
           "success: The child has succeeded `num_cycles` times.\n"
           "failure: The child has failed.\n"
           "skipped: The child was skipped.");
const fsb_node_type fsb_retry_until_successful_node = REPEAT(
    "RetryUntilSuccessful", step_repeat, retry_ports, fsb_failure,
    "It runs its child again after each failure, a number of times. It yields after an attempt "
    "that ended in its first tick. The older spelling RetryUntilSuccesful is accepted too.\n"
    "success: The child has succeeded.\n"
    "failure: The child has failed `num_attempts` times.\n"
    "skipped: The child was skipped.");
const fsb_node_type fsb_repeat_unless_failure_each_tick_node =
    REPEAT("RepeatUnlessFailureEachTick", step_repeat_each_tick, repeat_ports, fsb_success,
           "It is a [Repeat](#repeat) that yields after every round, so it ticks its child at most "
           "once in a tick. It comes from MoveIt Pro.\n"
           "success: The child has succeeded `num_cycles` times.\n"
           "failure: The child has failed.\n"
           "skipped: The child was skipped.");

// clang-format off
#define LOOP_PORTS(type, flags, unit) { \
    FSB_INPUT("queue", FSMBOT_UNSET, FSMBOT_PORT_REQUIRED, NULL, \
              "It is the list of items, written as `a;b;c`."), \
    FSB_PORT("value", type, FSMBOT_PORT_OUT | (flags), NULL, 0, 0, unit, \
             "It receives each item in turn."), \
    FSB_INPUT("if_empty", FSMBOT_TEXT, 0, "SUCCESS", \
              "The node gives this status when no item is left. It is SUCCESS, FAILURE, " \
              "RUNNING or SKIPPED."), \
    FSB_OWN_SLOT(0)}
// clang-format on

static const fsmbot_port int_ports[] = LOOP_PORTS(FSMBOT_NUMBER, FSMBOT_PORT_INTEGER, "any");
static const fsmbot_port double_ports[] = LOOP_PORTS(FSMBOT_NUMBER, 0, "any");
static const fsmbot_port bool_ports[] = LOOP_PORTS(FSMBOT_BOOL, 0, "");
static const fsmbot_port string_ports[] = LOOP_PORTS(FSMBOT_TEXT, 0, "");

#define LOOP(name, ports, item)                                                                    \
    {                                                                                              \
        .action = {FSB_DECORATOR(name, step_loop,                                                  \
                                 "It runs its child once for each " item                           \
                                 " in a list, and starts at most one item in a tick.\n"            \
                                 "success: No item is left, unless `if_empty` says otherwise.\n"   \
                                 "failure: The child has failed."),                                \
                   FSB_PORTS(ports), .state_size = sizeof(list_state), .persist = persist_list,    \
                   .kept_size = offsetof(list_state, is_in_round)},                                \
        .check = check_queue                                                                       \
    }

const fsb_node_type fsb_loop_int_node = LOOP("LoopInt", int_ports, "whole number");
const fsb_node_type fsb_loop_double_node = LOOP("LoopDouble", double_ports, "number");
const fsb_node_type fsb_loop_bool_node = LOOP("LoopBool", bool_ports, "boolean");
const fsb_node_type fsb_loop_string_node = LOOP("LoopString", string_ports, "text");

static const fsmbot_port each_ports[] = {
    FSB_INPUT("vector_in", FSMBOT_UNSET, FSMBOT_PORT_REQUIRED, NULL,
              "It is the list, which is text such as `a;b;c`, a path, or an array of one of the "
              "host's types."),
    FSB_OUTPUT("out", FSMBOT_UNSET, "", "It receives each item in turn."),
    FSB_PORT("index", FSMBOT_NUMBER, FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER, NULL, 0, 0, "index",
             "It receives the place of the item in the list."),
    FSB_OWN_SLOT(0),
};

#define WITH_LIST .state_size = sizeof(list_state), .persist = persist_list

const fsb_node_type fsb_for_each_node = {
    .action = {
        FSB_DECORATOR(
            "ForEach", step_for_each,
            "It runs its child once for each item of a list, until the child fails. It comes from "
            "MoveIt Pro.\n"
            "MoveIt Pro has such a node for each type of item. So an unknown node whose name "
            "begins with `ForEach`, and that has a `vector_in`, is taken for this one.\n"
            "success: No item is left.\n"
            "failure: The child has failed."),
        FSB_PORTS(each_ports), WITH_LIST, .data = (void *)&fsb_success}};

const fsb_node_type fsb_for_each_until_success_node = {
    .action = {FSB_DECORATOR("ForEachUntilSuccess", step_for_each,
                             "It runs its child once for each item of a list, until the child "
                             "succeeds. It comes from MoveIt Pro.\n"
                             "success: The child has succeeded.\n"
                             "failure: No item is left."),
               FSB_PORTS(each_ports), WITH_LIST, .data = (void *)&fsb_failure}};
