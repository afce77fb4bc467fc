#include "common/cli.h"

#include <errno.h>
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

void print_version(void) {
    printf("fsmbot %s\n", fsmbot_version());
}

int usage_error(const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "fsmbot %s: ", name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry 'fsmbot %s --help'.\n", name);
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

int next_option(int argc, char **argv, const char *letters, const struct option *options) {
    char quiet[32];
    snprintf(quiet, sizeof quiet, ":%s", letters);
    const int option = getopt_long(argc, argv, quiet, options, NULL);
    if (option == ':')
        usage_error(argv[0], "'%s' needs a value", argv[optind - 1]);
    else if (option == '?' && optopt > ' ' && optopt < 127 && !strchr(letters, optopt))
        usage_error(argv[0], "unknown option '-%c'", optopt);
    else if (option == '?')
        usage_error(argv[0], "unknown option '%s'", argv[optind - 1]);
    return option == ':' ? '?' : option;
}

int expect_option(bool is_good, const char *name, const char *option, const char *wanted) {
    return is_good ? PROCEED : usage_error(name, "%s needs %s, not '%s'", option, wanted, optarg);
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
