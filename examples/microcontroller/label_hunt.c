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

// printf() would take 7 KB of the flash.
static void print(const char *text, uint32_t number, uint32_t base, int least_digits) {
    char digits[11] = "", *first = digits + sizeof digits - 1;
    for (; number > 0 || least_digits > 0; number /= base, least_digits--)
        *--first = "0123456789abcdef"[number % base];
    fputs(text, stdout);
    fputs(first, stdout);
}

static int fail(const fsmbot_diagnostic *cause) {
    fputs(cause->file, stdout);
    print(":", (uint32_t)cause->line, 10, 1);
    fputs(": ", stdout);
    puts(cause->text);
    return 1;
}

static int hunt(fsmbot_run *run) {
    const fsmbot_report *report = fsmbot_run_report(run);
    for (int64_t now_ms = 0; now_ms <= DURATION_MS && report->outcome == FSMBOT_RUNNING;
         now_ms += label_hunt.sim->interval_ms)
        if (fsmbot_run_step(run, now_ms) < 0)
            return fail(fsmbot_run_error(run));
    fputs("state ", stdout);
    puts(report->state_name);
    print("trace_hash ", (uint32_t)(report->trace_hash >> 32), 16, 8);
    print("", (uint32_t)report->trace_hash, 16, 8);
    puts("");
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
    print("memory ", (uint32_t)robot.used, 10, 1);
    print(" of ", (uint32_t)robot.capacity, 10, 1);
    puts(" bytes");
    fsmbot_run_free(run);
    fsmbot_sim_free(sim);
    return status;
}
