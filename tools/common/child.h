// A child is a shell command with a pipe at each end. No call waits for it, so a slow or stuck one
// cannot hold up a step. It leads a process group of its own, which is killed as a whole.
#ifndef CHILD_H
#define CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MAX_LINE_LENGTH = 64 * 1024 };

typedef struct child {
    pid_t pid; // 0 before the start, and once it is reaped.
    int input, output;
    char *unsent;
    size_t unsent_count;
    char received[MAX_LINE_LENGTH];
    size_t received_count, taken_count;
} child;

// Returns 0 or an errno. The child leads a process group, and shares our standard error.
int child_start(child *c, const char *shell_command);

// Queues `line` and a newline.
void child_send(child *c, const char *line);

// Writes and reads what the pipes allow. False once nothing more can come.
bool child_exchange(child *c);

// The next whole line, without its newline, or NULL. It lasts until the next exchange.
const char *child_next_line(child *c, size_t *length);

// Whether an unfinished line has filled the buffer.
bool child_is_overlong(const child *c);

// Ends its input, dropping what it has not taken.
void child_hang_up(child *c);

bool child_has_exited(const child *c);

// Kills its process group and closes the pipes. Call again until it returns true: it is reaped.
bool child_end(child *c);

#endif
