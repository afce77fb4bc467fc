#include "load/text/loader.h"

// Opening a file costs about as much as reading MIN_FILE bytes of it.
enum { MIN_FILE = 4096, MAX_BYTES = 2 * FSB_MAX_FILE_SIZE };
enum { MAX_REPEATED_VALUES = 1 << 21, REPEATED_BYTES_A_VALUE = 32 };
// Arrays keep room to grow, and are copied when they do, so the peak is over twice this.
enum { MAX_REPEATED_BYTES = 128 << 20 };

void fsb_loader_absorb(fsb_loader *loader, fsmbot_status status, const fsmbot_diagnostic *error) {
    if (status < 0 && (loader->reporter.status == FSMBOT_OK || status == FSMBOT_E_MEMORY)) {
        loader->reporter.status = status;
        loader->reporter.first_error = *error;
    }
}

static void count_growth(fsb_budget *budget, bool is_repeating) {
    const uint64_t bytes = budget->builder ? budget->measure(budget->builder) : 0,
                   growth = bytes > budget->built_bytes ? bytes - budget->built_bytes : 0;
    budget->built_bytes = bytes;
    budget->repeated_bytes += budget->was_repeating ? growth : 0;
    budget->largest_growth = growth > budget->largest_growth ? growth : budget->largest_growth;
    budget->was_repeating = is_repeating;
}

// A node is built whole, and may be the largest again, so there must be room for that.
static bool repeats_too_much(const fsb_budget *budget) {
    return budget->repeated_values > 0 &&
           budget->repeated_bytes + budget->largest_growth > MAX_REPEATED_BYTES;
}

bool fsb_is_overspent(const fsb_budget *budget) {
    return budget->bytes > MAX_BYTES || budget->values > FSB_MAX_VALUES ||
           budget->repeated_values > MAX_REPEATED_VALUES || repeats_too_much(budget);
}

#define USED_AGAIN "the subtrees, behaviours and files that are used again expand to more than "

static bool spend(fsb_reporter *reporter, fsb_location location, uint64_t bytes, uint64_t values,
                  uint64_t repeated) {
    if (!reporter->loader)
        return true;
    fsb_budget *budget = &reporter->loader->budget;
    budget->bytes += bytes;
    budget->values += values;
    budget->repeated_values +=
        budget->is_repeating ? repeated + values + bytes / REPEATED_BYTES_A_VALUE : repeated;
    count_growth(budget, budget->is_repeating || repeated > 0);
    if (budget->repeated_values > MAX_REPEATED_VALUES)
        FSB_ERROR(reporter, location, "limit", USED_AGAIN "%d values", MAX_REPEATED_VALUES);
    else if (repeats_too_much(budget))
        FSB_ERROR(reporter, location, "limit", USED_AGAIN "%d MiB", MAX_REPEATED_BYTES >> 20);
    else if (budget->bytes > MAX_BYTES)
        FSB_ERROR(reporter, location, "limit", "this load reads more than %d MiB or %d files",
                  MAX_BYTES >> 20, MAX_BYTES / MIN_FILE);
    else if (budget->values > FSB_MAX_VALUES)
        FSB_ERROR(reporter, location, "limit", "this load has more than %d values", FSB_MAX_VALUES);
    return !fsb_is_overspent(budget);
}

bool fsb_spend_on_file(fsb_reporter *reporter, size_t length) {
    return spend(reporter, FSB_NOWHERE, length > MIN_FILE ? length : MIN_FILE, 0, 0);
}

bool fsb_spend_values(fsb_reporter *reporter, fsb_location location, uint64_t values) {
    return spend(reporter, location, 0, values, 0);
}

bool fsb_spend_again(fsb_reporter *reporter, fsb_location location, uint64_t values) {
    return spend(reporter, location, 0, 0, values);
}
