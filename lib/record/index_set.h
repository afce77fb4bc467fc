// A set of indices below a fixed limit, which is walked in rising order. It has a bit for each
// index, and above those a bit for each 64 of them, which is set exactly when one of the 64 is. A
// walk therefore costs its members, and one word for each 4,096 indices that it passes over.
#ifndef FSB_INDEX_SET_H
#define FSB_INDEX_SET_H

#include "base/assert.h"
#include "base/memory.h"
#include "map/bits.h"

typedef struct fsb_index_set {
    uint64_t *words, *groups; // One block.
    uint32_t limit;
} fsb_index_set;

// Makes it empty. False if there is no memory. Release `words` either way.
static inline bool fsb_index_set_init(fsb_index_set *set, uint32_t limit, const fsmbot_env *env) {
    const size_t words = limit / 64 + 1;
    set->words = fsb_allocate(env, words + words / 64 + 1, sizeof *set->words);
    set->groups = set->words ? set->words + words : NULL;
    set->limit = limit;
    return set->words != NULL;
}

static inline bool fsb_index_set_has(const fsb_index_set *set, uint32_t index) {
    return set->words[index / 64] >> index % 64 & 1;
}

static inline void fsb_index_set_add(fsb_index_set *set, uint32_t index) {
    FSB_ASSERT(index < set->limit);
    set->words[index / 64] |= (uint64_t)1 << index % 64;
    set->groups[index / 4096] |= (uint64_t)1 << index / 64 % 64;
}

static inline void fsb_index_set_fill(fsb_index_set *set) {
    for (uint32_t index = 0; index < set->limit; index++)
        fsb_index_set_add(set, index);
}

static inline void fsb_index_set_remove(fsb_index_set *set, uint32_t index) {
    FSB_ASSERT(index < set->limit);
    set->words[index / 64] &= ~((uint64_t)1 << index % 64);
    if (set->words[index / 64] == 0)
        set->groups[index / 4096] &= ~((uint64_t)1 << index / 64 % 64);
}

// The least member from `first` on that is below `end`; otherwise `end`.
static inline uint32_t fsb_index_set_next(const fsb_index_set *set, uint32_t first, uint32_t end) {
    FSB_ASSERT(first <= end && end <= set->limit);
    uint32_t word = first / 64;
    uint64_t bits = set->words[word] & UINT64_MAX << first % 64;
    if (!bits) {
        uint32_t group = word / 64;
        uint64_t later = set->groups[group] & (UINT64_MAX - 1) << word % 64;
        while (!later && group < end / 4096)
            later = set->groups[++group];
        if (!later)
            return end;
        word = group * 64 + (uint32_t)fsb_lowest_bit(later);
        bits = set->words[word];
    }
    FSB_ASSERT(bits != 0);
    const uint32_t found = word * 64 + (uint32_t)fsb_lowest_bit(bits);
    return found < end ? found : end;
}

// Removes the least member from `*index` on, and gives it there. False if there is none.
static inline bool fsb_index_set_take(fsb_index_set *set, uint32_t *index) {
    *index = fsb_index_set_next(set, *index, set->limit);
    if (*index == set->limit)
        return false;
    fsb_index_set_remove(set, *index);
    return true;
}

#endif
