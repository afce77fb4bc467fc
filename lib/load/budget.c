#include "load/budget.h"

#include "load/load.h"

// Opening a file costs about as much as reading LEAST_FILE bytes of it.
enum { LEAST_FILE = 4096, MOST_BYTES = 2 * FSB_LARGEST_FILE };
enum { MOST_REPEATED_VALUES = 1 << 21, REPEATED_BYTES_A_VALUE = 32 };

bool fsb_is_overspent(const fsb_budget *budget) {
    return budget->bytes > MOST_BYTES || budget->values > FSB_MOST_VALUES ||
           budget->repeated_values > MOST_REPEATED_VALUES;
}

static bool spend(fsb_reporter *reporter, fsb_place place, uint64_t bytes, uint64_t values,
                  uint64_t repeated) {
    if (!reporter->loader)
        return true;
    fsb_budget *budget = &reporter->loader->budget;
    budget->bytes += bytes;
    budget->values += values;
    budget->repeated_values +=
        budget->is_repeating ? repeated + values + bytes / REPEATED_BYTES_A_VALUE : repeated;
    if (budget->repeated_values > MOST_REPEATED_VALUES)
        FSB_ERROR(
            reporter, place, "limit",
            "the subtrees, behaviours and files that are used again expand to more than %d values",
            MOST_REPEATED_VALUES);
    else if (budget->bytes > MOST_BYTES)
        FSB_ERROR(reporter, place, "limit", "this load reads more than %d MiB or %d files",
                  MOST_BYTES >> 20, MOST_BYTES / LEAST_FILE);
    else if (budget->values > FSB_MOST_VALUES)
        FSB_ERROR(reporter, place, "limit", "this load has more than %d values", FSB_MOST_VALUES);
    return !fsb_is_overspent(budget);
}

bool fsb_spend_on_file(fsb_reporter *reporter, size_t length) {
    return spend(reporter, FSB_NOWHERE, length > LEAST_FILE ? length : LEAST_FILE, 0, 0);
}

bool fsb_spend_values(fsb_reporter *reporter, fsb_place place, uint64_t values) {
    return spend(reporter, place, 0, values, 0);
}

bool fsb_spend_again(fsb_reporter *reporter, fsb_place place, uint64_t values) {
    return spend(reporter, place, 0, 0, values);
}
