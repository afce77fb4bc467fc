// A* with jump points over the open cells: the shortest 8-connected way to each goal in turn.
#ifndef FSB_GRID_SEARCH_H
#define FSB_GRID_SEARCH_H

#include "planning/space.h"

typedef struct fsb_guide_node {
    uint16_t x, y;
    int8_t dx, dy; // The last move that led here; both 0 for a source.
    uint32_t cost;
    uint32_t parent;
    uint32_t heap_at; // FSB_NONE once expanded.
} fsb_guide_node;

typedef struct fsb_open_entry {
    uint32_t estimate, node;
} fsb_open_entry;

typedef struct fsb_guide {
    fsb_layer goals;
    int32_t goal_left, goal_right, goal_bottom, goal_top;
    int64_t goal_count;

    fsb_bits visited;
    uint32_t *node_at; // Valid for visited cells only.
    fsb_guide_node *nodes;
    fsb_open_entry *open;
    uint32_t node_count, open_count, capacity;
    bool overflowed;
} fsb_guide;

bool fsb_guide_init(fsb_guide *guide, int32_t width, int32_t height, uint32_t capacity,
                    const fsmbot_env *env);
void fsb_guide_release(fsb_guide *guide, const fsmbot_env *env);
void fsb_guide_reset(fsb_guide *guide);

// Goals come first, then sources. Both must be open cells.
void fsb_guide_add_goal(fsb_guide *guide, int32_t x, int32_t y);
void fsb_guide_add_source(fsb_guide *guide, int32_t x, int32_t y, double cost);

// Expands the best open node, of which there must be one. Returns it if it is a goal, else
// FSB_NONE.
uint32_t fsb_guide_expand(fsb_guide *guide, const fsb_space *space, int64_t *work);

// Writes the corners of the way to `node`, from it back to its source. Returns their number, or 0
// if they do not fit.
uint32_t fsb_guide_trace(const fsb_guide *guide, uint32_t node, fsmbot_point *corners,
                         uint32_t room);

#endif
