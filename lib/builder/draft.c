#include "builder/draft.h"

#include "base/format.h"
#include "builder/builder.h"

#include <math.h>

// No robot of this kind is faster, in m/s.
enum { MAX_SPEED = 10 };

struct fsmbot_draft {
    fsmbot_builder *builder;
    uint32_t node;
};

void fsb_prepare_node(fsmbot_builder *builder, uint32_t node) {
    const fsmbot_action *action = builder->behaviour->nodes.items[node].action;
    fsmbot_draft draft = {builder, node};
    fsb_report_in_file_of(builder, node);
    if (action->prepare)
        action->prepare(&draft);
}

static uint32_t slot_of(const fsmbot_draft *draft, size_t port) {
    if (!draft)
        return FSB_NONE;
    const fsmbot_behaviour *behaviour = draft->builder->behaviour;
    const fsb_node *node = &behaviour->nodes.items[draft->node];
    return port < node->action->port_count ? fsb_port_slot(behaviour, node, port) : FSB_NONE;
}

fsmbot_value fsmbot_draft_get(const fsmbot_draft *draft, size_t port) {
    const uint32_t slot = slot_of(draft, port);
    if (slot == FSB_NONE)
        return fsmbot_unset();
    // A tree's entry may hold what only a run converts.
    const fsmbot_behaviour *behaviour = draft->builder->behaviour;
    const fsmbot_value value = fsb_bytecode_value(&behaviour->bytecode, slot);
    const int32_t type = behaviour->nodes.items[draft->node].action->ports[port].type;
    return type == FSMBOT_UNSET || type == value.type ? value : fsmbot_unset();
}

void fsmbot_draft_set(fsmbot_draft *draft, size_t port, fsmbot_value value) {
    const uint32_t slot = slot_of(draft, port);
    if (slot == FSB_NONE || !fsb_value_is_valid(value))
        return;
    // The value may be another port's, in memory that setting this one moves.
    fsb_reporter *reporter = &draft->builder->reporter;
    size_t size;
    const void *blob = fsb_value_blob(&value, &size);
    char *copy = fsb_check_alloc(reporter, fsb_copy_text(&reporter->env, size ? blob : "", size));
    if (!copy)
        return;
    if (value.type == FSMBOT_TEXT)
        value.as.text = copy;
    else if (value.type >= FSMBOT_PATH)
        value.as.bytes = copy;
    fsb_bytecode_preset(&draft->builder->behaviour->bytecode, reporter, slot, value);
    fsb_release(&reporter->env, copy);
}

bool fsmbot_draft_is_read(const fsmbot_draft *draft, size_t port) {
    const uint32_t slot = slot_of(draft, port);
    return slot != FSB_NONE && draft->builder->facts.items[slot].is_read;
}

bool fsmbot_draft_takes_only(const fsmbot_draft *draft, uint32_t signals) {
    if (!draft)
        return false;
    const fsmbot_builder *builder = draft->builder;
    for (uint32_t at = builder->nodes.items[draft->node].transitions.first; at;) {
        const fsb_transition_draft *transition = &builder->transitions.items[at - 1];
        if (transition->matches && !(transition->matches & ~signals) && !transition->matches_others)
            return true;
        at = transition->next;
    }
    return false;
}

void fsmbot_draft_expect(fsmbot_draft *draft, uint32_t signals) {
    if (draft)
        draft->builder->nodes.items[draft->node].expected |= signals;
}

void fsmbot_draft_report(fsmbot_draft *draft, int32_t severity, size_t port, const char *code,
                         const char *text) {
    if (!draft || !code || !text)
        return;
    fsmbot_builder *builder = draft->builder;
    const uint32_t slot = slot_of(draft, port);
    const fsb_node *node = &builder->behaviour->nodes.items[draft->node];
    const fsb_location location = slot != FSB_NONE && builder->facts.items[slot].is_given
                                      ? builder->facts.items[slot].given_at
                                      : node->location;
    fsb_report(&builder->reporter, severity, location, code, "%s '%s': %s", fsb_node_noun(node),
               fsb_node_name(builder, draft->node), text);
}

double fsb_settled_number(const fsmbot_draft *draft, size_t port) {
    const fsmbot_value value = fsmbot_draft_get(draft, port);
    if (value.type != FSMBOT_NUMBER)
        return NAN;
    const fsb_variable_facts *facts = &draft->builder->facts.items[slot_of(draft, port)];
    return facts->is_written || facts->is_written_by_tree || facts->is_input ? (double)NAN
                                                                             : value.as.number;
}

void fsb_refuse_port(fsmbot_draft *draft, size_t port, const char *code, const char *text) {
    fsmbot_draft_report(draft, fsb_slip_severity(&draft->builder->reporter, true), port, code,
                        text);
}

static const char *name_of(const fsmbot_draft *draft, size_t port) {
    return draft->builder->behaviour->nodes.items[draft->node].action->ports[port].name;
}

void fsb_check_order(fsmbot_draft *draft, size_t low, size_t high) {
    char text[96];
    fsb_format(text, sizeof text, "'%s' is greater than '%s'", name_of(draft, low),
               name_of(draft, high));
    if (fsb_settled_number(draft, low) > fsb_settled_number(draft, high))
        fsb_refuse_port(draft, low, "reversed-range", text);
}

static void check_speed(fsmbot_draft *draft, size_t port, double speed) {
    char text[96];
    fsb_format(text, sizeof text, "'%s' is in m/s, and must be at most %d", name_of(draft, port),
               MAX_SPEED);
    if (speed > MAX_SPEED)
        fsb_refuse_port(draft, port, "out-of-range", text);
}

void fsb_check_speed(fsmbot_draft *draft, size_t port) {
    check_speed(draft, port, fsb_settled_number(draft, port));
}

void fsb_check_speed_of_any_sign(fsmbot_draft *draft, size_t port) {
    check_speed(draft, port, fabs(fsb_settled_number(draft, port)));
}
