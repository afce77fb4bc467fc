// Signal and Variable, which compare a number with thresholds.
//
// A list asks these in every step, so they read the store's cells directly, and convert only what
// is not already a number. One with a hysteresis depends on its own last result, so it is a
// watcher, and compares once as each step begins.
#include "actions/priority/nodes.h"

#include "engine/robot_context.h"

#include <math.h>

static inline const fsb_cell *cell_of(const fsmbot_context *context, size_t port) {
    return &context->store.cells[fsb_slot(context, port)];
}

// False if the port is not set.
static inline bool read_threshold(fsmbot_context *context, size_t port, double *threshold) {
    const fsb_cell *cell = cell_of(context, port);
    if (cell->type == FSMBOT_UNSET)
        return false;
    *threshold =
        cell->type == FSMBOT_NUMBER ? cell->as.number : fsmbot_context_number(context, port);
    return true;
}

static inline bool lacks_value(const fsmbot_context *context, size_t port) {
    return cell_of(context, port)->type == FSMBOT_UNSET && fsb_is_named_port(context, port);
}

// With no threshold, anything but zero passes; with one that has no value yet, nothing does.
static inline bool passes(fsmbot_context *context, double value, double slack) {
    double least = -HUGE_VAL, most = HUGE_VAL, exact;
    if (lacks_value(context, FSB_ABOVE) || lacks_value(context, FSB_BELOW) ||
        lacks_value(context, FSB_EQUALS))
        return false;
    const bool has_least = read_threshold(context, FSB_ABOVE, &least);
    if (read_threshold(context, FSB_BELOW, &most) || has_least)
        return value > least - slack && value < most + slack;
    return read_threshold(context, FSB_EQUALS, &exact) ? value == exact : value != 0;
}

typedef bool reader(fsmbot_context *context, double *value);

// With a hysteresis the node is a watcher, and its state is its result.
static inline int32_t compare(fsmbot_context *context, bool *holds, reader *read) {
    double value = 0, slack = 0;
    if (read_threshold(context, FSB_HYSTERESIS, &slack) && !context->is_watching)
        return fsb_status_for(*holds);
    *holds = read(context, &value) && passes(context, value, *holds ? slack : 0);
    return fsb_status_for(*holds);
}

static inline bool read_signal(fsmbot_context *context, double *value) {
    const fsb_cell *cell = cell_of(context, FSB_SUBJECT);
    const fsmbot_store *store = &context->store;
    const char *blobs =
        cell->in_heap ? store->heap : (const char *)store->bytecode->constants.items;
    const char *name = cell->type == FSMBOT_TEXT ? blobs + cell->as.blob.offset : "";
    const fsb_cell *optional = cell_of(context, FSB_OPTIONAL);
    return fsb_read_signal(context, name, optional->type == FSMBOT_BOOL && optional->as.flag,
                           value);
}

static inline bool read_variable(fsmbot_context *context, double *value) {
    const fsb_cell *cell = cell_of(context, FSB_SUBJECT);
    fsmbot_value converted;
    if (cell->type == FSMBOT_BOOL) {
        *value = cell->as.flag;
        return true;
    }
    if (cell->type == FSMBOT_UNSET || fsb_cell_number(cell, value))
        return cell->type != FSMBOT_UNSET;
    const uint32_t slot = fsb_slot(context, FSB_SUBJECT);
    if (!fsb_context_convert(context, slot, FSMBOT_NUMBER, &converted)) {
        fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "bad-value",
                 "'%s' must be a number, true or false",
                 fsb_bytecode_slot_name(context->store.bytecode, slot));
        return false;
    }
    *value = converted.as.number;
    return true;
}

static int32_t step_signal(fsmbot_context *context, void *state) {
    return compare(context, state, read_signal);
}

static int32_t step_variable(fsmbot_context *context, void *state) {
    return compare(context, state, read_variable);
}

static void check_comparison(fsmbot_builder *builder) {
    const fsmbot_value least = fsb_literal(builder, FSB_ABOVE),
                       most = fsb_literal(builder, FSB_BELOW);
    const bool is_bounded = fsb_is_given(builder, FSB_ABOVE) || fsb_is_given(builder, FSB_BELOW);
    if (fsb_is_given(builder, FSB_EQUALS) && is_bounded)
        FSB_ERROR(&builder->reporter, builder->location, "bad-value",
                  "'equals' goes with neither 'above' nor 'below'");
    else if (fsb_is_given(builder, FSB_HYSTERESIS) && !is_bounded)
        FSB_ERROR(&builder->reporter, builder->location, "missing-key",
                  "'hysteresis' needs 'above' or 'below'");
    else if (least.type == FSMBOT_NUMBER && most.type == FSMBOT_NUMBER &&
             least.as.number >= most.as.number)
        FSB_ERROR(&builder->reporter, builder->location, "bad-value",
                  "nothing is both above %g and below %g", least.as.number, most.as.number);
}

static void check_signal(fsmbot_builder *builder) {
    const fsmbot_value name = fsb_literal(builder, FSB_SUBJECT);
    if (name.type == FSMBOT_TEXT && strchr(name.as.text, ';'))
        FSB_ERROR(&builder->reporter, builder->location, "bad-value",
                  "'signal' names one signal, not a list; put a Signal for each under an Or");
    else if (name.type == FSMBOT_TEXT && !name.as.text[0])
        FSB_SLIP(&builder->reporter, builder->location, "bad-value", "'signal' is empty");
    check_comparison(builder);
}

static void check_variable(fsmbot_builder *builder) {
    const uint32_t slot = fsb_port_slot(builder->behaviour, fsb_open_node(builder), FSB_SUBJECT);
    if (builder->behaviour->bytecode.slot_names.items[slot] != FSB_NONE)
        fsb_note_reader(builder, slot, "condition");
    check_comparison(builder);
}

static bool has_hysteresis(const fsmbot_builder *builder) {
    return fsb_is_given(builder, FSB_HYSTERESIS);
}

// clang-format off
#define THRESHOLDS \
    FSB_QUANTITY("above", 0, NULL, 0, 0, "level", "The value must be greater than this."), \
    FSB_QUANTITY("below", 0, NULL, 0, 0, "level", "The value must be less than this."), \
    FSB_QUANTITY("equals", 0, NULL, 0, 0, "level", \
                 "The value must be exactly this. It cannot be given with `above` or `below`."), \
    FSB_QUANTITY("hysteresis", 0, NULL, 0, 1e15, "level", \
                 "While the condition holds, each bound moves outwards by this much.")
// clang-format on

static const fsmbot_port signal_ports[] = {
    FSB_INPUT("signal", FSMBOT_TEXT, FSMBOT_PORT_REQUIRED, NULL,
              "It names one of the robot's signals."),
    THRESHOLDS,
    FSB_INPUT("optional", FSMBOT_BOOL, 0, "false",
              "If it is true, the condition does not hold on a robot that lacks the signal. "
              "Otherwise the run fails when it first reads the signal, and a scenario is refused."),
};
static const fsmbot_port variable_ports[] = {
    FSB_INPUT("variable", FSMBOT_UNSET, FSMBOT_PORT_REQUIRED | FSB_PORT_ENTRY, NULL,
              "It names the variable to test."),
    THRESHOLDS,
};

const fsb_node_type fsb_signal_node = {
    .action = {FSB_CONDITION(
                   "Signal", step_signal,
                   "It compares one of the robot's signals with `above` and `below`, or with "
                   "`equals`. With none of those, it holds for any value but 0. It does not hold "
                   "while the signal or a bound has no value.\n" FSB_STATUSES_OF_CONDITION),
               FSB_PORTS(signal_ports), FSB_KEPT(bool), .persist = fsb_persist_flag,
               .needs = FSMBOT_NEEDS_SIGNALS},
    .check = check_signal,
    .is_watcher = has_hysteresis,
    .is_test = true};

const fsb_node_type fsb_variable_node = {
    .action =
        {FSB_CONDITION(
             "Variable", step_variable,
             "It compares a variable with `above` and `below`, or with `equals`. With none of "
             "those, it holds for any value but 0. True counts as 1 and false as 0. It does not "
             "hold while the variable or a bound has no value.\n" FSB_STATUSES_OF_CONDITION),
         FSB_PORTS(variable_ports), FSB_KEPT(bool), .persist = fsb_persist_flag},
    .check = check_variable,
    .is_watcher = has_hysteresis,
    .is_test = true};
