// Reads the trees of an index into a builder: each element becomes a node, and each attribute a
// port. A subtree is read again at each use, and paid for again. A tree is marked open while it is
// read, so one that uses itself is refused. In a file of format 3, attributes are first put as
// format 4 would write them.
#ifndef FSB_TREE_READER_H
#define FSB_TREE_READER_H

#include "actions/catalogue.h"
#include "actions/standard/nodes.h"
#include "builder/tree_builder.h"
#include "load/behaviour/building.h"
#include "load/behaviour/tree_index.h"

typedef struct fsb_tree_reader {
    fsb_loader *loader;
    fsmbot_builder *builder;
    fsb_tree_index *tree_index;
    bool is_shallow;   // It checks one tree, and leaves out its subtrees.
    bool is_rereading; // The tree has been read before, so its notes have been given.
} fsb_tree_reader;

// Gives the open node a tree's top node as its child. With none open, the tree is the root.
void fsb_read_indexed_tree(fsb_tree_reader *reader, uint32_t entry);

#endif
