#include "actions/reflex/nodes.h"

#include "base/format.h"
#include "base/maths.h"
#include "builder/builder.h"

void fsb_publish_port(fsmbot_builder *builder, size_t port) {
    fsb_bytecode *bytecode = &builder->behaviour->bytecode;
    const fsb_node *node = fsb_open_node(builder);
    const fsmbot_port *declared = &node->action->ports[port];
    uint32_t *slot = &builder->behaviour->port_slots.items[node->first_port + port];
    if (*slot == FSB_NONE || bytecode->slot_names.items[*slot] != FSB_NONE)
        return;
    char key[FSB_KEY_SIZE];
    fsb_format(key, sizeof key, "%.200s.%s", fsb_node_name(builder, builder->open), declared->name);
    const uint32_t variable = fsb_use_entry(builder, key, FSB_KEY_CHANGED);
    if (variable == FSB_NONE)
        return;
    fsb_variable_facts *facts = &builder->facts.items[variable];
    if (facts->port && port == 0)
        FSB_ERROR(&builder->reporter, node->location, "duplicate-name",
                  "'%s' belongs to another node; give this %s a name of its own", key,
                  node->action->name);
    facts->port = declared;
    facts->node = builder->open;
    facts->is_written_by_tree = true;
    fsb_cell_copy(&bytecode->cells.items[variable], &bytecode->cells.items[*slot]);
    *slot = variable;
}

void fsb_preset_port(fsmbot_builder *builder, size_t port, fsmbot_value value) {
    fsb_bytecode *bytecode = &builder->behaviour->bytecode;
    const uint32_t slot = fsb_port_slot(builder->behaviour, fsb_open_node(builder), port);
    if (slot == FSB_NONE || bytecode->cells.items[slot].type != FSMBOT_UNSET)
        return;
    const uint8_t declared = bytecode->cells.items[slot].declared;
    fsb_bytecode_preset(bytecode, &builder->reporter, slot, value);
    bytecode->cells.items[slot].declared = declared;
}

void fsb_preset_feeling(fsmbot_builder *builder, size_t port, double first, double min) {
    const fsmbot_value given = fsb_literal(builder, port);
    if (given.type == FSMBOT_NUMBER && (given.as.number < min || given.as.number > 1))
        FSB_SLIP(&builder->reporter, builder->location, "out-of-range",
                 "'%s' is %g, and must be from %g to 1",
                 fsb_open_node(builder)->action->ports[port].name, given.as.number, min);
    fsb_preset_port(builder, port, fsmbot_number(first));
}

void fsb_require_parent(fsmbot_builder *builder, const char *parent) {
    const fsb_node *node = fsb_open_node(builder);
    const fsmbot_action *found = builder->behaviour->nodes.items[node->parent].action;
    if (found != &fsb_unknown_action &&
        (!fsb_type_of_action(found) || strcmp(found->name, parent) != 0))
        FSB_ERROR(&builder->reporter, node->location, "bad-parent",
                  "a %s must be a child of %s, not of %s", node->action->name, parent, found->name);
}

double fsb_bounded(fsmbot_context *context, size_t port, double min, double max) {
    const double number = fsmbot_context_number(context, port),
                 bounded = fsb_clamp(number, min, max);
    if (bounded != number)
        fsmbot_context_set_number(context, port, bounded);
    return bounded;
}
