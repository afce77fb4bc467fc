// The files that a command writes. None may be one that it has read, or another of its outputs.
#ifndef OUTPUTS_H
#define OUTPUTS_H

#include "cli.h"

// Options that print diagnostics, and note each file that is read. For one thread.
fsmbot_load_options reading_options(void);
void note_input(const char *path);

// False if either is NULL or does not exist.
bool is_same_file(const char *a, const char *b);

// Each says what is wrong. NULL for `path` is no file and no failure.
// A claim writes nothing, so that a command can refuse before it has touched a file.
bool claim_output(const char *path);
// For what may also go to a pipe or a device.
bool claim_stream(const char *path);
// The same for reports and sources, whose names cannot be those of YAML files.
bool claim_report(const char *path);
bool open_output(const char *path, FILE **file);
bool close_output(const char *path, FILE **file);

#endif
