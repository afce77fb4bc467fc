#include "actions/standard/nodes.h"

const int32_t fsb_success = FSMBOT_SUCCESS, fsb_failure = FSMBOT_FAILURE;

#define STATUS_NAMES "SUCCESS, FAILURE, RUNNING or SKIPPED"

bool fsb_need_flag(fsmbot_context *context, size_t port) {
    const fsmbot_value value = fsb_need(context, port);
    return value.type == FSMBOT_BOOL && value.as.flag;
}

// FSMBOT_IDLE if it names none.
static int32_t status_named(const char *name) {
    static const char *const names[] = {"RUNNING", "SUCCESS", "FAILURE", "SKIPPED"};
    for (size_t i = 0; i < FSB_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (int32_t)i + FSMBOT_RUNNING;
    return FSMBOT_IDLE;
}

int32_t fsb_need_status(fsmbot_context *context, size_t port) {
    const fsmbot_value value = fsb_need(context, port);
    const int32_t status = value.type == FSMBOT_TEXT ? status_named(value.as.text) : FSMBOT_IDLE;
    if (status != FSMBOT_IDLE)
        return status == FSMBOT_SKIPPED ? FSB_SKIPPED_UNCHANGED : status;
    fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "bad-value", "'%s' must be " STATUS_NAMES,
             context->node->action->ports[port].name);
    return FSMBOT_RUNNING;
}

fsmbot_value fsb_literal(const fsmbot_builder *builder, size_t port) {
    const fsb_bytecode *bytecode = &builder->behaviour->bytecode;
    const uint32_t slot = fsb_port_slot(builder->behaviour, fsb_open_node(builder), port);
    return bytecode->slot_names.items[slot] == FSB_NONE ? fsb_bytecode_value(bytecode, slot)
                                                        : fsmbot_unset();
}

bool fsb_always_watches(const fsmbot_builder *builder) {
    (void)builder;
    return true;
}

void fsb_note_entry_written(fsmbot_builder *builder, size_t port) {
    const uint32_t slot = fsb_port_slot(builder->behaviour, fsb_open_node(builder), port);
    builder->facts.items[slot].is_written_by_tree = true;
}

void fsb_check_status_literal(fsmbot_builder *builder, size_t port) {
    const fsmbot_value value = fsb_literal(builder, port);
    const fsb_node *node = fsb_open_node(builder);
    if (value.type == FSMBOT_TEXT && status_named(value.as.text) == FSMBOT_IDLE)
        FSB_ERROR(&builder->reporter, node->location, "bad-value",
                  "'%s' must be " STATUS_NAMES ", not '%.60s'", node->action->ports[port].name,
                  value.as.text);
}
