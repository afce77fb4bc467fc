// Check, with tests that register themselves, and what most tests need.
#ifndef TEST_H
#define TEST_H

#include <check.h>
#include <fsmbot/fsmbot.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PI 3.14159265358979323846

void register_test(const TTest *test, bool is_long);

#define DEFINE_TEST(name, is_long)                                                                 \
    static void name(int iteration);                                                               \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        register_test(&test, is_long);                                                             \
    }                                                                                              \
    static void name(__attribute__((unused)) int iteration)

#define TEST(name) DEFINE_TEST(name, false)
// A long test, which is left out on one seed.
#define SOAK_TEST(name) DEFINE_TEST(name, true)

// Check's own assertions write to a file when they pass too, which a long loop cannot afford.
#define REQUIRE(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

#define ASSERT_OK(call) ck_assert_int_eq(call, FSMBOT_OK)
#define ASSERT_NEAR(actual, expected, tolerance)                                                   \
    ck_assert_double_eq_tol(actual, expected, tolerance)
#define ASSERT_HAS(text, part) ck_assert_msg(strstr(text, part), "'%s' is not in: %s", part, text)

// A host that keeps the log and counts the allocations. Pass `&spy.env` after spy_init().
typedef struct spy {
    fsmbot_env env;
    char log[8192]; // A formatted diagnostic on each line.
    long allocations, live_blocks;
    long failing_allocation; // Counted from 1; 0 for none.
} spy;

void spy_init(spy *s);

// Loads a behaviour from text, or fails the test with the reason.
fsmbot_behaviour *must_load(const char *text, const fsmbot_action *const *own_actions);

// A path in a folder that is removed when the tests end. It lasts for eight more calls.
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, const void *bytes, size_t size);
const char *write_scratch_text(const char *name, const char *text);

// The same as scratch_path(), for a file under examples/.
const char *example_path(const char *name);

// FSMBOT_SEEDS sizes every sweep, through these two. support.py has the same for Python.
// How many seeds, or batches of random rounds, a sweep takes.
int seeds(int most);
// The gap between the cases that a sweep takes: `widest` on one seed, and 1 by default.
long stride(long widest);

// Uniform in [low, high), from a generator of the tests' own.
double random_between(uint64_t *state, double low, double high);

#endif
