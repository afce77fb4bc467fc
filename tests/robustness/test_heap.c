// This program replaces the C heap, so it sees the allocations of libyaml, expat, PCRE2, jansson
// and libc too.
#include "errands.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-*)
#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __interceptor_##name
// The sanitizer allocates before it can check anything.
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#else
#define REAL(name) __libc_##name
#define UNCHECKED
#endif

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void REAL(free)(void *block);

static atomic_long allocations, failing_allocation, live_blocks;
static _Thread_local bool is_own_thread;

UNCHECKED static bool is_refused(void) {
#ifdef __SANITIZE_ADDRESS__
    // The sanitizer allocates as it starts a thread, and cannot bear a refusal.
    if (!is_own_thread)
        return false;
#endif
    const bool is_it = ++allocations == failing_allocation;
    if (is_it)
        errno = ENOMEM;
    return is_it;
}

UNCHECKED static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

UNCHECKED void *malloc(size_t size) {
    return is_refused() ? NULL : counted(REAL(malloc)(size));
}

UNCHECKED void *calloc(size_t count, size_t size) {
    return is_refused() ? NULL : counted(REAL(calloc)(count, size));
}

UNCHECKED void *realloc(void *block, size_t size) {
    if (!block)
        return malloc(size);
    return is_refused() ? NULL : REAL(realloc)(block, size);
}

UNCHECKED void free(void *block) {
    live_blocks -= block != NULL;
    REAL(free)(block);
}
// NOLINTEND(bugprone-reserved-identifier,readability-*)

// The sanitizer's own strdup() passes the count by, and it finds leaks itself.
static bool has_leaked(long blocks_before) {
#ifdef __SANITIZE_ADDRESS__
    (void)blocks_before;
    return false;
#else
    return live_blocks != blocks_before;
#endif
}

TEST(each_allocation_of_any_library_can_fail) {
    char prefix[1100];
    is_own_thread = true;
    prepare_errands();
    snprintf(prefix, sizeof prefix, "%s", scratch_path("out-"));
    for (size_t i = 0; i < errand_count; i++) {
        const long at_first = allocations;
        const errand_result clean = run_errand(i, prefix);
        const long count = allocations - at_first;
        REQUIRE(clean.status == FSMBOT_OK && count > 0, "errand %zu: %s", i, clean.error.text);
        for (long failing = 1; failing <= count; failing += stride(1 + count / 100)) {
            const long blocks = live_blocks;
            failing_allocation = allocations + failing;
            const errand_result result = run_errand(i, prefix);
            failing_allocation = 0;
            REQUIRE(!has_leaked(blocks), "errand %zu leaks if allocation %ld fails", i, failing);
            // Some allocations are only for speed, and fopen() says why it has failed.
            REQUIRE(result.status == FSMBOT_OK ? result.digest == clean.digest
                                               : result.status == FSMBOT_E_MEMORY ||
                                                     strstr(result.error.text, strerror(ENOMEM)),
                    "errand %zu gives %d if allocation %ld fails: %s", i, result.status, failing,
                    result.error.text);
        }
    }
}

enum { HOUR_MS = 3600000, DAY_MS = 24 * HOUR_MS, STEP_MS = 500 };
#define WRAP_MS (INT64_C(1) << 32)

typedef struct hunter {
    fsmbot_behaviour *behaviour;
    fsmbot_sim *sim;
    fsmbot_run *run;
} hunter;

static hunter new_hunter(void) {
    const fsmbot_setup_files files = {.size = sizeof files,
                                      .executor = example_path("executor.yml")};
    fsmbot_setup *setup;
    hunter h;
    ASSERT_OK(fsmbot_setup_load(&files, NULL, &setup, NULL));
    setup->sim->interval_ms = STEP_MS;
    setup->sim->obstacle_period_ms = HOUR_MS;
    ASSERT_OK(fsmbot_behaviour_load(setup->agent, NULL, &h.behaviour, NULL));
    ASSERT_OK(fsmbot_sim_new(setup->sim, NULL, &h.sim, NULL));
    setup->run->hal = fsmbot_sim_hal(h.sim);
    setup->run->host = h.sim;
    ASSERT_OK(fsmbot_run_new(h.behaviour, setup->run, NULL, &h.run, NULL));
    fsmbot_setup_free(setup);
    return h;
}

static void free_hunter(hunter h) {
    fsmbot_run_free(h.run);
    fsmbot_sim_free(h.sim);
    fsmbot_behaviour_free(h.behaviour);
}

static const fsmbot_report *step(hunter h, int64_t now_ms) {
    REQUIRE(fsmbot_run_step(h.run, now_ms) == FSMBOT_OK, "the step at %lld ms fails",
            (long long)now_ms);
    return fsmbot_run_report(h.run);
}

// The clock passes 32 bits halfway. The robot must keep busy in each period.
static void hunt_without_allocating(int periods, int64_t period_ms, int least_transitions,
                                    double least_distance) {
    is_own_thread = true;
    const hunter h = new_hunter();
    const long when_ready = allocations;
    int64_t now_ms = WRAP_MS - periods * period_ms / 2;
    for (int period = 1; period <= periods; period++) {
        const double driven = fsmbot_sim_truth(h.sim)->distance;
        int transitions = 0;
        for (const int64_t end_ms = now_ms + period_ms; now_ms < end_ms; now_ms += STEP_MS)
            transitions += step(h, now_ms)->entered;
        REQUIRE(transitions > least_transitions &&
                    fsmbot_sim_truth(h.sim)->distance > driven + least_distance,
                "the robot is idle in period %d", period);
    }
    REQUIRE(allocations == when_ready, "a step has allocated");
    free_hunter(h);
}

TEST(three_hours_of_hunting_allocate_nothing) {
    hunt_without_allocating(1, INT64_C(3) * HOUR_MS, 10, 2);
}

SOAK_TEST(thirty_days_of_hunting_allocate_nothing) {
    hunt_without_allocating(30, DAY_MS, 100, 20);
}

TEST(a_clock_that_passes_32_bits_changes_nothing) {
    const hunter early = new_hunter(), late = new_hunter();
    for (int64_t now_ms = 0; now_ms < HOUR_MS; now_ms += STEP_MS) {
        const fsmbot_report *a = step(early, now_ms), *b = step(late, WRAP_MS - 60000 + now_ms);
        REQUIRE(a->next_state == b->next_state && a->senses->pose.x == b->senses->pose.x,
                "the runs part after %lld ms", (long long)now_ms);
    }
    ck_assert(fsmbot_sim_truth(late.sim)->distance > 1);
    free_hunter(early);
    free_hunter(late);
}
