// Saving files in a copy of the process, so that a slow disk does not delay a real robot's step.
#ifndef BACKGROUND_H
#define BACKGROUND_H

#include <stdbool.h>
#include <sys/types.h>

// Start with zeroes.
typedef struct background {
    pid_t pid;       // 0 while nothing is under way.
    bool has_failed; // The latest job that ended.
} background;

// Whether the latest job is still under way. It never waits.
bool background_is_busy(background *b);

// `job` sees the memory as it is now, and changes none of it. `b` must not be busy.
void background_start(background *b, bool (*job)(void *data), void *data);

// Kills the job, if there is one, so it must be one that replaces its file whole or not at all.
void background_abandon(background *b);

#endif
