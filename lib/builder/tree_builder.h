// What the builder does as a tree's node is opened, given its attributes and closed.
//
// An attribute is a port, a condition such as `_skipIf`, or an entry that a SubTree hands down.
// When a node is closed, its children are linked side by side and its remaining ports get their
// defaults. The builder knows no particular node: whatever is special about one is a hook of its
// fsb_node_type.
#ifndef FSB_TREE_BUILDER_H
#define FSB_TREE_BUILDER_H

#include "builder/builder.h"
#include "script/scope.h"

// Lets a new builder make trees, from the host's actions and the nodes of `library`.
void fsb_enable_trees(fsmbot_builder *builder, const fsb_node_library *library);

// The port that the attribute `key` sets, or NULL.
const fsmbot_port *fsb_port_named(const fsmbot_action *action, const char *key);
// Gives the open SubTree its model's default for a port.
void fsb_set_subtree_default(fsmbot_builder *builder, const char *key, const char *text);

#endif
