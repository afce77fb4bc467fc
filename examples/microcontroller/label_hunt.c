// The label hunt against the simulator, with no heap and no files. It prints the trace_hash of
//     fsmbot run -c executor.yml -t 600 --json
// On a robot, your own fsmbot_hal and clock take the simulator's place.
#include <fsmbot/arena.h>
#include <fsmbot/compile.h>
#include <stdio.h>

enum { DURATION_MS = 600 * 1000 };

// fsmbot compile -c executor.yml --simulator --name label_hunt
extern const fsmbot_compiled label_hunt;

static unsigned char robot_memory[76 * 1024], simulator_memory[8 * 1024];
static fsmbot_diagnostic error;

static int fail(const fsmbot_diagnostic *cause) {
    printf("%s:%d: %s\n", cause->file, (int)cause->line, cause->text);
    return 1;
}

static int hunt(fsmbot_run *run) {
    const fsmbot_report *report = fsmbot_run_report(run);
    for (int64_t now_ms = 0; now_ms <= DURATION_MS && report->outcome == FSMBOT_RUNNING;
         now_ms += label_hunt.sim->interval_ms)
        if (fsmbot_run_step(run, now_ms) < 0)
            return fail(fsmbot_run_error(run));
    printf("state %s\ntrace_hash %08lx%08lx\n", report->state_name,
           (unsigned long)(report->trace_hash >> 32), (unsigned long)(uint32_t)report->trace_hash);
    return 0;
}

int main(void) {
    fsmbot_arena robot = {.block = robot_memory, .capacity = sizeof robot_memory};
    fsmbot_arena world = {.block = simulator_memory, .capacity = sizeof simulator_memory};
    const fsmbot_env robot_env = fsmbot_arena_env(&robot), world_env = fsmbot_arena_env(&world);
    const fsmbot_behaviour *behaviour;
    fsmbot_sim *sim;
    if (fsmbot_compiled_open(&label_hunt, &behaviour, &error) != FSMBOT_OK ||
        fsmbot_sim_new(label_hunt.sim, &world_env, &sim, &error) != FSMBOT_OK)
        return fail(&error);

    fsmbot_run_config config = *label_hunt.run;
    config.hal = fsmbot_sim_hal(sim);
    config.host = sim;
    fsmbot_run *run;
    const int status = fsmbot_run_new(behaviour, &config, &robot_env, &run, &error) == FSMBOT_OK
                           ? hunt(run)
                           : fail(&error);
    printf("memory %lu of %lu bytes\n", (unsigned long)robot.used, (unsigned long)robot.capacity);
    fsmbot_run_free(run);
    fsmbot_sim_free(sim);
    return status;
}
