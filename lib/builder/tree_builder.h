// The builder's rules for the nodes of a tree, and what a loader needs beyond the public calls.
#ifndef FSB_TREE_BUILDER_H
#define FSB_TREE_BUILDER_H

#include "actions/standard/nodes.h"

// catalogue.c. The lists of built-in nodes, ended by NULL; the standard ones come first.
extern const fsb_node_type *const fsb_catalogue[];
enum { FSB_STANDARD_LISTS = 7 };
// In a tree, the node that holds a priority list's file. It is a tree's root by another name.
#define FSB_LIST_NODE "PriorityList"
// The builder's action or the node of the catalogue so named, or NULL. `builder` may be NULL.
const fsmbot_action *fsb_lookup_node(const fsmbot_builder *builder, const char *name);
// The same, or fsb_unknown_action after a report.
const fsmbot_action *fsb_find_node(fsmbot_builder *builder, const char *name);
// Stands in for a node of the host's that the builder does not know.
const fsmbot_action *fsb_stub(fsmbot_builder *builder, const char *name, bool has_children);

// The attributes that hold a node's conditions, such as `_skipIf`.
extern const char *const fsb_hook_names[FSB_HOOK_COUNT];
// That one of those, or `_autoremap`, which `key` is a misspelling of; or NULL.
const char *fsb_misspelt_reserved_key(const char *key);
// The port that the attribute `key` sets, or NULL.
const fsmbot_port *fsb_port_named(const fsmbot_action *action, const char *key);
// Gives the open SubTree its model's default for a port.
void fsb_set_subtree_default(fsmbot_builder *builder, const char *key, const char *text);

// near_miss.c
bool fsb_is_misspelling(const char *word, const char *known);

// subtree_keys.c. The first two are about the open node.
void fsb_note_key(fsmbot_builder *builder, fsb_key_role role, const char *key);
void fsb_note_keys_of_machine(fsmbot_builder *builder);
void fsb_check_subtree_keys(fsmbot_builder *builder);

// tree_ports.c, for the open node. Until then a port's slot is FSB_NONE.
void fsb_bind_port(fsmbot_builder *builder, size_t port, fsmbot_value value);
void fsb_bind_remaining_ports(fsmbot_builder *builder);
// Gives an action that takes any port one more. False after a failed allocation.
bool fsb_add_port(fsmbot_builder *builder, const char *name);
// The slot of the entry that `key` means to the open node, or FSB_NONE after a report.
uint32_t fsb_use_entry(fsmbot_builder *builder, const char *key);
// Compiles a script of the open node. Returns FSB_EMPTY_PROGRAM after an error.
uint32_t fsb_compile_node_script(fsmbot_builder *builder, const char *attribute, const char *text);
// Makes `key` in `scope` the entry that `text` names in the open node's, or else that literal.
void fsb_bind_entry(fsmbot_builder *builder, uint32_t scope, const char *key, fsmbot_value value);
// Whether `text` is `{key}`.
bool fsb_is_reference(const char *text);

#endif
