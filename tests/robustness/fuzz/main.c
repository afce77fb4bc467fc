// libFuzzer's entry. FSMBOT_FUZZ_TARGET chooses the target, so that one program serves for all.
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_BLOCK_SIZE = 8 << 20 };

long fuzz_allocations;

void break_promise(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
    abort();
}

static void *allocate(void *data, size_t bytes) {
    (void)data;
    fuzz_allocations++;
    return bytes <= MAX_BLOCK_SIZE ? malloc(bytes) : NULL;
}

static void release(void *data, void *block) {
    (void)data;
    free(block);
}

static void check_diagnostic(void *data, const fsmbot_diagnostic *diagnostic) {
    (void)data;
    PROMISE(diagnostic->code && diagnostic->code[0] && diagnostic->text[0]);
    PROMISE(diagnostic->line >= 0 && !strpbrk(diagnostic->text, "\n\r\x1b"));
}

const fsmbot_env fuzz_env = {
    .size = sizeof fuzz_env, .allocate = allocate, .release = release, .log = check_diagnostic};

bool succeeded(fsmbot_status status, const fsmbot_diagnostic *error) {
    if (status != FSMBOT_OK)
        check_diagnostic(NULL, error);
    return status == FSMBOT_OK;
}

const char *as_file(const char *data, size_t size) {
    static FILE *file;
    static char path[32];
    file = file ? file : tmpfile();
    PROMISE(file && pwrite(fileno(file), data, size, 0) == (ssize_t)size &&
            ftruncate(fileno(file), (off_t)size) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    return path;
}

static fuzz_target *chosen_target(void) {
    static const struct {
        const char *name;
        fuzz_target *run;
    } targets[] = {{"settings", fuzz_settings}, {"maps", fuzz_maps},
                   {"machines", fuzz_machines}, {"trees", fuzz_trees},
                   {"wire", fuzz_wire},         {"http", fuzz_http},
                   {"saved", fuzz_saved},       {"command", fuzz_command},
                   {"lidar", fuzz_lidar},       {"logs", fuzz_logs}};
    const char *name = getenv("FSMBOT_FUZZ_TARGET");
    for (size_t i = 0; name && i < sizeof targets / sizeof *targets; i++)
        if (strcmp(targets[i].name, name) == 0)
            return targets[i].run;
    break_promise("FSMBOT_FUZZ_TARGET names a target", __FILE__, __LINE__);
}

int LLVMFuzzerTestOneInput(const uint8_t *data,
                           size_t size) { // NOLINT(readability-identifier-naming)
    char *text = calloc(size + 1, 1);
    PROMISE(text);
    memcpy(text, data, size);
    chosen_target()(text, size);
    free(text);
    return 0;
}
