#include "load/budget.h"

#include "load/load.h"

// Opening a file costs about as much as reading this many bytes of it.
enum { LEAST_FILE = 2048, MOST_BYTES = 2 * FSB_LARGEST_FILE };

bool fsb_is_overspent(const fsb_budget *budget) {
    return budget->bytes > MOST_BYTES || budget->values > FSB_MOST_VALUES;
}

static bool spend(fsb_reporter *reporter, fsb_place place, uint64_t bytes, uint64_t values) {
    if (!reporter->loader)
        return true;
    fsb_budget *budget = &reporter->loader->budget;
    budget->bytes += bytes;
    budget->values += values;
    if (budget->bytes > MOST_BYTES)
        FSB_ERROR(reporter, place, "limit",
                  "counting each use of a file, this load reads more than %d MiB or %d files",
                  MOST_BYTES >> 20, MOST_BYTES / LEAST_FILE);
    else if (budget->values > FSB_MOST_VALUES)
        FSB_ERROR(reporter, place, "limit",
                  "counting each use of a file or a subtree, this load has more than %d values",
                  FSB_MOST_VALUES);
    return !fsb_is_overspent(budget);
}

bool fsb_spend_on_file(fsb_reporter *reporter, size_t length) {
    return spend(reporter, FSB_NOWHERE, length > LEAST_FILE ? length : LEAST_FILE, 0);
}

bool fsb_spend_values(fsb_reporter *reporter, fsb_place place, uint64_t values) {
    return spend(reporter, place, 0, values);
}
