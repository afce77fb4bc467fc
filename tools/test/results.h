// This reports sweeps in the Test Anything Protocol, version 13, and as JUnit XML with a test case
// for each. Names and messages come from the user's files, so each is escaped for its format.
#ifndef RESULTS_H
#define RESULTS_H

#include "test/sweep.h"

// It is flushed at once, so that an interrupt loses no result.
void print_tap_result(const sweep *s, size_t number);

void write_junit(FILE *file, const sweeps *all);

#endif
