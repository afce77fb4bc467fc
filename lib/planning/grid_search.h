// The shortest way over the open cells, with moves in eight directions, to each goal in turn.
//
// This is A* with jump points: a move goes on in a straight line, a word of 64 cells at a time,
// until it meets a goal or a corner. Costs are integers, so ties break alike on every CPU. Each
// cell has at most one node, and the open nodes form a binary heap.
#ifndef FSB_GRID_SEARCH_H
#define FSB_GRID_SEARCH_H

#include "planning/space.h"

// 99 / 70 is the square root of two to five digits, and keeps the longest path within 32 bits.
enum { FSB_STRAIGHT = 70, FSB_DIAGONAL = 99 };

typedef struct fsb_grid_search_node {
    uint16_t x, y;
    int8_t dx, dy; // The last move that led here; both 0 for a source.
    uint16_t toll; // For entering the cell; see roomy.h.
    uint32_t cost;
    uint32_t parent;
    uint32_t heap_at; // FSB_NONE once expanded.
} fsb_grid_search_node;

typedef struct fsb_open_entry {
    uint32_t estimate, node;
} fsb_open_entry;

typedef struct fsb_grid_search {
    fsb_layer goals;
    int32_t goal_left, goal_right, goal_bottom, goal_top;
    int64_t goal_count;

    fsb_bits visited;
    uint32_t *node_at; // Valid for visited cells only.
    fsb_grid_search_node *nodes;
    fsb_open_entry *open;
    uint32_t node_count, open_count, capacity;
    bool overflowed;
} fsb_grid_search;

bool fsb_grid_search_init(fsb_grid_search *search, int32_t width, int32_t height, uint32_t capacity,
                          const fsmbot_env *env);
void fsb_grid_search_release(fsb_grid_search *search, const fsmbot_env *env);
void fsb_grid_search_reset(fsb_grid_search *search);
// The same, but the goals stay.
void fsb_grid_search_drop_nodes(fsb_grid_search *search);

// Goals come first, then sources. Both must be open cells.
void fsb_grid_search_add_goal(fsb_grid_search *search, int32_t x, int32_t y);
void fsb_grid_search_add_source(fsb_grid_search *search, int32_t x, int32_t y, double cost);

// Expands the best open node, of which there must be one. Returns it if it is a goal, else
// FSB_NONE.
uint32_t fsb_grid_search_expand(fsb_grid_search *search, const fsb_space *space, int64_t *work);

// For a search that makes its own moves. The first opens a node, or gives an open one a cheaper
// way. The second takes the best open node, of which there must be one.
void fsb_grid_search_reach(fsb_grid_search *search, fsb_grid_search_node node);
uint32_t fsb_grid_search_pop(fsb_grid_search *search);

// The cell's node, or NULL.
static inline const fsb_grid_search_node *fsb_grid_search_find(const fsb_grid_search *search,
                                                               int32_t x, int32_t y) {
    const size_t cell = (size_t)y * (size_t)search->visited.width + (size_t)x;
    return fsb_bit(&search->visited, x, y) ? &search->nodes[search->node_at[cell]] : NULL;
}

// Writes the corners of the way to `node`, from it back to its source. Returns their number, or 0
// if they do not fit.
uint32_t fsb_grid_search_trace(const fsb_grid_search *search, uint32_t node, fsmbot_point *corners,
                               uint32_t room);

#endif
