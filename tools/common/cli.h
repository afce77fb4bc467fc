// What the commands share: exit statuses, options and diagnostics.
#ifndef CLI_H
#define CLI_H

#include <fsmbot/fsmbot.h>
#include <getopt.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PI 3.14159265358979323846

enum { EXIT_DONE = 0, EXIT_BAD_INPUT = 1, EXIT_USAGE = 2, EXIT_FAULT = 3, EXIT_INTERRUPTED = 130 };

// An option parser's result when the command should go on.
enum { PROCEED = -1 };

// For the variables of every run. One on a large map may hold long paths.
enum { HEAP_BYTES = 4 << 20 };

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv); // argv[0] is its own name. Returns the exit status.
    const char *summary;
} command;

// Prints every diagnostic to standard error.
extern const fsmbot_env printing_env;
void print_diagnostic(const fsmbot_diagnostic *diagnostic);
void print_version(void);

// Each prints one line to standard error and returns the status for it.
int usage_error(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
int input_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// getopt_long(), with our wording for a wrong option; it then returns '?'.
int next_option(int argc, char **argv, const char *letters, const struct option *options);

// PROCEED, or a usage error that says what the option's value should have been.
int expect_option(bool is_good, const char *name, const char *option, const char *wanted);

// Each reads all of `text`.
bool parse_number(const char *text, double min, double max, double *out);
bool parse_numbers(const char *text, double *out, size_t count); // With commas between.
bool parse_seed(const char *text, uint64_t *out);

bool has_suffix(const char *text, const char *suffix);

// These end the program if there is no memory; the command has nothing to fall back on.
void *allocate(size_t count, size_t size);
void *reallocate(void *block, size_t count, size_t size);

double wall_seconds(void);

#endif
