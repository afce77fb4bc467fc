// Runs a compiled behaviour in the simulator as `fsmbot run` does, for the seconds given.
#include <fsmbot/compile.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

extern const fsmbot_compiled behaviour;

static int fail(const fsmbot_diagnostic *error) {
    char line[768];
    fprintf(stderr, "%s\n", fsmbot_diagnostic_format(error, line, sizeof line));
    return 3;
}

static int step(fsmbot_run *run, int64_t end_ms) {
    const fsmbot_report *report = fsmbot_run_report(run);
    for (int64_t now_ms = 0; now_ms <= end_ms && report->outcome == FSMBOT_RUNNING;
         now_ms += behaviour.sim->interval_ms)
        if (fsmbot_run_step(run, now_ms) < 0)
            return fail(fsmbot_run_error(run));
    printf("%016" PRIx64 " %" PRId64 " %d\n", report->trace_hash, report->steps,
           (int)report->outcome);
    return 0;
}

int main(int argc, char **argv) {
    static const fsmbot_home quiet_home = FSMBOT_INIT(fsmbot_home);
    fsmbot_sim_config world = *behaviour.sim;
    fsmbot_run_config config = *behaviour.run;
    fsmbot_diagnostic error;
    const fsmbot_behaviour *opened;
    fsmbot_sim *sim;
    fsmbot_run *run;
    world.home = &quiet_home;
    if (argc != 2)
        return 2;
    if (fsmbot_compiled_open(&behaviour, &opened, &error) != FSMBOT_OK ||
        fsmbot_sim_new(&world, NULL, &sim, &error) != FSMBOT_OK)
        return fail(&error);
    config.hal = fsmbot_sim_hal(sim);
    config.host = sim;
    const int status = fsmbot_run_new(opened, &config, NULL, &run, &error) == FSMBOT_OK
                           ? step(run, 1000 * strtol(argv[1], NULL, 10))
                           : fail(&error);
    fsmbot_run_free(run);
    fsmbot_sim_free(sim);
    return status;
}
