// This is what every command shares: exit statuses, diagnostics, the reading of numbers, memory,
// the wall clock and interrupts. Results go to standard output, and everything else to standard
// error. Whoever finds a fault prints it, and passes on only the status to exit with.
#ifndef CLI_H
#define CLI_H

#include <fsmbot/fsmbot.h>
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

// The command that is being run, for usage_error().
extern const char *command_name;

// Prints every diagnostic to standard error.
extern const fsmbot_env printing_env;
void print_diagnostic(const fsmbot_diagnostic *diagnostic);
// Prints `error` unless `status` is FSMBOT_OK, and returns whether it is.
bool check_status(fsmbot_status status, const fsmbot_diagnostic *error);
void print_version(void);

// Each prints one line to standard error and returns the status for it.
int usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
int input_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Each reads all of `text`.
bool parse_number(const char *text, double min, double max, double *out);
bool parse_numbers(const char *text, double *out, size_t count); // With commas between.
bool parse_seed(const char *text, uint64_t *out);

bool has_suffix(const char *text, const char *suffix);

// "IDLE", "RUNNING", "SUCCESS", "FAILURE" or "SKIPPED".
const char *status_name(int32_t status);

// FSMBOT_IDLE if the word is no status.
int32_t status_named(const char *word);

// Such as "1 h 05 min 30 s".
const char *format_duration(double seconds, char text[48]);

// These end the program if there is no memory; the command has nothing to fall back on.
void *allocate(size_t count, size_t size);
void *reallocate(void *block, size_t count, size_t size);

double wall_seconds(void);

// After this, a signal that would end the program only makes is_interrupted() true.
void catch_interrupts(void);
// Ctrl-Z and Ctrl-\ become interrupts too, since they would leave a real robot's wheels turning.
void refuse_to_be_suspended(void);
bool is_interrupted(void);

// Returns early if interrupted. The time is that of wall_seconds().
void sleep_until(double wall_time);

#endif
