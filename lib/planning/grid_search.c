#include "planning/grid_search.h"

#include <stdlib.h>

// 99 / 70 is the square root of two to five digits, and keeps the longest path within 32 bits.
enum { STRAIGHT = 70, DIAGONAL = 99 };

// A diagonal pauses after this many cells, so that one expansion stays short and a diagonal that
// leads away from the goal is not scanned to its end.
enum { LONGEST_DIAGONAL = 12 };

bool fsb_guide_init(fsb_guide *guide, int32_t width, int32_t height, uint32_t capacity,
                    const fsmbot_env *env) {
    *guide = (fsb_guide){.capacity = capacity};
    guide->node_at = fsb_reserve(env, (size_t)width * (size_t)height, sizeof *guide->node_at);
    guide->nodes = fsb_reserve(env, capacity, sizeof *guide->nodes);
    guide->open = fsb_reserve(env, capacity, sizeof *guide->open);
    return guide->node_at && guide->nodes && guide->open &&
           fsb_bits_init(&guide->visited, width, height, env) &&
           fsb_layer_init(&guide->goals, width, height, env);
}

void fsb_guide_release(fsb_guide *guide, const fsmbot_env *env) {
    fsb_release(env, guide->node_at);
    fsb_release(env, guide->nodes);
    fsb_release(env, guide->open);
    fsb_bits_release(&guide->visited, env);
    fsb_layer_release(&guide->goals, env);
}

void fsb_guide_reset(fsb_guide *guide) {
    if (guide->node_count > (uint32_t)(guide->visited.stride * guide->visited.height) / 8)
        fsb_bits_clear(&guide->visited);
    else
        for (uint32_t i = 0; i < guide->node_count; i++)
            fsb_bit_flip(&guide->visited, guide->nodes[i].x, guide->nodes[i].y);
    if (guide->goal_count == 1) {
        fsb_layer_put(&guide->goals, guide->goal_left, guide->goal_bottom, false);
    } else if (guide->goal_count > 1) {
        fsb_bits_clear(&guide->goals.rows);
        fsb_bits_clear(&guide->goals.columns);
    }
    guide->goal_count = 0;
    guide->node_count = guide->open_count = 0;
    guide->overflowed = false;
}

void fsb_guide_add_goal(fsb_guide *guide, int32_t x, int32_t y) {
    if (fsb_bit(&guide->goals.rows, x, y))
        return;
    fsb_layer_put(&guide->goals, x, y, true);
    const bool first = guide->goal_count++ == 0;
    guide->goal_left = first ? x : fsb_imin(guide->goal_left, x);
    guide->goal_right = first ? x : fsb_imax(guide->goal_right, x);
    guide->goal_bottom = first ? y : fsb_imin(guide->goal_bottom, y);
    guide->goal_top = first ? y : fsb_imax(guide->goal_top, y);
}

// The octile distance to the box around the goals.
static inline uint32_t remaining(const fsb_guide *guide, int32_t x, int32_t y) {
    const int32_t dx = fsb_imax(fsb_imax(guide->goal_left - x, x - guide->goal_right), 0);
    const int32_t dy = fsb_imax(fsb_imax(guide->goal_bottom - y, y - guide->goal_top), 0);
    return (uint32_t)(STRAIGHT * fsb_imax(dx, dy) + (DIAGONAL - STRAIGHT) * fsb_imin(dx, dy));
}

// Of two equal estimates the newer node goes first: it is usually the nearer to the goal.
static inline uint64_t rank(fsb_open_entry entry) {
    return (uint64_t)entry.estimate << 32 | ~entry.node;
}

static inline void place(fsb_guide *guide, uint32_t at, fsb_open_entry entry) {
    guide->open[at] = entry;
    guide->nodes[entry.node].heap_at = at;
}

static inline void sift_up(fsb_guide *guide, uint32_t at, fsb_open_entry entry) {
    for (; at > 0 && rank(entry) < rank(guide->open[(at - 1) / 2]); at = (at - 1) / 2)
        place(guide, at, guide->open[(at - 1) / 2]);
    place(guide, at, entry);
}

static inline uint32_t pop(fsb_guide *guide) {
    const uint32_t best = guide->open[0].node;
    const uint32_t count = --guide->open_count;
    // The hole sinks to a leaf without a branch that could be mispredicted.
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += rank(guide->open[child + 1]) < rank(guide->open[child]) && child + 1 < count;
        place(guide, at, guide->open[child]);
    }
    sift_up(guide, at, guide->open[count]);
    guide->nodes[best].heap_at = FSB_NONE;
    return best;
}

static inline void reach(fsb_guide *guide, fsb_guide_node node) {
    uint32_t *index = &guide->node_at[(size_t)node.y * (size_t)guide->visited.width + node.x];
    if (fsb_bit(&guide->visited, node.x, node.y)) {
        const fsb_guide_node *known = &guide->nodes[*index];
        if (known->cost <= node.cost || known->heap_at == FSB_NONE)
            return;
        node.heap_at = known->heap_at;
    } else if (guide->node_count == guide->capacity) {
        guide->overflowed = true;
        return;
    } else {
        fsb_bit_flip(&guide->visited, node.x, node.y);
        *index = guide->node_count++;
        node.heap_at = guide->open_count++;
    }
    guide->nodes[*index] = node;
    sift_up(guide, node.heap_at,
            (fsb_open_entry){node.cost + remaining(guide, node.x, node.y), *index});
}

void fsb_guide_add_source(fsb_guide *guide, int32_t x, int32_t y, double cost) {
    reach(guide, (fsb_guide_node){(uint16_t)x, (uint16_t)y, 0, 0, (uint32_t)(cost * STRAIGHT),
                                  FSB_NONE, 0});
}

// Looks along row y from x for a goal, or for a cell where a wall at the side has just ended.
// Returns how far off it is, or 0 if the row is closed first. The fence ends every scan.
static inline int32_t scan_up(const fsb_bits *closed, const fsb_bits *goals, int32_t x, int32_t y) {
    const uint64_t *row = fsb_bits_row(closed, y), *goal = fsb_bits_row(goals, y);
    const uint64_t *below = row - closed->stride, *above = row + closed->stride;
    uint64_t ahead = ~UINT64_C(1) << (x & 63);
    for (int32_t w = x >> 6;; w++, ahead = ~UINT64_C(0)) {
        const uint64_t opens = (~below[w] & (below[w] << 1 | below[w - 1] >> 63)) |
                               (~above[w] & (above[w] << 1 | above[w - 1] >> 63));
        const uint64_t stops = (opens | goal[w] | row[w]) & ahead;
        if (stops) {
            const int32_t bit = fsb_lowest_bit(stops);
            return row[w] >> bit & 1 ? 0 : w * 64 + bit - x;
        }
    }
}

static inline int32_t scan_down(const fsb_bits *closed, const fsb_bits *goals, int32_t x,
                                int32_t y) {
    const uint64_t *row = fsb_bits_row(closed, y), *goal = fsb_bits_row(goals, y);
    const uint64_t *below = row - closed->stride, *above = row + closed->stride;
    uint64_t ahead = (UINT64_C(1) << (x & 63)) - 1;
    for (int32_t w = x >> 6;; w--, ahead = ~UINT64_C(0)) {
        const uint64_t opens = (~below[w] & (below[w] >> 1 | below[w + 1] << 63)) |
                               (~above[w] & (above[w] >> 1 | above[w + 1] << 63));
        const uint64_t stops = (opens | goal[w] | row[w]) & ahead;
        if (stops) {
            const int32_t bit = fsb_highest_bit(stops);
            return row[w] >> bit & 1 ? 0 : x - (w * 64 + bit);
        }
    }
}

// Where a jump begins: a cell on the way out of the node `parent`.
typedef struct jump {
    fsb_guide *guide;
    const fsb_layer *closed;
    int32_t x, y;
    uint32_t cost, parent;
} jump;

static inline void land(const jump *from, int32_t dx, int32_t dy, int32_t cells) {
    reach(from->guide, (fsb_guide_node){(uint16_t)(from->x + dx * cells),
                                        (uint16_t)(from->y + dy * cells), (int8_t)dx, (int8_t)dy,
                                        from->cost + (uint32_t)cells * STRAIGHT, from->parent, 0});
}

static inline void jump_across(const jump *from, int32_t dx) {
    const fsb_bits *closed = &from->closed->rows, *goals = &from->guide->goals.rows;
    const int32_t cells = dx > 0 ? scan_up(closed, goals, from->x, from->y)
                                 : scan_down(closed, goals, from->x, from->y);
    if (cells)
        land(from, dx, 0, cells);
}

static inline void jump_upright(const jump *from, int32_t dy) {
    const fsb_bits *closed = &from->closed->columns, *goals = &from->guide->goals.columns;
    const int32_t cells = dy > 0 ? scan_up(closed, goals, from->y, from->x)
                                 : scan_down(closed, goals, from->y, from->x);
    if (cells)
        land(from, 0, dy, cells);
}

// What the side scans find becomes a child of the node itself; the turn is implied. Returns the
// cells walked.
static int32_t jump_diagonal(jump at, int32_t dx, int32_t dy) {
    const fsb_bits *closed = &at.closed->rows;
    for (int32_t cells = 0;; cells++) {
        if (fsb_bit(closed, at.x + dx, at.y) || fsb_bit(closed, at.x, at.y + dy) ||
            fsb_bit(closed, at.x + dx, at.y + dy))
            return cells;
        at.x += dx;
        at.y += dy;
        at.cost += DIAGONAL;
        if (cells == LONGEST_DIAGONAL || fsb_bit(&at.guide->goals.rows, at.x, at.y)) {
            land(&at, dx, dy, 0);
            return cells;
        }
        jump_across(&at, dx);
        jump_upright(&at, dy);
    }
}

static int32_t expand_source(const jump *from) {
    int32_t walked = 0;
    for (int32_t sign = -1; sign <= 1; sign += 2) {
        jump_across(from, sign);
        jump_upright(from, sign);
        walked += jump_diagonal(*from, sign, sign) + jump_diagonal(*from, sign, -sign);
    }
    return walked;
}

// After a straight move, only a side that was closed one cell back needs a look.
static int32_t expand_sides(const jump *from, int32_t dx, int32_t dy) {
    const fsb_bits *closed = &from->closed->rows;
    int32_t walked = 0;
    for (int32_t side = -1; side <= 1; side += 2) {
        const int32_t sx = dx ? 0 : side, sy = dx ? side : 0;
        if (fsb_bit(closed, from->x + sx, from->y + sy) ||
            !fsb_bit(closed, from->x + sx - dx, from->y + sy - dy))
            continue;
        if (dx)
            jump_upright(from, side);
        else
            jump_across(from, side);
        walked += 1 + jump_diagonal(*from, dx + sx, dy + sy);
    }
    return walked;
}

uint32_t fsb_guide_expand(fsb_guide *guide, const fsb_space *space, int64_t *work) {
    const uint32_t index = pop(guide);
    const fsb_guide_node node = guide->nodes[index];
    const jump from = {guide, &space->closed, node.x, node.y, node.cost, index};
    const bool is_goal = fsb_bit(&guide->goals.rows, node.x, node.y);
    if (is_goal && guide->goal_count == 1)
        return index;
    if (node.dx)
        jump_across(&from, node.dx);
    if (node.dy)
        jump_upright(&from, node.dy);
    const int32_t walked = node.dx && node.dy   ? jump_diagonal(from, node.dx, node.dy)
                           : node.dx || node.dy ? expand_sides(&from, node.dx, node.dy)
                                                : expand_source(&from);
    *work += 24 + (walked + 1) * (4 + space->closed.rows.stride / 2);
    return is_goal ? index : FSB_NONE;
}

uint32_t fsb_guide_trace(const fsb_guide *guide, uint32_t node, fsmbot_point *corners,
                         uint32_t room) {
    uint32_t count = 0;
    for (const fsb_guide_node *at = &guide->nodes[node]; count + 2 <= room;) {
        corners[count++] = fsb_centre(at->x, at->y);
        if (at->parent == FSB_NONE)
            return count;
        const fsb_guide_node *parent = &guide->nodes[at->parent];
        const int32_t dx = at->x - parent->x, dy = at->y - parent->y;
        const int32_t diagonal = fsb_imin(abs(dx), abs(dy));
        if (diagonal > 0 && abs(dx) != abs(dy))
            corners[count++] = fsb_centre(parent->x + (dx > 0 ? diagonal : -diagonal),
                                          parent->y + (dy > 0 ? diagonal : -diagonal));
        at = parent;
    }
    return 0;
}
