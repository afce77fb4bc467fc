// The catalogue lists every built-in action and node, and finds one by the name that a file gives
// it.
//
// The lists in catalogue.c are the only place where a built-in is registered. The loaders, `fsmbot
// nodes`, the code generator and the schemas all read them, and show them in their order. A
// compiled behaviour refers to its actions by their symbols, so firmware links neither the
// catalogue nor any action that it does not use.
#ifndef FSB_CATALOGUE_H
#define FSB_CATALOGUE_H

#include "builder/builder.h"

// The catalogue has its groups in this order.
typedef enum fsb_builtin_group {
    FSB_STANDARD_NODE, // Editors know these already.
    FSB_BORROWED_NODE, // Of another project.
    FSB_OWN_NODE,
    FSB_BUILTIN_ACTION, // Those of fsmbot_builtin_actions().
    FSB_ENGINE_ACTION
} fsb_builtin_group;

typedef struct fsb_builtin {
    const fsmbot_action *action;
    const char *symbol; // Of the action or, for a node, of its fsb_node_type.
    fsb_builtin_group group;
} fsb_builtin;

// It ends with an entry that has no action.
extern const fsb_builtin fsb_catalogue[];

static inline bool fsb_is_node(const fsb_builtin *builtin) {
    return builtin->group <= FSB_OWN_NODE;
}

bool fsb_is_node_of_another_project(const fsmbot_action *action);

// In a tree, the node that holds a priority list's file. It is a tree's root by another name.
#define FSB_LIST_NODE "PriorityList"

// The builder's action or the node of the catalogue so named, or NULL. `builder` may be NULL.
const fsmbot_action *fsb_lookup_node(const fsmbot_builder *builder, const char *name);
// The same, or fsb_unknown_action after a report.
const fsmbot_action *fsb_find_node(fsmbot_builder *builder, const char *name);
// A stub for a node of the host's that the builder does not know.
const fsmbot_action *fsb_stub(fsmbot_builder *builder, const char *name, bool has_children);

#endif
