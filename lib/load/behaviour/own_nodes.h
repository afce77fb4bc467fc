// Tells a built-in node from a user's own node of the same name. Editors put the built-in nodes in
// a file's model too, as one release or another had them, so a declaration alone does not tell the
// two apart. A node is the user's if its declaration, or its use, is too unlike the built-in one.
#ifndef FSB_OWN_NODES_H
#define FSB_OWN_NODES_H

#include "load/behaviour/building.h"
#include "load/behaviour/tree_index.h"

// What `name` means at `use`. NULL if it is unknown, and that has not been reported.
const fsmbot_action *fsb_choose_node(fsmbot_builder *builder, const fsb_tree_index *tree_index,
                                     const char *name, const fsb_source *source,
                                     const fsb_element *use);

// Whether an element of a model declares a port.
bool fsb_is_port(const fsb_xml *xml, const fsb_element *element);

#endif
