#include "planning/roomy.h"

// The band reaches this many clearances to each side, which is enough to go round a table.
#define BAND_CLEARANCES 8

// A toll is in sixteenths of the cost of a move.
enum { TOLL_UNIT = 16, FAR = 4 * FSB_MAX_GRID_SIDE };
#define MAX_COST (UINT32_MAX / 2)

int64_t fsb_roomy_widen_band(fsb_roomy_search *roomy, fsmbot_point from, fsmbot_point to) {
    const fsmbot_grid tiles = {.width = roomy->band.width, .height = roomy->band.height};
    const double reach = 1 + BAND_CLEARANCES * roomy->clearance / FSB_TILE;
    const int32_t pieces = 1 + (int32_t)(fsb_distance(from, to) / FSB_TILE);
    int64_t work = 0;
    for (int32_t i = 0; i <= pieces; i++) {
        const fsmbot_point at = fsb_lerp(from, to, (double)i / pieces);
        const fsb_window box =
            fsb_window_of(&tiles, (fsmbot_point){at.x / FSB_TILE, at.y / FSB_TILE}, reach);
        for (int32_t y = box.bottom; y <= box.top; y++, work++)
            for (int32_t word = box.left >> 6; word <= box.right >> 6; word++)
                fsb_bits_row(&roomy->band, y)[word] |= fsb_span_mask(word, box.left, box.right);
    }
    return work;
}

// Along row y, from `at` in column x to the nearest blocked square. It looks no farther than
// `limit`.
static inline double gap_in_row(const fsb_bits *blocked, int32_t y, double at, int32_t x,
                                int32_t limit) {
    const uint64_t *row = fsb_bits_row(blocked, y);
    const int32_t last = fsb_imin(x + limit, blocked->width) >> 6,
                  first = fsb_imax(x - limit, 0) >> 6;
    int32_t up = x >> 6, down = up;
    uint64_t right = row[up] & ~UINT64_C(0) << (x & 63), left = row[down] ^ right;
    while (!right && up < last)
        right = row[++up];
    while (!left && down > first)
        left = row[--down];
    return fsb_min(right ? fsb_max(64 * up + fsb_lowest_bit(right) - at, 0) : FAR,
                   left ? at - (64 * down + fsb_highest_bit(left) + 1) : FAR);
}

// It rises gently as room is lost, so that a path keeps to the middle of a corridor, and steeply at
// the last, so that a squeeze is worth a detour of some metres.
static double toll_at(const fsb_roomy_search *roomy, const fsb_space *space, fsmbot_point at,
                      int64_t *work) {
    const fsb_bits *blocked = &space->blocked.rows;
    const double limit = space->radius + roomy->clearance;
    const int32_t x = (int32_t)at.x, row = (int32_t)at.y, columns = (int32_t)limit + 1;
    double nearest = limit * limit;
    int32_t rows = 0;
    for (int32_t side = -1; side <= 1; side += 2)
        for (int32_t y = row + (side > 0); y >= 0 && y < blocked->height; y += side, rows++) {
            const double rise = side > 0 ? y - at.y : fsb_max(at.y - (y + 1), 0);
            if (rise * rise >= nearest)
                break;
            const double gap = gap_in_row(blocked, y, at.x, x, columns);
            nearest = fsb_min(nearest, gap * gap + rise * rise);
        }
    *work += 1 + rows / 4;
    const double lost = fsb_clamp((limit - sqrt(nearest)) / roomy->clearance, 0, 1);
    const double square = lost * lost, fourth = square * square;
    return TOLL_UNIT * (3 * square + 16 * fourth * fourth);
}

void fsb_roomy_expand(const fsb_roomy_search *roomy, fsb_grid_search *search,
                      const fsb_space *space, uint32_t node, int64_t *work) {
    const fsb_grid_search_node from = search->nodes[node];
    const fsb_bits *closed = &space->closed.rows;
    *work += 6;
    if (from.cost > MAX_COST) {
        search->overflowed = true;
        return;
    }
    for (int32_t y = from.y - 1; y <= from.y + 1; y++)
        for (int32_t x = from.x - 1; x <= from.x + 1; x++) {
            if (fsb_bit(closed, x, y) || fsb_bit(closed, x, from.y) || fsb_bit(closed, from.x, y))
                continue;
            const fsb_grid_search_node *known = fsb_grid_search_find(search, x, y);
            if (known ? known->heap_at == FSB_NONE
                      : roomy->has_band && !fsb_bit(&roomy->band, x / FSB_TILE, y / FSB_TILE))
                continue;
            const uint32_t toll =
                known ? known->toll : (uint32_t)toll_at(roomy, space, fsb_centre(x, y), work);
            const uint32_t move = x != from.x && y != from.y ? FSB_DIAGONAL : FSB_STRAIGHT;
            const uint32_t cost = from.cost + move * (TOLL_UNIT + toll) / TOLL_UNIT;
            if (!known || cost < known->cost)
                fsb_grid_search_reach(search, (fsb_grid_search_node){.x = (uint16_t)x,
                                                                     .y = (uint16_t)y,
                                                                     .toll = (uint16_t)toll,
                                                                     .cost = cost,
                                                                     .parent = node});
        }
}

// Whether the leg keeps the radius, and pays no more than `tolls`.
static bool is_as_good(const fsb_roomy_search *roomy, const fsb_space *space, fsmbot_point from,
                       fsmbot_point to, double tolls, int64_t *work) {
    if (!fsb_space_sees(space, from, to, work))
        return false;
    const double length = fsb_distance(from, to);
    const int32_t pieces = 1 + (int32_t)length;
    for (int32_t i = 0; i < pieces && tolls >= 0; i++)
        tolls -=
            toll_at(roomy, space, fsb_lerp(from, to, (i + 0.5) / pieces), work) * length / pieces;
    return tolls >= 0;
}

// It tries ends that lie ever farther along the chain, until a few in a row have failed.
bool fsb_roomy_next_leg(fsb_roomy_search *roomy, const fsb_grid_search *search,
                        const fsb_space *space, const fsmbot_point *start, fsmbot_point *from,
                        int64_t *work) {
    enum { MAX_FAILURES = 3, MAX_LEG = 512 };
    uint32_t node = roomy->next;
    if (node == FSB_NONE) {
        const bool is_short = start && (from->x != start->x || from->y != start->y);
        *from = is_short ? *start : *from;
        return is_short;
    }
    const fsmbot_point begin = *from;
    fsmbot_point at = begin;
    double tolls = TOLL_UNIT; // A leg may pay a little more, for the corners that it saves.
    for (int32_t cells = 1, due = 1, failures = 0;
         node != FSB_NONE && failures < MAX_FAILURES && cells <= MAX_LEG; cells++) {
        const fsb_grid_search_node *cell = &search->nodes[node];
        const fsmbot_point centre = fsb_centre(cell->x, cell->y);
        tolls += (cell->toll + 0.5) * fsb_distance(at, centre);
        at = centre;
        node = cell->parent;
        if (cells < due && node != FSB_NONE)
            continue;
        due = cells + 1 + cells / 4;
        const fsmbot_point end = node == FSB_NONE && start && cells > 1 ? *start : at;
        const double last_toll =
            end.x == at.x && end.y == at.y ? 0 : toll_at(roomy, space, end, work);
        failures++;
        if (cells == 1 || is_as_good(roomy, space, begin, end, tolls + last_toll, work)) {
            *from = end;
            roomy->next = node;
            failures = 0;
        }
    }
    return true;
}
