// What the fuzz targets share. A target aborts when a promise of the library is broken.
#ifndef FUZZ_H
#define FUZZ_H

#include "../bundle.h"

#include <string.h>

#define PROMISE(condition) ((condition) ? (void)0 : break_promise(#condition, __FILE__, __LINE__))

_Noreturn void break_promise(const char *condition, const char *file, int line);

// Refuses more than a few MiB at once, which also leads down the paths for failed allocations.
extern const fsmbot_env fuzz_env;
extern long fuzz_allocations;

// Whether `status` is FSMBOT_OK. If it is not, `error` must say why.
bool succeeded(fsmbot_status status, const fsmbot_diagnostic *error);

// The path of a file that holds these bytes until the next call.
const char *as_file(const char *data, size_t size);

// behaviours.c: a small robot with every part, and a short run.
typedef struct testbed {
    fsmbot_sim *sim;
    fsmbot_run_config config;
} testbed;

testbed open_testbed(void);
testbed open_testbed_with_lidar(void);
void step_run(fsmbot_run *run, int64_t from_ms, int steps);
void drive(const fsmbot_behaviour *behaviour, const fsmbot_run_config *config, int steps);

// `data` has a terminator after its `size` bytes.
typedef void fuzz_target(const char *data, size_t size);
fuzz_target fuzz_settings, fuzz_maps, fuzz_machines, fuzz_trees, fuzz_wire, fuzz_http, fuzz_saved,
    fuzz_command, fuzz_lidar, fuzz_logs;

#endif
