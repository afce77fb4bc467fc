// Whole uses of the library, from files to results, for tests that repeat them under some strain.
#ifndef ERRANDS_H
#define ERRANDS_H

#include "test.h"

typedef struct errand_result {
    fsmbot_status status;
    uint64_t digest; // Of what was read and computed.
    fsmbot_diagnostic error;
} errand_result;

extern const size_t errand_count;

// Writes the files that they read.
void prepare_errands(void);

// Any thread may call it. `prefix` begins the path of each file that the errand writes.
errand_result run_errand(size_t index, const char *prefix);

// wheelly_errand.c
errand_result meet_wheelly(bool is_over_mqtt);

#endif
