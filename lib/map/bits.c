#include "map/bits.h"

#include <string.h>

// Beside the two spare rows, one word before and one after.
static size_t word_count(const fsb_bits *bits) {
    return (size_t)bits->stride * ((size_t)bits->height + 2) + 2;
}

static uint64_t *first_word(const fsb_bits *bits) {
    return bits->words - bits->stride - 1;
}

bool fsb_bits_init(fsb_bits *bits, int32_t width, int32_t height, const fsmbot_env *env) {
    *bits = (fsb_bits){.width = width, .height = height, .stride = width / 64 + 1};
    uint64_t *block = fsb_allocate(env, word_count(bits), sizeof *block);
    if (block)
        bits->words = block + bits->stride + 1;
    return block != NULL;
}

void fsb_bits_release(fsb_bits *bits, const fsmbot_env *env) {
    if (bits->words)
        fsb_release(env, first_word(bits));
}

void fsb_bits_clear(fsb_bits *bits) {
    memset(first_word(bits), 0, word_count(bits) * sizeof *bits->words);
}

void fsb_bits_fence(fsb_bits *bits) {
    const size_t spare_bytes = ((size_t)bits->stride + 1) * sizeof *bits->words;
    memset(first_word(bits), 0xff, spare_bytes);
    memset(fsb_bits_row(bits, bits->height), 0xff, spare_bytes);
    for (int32_t y = 0; y < bits->height; y++)
        fsb_bits_row(bits, y)[bits->stride - 1] |= ~fsb_bits_tail(bits);
}

static inline bool span_is_clear(const uint64_t *row, int32_t first, int32_t last) {
    uint64_t found = row[first >> 6] & ~UINT64_C(0) << (first & 63);
    for (int32_t word = first >> 6; word < last >> 6; found = row[++word])
        if (found)
            return false;
    return found << (63 - (last & 63)) == 0;
}

static inline bool interval_is_clear(const fsb_bits *bits, int32_t y, double low, double high) {
    if (high < 0 || low >= bits->width)
        return true;
    return span_is_clear(fsb_bits_row(bits, y), (int32_t)fsb_max(low, 0),
                         (int32_t)fsb_min(high, bits->width - 1));
}

// All that lies within `radius` of a segment that rises from `low` to `high`.
typedef struct capsule {
    fsmbot_point low, high;
    double radius;
    double slope; // Of x against y.
    double width; // From the segment to a straight side, along x.
    double drop;  // The right side runs this much lower than the segment, and the left higher.
} capsule;

// The capsule's edge on side -1 or 1, at height y.
static inline double edge_at(const capsule *c, double side, double y) {
    const double level = y + side * c->drop;
    if (level > c->low.y && level < c->high.y)
        return c->low.x + (y - c->low.y) * c->slope + side * c->width;
    const fsmbot_point end = level <= c->low.y ? c->low : c->high;
    return end.x + side * sqrt(fsb_max(c->radius * c->radius - (y - end.y) * (y - end.y), 0));
}

// A capsule is convex, so in each row it reaches furthest at the height nearest to its tip.
static inline bool row_is_clear(const fsb_bits *bits, const capsule *c, int32_t y) {
    const bool leans_right = c->high.x > c->low.x;
    const double left_tip = leans_right ? c->low.y : c->high.y;
    const double right_tip = leans_right ? c->high.y : c->low.y;
    return interval_is_clear(bits, y, edge_at(c, -1, fsb_clamp(left_tip, y, y + 1)),
                             edge_at(c, 1, fsb_clamp(right_tip, y, y + 1)));
}

// A level segment has no slope, but every row of it reaches equally far past both ends.
static bool level_line_is_clear(const fsb_bits *bits, const capsule *c, int32_t first,
                                int32_t last) {
    for (int32_t y = first; y <= last; y++) {
        const double rise = fsb_clamp(c->low.y, y, y + 1) - c->low.y;
        const double reach = sqrt(fsb_max(c->radius * c->radius - rise * rise, 0));
        if (!interval_is_clear(bits, y, fsb_min(c->low.x, c->high.x) - reach,
                               fsb_max(c->low.x, c->high.x) + reach))
            return false;
    }
    return true;
}

bool fsb_bits_line_is_clear(const fsb_bits *bits, fsmbot_point a, fsmbot_point b, double radius) {
    // A line at exactly the radius is clear, whatever the rounding.
    capsule c = {.low = a.y < b.y ? a : b,
                 .high = a.y < b.y ? b : a,
                 .radius = fsb_max(radius - FSB_GRAZE / 10, FSB_GRAZE)};
    const int32_t first = fsb_imax(fsb_cell_at(c.low.y - c.radius, bits->height), 0);
    const int32_t last = fsb_cell_at(c.high.y + c.radius, bits->height - 1);
    const fsmbot_point run = fsb_sub(c.high, c.low);
    if (run.y < FSB_GRAZE / 100)
        return level_line_is_clear(bits, &c, first, last);
    c.slope = run.x / run.y;
    const double stretch = sqrt(1 + c.slope * c.slope);
    c.width = c.radius * stretch;
    c.drop = c.radius * c.slope / stretch;

    // Between the round ends both edges are straight.
    const int32_t straight_first = fsb_cell_at(c.low.y + c.radius, bits->height) + 1;
    const int32_t straight_end = fsb_cell_at(c.high.y - c.radius, bits->height);
    const double left = c.low.x + fsb_min(c.slope, 0) - c.width;
    const double right = c.low.x + fsb_max(c.slope, 0) + c.width;
    int32_t y = first;
    for (; y <= last && y < straight_first; y++)
        if (!row_is_clear(bits, &c, y))
            return false;
    for (; y < straight_end; y++) {
        const double shift = (y - c.low.y) * c.slope;
        if (!interval_is_clear(bits, y, left + shift, right + shift))
            return false;
    }
    for (; y <= last; y++)
        if (!row_is_clear(bits, &c, y))
            return false;
    return true;
}

double fsb_bits_clearance(const fsb_bits *bits, fsmbot_point point, double limit) {
    const int32_t first = fsb_imax(fsb_cell_at(point.x - limit, bits->width), 0);
    const int32_t last = fsb_cell_at(point.x + limit, bits->width - 1);
    const int32_t top = fsb_cell_at(point.y + limit, bits->height - 1);
    double nearest = limit * limit;
    bool found = false;
    for (int32_t y = fsb_imax(fsb_cell_at(point.y - limit, bits->height), 0); y <= top; y++)
        for (int32_t word = first >> 6; first <= last && word <= last >> 6; word++) {
            uint64_t set = fsb_bits_row(bits, y)[word] & fsb_span_mask(word, first, last);
            for (; set; set &= set - 1) {
                const int32_t x = word * 64 + fsb_lowest_bit(set);
                const fsmbot_point on_square = {fsb_clamp(point.x, x, x + 1),
                                                fsb_clamp(point.y, y, y + 1)};
                const double squared = fsb_distance_squared(point, on_square);
                found = found || squared < nearest;
                nearest = fsb_min(nearest, squared);
            }
        }
    return found ? sqrt(nearest) : limit;
}
