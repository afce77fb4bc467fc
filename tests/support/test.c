// NOLINTNEXTLINE(bugprone-reserved-identifier): for nftw().
#define _XOPEN_SOURCE 700

#include "test.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_TESTS = 512, TIMEOUT_SECONDS = 900, PATH_SIZE = 1024, DEFAULT_SEEDS = 5 };

static const TTest *tests[MAX_TESTS];
static size_t test_count;
static char scratch_folder[PATH_SIZE / 2];

int seeds(int most) {
    const char *setting = getenv("FSMBOT_SEEDS");
    char *end = NULL;
    const long count = setting ? strtol(setting, &end, 10) : DEFAULT_SEEDS;
    if (count < 1 || (end && *end)) {
        fputs("FSMBOT_SEEDS must be a whole number above 0\n", stderr);
        exit(EXIT_FAILURE);
    }
    return count < most ? (int)count : most;
}

long stride(long widest) {
    return 1 + (widest - 1) * (DEFAULT_SEEDS - seeds(DEFAULT_SEEDS)) / (DEFAULT_SEEDS - 1);
}

void register_test(const TTest *test, bool is_long) {
    if (test_count == MAX_TESTS)
        abort();
    if (!is_long || seeds(2) > 1)
        tests[test_count++] = test;
}

static void *spy_allocate(void *data, size_t bytes) {
    spy *s = data;
    if (++s->allocations == s->failing_allocation)
        return NULL;
    s->live_blocks++;
    return malloc(bytes);
}

static void spy_release(void *data, void *block) {
    ((spy *)data)->live_blocks--;
    free(block);
}

static void spy_log(void *data, const fsmbot_diagnostic *diagnostic) {
    spy *s = data;
    char line[768];
    const size_t used = strlen(s->log);
    snprintf(s->log + used, sizeof s->log - used, "%s\n",
             fsmbot_diagnostic_format(diagnostic, line, sizeof line));
}

void spy_init(spy *s) {
    *s = (spy){.env = {sizeof s->env, spy_allocate, spy_release, spy_log, s, s}};
}

fsmbot_behaviour *must_load(const char *text, const fsmbot_action *const *own_actions) {
    const fsmbot_load_options options = {.size = sizeof options, .actions = own_actions};
    fsmbot_behaviour *behaviour;
    fsmbot_diagnostic error;
    char line[768];
    if (fsmbot_behaviour_load_text(text, strlen(text), "test.yml", &options, &behaviour, &error) !=
        FSMBOT_OK)
        ck_abort_msg("%s", fsmbot_diagnostic_format(&error, line, sizeof line));
    return behaviour;
}

static const char *path_in(const char *folder, const char *name) {
    static char paths[9][PATH_SIZE];
    static size_t next;
    char *path = paths[next++ % COUNT(paths)];
    snprintf(path, PATH_SIZE, "%s/%s", folder, name);
    return path;
}

const char *scratch_path(const char *name) {
    return path_in(scratch_folder, name);
}

const char *example_path(const char *name) {
    return path_in(EXAMPLES_FOLDER, name);
}

const char *write_scratch(const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

const char *write_scratch_text(const char *name, const char *text) {
    return write_scratch(name, text, strlen(text));
}

double random_between(uint64_t *state, double low, double high) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    const uint64_t mixed = (*state ^ *state >> 29) * 0xd6e8feb86659fd93U;
    return low + (high - low) * (double)(mixed >> 11) / 9007199254740992.0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

// Runs every test, or those whose name contains the argument, and prints TAP.
int main(int argc, char **argv) {
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch_folder, sizeof scratch_folder, "%s/fsmbot-test-XXXXXX",
             temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch_folder))
        return EXIT_FAILURE;
    TCase *all = tcase_create("");
    tcase_set_timeout(all, TIMEOUT_SECONDS);
    for (size_t i = 0; i < test_count; i++)
        if (argc < 2 || strstr(tests[i]->name, argv[1]))
            tcase_add_test(all, tests[i]);
    Suite *suite = suite_create("fsmbot");
    suite_add_tcase(suite, all);
    SRunner *runner = srunner_create(suite);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
