#include "localization/slam/cholesky.h"

#include "map/bits.h"

#include <string.h>

enum { BLOCKS_PER_UNKNOWN = 48, WORDS_PER_UNIT = 16, ELIMINATED = UINT16_MAX };

bool fsb_cholesky_init(fsb_cholesky *system, uint32_t capacity, const fsmbot_env *env) {
    FSB_ASSERT(capacity < ELIMINATED);
    system->capacity = capacity;
    system->block_capacity = BLOCKS_PER_UNKNOWN * capacity;
    system->links = fsb_reserve(env, (size_t)capacity * (capacity / 64 + 1), sizeof(uint64_t));
    system->degrees = fsb_reserve(env, capacity, sizeof *system->degrees);
    system->order = fsb_reserve(env, capacity, sizeof *system->order);
    system->rank = fsb_reserve(env, capacity, sizeof *system->rank);
    system->starts = fsb_reserve(env, (size_t)capacity + 1, sizeof *system->starts);
    system->rows = fsb_reserve(env, system->block_capacity, sizeof *system->rows);
    system->blocks = fsb_reserve(env, system->block_capacity, sizeof *system->blocks);
    system->diagonal = fsb_reserve(env, capacity, sizeof *system->diagonal);
    system->values = fsb_reserve(env, capacity, sizeof *system->values);
    return system->links && system->degrees && system->order && system->rank && system->starts &&
           system->rows && system->blocks && system->diagonal && system->values;
}

void fsb_cholesky_release(fsb_cholesky *system, const fsmbot_env *env) {
    void *arrays[] = {system->links,  system->degrees,  system->order,
                      system->rank,   system->starts,   system->rows,
                      system->blocks, system->diagonal, system->values};
    for (size_t i = 0; i < FSB_COUNT(arrays); i++)
        fsb_release(env, arrays[i]);
}

static uint64_t *links_of(const fsb_cholesky *system, uint32_t unknown) {
    return system->links + (size_t)unknown * system->words;
}

// True after the last unknown, which leaves the cursor ready for the next stage.
static bool advance(fsb_cholesky *system) {
    system->cursor = (system->cursor + 1) % system->count;
    return system->cursor == 0;
}

void fsb_cholesky_begin(fsb_cholesky *system, uint32_t count, int64_t *work) {
    FSB_ASSERT(count > 0 && count <= system->capacity);
    system->count = count;
    system->words = count / 64 + 1;
    system->cursor = system->starts[0] = 0;
    system->has_overflowed = false;
    memset(system->links, 0, (size_t)count * system->words * sizeof *system->links);
    memset(system->degrees, 0, count * sizeof *system->degrees);
    *work -= count * system->words / WORDS_PER_UNIT;
}

static void link_one_way(fsb_cholesky *system, uint32_t a, uint32_t b) {
    uint64_t *word = &links_of(system, a)[b / 64];
    const uint64_t bit = UINT64_C(1) << b % 64;
    if (!(*word & bit))
        system->degrees[a]++;
    *word |= bit;
}

void fsb_cholesky_link(fsb_cholesky *system, uint32_t a, uint32_t b) {
    link_one_way(system, a, b);
    link_one_way(system, b, a);
}

static uint32_t least_linked(const fsb_cholesky *system) {
    uint16_t least = ELIMINATED;
    for (uint32_t i = 0; i < system->count; i++)
        least = system->degrees[i] < least ? system->degrees[i] : least;
    uint32_t unknown = 0;
    while (system->degrees[unknown] != least)
        unknown++;
    return unknown;
}

// Eliminating an unknown links all its neighbours with one another.
bool fsb_cholesky_order(fsb_cholesky *system, int64_t *work) {
    const uint32_t next = least_linked(system), first = system->starts[system->cursor];
    const uint32_t count = system->degrees[next];
    if (count > system->block_capacity - first) {
        system->has_overflowed = true;
        return true;
    }
    uint16_t *rows = system->rows + first;
    for (uint32_t word = 0, i = 0; word < system->words; word++)
        for (uint64_t set = links_of(system, next)[word]; set; set &= set - 1)
            rows[i++] = (uint16_t)(64 * word + (uint32_t)fsb_lowest_bit(set));
    for (uint32_t i = 0; i < count; i++) {
        links_of(system, rows[i])[next / 64] &= ~(UINT64_C(1) << next % 64);
        system->degrees[rows[i]]--;
        for (uint32_t j = 0; j < i; j++)
            fsb_cholesky_link(system, rows[i], rows[j]);
    }
    system->degrees[next] = ELIMINATED;
    system->order[system->cursor] = next;
    system->rank[next] = system->cursor;
    system->starts[system->cursor + 1] = first + count;
    *work -= system->count / 64 + count * count / 8 + 1;
    return advance(system);
}

bool fsb_cholesky_clear(fsb_cholesky *system, int64_t *work) {
    const uint32_t first = system->starts[system->cursor];
    const uint32_t count = system->starts[system->cursor + 1] - first;
    memset(system->blocks + first, 0, count * sizeof *system->blocks);
    system->diagonal[system->cursor] = (fsb_matrix){0};
    system->values[system->cursor] = (fsmbot_pose){0};
    *work -= count / 4 + 1;
    return advance(system);
}

// It lies in the column of whichever is eliminated first.
void fsb_cholesky_add(fsb_cholesky *system, uint32_t a, uint32_t b, fsb_matrix block) {
    if (a == b) {
        system->diagonal[a] = fsb_matrix_add(system->diagonal[a], block, 1);
        return;
    }
    const bool is_mirrored = system->rank[a] < system->rank[b];
    uint32_t at = system->starts[system->rank[is_mirrored ? a : b]];
    while (system->rows[at] != (is_mirrored ? b : a))
        at++;
    system->blocks[at] =
        fsb_matrix_add(system->blocks[at], is_mirrored ? fsb_transpose(block) : block, 1);
}

static void subtract(fsmbot_pose *from, fsmbot_pose amount) {
    *from = (fsmbot_pose){from->x - amount.x, from->y - amount.y, from->yaw - amount.yaw};
}

// Takes one column out of the later ones and out of the right-hand side, and inverts its diagonal.
bool fsb_cholesky_factor(fsb_cholesky *system, int64_t *work) {
    const uint32_t pivot = system->order[system->cursor];
    const uint32_t first = system->starts[system->cursor], end = system->starts[system->cursor + 1];
    system->diagonal[pivot] = fsb_inverse(system->diagonal[pivot]);
    for (uint32_t j = first; j < end; j++) {
        const uint32_t column = system->rows[j], rank = system->rank[column];
        const fsb_matrix factor =
            fsb_product(system->diagonal[pivot], fsb_transpose(system->blocks[j]));
        subtract(&system->values[column], fsb_apply(fsb_transpose(factor), system->values[pivot]));
        for (uint32_t i = first, at = system->starts[rank]; i < end; i++) {
            if (system->rank[system->rows[i]] < rank)
                continue;
            while (i != j && system->rows[at] != system->rows[i])
                at++;
            fsb_matrix *target = i == j ? &system->diagonal[column] : &system->blocks[at];
            *target = fsb_matrix_add(*target, fsb_product(system->blocks[i], factor), -1);
        }
    }
    *work -= (end - first) * (end - first + 4) / 2 + 2;
    return advance(system);
}

bool fsb_cholesky_solve(fsb_cholesky *system, int64_t *work) {
    const uint32_t rank = system->count - 1 - system->cursor, unknown = system->order[rank];
    fsmbot_pose *value = &system->values[unknown];
    for (uint32_t i = system->starts[rank]; i < system->starts[rank + 1]; i++)
        subtract(value,
                 fsb_apply(fsb_transpose(system->blocks[i]), system->values[system->rows[i]]));
    *value = fsb_apply(system->diagonal[unknown], *value);
    *work -= (system->starts[rank + 1] - system->starts[rank]) / 2 + 1;
    return advance(system);
}
