/** @file
 *  Scenario tests: a behaviour in a simulated world, and what is expected of it.
 */
#ifndef FSMBOT_SCENARIO_H
#define FSMBOT_SCENARIO_H

#include <fsmbot/load.h>

FSMBOT_BEGIN_DECLS

/** Immutable: any number of threads may run one at once. The library owns it, and later releases
 *  may append fields. */
typedef struct fsmbot_scenario {
    const char *name; /**< Empty if the file gives none. */
    uint64_t first_seed, last_seed;
    double pass_share; /**< Of the seeds: above 0, and at most 1. */
    /** The next of the file's `cases`, or NULL. They are all freed with the first. */
    const struct fsmbot_scenario *next;
} fsmbot_scenario;

/** How one seed went. All but `has_passed` describe the first failure. */
typedef struct fsmbot_verdict {
    size_t size;
    bool has_passed;
    int64_t time_ms;
    int32_t line; /**< Of the expectation; 0 if the run itself failed. */
    char expected[320];
    char seen[320];
} fsmbot_verdict;

/** Reads a scenario and the files that it names. In the scenario's own file, warnings are errors.
 *  @p options may be NULL; the actions that it names must outlive the scenario. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_scenario_load(const char *path,
                                                               const fsmbot_load_options *options,
                                                               fsmbot_scenario **out,
                                                               fsmbot_diagnostic *error);

/** Runs one seed, which may be any. It allocates a simulator and a run meanwhile.
 *  A missed expectation or a failing behaviour is a verdict, and the result is FSMBOT_OK. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_scenario_run(const fsmbot_scenario *scenario,
                                                              uint64_t seed,
                                                              fsmbot_verdict *verdict,
                                                              fsmbot_diagnostic *error);

/** Give it the first of a file's cases, once no thread runs any. */
FSMBOT_API void fsmbot_scenario_free(fsmbot_scenario *scenario);

FSMBOT_END_DECLS
#endif
