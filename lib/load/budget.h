// What one load may use in all. Aliases, subtrees and files that name one another can make a small
// input ask for any amount, so every reader draws on the same account.
#ifndef FSB_BUDGET_H
#define FSB_BUDGET_H

#include "core/report.h"

enum { FSB_MOST_VALUES = 1 << 23 };

typedef struct fsb_budget {
    uint64_t bytes, values;
    uint32_t slow_matches;
} fsb_budget;

// Text counts as one value, and one more for each 16 bytes.
static inline uint32_t fsb_values_in_text(size_t length) {
    return 1 + (uint32_t)(length / 16);
}

// Each reports if the reporter's load is now past a limit.
bool fsb_spend_on_file(fsb_reporter *reporter, size_t length);
bool fsb_spend_values(fsb_reporter *reporter, fsb_place place, uint64_t values);

bool fsb_is_overspent(const fsb_budget *budget);

#endif
