// Finding a node by the name that a file gives it.
#include "builder/tree_builder.h"

#include "engine/machine.h"

#define LIST(name) name,
const fsb_node_type *const fsb_catalogue[] = {FSB_NODE_LISTS(LIST) NULL};

static bool is_named(const fsmbot_action *action, const char *name) {
    return action->name[0] == name[0] && strcmp(action->name, name) == 0;
}

static const fsmbot_action *lookup_exactly(const fsmbot_builder *builder, const char *name) {
    for (uint32_t i = 0; builder && i < builder->behaviour->actions.count; i++)
        if (is_named(builder->behaviour->actions.items[i], name))
            return fsb_use_action(builder, i);
    for (const fsb_node_type *const *list = fsb_catalogue; *list; list++)
        for (const fsb_node_type *type = *list; type->action.name; type++)
            if (is_named(&type->action, name))
                return &type->action;
    if (strcmp(name, FSB_LIST_NODE) == 0)
        return &fsb_tree_action;
    return is_named(&fsb_machine_action, name) ? &fsb_machine_action : NULL;
}

const fsmbot_action *fsb_lookup_node(const fsmbot_builder *builder, const char *name) {
    static const char *const version_3[][2] = {{"SequenceStar", "SequenceWithMemory"},
                                               {"RetryUntilSuccesful", "RetryUntilSuccessful"},
                                               {"SubTreePlus", "SubTree"}};
    const fsmbot_action *action = lookup_exactly(builder, name);
    for (size_t i = 0; i < FSB_COUNT(version_3) && !action; i++)
        if (strcmp(name, version_3[i][0]) == 0)
            action = lookup_exactly(builder, version_3[i][1]);
    // MoveIt Pro has one for each type of item.
    return !action && strncmp(name, "ForEach", strlen("ForEach")) == 0
               ? lookup_exactly(builder, "ForEach")
               : action;
}

const fsmbot_action *fsb_find_node(fsmbot_builder *builder, const char *name) {
    const fsmbot_action *action = fsb_lookup_node(builder, name);
    if (action)
        return action;
    fsb_suggestion suggestion = {.word = name};
    for (uint32_t i = 0;
         i < builder->behaviour->actions.count && fsb_wants_hints(&builder->reporter); i++)
        fsb_suggestion_offer(&suggestion, builder->behaviour->actions.items[i]->name);
    for (const fsb_node_type *const *list = fsb_catalogue;
         *list && fsb_wants_hints(&builder->reporter); list++)
        for (const fsb_node_type *type = *list; type->action.name; type++)
            fsb_suggestion_offer(&suggestion, type->action.name);
    FSB_ERROR(&builder->reporter, builder->location, "unknown-node", "unknown node '%.80s'%s", name,
              fsb_suggestion_hint(&suggestion));
    return &fsb_unknown_action;
}

static int32_t step_absent(fsmbot_context *context, void *state) {
    (void)state;
    return fsmbot_context_fail(context,
                               "it was taken as the host's own, but the host has no such action");
}

const fsmbot_action *fsb_stub(fsmbot_builder *builder, const char *name, bool has_children) {
    const fsmbot_action *wildcard = lookup_exactly(builder, "*");
    fsmbot_action *action = fsb_own_block(builder, sizeof *action);
    if (!action)
        return &fsb_unknown_action;
    if (has_children)
        *action = fsb_sequences[0].action;
    else
        *action = wildcard ? *wildcard : (fsmbot_action){FSB_LEAF(name, step_absent)};
    // Only a dry run, which has a wildcard, may take an unknown parent for a Sequence.
    if (!wildcard)
        action->step = step_absent;
    action->name = fsb_own_text(builder, name);
    action->flags = (action->flags & ~(uint32_t)FSB_ACTION_CATALOGUED) | FSMBOT_ACTION_ANY_PORTS;
    return action;
}
