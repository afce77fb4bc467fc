// These are the files that a command writes. It claims each before it touches any, so that a
// refusal loses nothing. No output may be a file that was read, or another output. Files are
// compared by their inodes, so that links and other spellings of a path are seen through.
#ifndef OUTPUTS_H
#define OUTPUTS_H

#include "common/cli.h"

// Options that print diagnostics, and note each file that is read. For one thread.
fsmbot_load_options reading_options(void);
void note_input(const char *path);

// False if either is NULL or does not exist.
bool is_same_file(const char *a, const char *b);

// The file at the end of the links, which need not exist. Free it.
char *follow_links(const char *path);

// False for NULL.
bool is_plain_file(const char *path);

// A name in the same folder that no file has, such as "run.1.mcap" for "run.mcap". Free it.
char *free_name_beside(const char *path);
// Gives `replacement` the name of the file at the end of the links. It says why if it cannot.
bool replace_file(const char *path, const char *replacement);

// Each of the rest says what is wrong. NULL for `path` is no file and no failure.

// A map, a route or a checkpoint cannot be made again. It replaces nothing unless `may_overwrite`,
// but for `origin`: the file that the run began from, or NULL. `option` is what gives an origin.
bool claim_saved(const char *path, const char *origin, const char *option, bool may_overwrite);
// The same, for what may also go to a pipe or a device.
bool claim_recording(const char *path, bool may_overwrite);

// A report can be made again. It replaces an earlier report of its kind, and nothing else.
typedef enum report_kind {
    TRACE_REPORT,
    SVG_REPORT,
    SOURCE_REPORT,
    JUNIT_REPORT,
    TRAJECTORY_REPORT
} report_kind;
bool claim_report(const char *path, report_kind kind);

bool open_output(const char *path, FILE **file);
bool close_output(const char *path, FILE **file);

// Escapes it for an element or an attribute. What XML cannot hold becomes '?'.
void write_xml_text(FILE *file, const char *text);

#endif
