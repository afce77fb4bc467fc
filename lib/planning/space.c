#include "planning/space.h"

#include <string.h>

bool fsb_layer_init(fsb_layer *layer, int32_t width, int32_t height, const fsmbot_env *env) {
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the second is the transpose.
    return fsb_bits_init(&layer->rows, width, height, env) &&
           fsb_bits_init(&layer->columns, height, width, env);
}

void fsb_layer_release(fsb_layer *layer, const fsmbot_env *env) {
    fsb_bits_release(&layer->rows, env);
    fsb_bits_release(&layer->columns, env);
}

bool fsb_space_init(fsb_space *space, int32_t width, int32_t height, const fsmbot_env *env) {
    *space = (fsb_space){.next_row = 2 * height};
    space->row_flags = fsb_allocate(env, (size_t)height, 1);
    space->scratch = fsb_allocate(env, (size_t)width / 64 + 1, sizeof *space->scratch);
    if (!space->row_flags || !space->scratch ||
        !fsb_bits_init(&space->wanted, width, height, env) ||
        !fsb_layer_init(&space->blocked, width, height, env) ||
        !fsb_layer_init(&space->closed, width, height, env))
        return false;
    fsb_bits_fence(&space->closed.rows);
    fsb_bits_fence(&space->closed.columns);
    return true;
}

void fsb_space_release(fsb_space *space, const fsmbot_env *env) {
    fsb_release(env, space->row_flags);
    fsb_release(env, space->scratch);
    fsb_bits_release(&space->wanted, env);
    fsb_layer_release(&space->blocked, env);
    fsb_layer_release(&space->closed, env);
}

void fsb_space_touch_row(fsb_space *space, int32_t y) {
    space->row_flags[y] |= FSB_ROW_CHANGED;
    space->next_row = 0;
}

void fsb_space_set_radius(fsb_space *space, double radius) {
    if (radius == space->radius)
        return;
    space->radius = radius;
    for (int32_t y = 0; y < space->wanted.height; y++)
        space->row_flags[y] |= FSB_ROW_NEEDS_INFLATING;
    space->next_row = 0;
}

// How many columns away a blocked square `rows` rows away still closes a cell; -1 if none does.
static int32_t half_width(const fsb_space *space, int32_t rows) {
    // It errs towards closing, so that the line test passes every move between open cells.
    const double radius = fsb_max(space->radius - FSB_GRAZE / 20, 2 * FSB_GRAZE);
    const double rise = fsb_max(rows - 0.5, 0);
    if (rise >= radius)
        return -1;
    return (int32_t)fsb_min(sqrt(radius * radius - rise * rise) + 0.5, FSB_MAX_GRID_SIDE);
}

static int64_t replace_row(fsb_layer *layer, int32_t y, const uint64_t *words) {
    uint64_t *row = fsb_bits_row(&layer->rows, y);
    int64_t work = layer->rows.stride;
    for (int32_t word = 0; word < layer->rows.stride; word++) {
        for (uint64_t flips = row[word] ^ words[word]; flips; flips &= flips - 1, work++)
            fsb_bit_flip(&layer->columns, y, word * 64 + fsb_lowest_bit(flips));
        row[word] = words[word];
    }
    return work;
}

static int64_t adopt_row(fsb_space *space, int32_t y) {
    const int32_t reach = half_width(space, 0);
    const int32_t last = fsb_imin(y + reach, space->wanted.height - 1);
    for (int32_t near = fsb_imax(y - reach, 0); near <= last; near++)
        space->row_flags[near] |= FSB_ROW_NEEDS_INFLATING;
    return replace_row(&space->blocked, y, fsb_bits_row(&space->wanted, y));
}

static void widen_by_one(uint64_t *words, int32_t count) {
    uint64_t previous = 0;
    for (int32_t i = 0; i < count; i++) {
        const uint64_t word = words[i], next = i + 1 < count ? words[i + 1] : 0;
        words[i] = word | word << 1 | word >> 1 | previous >> 63 | next << 63;
        previous = word;
    }
}

// Nearer rows join earlier and so are widened more, as in Horner's rule.
static int64_t inflate_row(fsb_space *space, int32_t y) {
    const fsb_bits *blocked = &space->blocked.rows;
    uint64_t *sum = space->scratch;
    memset(sum, 0, (size_t)blocked->stride * sizeof *sum);
    int64_t work = 0;
    for (int32_t rows = 0, width = half_width(space, 0); width >= 0; rows++) {
        const uint64_t *below = fsb_bits_row(blocked, fsb_imax(y - rows, -1));
        const uint64_t *above = fsb_bits_row(blocked, fsb_imin(y + rows, blocked->height));
        for (int32_t word = 0; word < blocked->stride; word++)
            sum[word] |= below[word] | above[word];
        const int32_t narrower = half_width(space, rows + 1);
        for (int32_t i = fsb_imax(narrower, 0); i < width; i++)
            widen_by_one(sum, blocked->stride);
        width = narrower;
        work += 2 + blocked->stride;
    }
    sum[blocked->stride - 1] |= ~fsb_bits_tail(blocked);
    return work + replace_row(&space->closed, y, sum);
}

int64_t fsb_space_update(fsb_space *space) {
    const bool adopting = space->next_row < space->wanted.height;
    const int32_t y = space->next_row++ - (adopting ? 0 : space->wanted.height);
    const uint8_t flag = adopting ? FSB_ROW_CHANGED : FSB_ROW_NEEDS_INFLATING;
    if (!(space->row_flags[y] & flag))
        return 1;
    space->row_flags[y] ^= flag;
    return adopting ? adopt_row(space, y) : inflate_row(space, y);
}
