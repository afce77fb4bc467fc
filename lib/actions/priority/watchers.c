// Lists the conditions that keep track of something. A named condition is copied for each use,
// and copies would always agree, so they share one state and one turn.
#include "actions/priority/dispatch.h"

// Bounds the search for a twin.
enum { MAX_CANDIDATES = 64 };

bool fsb_is_same_operand(const fsmbot_behaviour *behaviour, uint32_t first, uint32_t second) {
    const fsb_bytecode *bytecode = &behaviour->bytecode;
    if (bytecode->slot_names.items[first] != FSB_NONE ||
        bytecode->slot_names.items[second] != FSB_NONE)
        return first == second;
    const fsmbot_value a = fsb_bytecode_value(bytecode, first),
                       b = fsb_bytecode_value(bytecode, second);
    if (a.type != b.type)
        return false;
    switch (a.type) {
    case FSMBOT_UNSET: return true;
    case FSMBOT_NUMBER: return a.as.number == b.as.number;
    case FSMBOT_BOOL: return a.as.flag == b.as.flag;
    case FSMBOT_TEXT: return strcmp(a.as.text, b.as.text) == 0;
    default: return false;
    }
}

static bool are_twins(const fsmbot_behaviour *behaviour, const fsb_node *a, const fsb_node *b) {
    const fsb_node_type *type = fsb_type_of(a);
    // A DecisionList's result depends on its children's names.
    if (a->action != b->action || !type || !type->is_test || a->hooks || b->hooks ||
        a->child_count != b->child_count || FSB_IS(a, fsb_conditions, FSB_DECISION_LIST))
        return false;
    for (size_t port = 0; port < a->action->port_count; port++)
        if (a->action->ports[port].flags & (FSB_PORT_SCRIPT | FSB_PORT_SCOPE) ||
            !fsb_is_same_operand(behaviour, fsb_port_slot(behaviour, a, port),
                                 fsb_port_slot(behaviour, b, port)))
            return false;
    const uint32_t *links = behaviour->links.items;
    for (uint32_t child = 0; child < a->child_count; child++)
        if (!are_twins(behaviour, &behaviour->nodes.items[links[a->detail + child]],
                       &behaviour->nodes.items[links[b->detail + child]]))
            return false;
    return true;
}

static const fsb_node *listed_twin(const fsmbot_behaviour *behaviour, const fsb_node *node) {
    for (uint32_t i = 0; i < behaviour->watchers.count && i < MAX_CANDIDATES; i++) {
        const fsb_node *each = &behaviour->nodes.items[behaviour->watchers.items[i]];
        if (are_twins(behaviour, each, node))
            return each;
    }
    return NULL;
}

// Last node first, so that a watcher's turn comes after those of the watchers beneath it.
void fsb_list_watchers(fsmbot_builder *builder) {
    fsmbot_behaviour *behaviour = builder->behaviour;
    for (uint32_t index = behaviour->nodes.count - 1; index > 0; index--) {
        if (!builder->nodes.items[index].is_watcher)
            continue;
        fsb_node *node = &behaviour->nodes.items[index];
        const fsb_node *twin = listed_twin(behaviour, node);
        if (twin) {
            node->state_offset = twin->state_offset;
            continue;
        }
        uint32_t *added =
            fsb_check_alloc(&builder->reporter, FSB_PUSH(&behaviour->env, behaviour->watchers));
        if (!added)
            return;
        *added = index;
    }
}
