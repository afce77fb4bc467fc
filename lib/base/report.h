// Making diagnostics, and collecting those of one load.
//
// A reporter logs each diagnostic to the host and keeps the first error, so a reader can go on
// after a fault and test the status once. Running out of memory outranks any other error, and
// silences what follows. A diagnostic's text is one line of legible UTF-8, whatever it quotes.
#ifndef FSB_REPORT_H
#define FSB_REPORT_H

#include "base/compiler.h"
#include "base/suggestion.h"

#include <stdarg.h>

typedef struct fsb_location {
    int32_t line, column;
} fsb_location;

#define FSB_NOWHERE ((fsb_location){0, 0})

void fsb_name_file(fsmbot_diagnostic *diagnostic, const char *file);
void fsb_describe(fsmbot_diagnostic *diagnostic, const char *file, fsb_location location,
                  const char *code, const char *format, va_list arguments) FSB_PRINTF(5, 0);

// Fills `error`, unless it is NULL, with a fault that has no location. Returns `status`.
fsmbot_status fsb_set_error(fsmbot_diagnostic *error, fsmbot_status status, const char *format, ...)
    FSB_PRINTF(3, 4);

#define FSB_BAD_ARGUMENTS                                                                          \
    "an argument is NULL, or a struct lacks its size or sets a later release's field"

// Logs each diagnostic and keeps the first error.
typedef struct fsb_reporter {
    fsmbot_env env;
    const char *file;
    struct fsb_loader *loader; // Through which files are read; NULL for the disk.
    bool strict;
    bool forgives_slips; // See FSMBOT_LOAD_FORGIVE_SLIPS.
    fsmbot_status status;
    uint32_t count;
    fsmbot_diagnostic first_error;
} fsb_reporter;

void fsb_report(fsb_reporter *reporter, int32_t severity, fsb_location location, const char *code,
                const char *format, ...) FSB_PRINTF(5, 6);

#define FSB_ERROR(reporter, ...) fsb_report(reporter, FSMBOT_SEVERITY_ERROR, __VA_ARGS__)
#define FSB_WARN(reporter, ...) fsb_report(reporter, FSMBOT_SEVERITY_WARNING, __VA_ARGS__)
// For a file that could run, but not as its writer meant.
#define FSB_SLIP(reporter, ...)                                                                    \
    fsb_report(reporter,                                                                           \
               (reporter)->forgives_slips ? FSMBOT_SEVERITY_WARNING : FSMBOT_SEVERITY_ERROR,       \
               __VA_ARGS__)

// A hint costs a search of all names, so a file with thousands of faults gets only a few.
static inline bool fsb_wants_hints(const fsb_reporter *reporter) {
    return reporter->count < 32;
}

// For a doubtful part of a file, which is a slip only where that is certain.
static inline int32_t fsb_slip_severity(const fsb_reporter *reporter, bool is_certain) {
    return is_certain && !reporter->forgives_slips ? FSMBOT_SEVERITY_ERROR
                                                   : FSMBOT_SEVERITY_WARNING;
}

// Passes `block` through, and reports a failed allocation if it is NULL.
void *fsb_check_alloc(fsb_reporter *reporter, void *block);

// The status of the whole load; copies the first error to `error`, unless that is NULL.
fsmbot_status fsb_load_status(const fsb_reporter *reporter, fsmbot_diagnostic *error);

#endif
