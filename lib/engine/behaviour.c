#include "engine/behaviour.h"

const fsmbot_signal fsb_statuses[3] = {
    {"success", 0}, {"failure", FSMBOT_SIGNAL_FAILURE}, {"skipped", FSMBOT_SIGNAL_OPTIONAL}};

size_t fsmbot_behaviour_node_count(const fsmbot_behaviour *behaviour) {
    return behaviour ? behaviour->nodes.count : 0;
}

static bool is_entry(const fsmbot_behaviour *behaviour, size_t index) {
    const uint32_t parent = behaviour->nodes.items[index].parent;
    if (parent == FSB_NONE || !fsb_is_machine(&behaviour->nodes.items[parent]))
        return false;
    const fsb_machine *machine = &behaviour->machines.items[behaviour->nodes.items[parent].detail];
    return behaviour->states.items[machine->entry].node == index;
}

bool fsmbot_behaviour_node(const fsmbot_behaviour *behaviour, size_t index,
                           fsmbot_node_info *info) {
    if (index >= fsmbot_behaviour_node_count(behaviour))
        return false;
    const fsb_node *node = &behaviour->nodes.items[index];
    const fsmbot_node_info whole = {.name = fsb_behaviour_name(behaviour, node->name),
                                    .action = node->action->name,
                                    .parent = node->parent == FSB_NONE ? -1 : (int32_t)node->parent,
                                    .is_entry = is_entry(behaviour, index),
                                    .kind = node->action->kind,
                                    .is_state = node->parent != FSB_NONE && !node->in_tree};
    return fsb_hand_over(info, &whole, sizeof whole);
}

bool fsmbot_behaviour_transition(const fsmbot_behaviour *behaviour, size_t index,
                                 fsmbot_transition_info *info) {
    if (!behaviour || index >= behaviour->transitions.count)
        return false;
    const fsb_transition *transition = &behaviour->transitions.items[index];
    const fsmbot_transition_info whole = {.from = (int32_t)transition->from,
                                          .to = (int32_t)transition->to,
                                          .pattern =
                                              fsb_behaviour_name(behaviour, transition->pattern)};
    return fsb_hand_over(info, &whole, sizeof whole);
}

void fsmbot_behaviour_free(fsmbot_behaviour *behaviour) {
    if (!behaviour)
        return;
    const fsmbot_env env = behaviour->env;
    for (uint32_t i = 0; i < behaviour->actions.count; i++)
        fsb_release(&env, behaviour->actions.items[i]);
    for (uint32_t i = 0; i < behaviour->files.count; i++)
        fsb_release(&env, behaviour->files.items[i]);
    for (uint32_t i = 0; i < behaviour->blocks.count; i++)
        fsb_release(&env, behaviour->blocks.items[i]);
    fsb_bytecode_release(&behaviour->bytecode, &env);
    fsb_release(&env, behaviour->nodes.items);
    fsb_release(&env, behaviour->port_slots.items);
    fsb_release(&env, behaviour->machines.items);
    fsb_release(&env, behaviour->states.items);
    fsb_release(&env, behaviour->routes.items);
    fsb_release(&env, behaviour->transitions.items);
    fsb_release(&env, (void *)behaviour->actions.items);
    fsb_release(&env, behaviour->links.items);
    fsb_release(&env, behaviour->hooks.items);
    fsb_release(&env, behaviour->watchers.items);
    fsb_release(&env, (void *)behaviour->files.items);
    fsb_release(&env, (void *)behaviour->blocks.items);
    fsb_release(&env, behaviour);
}
