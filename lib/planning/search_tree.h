// The RRT's nodes, with an index for the nearest one. Everything is in cells.
#ifndef FSB_SEARCH_TREE_H
#define FSB_SEARCH_TREE_H

#include "base/maths.h"
#include "base/memory.h"

typedef struct fsb_tree_node {
    fsmbot_point at;
    uint32_t parent; // FSB_NONE for a root.
    uint32_t depth;
    // The index halves each node's region, by turns along x and y, so its depth does not depend
    // on the order of arrival. 0 is no child.
    uint32_t halves[2];
} fsb_tree_node;

typedef struct fsb_search_tree {
    fsb_tree_node *nodes;
    uint32_t count, capacity;
    uint32_t indexed; // Nodes join the index when it is next asked.
    fsmbot_point extent;
} fsb_search_tree;

// There must be room.
static inline uint32_t fsb_tree_add(fsb_search_tree *tree, fsmbot_point at, uint32_t parent) {
    const uint32_t depth = parent == FSB_NONE ? 0 : tree->nodes[parent].depth + 1;
    tree->nodes[tree->count] = (fsb_tree_node){at, parent, depth, {0, 0}};
    return tree->count++;
}

uint32_t fsb_tree_nearest(fsb_search_tree *tree, fsmbot_point to, int64_t *work);

// Writes the points from the root to `node`, and returns their number.
uint32_t fsb_tree_branch(const fsb_search_tree *tree, uint32_t node, fsmbot_point *points);

#endif
