// Gives each port of the open node of a tree its slot.
//
// `{key}` becomes the slot of an entry in the node's scope, and the port gives that entry its type.
// A literal is parsed once, here, into a slot of its own, and a script is compiled. A port's slot
// is FSB_NONE until it is bound, and every port is bound by the time its node is closed.
#ifndef FSB_TREE_PORTS_H
#define FSB_TREE_PORTS_H

#include "builder/builder.h"

void fsb_bind_port(fsmbot_builder *builder, size_t port, fsmbot_value value);
void fsb_bind_remaining_ports(fsmbot_builder *builder);
// Gives an action that takes any port one more. False after a failed allocation.
bool fsb_add_port(fsmbot_builder *builder, const char *name);
// The slot of the entry that `key` means to the open node, or FSB_NONE after a report.
uint32_t fsb_use_entry(fsmbot_builder *builder, const char *key, fsb_key_role role);
// Compiles a script of the open node. Returns FSB_EMPTY_PROGRAM after an error.
uint32_t fsb_compile_node_script(fsmbot_builder *builder, const char *attribute, const char *text);
// Makes `key` in `scope` the entry that `text` names in the open node's, or else that literal.
void fsb_bind_entry(fsmbot_builder *builder, uint32_t scope, const char *key, fsmbot_value value);
// Whether `text` is `{key}`.
bool fsb_is_reference(const char *text);

#endif
