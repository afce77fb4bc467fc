// Compares what the programs read with what they, the actions and the host write.
#include "builder/builder.h"

#include "base/value_parsing.h"

typedef struct survey {
    bool has_computed_read, has_computed_write;
} survey;

static void note_written_type(fsb_variable_facts *facts, const fsb_access *access) {
    facts->written_types |=
        (uint8_t)(1U << (access->type <= FSMBOT_PATH ? access->type : FSMBOT_UNSET));
    facts->is_written = true;
}

void fsb_note_accesses(fsmbot_builder *builder) {
    for (uint32_t i = 0; i < builder->accesses.count; i++) {
        fsb_access *access = &builder->accesses.items[i];
        if (access->slot == FSB_NONE)
            continue;
        // A copy has the type of its source, where that is fixed.
        if (access->source != FSB_NONE && builder->facts.items[access->source].port)
            access->type = builder->facts.items[access->source].port->type;
        if (access->writes)
            note_written_type(&builder->facts.items[access->slot], access);
        else
            builder->facts.items[access->slot].is_read = true;
    }
}

static bool can_have_value(const fsmbot_builder *builder, uint32_t slot) {
    const fsb_variable_facts *facts = &builder->facts.items[slot];
    return facts->is_written || facts->is_given || facts->is_input || facts->is_written_by_tree ||
           (facts->port && facts->port->flags & FSMBOT_PORT_OUT) ||
           builder->behaviour->bytecode.cells.items[slot].type != FSMBOT_UNSET;
}

static bool can_be_used(const fsmbot_builder *builder, uint32_t slot) {
    return builder->facts.items[slot].is_read || builder->facts.items[slot].port;
}

static const char *nearest(const fsmbot_builder *builder, fsb_suggestion *suggestion,
                           bool (*qualifies)(const fsmbot_builder *, uint32_t)) {
    const fsb_bytecode *bytecode = &builder->behaviour->bytecode;
    for (uint32_t slot = 0; slot < bytecode->cells.count && fsb_wants_hints(&builder->reporter);
         slot++)
        if (bytecode->slot_names.items[slot] != FSB_NONE && qualifies(builder, slot))
            fsb_suggestion_offer(suggestion, fsb_bytecode_slot_name(bytecode, slot));
    return fsb_suggestion_hint(suggestion);
}

// The one type that a variable can ever have, or FSMBOT_UNSET.
static int32_t sure_type(const fsb_variable_facts *facts, survey found) {
    if (facts->port)
        return facts->port->type;
    for (int32_t type = FSMBOT_NUMBER; type <= FSMBOT_PATH; type++)
        if (facts->written_types == 1U << type && !facts->is_input && !facts->is_written_by_tree &&
            !found.has_computed_write)
            return type;
    return FSMBOT_UNSET;
}

static void check_read(fsmbot_builder *builder, const fsb_access *access, survey found) {
    fsb_suggestion suggestion = {
        .word = fsb_bytecode_slot_name(&builder->behaviour->bytecode, access->slot)};
    const int32_t type = sure_type(&builder->facts.items[access->slot], found);
    if (!can_have_value(builder, access->slot) && !builder->has_unknowns)
        fsb_report(&builder->reporter,
                   found.has_computed_write ? FSMBOT_SEVERITY_WARNING : FSMBOT_SEVERITY_ERROR,
                   access->location, "never-written", "variable '%s' is read but never written%s",
                   suggestion.word, nearest(builder, &suggestion, can_have_value));
    else if (access->type != FSMBOT_UNSET && type != FSMBOT_UNSET && type != access->type)
        FSB_ERROR(&builder->reporter, access->location, "rpn-type", "'%s' is %s, and is used as %s",
                  suggestion.word, fsb_type_name(type), fsb_type_name(access->type));
}

static void check_write(fsmbot_builder *builder, const fsb_access *access, survey found) {
    const fsb_bytecode *bytecode = &builder->behaviour->bytecode;
    fsb_suggestion suggestion = {.word = fsb_bytecode_slot_name(bytecode, access->slot)};
    fsb_variable_facts *facts = &builder->facts.items[access->slot];
    const fsmbot_port *port = facts->port;
    if (!can_be_used(builder, access->slot) && !found.has_computed_read && !builder->has_unknowns &&
        !facts->is_reported) {
        facts->is_reported = true;
        const char *hint = nearest(builder, &suggestion, can_be_used);
        // The host may read any variable, but hardly one that is a parameter's name misspelt.
        const bool is_slip =
            suggestion.is_typo &&
            builder->facts.items[fsb_bytecode_find(bytecode, suggestion.best)].port;
        fsb_report(&builder->reporter, fsb_severity_of_doubt(&builder->reporter, is_slip),
                   access->location, "never-read", "variable '%s' is written but never read%s",
                   suggestion.word, hint);
    } else if (!port || port->type == FSMBOT_UNSET || access->type == FSMBOT_UNSET) {
        return;
    } else if (access->type != port->type) {
        FSB_ERROR(&builder->reporter, access->location, "rpn-type",
                  "'%s' must be %s, and is given %s%s", suggestion.word, fsb_type_name(port->type),
                  fsb_type_name(access->type),
                  access->type == FSMBOT_TEXT ? "; is a 'get' missing?" : "");
    } else if (access->constant != FSB_NONE && port->type == FSMBOT_NUMBER) {
        fsb_check_range(&builder->reporter, access->location, suggestion.word,
                        fsb_bytecode_value(bytecode, access->constant).as.number, port->min,
                        port->max);
    }
}

// Only the onInit of its machine and of the states above it run before a state's `init`.
static void check_timeliness(fsmbot_builder *builder, const fsb_access *access) {
    const fsb_variable_facts *facts = &builder->facts.items[access->slot];
    if (facts->port && facts->port->flags & FSB_PORT_READ_ONCE && !facts->is_read &&
        (access->init_of == 0 || access->init_of > facts->node))
        FSB_SLIP(&builder->reporter, access->location, "never-read",
                 "'%s' is read only as the run starts; write it in the flow's onInit, or write "
                 "the state's 'target'",
                 fsb_bytecode_slot_name(&builder->behaviour->bytecode, access->slot));
}

void fsb_check_variables(fsmbot_builder *builder) {
    survey found = {false, false};
    for (uint32_t i = 0; i < builder->accesses.count; i++) {
        const fsb_access *access = &builder->accesses.items[i];
        if (access->slot == FSB_NONE)
            *(access->writes ? &found.has_computed_write : &found.has_computed_read) = true;
    }
    // Machines are linked in the order of their nodes, so their accesses follow one another.
    for (uint32_t node = 0, i = 0; node < builder->nodes.count; node++)
        for (; i < builder->nodes.items[node].end_access; i++) {
            const fsb_access *access = &builder->accesses.items[i];
            fsb_report_inside(builder, node);
            if (access->slot != FSB_NONE)
                (access->writes ? check_write : check_read)(builder, access, found);
            if (access->slot != FSB_NONE && access->writes)
                check_timeliness(builder, access);
        }
}
