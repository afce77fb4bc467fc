#include "planning/search_tree.h"

// A region this deep is a few hundredths of a cell wide at most. A node that would go deeper has
// a twin in the index already.
enum { DEEPEST = 36 };

static void index_node(fsb_search_tree *tree, uint32_t added, int64_t *work) {
    const double point[2] = {tree->nodes[added].at.x, tree->nodes[added].at.y};
    double middle[2] = {tree->extent.x / 2, tree->extent.y / 2};
    double quarter[2] = {tree->extent.x / 4, tree->extent.y / 4};
    uint32_t node = 0;
    for (int depth = 0; depth < DEEPEST; depth++, (*work)++) {
        const int axis = depth & 1, side = point[axis] >= middle[axis];
        uint32_t *child = &tree->nodes[node].halves[side];
        if (*child == 0) {
            *child = added;
            return;
        }
        node = *child;
        middle[axis] += (2 * side - 1) * quarter[axis];
        quarter[axis] /= 2;
    }
}

// A subtree yet to be searched. `along` is the axis that its root splits, `across` the other.
typedef struct region {
    uint32_t node;
    bool splits_y;
    double middle_along, middle_across, quarter_along, quarter_across;
    double gap_along, gap_across; // From the point sought to the region.
} region;

static region half_of(const region *whole, uint32_t node, int side, double gap) {
    return (region){node,
                    !whole->splits_y,
                    whole->middle_across,
                    whole->middle_along + (2 * side - 1) * whole->quarter_along,
                    whole->quarter_across,
                    whole->quarter_along / 2,
                    whole->gap_across,
                    gap};
}

uint32_t fsb_tree_nearest(fsb_search_tree *tree, fsmbot_point to, int64_t *work) {
    for (; tree->indexed < tree->count; tree->indexed++)
        if (tree->indexed > 0)
            index_node(tree, tree->indexed, work);

    region pending[DEEPEST + 2];
    pending[0] = (region){
        0, false, tree->extent.x / 2, tree->extent.y / 2, tree->extent.x / 4, tree->extent.y / 4,
        0, 0};
    uint32_t nearest = 0;
    double least = HUGE_VAL;
    for (int count = 1; count > 0; *work += 2) {
        const region r = pending[--count];
        if (r.gap_along * r.gap_along + r.gap_across * r.gap_across >= least)
            continue;
        const fsb_tree_node *node = &tree->nodes[r.node];
        const double squared = fsb_distance_squared(node->at, to);
        if (squared < least) {
            least = squared;
            nearest = r.node;
        }
        const double beyond = (r.splits_y ? to.y : to.x) - r.middle_along;
        const int side = beyond >= 0;
        if (node->halves[!side])
            pending[count++] = half_of(&r, node->halves[!side], !side, beyond);
        if (node->halves[side])
            pending[count++] = half_of(&r, node->halves[side], side, r.gap_along);
    }
    return nearest;
}

uint32_t fsb_tree_branch(const fsb_search_tree *tree, uint32_t node, fsmbot_point *points) {
    const uint32_t count = tree->nodes[node].depth + 1;
    for (; node != FSB_NONE; node = tree->nodes[node].parent)
        points[tree->nodes[node].depth] = tree->nodes[node].at;
    return count;
}
