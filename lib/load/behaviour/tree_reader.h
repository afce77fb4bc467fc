// Reads the trees of an index into a builder.
#ifndef FSB_TREE_READER_H
#define FSB_TREE_READER_H

#include "actions/catalogue.h"
#include "actions/standard/nodes.h"
#include "builder/tree_builder.h"
#include "load/behaviour/tree_index.h"
#include "load/load.h"

typedef struct fsb_tree_reader {
    fsb_loader *loader;
    fsmbot_builder *builder;
    fsb_tree_index *tree_index;
    bool is_shallow;   // It checks one tree, and leaves out its subtrees.
    bool is_rereading; // The tree has been read before, so its notes have been given.
} fsb_tree_reader;

// Gives the open node a tree's top node as its child. With none open, the tree is the root.
void fsb_read_shelved_tree(fsb_tree_reader *reader, uint32_t entry);

// A StateMachine or a PriorityList.
static inline bool fsb_names_a_file(const fsmbot_action *action) {
    return action->flags & (FSB_ACTION_MACHINE | FSB_ACTION_TREE);
}

// Whether an element of a model declares a port.
bool fsb_is_port(const fsb_xml *xml, const fsb_element *element);

// own_nodes.c: what `name` means at `use`. NULL if it is unknown, and that has not been reported.
const fsmbot_action *fsb_choose_node(fsb_tree_reader *reader, const char *name,
                                     const fsb_source *source, const fsb_element *use);

// version_3.c: sets an attribute of the open node, which is `element`.
void fsb_set_version_3_attribute(fsmbot_builder *builder, const fsb_xml *xml,
                                 const fsb_element *element, const char *key, const char *value);

// parameter_file.c: reads the file that the open LoadObjectiveParameters names.
void fsb_read_parameter_file(fsb_tree_reader *reader);

#endif
