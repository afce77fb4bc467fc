// Prints the trace hash of each case of a scenario, on its first seed. A verdict has no hash, so
// the linker sends the end of each run here.
#include <fsmbot/fsmbot.h>
#include <inttypes.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void __real_fsmbot_run_free(fsmbot_run *run);
void __wrap_fsmbot_run_free(fsmbot_run *run);

void __wrap_fsmbot_run_free(fsmbot_run *run) {
    if (run && fsmbot_run_report(run)->steps > 0)
        printf("%016" PRIx64 "\n", fsmbot_run_report(run)->trace_hash);
    __real_fsmbot_run_free(run);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

int main(int argc, char **argv) {
    fsmbot_scenario *first = NULL;
    fsmbot_diagnostic error = {0};
    fsmbot_status status =
        argc == 2 ? fsmbot_scenario_load(argv[1], NULL, &first, &error) : FSMBOT_E_ARGUMENT;
    for (const fsmbot_scenario *each = first; each && status == FSMBOT_OK; each = each->next) {
        fsmbot_verdict verdict = {.size = sizeof verdict};
        status = fsmbot_scenario_run(each, each->first_seed, &verdict, &error);
    }
    fsmbot_scenario_free(first);
    if (status != FSMBOT_OK)
        fprintf(stderr, "%s\n", error.text);
    return status != FSMBOT_OK;
}
