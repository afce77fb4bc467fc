// The decorators that run their child again: so many times, or once for each item of a list.
#include "actions/standard/nodes.h"

#include "script/convert.h"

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
    return list->offset < (own                         ? whole.count / own->item_size
                           : whole.type == FSMBOT_PATH ? whole.count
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
    if (own)
        item = fsmbot_host_value(whole.type, (const char *)whole.as.bytes + at * own->item_size,
                                 own->item_size);
    else if (whole.type == FSMBOT_PATH)
        item = fsmbot_point_value(whole.as.path[at]);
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

static const fsmbot_port repeat_ports[] = {FSB_NEEDED_COUNTER("num_cycles", INT32_MIN)};
static const fsmbot_port retry_ports[] = {FSB_NEEDED_COUNTER("num_attempts", INT32_MIN)};

#define REPEAT(name, step, ports, onward)                                                          \
    {                                                                                              \
        .action = {FSB_DECORATOR(name, step), FSB_PORTS(ports), .state_size = sizeof(uint32_t),    \
                   .persist = fsb_persist_count, .data = (void *)&(onward)},                       \
        .check = check_rounds                                                                      \
    }

#define LOOP_PORTS(type, flags)                                                                    \
    {                                                                                              \
        FSB_NEEDED("queue", FSMBOT_UNSET, 0),                                                      \
            {"value", type, FSMBOT_PORT_OUT | (flags), NULL, 0, 0},                                \
            FSB_INPUT("if_empty", FSMBOT_TEXT, "SUCCESS"), FSB_OWN_SLOT                            \
    }

static const fsmbot_port int_ports[] = LOOP_PORTS(FSMBOT_NUMBER, FSMBOT_PORT_INTEGER);
static const fsmbot_port double_ports[] = LOOP_PORTS(FSMBOT_NUMBER, 0);
static const fsmbot_port bool_ports[] = LOOP_PORTS(FSMBOT_BOOL, 0);
static const fsmbot_port string_ports[] = LOOP_PORTS(FSMBOT_TEXT, 0);

#define LOOP(name, ports)                                                                          \
    {                                                                                              \
        .action = {FSB_DECORATOR(name, step_loop), FSB_PORTS(ports),                               \
                   .state_size = sizeof(list_state), .persist = persist_list,                      \
                   .kept_size = offsetof(list_state, is_in_round)},                                \
        .check = check_queue                                                                       \
    }

const fsb_node_type fsb_loops[] = {
    REPEAT("Repeat", step_repeat, repeat_ports, fsb_success),
    REPEAT("RetryUntilSuccessful", step_repeat, retry_ports, fsb_failure),
    LOOP("LoopInt", int_ports),
    LOOP("LoopDouble", double_ports),
    LOOP("LoopBool", bool_ports),
    LOOP("LoopString", string_ports),
    FSB_LAST_NODE};

static const fsmbot_port each_ports[] = {
    FSB_NEEDED("vector_in", FSMBOT_UNSET, 0),
    FSB_OUTPUT("out", FSMBOT_UNSET),
    {"index", FSMBOT_NUMBER, FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER, NULL, 0, 0},
    FSB_OWN_SLOT};

#define FOR_EACH(name, onward)                                                                     \
    {                                                                                              \
        .action = {                                                                                \
            FSB_DECORATOR(name, step_for_each),                                                    \
            FSB_PORTS(each_ports),                                                                 \
            .state_size = sizeof(list_state),                                                      \
            .persist = persist_list,                                                               \
            .data = (void *)&(onward)                                                              \
        }                                                                                          \
    }

const fsb_node_type fsb_each_loops[] = {
    FOR_EACH("ForEach", fsb_success), FOR_EACH("ForEachUntilSuccess", fsb_failure),
    REPEAT("RepeatUnlessFailureEachTick", step_repeat_each_tick, repeat_ports, fsb_success),
    FSB_LAST_NODE};
