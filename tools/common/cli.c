#include "common/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

void print_diagnostic(const fsmbot_diagnostic *diagnostic) {
    char line[768];
    // On a terminal a progress line may be in the way.
    fprintf(stderr, "%s%s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            diagnostic->file[0] ? "" : "fsmbot: ",
            fsmbot_diagnostic_format(diagnostic, line, sizeof line));
}

static void log_diagnostic(void *data, const fsmbot_diagnostic *diagnostic) {
    (void)data;
    print_diagnostic(diagnostic);
}

const fsmbot_env printing_env = {.size = sizeof(fsmbot_env), .log = log_diagnostic};

bool check_status(fsmbot_status status, const fsmbot_diagnostic *error) {
    if (status != FSMBOT_OK)
        print_diagnostic(error);
    return status == FSMBOT_OK;
}

void print_version(void) {
    printf("fsmbot %s\n", fsmbot_version());
}

const char *command_name = "";

int usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "fsmbot %s: ", command_name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry 'fsmbot %s --help'.\n", command_name);
    va_end(arguments);
    return EXIT_USAGE;
}

int input_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("fsmbot: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return EXIT_BAD_INPUT;
}

bool parse_numbers(const char *text, double *out, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end;
        out[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') ||
            !(out[i] >= -1e15 && out[i] <= 1e15))
            return false;
        text = end + 1;
    }
    return true;
}

bool parse_number(const char *text, double min, double max, double *out) {
    return parse_numbers(text, out, 1) && *out >= min && *out <= max;
}

bool parse_seed(const char *text, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return end != text && *end == '\0' && errno == 0;
}

bool has_suffix(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) &&
           strcasecmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

const char *status_name(int32_t status) {
    static const char *const names[] = {"IDLE", "RUNNING", "SUCCESS", "FAILURE", "SKIPPED"};
    return names[status - FSMBOT_IDLE];
}

int32_t status_named(const char *word) {
    int32_t status = FSMBOT_SKIPPED;
    while (status > FSMBOT_IDLE && strcmp(word, status_name(status)) != 0)
        status--;
    return status;
}

const char *format_duration(double seconds, char text[48]) {
    const int64_t whole = (int64_t)seconds;
    if (seconds < 60)
        snprintf(text, 48, "%.*f s", seconds < 1 && seconds > 0 ? 2 : 1, seconds);
    else if (seconds < 3600)
        snprintf(text, 48, "%d min %02d s", (int)(whole / 60), (int)(whole % 60));
    else
        snprintf(text, 48, "%" PRId64 " h %02d min %02d s", whole / 3600, (int)(whole / 60 % 60),
                 (int)(whole % 60));
    return text;
}

static void *or_exit(void *block) {
    if (!block) {
        input_error("out of memory");
        exit(EXIT_FAULT);
    }
    return block;
}

void *allocate(size_t count, size_t size) {
    return or_exit(calloc(count ? count : 1, size));
}

void *reallocate(void *block, size_t count, size_t size) {
    return or_exit(count <= SIZE_MAX / size ? realloc(block, count * size) : NULL);
}

double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static volatile sig_atomic_t has_signal;

static void on_interrupt(int signal) {
    (void)signal;
    has_signal = 1;
}

void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    // A closed pipe or a full file must end the run through its error path, which stops the motors.
    action.sa_handler = SIG_IGN;
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

void refuse_to_be_suspended(void) {
    struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGQUIT, &action, NULL);
    sigaction(SIGTSTP, &action, NULL);
    action.sa_handler = SIG_IGN;
    sigaction(SIGTTOU, &action, NULL);
}

bool is_interrupted(void) {
    return has_signal;
}

void sleep_until(double wall_time) {
    for (double left; !has_signal && (left = wall_time - wall_seconds()) > 0;) {
        const struct timespec pause = {.tv_nsec = (long)(fmin(left, 0.1) * 1e9)};
        nanosleep(&pause, NULL);
    }
}
