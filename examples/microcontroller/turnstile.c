// A state machine with no robot, compiled by: fsmbot compile turnstile.yml --name turnstile
#include <fsmbot/arena.h>
#include <fsmbot/compile.h>
#include <fsmbot/fsm.h>
#include <stdio.h>

extern const fsmbot_compiled turnstile;

// After fsmbot_fsm_new(), `arena.used` says how much is needed.
static unsigned char memory[sizeof(void *) == 4 ? 800 : 2000];

// What the switches report in each second.
static const char *const events[] = {"coin", "push", "push", NULL, NULL, "coin"};

static int fail(const char *reason) {
    puts(reason);
    return 1;
}

int main(void) {
    static fsmbot_arena arena = {.block = memory, .capacity = sizeof memory};
    static const fsmbot_fsm_config config = {sizeof config, .heap_bytes = 16, .spare_names = 1};
    const fsmbot_env env = fsmbot_arena_env(&arena);
    const fsmbot_behaviour *behaviour;
    fsmbot_fsm *fsm = NULL;
    fsmbot_status status = fsmbot_compiled_open(&turnstile, &behaviour, NULL);
    if (status == FSMBOT_OK)
        status = fsmbot_fsm_new(behaviour, &config, &env, &fsm, NULL);
    if (status != FSMBOT_OK)
        return fail(fsmbot_status_text(status));

    for (unsigned second = 0; second < sizeof events / sizeof *events; second++) {
        const int64_t now_ms = INT64_C(1000) * second;
        status = events[second]
                     ? fsmbot_fsm_send(fsm, fsmbot_fsm_signal(fsm, events[second]), now_ms)
                     : fsmbot_fsm_step(fsm, now_ms);
        const fsmbot_diagnostic *cause = fsmbot_fsm_error(fsm);
        if (status < 0)
            return fail(cause ? cause->text : fsmbot_status_text(status));
        puts(fsmbot_fsm_state(fsm));
    }
    const fsmbot_value takings = fsmbot_store_get(fsmbot_fsm_store(fsm), "takings");
    fsmbot_fsm_free(fsm);
    return takings.as.number == 1 ? 0 : fail("the takings are wrong");
}
