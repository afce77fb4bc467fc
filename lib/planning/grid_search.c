#include "planning/grid_search.h"

#include "base/assert.h"

#include <stdlib.h>

// A diagonal pauses after this many cells, so that one expansion stays short and a diagonal that
// leads away from the goal is not scanned to its end.
enum { MAX_DIAGONAL = 12 };

bool fsb_grid_search_init(fsb_grid_search *search, int32_t width, int32_t height, uint32_t capacity,
                          const fsmbot_env *env) {
    *search = (fsb_grid_search){.capacity = capacity};
    search->node_at = fsb_reserve(env, (size_t)width * (size_t)height, sizeof *search->node_at);
    search->nodes = fsb_reserve(env, capacity, sizeof *search->nodes);
    search->open = fsb_reserve(env, capacity, sizeof *search->open);
    return search->node_at && search->nodes && search->open &&
           fsb_bits_init(&search->visited, width, height, env) &&
           fsb_layer_init(&search->goals, width, height, env);
}

void fsb_grid_search_release(fsb_grid_search *search, const fsmbot_env *env) {
    fsb_release(env, search->node_at);
    fsb_release(env, search->nodes);
    fsb_release(env, search->open);
    fsb_bits_release(&search->visited, env);
    fsb_layer_release(&search->goals, env);
}

void fsb_grid_search_drop_nodes(fsb_grid_search *search) {
    if (search->node_count > (uint32_t)(search->visited.stride * search->visited.height) / 8)
        fsb_bits_clear(&search->visited);
    else
        for (uint32_t i = 0; i < search->node_count; i++)
            fsb_bit_flip(&search->visited, search->nodes[i].x, search->nodes[i].y);
    search->node_count = search->open_count = 0;
    search->overflowed = false;
}

void fsb_grid_search_reset(fsb_grid_search *search) {
    fsb_grid_search_drop_nodes(search);
    if (search->goal_count == 1) {
        fsb_layer_put(&search->goals, search->goal_left, search->goal_bottom, false);
    } else if (search->goal_count > 1) {
        fsb_bits_clear(&search->goals.rows);
        fsb_bits_clear(&search->goals.columns);
    }
    search->goal_count = search->goal_left = search->goal_bottom = 0;
    search->goal_right = search->visited.width - 1;
    search->goal_top = search->visited.height - 1;
}

void fsb_grid_search_add_goal(fsb_grid_search *search, int32_t x, int32_t y) {
    if (fsb_bit(&search->goals.rows, x, y))
        return;
    fsb_layer_put(&search->goals, x, y, true);
    const bool first = search->goal_count++ == 0;
    search->goal_left = first ? x : fsb_imin(search->goal_left, x);
    search->goal_right = first ? x : fsb_imax(search->goal_right, x);
    search->goal_bottom = first ? y : fsb_imin(search->goal_bottom, y);
    search->goal_top = first ? y : fsb_imax(search->goal_top, y);
}

// The octile distance to the box around the goals, which is the whole grid while there are none.
static inline uint32_t remaining(const fsb_grid_search *search, int32_t x, int32_t y) {
    const int32_t dx = fsb_imax(fsb_imax(search->goal_left - x, x - search->goal_right), 0);
    const int32_t dy = fsb_imax(fsb_imax(search->goal_bottom - y, y - search->goal_top), 0);
    return (uint32_t)(FSB_STRAIGHT * fsb_imax(dx, dy) +
                      (FSB_DIAGONAL - FSB_STRAIGHT) * fsb_imin(dx, dy));
}

// Of two equal estimates the newer node goes first: it is usually the nearer to the goal.
static inline uint64_t rank(fsb_open_entry entry) {
    return (uint64_t)entry.estimate << 32 | ~entry.node;
}

static inline void place(fsb_grid_search *search, uint32_t at, fsb_open_entry entry) {
    search->open[at] = entry;
    search->nodes[entry.node].heap_at = at;
}

static inline void sift_up(fsb_grid_search *search, uint32_t at, fsb_open_entry entry) {
    for (; at > 0 && rank(entry) < rank(search->open[(at - 1) / 2]); at = (at - 1) / 2)
        place(search, at, search->open[(at - 1) / 2]);
    place(search, at, entry);
}

static inline uint32_t pop(fsb_grid_search *search) {
    const uint32_t best = search->open[0].node;
    const uint32_t count = --search->open_count;
    // The hole sinks to a leaf without a branch that could be mispredicted.
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += rank(search->open[child + 1]) < rank(search->open[child]) && child + 1 < count;
        place(search, at, search->open[child]);
    }
    sift_up(search, at, search->open[count]);
    search->nodes[best].heap_at = FSB_NONE;
    return best;
}

static inline void reach(fsb_grid_search *search, fsb_grid_search_node node) {
    uint32_t *index = &search->node_at[(size_t)node.y * (size_t)search->visited.width + node.x];
    if (fsb_bit(&search->visited, node.x, node.y)) {
        const fsb_grid_search_node *known = &search->nodes[*index];
        if (known->cost <= node.cost || known->heap_at == FSB_NONE)
            return;
        node.heap_at = known->heap_at;
    } else if (search->node_count == search->capacity) {
        search->overflowed = true;
        return;
    } else {
        fsb_bit_flip(&search->visited, node.x, node.y);
        *index = search->node_count++;
        node.heap_at = search->open_count++;
    }
    search->nodes[*index] = node;
    sift_up(search, node.heap_at,
            (fsb_open_entry){node.cost + remaining(search, node.x, node.y), *index});
}

void fsb_grid_search_reach(fsb_grid_search *search, fsb_grid_search_node node) {
    reach(search, node);
}

uint32_t fsb_grid_search_pop(fsb_grid_search *search) {
    return pop(search);
}

void fsb_grid_search_add_source(fsb_grid_search *search, int32_t x, int32_t y, double cost) {
    reach(search, (fsb_grid_search_node){(uint16_t)x, (uint16_t)y, 0, 0, 0,
                                         (uint32_t)(cost * FSB_STRAIGHT), FSB_NONE, 0});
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
    fsb_grid_search *search;
    const fsb_layer *closed;
    int32_t x, y;
    uint32_t cost, parent;
} jump;

static inline void land(const jump *from, int32_t dx, int32_t dy, int32_t cells) {
    reach(from->search,
          (fsb_grid_search_node){(uint16_t)(from->x + dx * cells), (uint16_t)(from->y + dy * cells),
                                 (int8_t)dx, (int8_t)dy, 0,
                                 from->cost + (uint32_t)cells * FSB_STRAIGHT, from->parent, 0});
}

static inline void jump_across(const jump *from, int32_t dx) {
    const fsb_bits *closed = &from->closed->rows, *goals = &from->search->goals.rows;
    const int32_t cells = dx > 0 ? scan_up(closed, goals, from->x, from->y)
                                 : scan_down(closed, goals, from->x, from->y);
    if (cells)
        land(from, dx, 0, cells);
}

static inline void jump_upright(const jump *from, int32_t dy) {
    const fsb_bits *closed = &from->closed->columns, *goals = &from->search->goals.columns;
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
        at.cost += FSB_DIAGONAL;
        if (cells == MAX_DIAGONAL || fsb_bit(&at.search->goals.rows, at.x, at.y)) {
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

uint32_t fsb_grid_search_expand(fsb_grid_search *search, const fsb_space *space, int64_t *work) {
    FSB_ASSERT(search->open_count > 0 && fsb_space_is_ready(space));
    const uint32_t index = pop(search);
    const fsb_grid_search_node node = search->nodes[index];
    const jump from = {search, &space->closed, node.x, node.y, node.cost, index};
    const bool is_goal = fsb_bit(&search->goals.rows, node.x, node.y);
    if (is_goal && search->goal_count == 1)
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

uint32_t fsb_grid_search_trace(const fsb_grid_search *search, uint32_t node, fsmbot_point *corners,
                               uint32_t room) {
    uint32_t count = 0;
    for (const fsb_grid_search_node *at = &search->nodes[node]; count + 2 <= room;) {
        corners[count++] = fsb_centre(at->x, at->y);
        if (at->parent == FSB_NONE)
            return count;
        const fsb_grid_search_node *parent = &search->nodes[at->parent];
        const int32_t dx = at->x - parent->x, dy = at->y - parent->y;
        const int32_t diagonal = fsb_imin(abs(dx), abs(dy));
        if (diagonal > 0 && abs(dx) != abs(dy))
            corners[count++] = fsb_centre(parent->x + (dx > 0 ? diagonal : -diagonal),
                                          parent->y + (dy > 0 ? diagonal : -diagonal));
        at = parent;
    }
    return 0;
}
