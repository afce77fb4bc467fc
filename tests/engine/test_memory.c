// The whole path, from files to a finished label hunt, under the host's allocator.
#include "test.h"

#include <stdlib.h>

// The linker sends the library's own calls of the C heap here, so none can slip past the hooks.
// NOLINTBEGIN(bugprone-reserved-identifier)
static long heap_calls;
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);

void *__wrap_malloc(size_t size) {
    heap_calls++;
    return __real_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier)

typedef struct hunt {
    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    fsmbot_sim *sim;
    fsmbot_run *run;
} hunt;

static fsmbot_status prepare(hunt *h, const char *agent, const fsmbot_env *env) {
    const fsmbot_load_options options = {.size = sizeof options, .env = env};
    const fsmbot_setup_files files = {.size = sizeof files,
                                      .executor = example_path("executor.yml"),
                                      .agent = example_path(agent)};
    *h = (hunt){0};
    fsmbot_status status = fsmbot_setup_load(&files, &options, &h->setup, NULL);
    if (status == FSMBOT_OK)
        status = fsmbot_behaviour_load(h->setup->agent, &options, &h->behaviour, NULL);
    if (status == FSMBOT_OK)
        status = fsmbot_sim_new(h->setup->sim, env, &h->sim, NULL);
    if (status != FSMBOT_OK)
        return status;
    h->setup->run->hal = fsmbot_sim_hal(h->sim);
    h->setup->run->host = h->sim;
    return fsmbot_run_new(h->behaviour, h->setup->run, env, &h->run, NULL);
}

static void finish(hunt *h) {
    fsmbot_run_free(h->run);
    fsmbot_sim_free(h->sim);
    fsmbot_behaviour_free(h->behaviour);
    fsmbot_setup_free(h->setup);
}

TEST(a_step_allocates_nothing) {
    static const char *const agents[] = {"agents/label-hunt.yml", "agents/explorer.yml",
                                         "agents/patrol.yml"};
    for (size_t i = 0; i < COUNT(agents); i++) {
        hunt h;
        const long at_first = heap_calls;
        ASSERT_OK(prepare(&h, agents[i], NULL));
        const long when_ready = heap_calls;
        int transitions = 0;
        for (int64_t now_ms = 0; now_ms < 3700000; now_ms += 100) {
            REQUIRE(fsmbot_run_step(h.run, now_ms) == FSMBOT_OK, "%s",
                    fsmbot_run_error(h.run)->text);
            transitions += fsmbot_run_report(h.run)->entered;
        }
        ck_assert(when_ready > at_first && heap_calls == when_ready && transitions > 3);
        finish(&h);
    }
}

TEST(each_allocation_can_fail_without_a_crash_or_a_leak) {
    static const char *const agents[] = {"agents/label-hunt.yml", "agents/patrol.yml"};
    for (size_t i = 0; i < COUNT(agents); i++)
        for (long failing = 1;; failing++) {
            spy s;
            hunt h;
            spy_init(&s);
            s.failing_allocation = failing;
            const fsmbot_status status = prepare(&h, agents[i], &s.env);
            finish(&h);
            REQUIRE(s.live_blocks == 0, "allocation %ld leaks", failing);
            if (s.allocations < failing) {
                ck_assert(status == FSMBOT_OK && failing > 100);
                break;
            }
            REQUIRE(status == FSMBOT_E_MEMORY, "allocation %ld gives %d: %s", failing, status,
                    s.log);
        }
}
