#include "core/report.h"

#include "core/format.h"

#include <string.h>

const char *fsmbot_version(void) {
    return FSB_VERSION;
}

const char *fsmbot_status_text(fsmbot_status status) {
    switch (status) {
    case FSMBOT_OK: return "done";
    case FSMBOT_PENDING: return "not yet";
    case FSMBOT_NOT_FOUND: return "not found";
    case FSMBOT_E_ARGUMENT: return "invalid argument";
    case FSMBOT_E_MEMORY: return "out of memory";
    case FSMBOT_E_INPUT: return "invalid input";
    case FSMBOT_E_FILE: return "file error";
    case FSMBOT_E_BEHAVIOUR: return "the behaviour failed";
    case FSMBOT_E_ROBOT: return "the robot failed";
    case FSMBOT_E_LIMIT: return "limit reached";
    default: return "unknown status";
    }
}

const char *fsmbot_diagnostic_format(const fsmbot_diagnostic *diagnostic, char *buffer,
                                     size_t capacity) {
    if (!diagnostic || !buffer || capacity == 0)
        return "";
    char place[32] = "";
    if (diagnostic->line > 0)
        fsb_format(place, sizeof place, "%s%d:%d", diagnostic->file[0] ? ":" : "",
                   (int)diagnostic->line, (int)diagnostic->column);
    const char *severity = diagnostic->severity == FSMBOT_SEVERITY_ERROR     ? "error"
                           : diagnostic->severity == FSMBOT_SEVERITY_WARNING ? "warning"
                                                                             : "note";
    fsb_format(buffer, capacity, "%s%s%s%s: %s [%s]", diagnostic->file, place,
               diagnostic->file[0] || place[0] ? ": " : "", severity, diagnostic->text,
               diagnostic->code ? diagnostic->code : "");
    return buffer;
}

void fsb_name_file(fsmbot_diagnostic *diagnostic, const char *file) {
    // The end of a long path says more than its start.
    const size_t length = strlen(file), room = sizeof diagnostic->file - 1;
    const size_t kept = length < room ? length : room;
    memcpy(diagnostic->file, file + length - kept, kept + 1);
}

void fsb_describe(fsmbot_diagnostic *diagnostic, const char *file, fsb_place place,
                  const char *code, const char *format, va_list arguments) {
    *diagnostic = (fsmbot_diagnostic){.line = place.line, .column = place.column, .code = code};
    if (file)
        fsb_name_file(diagnostic, file);
    fsb_format_list(diagnostic->text, sizeof diagnostic->text, format, arguments);
    // Text quoted from a file must not break the line or steer a terminal.
    for (char *c = diagnostic->text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
}

fsmbot_status fsb_refuse(fsmbot_diagnostic *error, fsmbot_status status, const char *format, ...) {
    if (error) {
        const char *code = status == FSMBOT_E_MEMORY  ? "out-of-memory"
                           : status == FSMBOT_E_FILE  ? "file"
                           : status == FSMBOT_E_LIMIT ? "limit"
                                                      : "bad-argument";
        va_list arguments;
        va_start(arguments, format);
        fsb_describe(error, NULL, FSB_NOWHERE, code, format, arguments);
        va_end(arguments);
    }
    return status;
}

void fsb_report(fsb_reporter *reporter, int32_t severity, fsb_place place, const char *code,
                const char *format, ...) {
    // Whatever follows a failed allocation is its echo.
    if (reporter->status == FSMBOT_E_MEMORY)
        return;
    fsmbot_diagnostic diagnostic;
    va_list arguments;
    va_start(arguments, format);
    fsb_describe(&diagnostic, reporter->file, place, code, format, arguments);
    va_end(arguments);
    diagnostic.severity =
        severity == FSMBOT_SEVERITY_WARNING && reporter->strict ? FSMBOT_SEVERITY_ERROR : severity;
    if (diagnostic.severity == FSMBOT_SEVERITY_ERROR && reporter->status == FSMBOT_OK) {
        reporter->status = strcmp(code, "file") == 0 ? FSMBOT_E_FILE : FSMBOT_E_INPUT;
        reporter->first_error = diagnostic;
    }
    reporter->count++;
    if (reporter->env.log)
        reporter->env.log(reporter->env.log_data, &diagnostic);
}

void *fsb_got(fsb_reporter *reporter, void *block) {
    if (!block && reporter->status != FSMBOT_E_MEMORY) {
        reporter->status = FSMBOT_OK;
        FSB_ERROR(reporter, FSB_NOWHERE, "out-of-memory", "out of memory");
        reporter->status = FSMBOT_E_MEMORY;
    }
    return block;
}

fsmbot_status fsb_conclude(const fsb_reporter *reporter, fsmbot_diagnostic *error) {
    if (reporter->status != FSMBOT_OK && error)
        *error = reporter->first_error;
    return reporter->status;
}

enum { LONGEST_WORD = 48 };

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// Levenshtein's distance, blind to letter case.
static size_t edit_distance(const char *a, const char *b, size_t b_length) {
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0];
        row[0] = i + 1;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replace = diagonal + (lower(a[i]) != lower(b[j - 1]));
            const size_t skip = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replace < skip ? replace : skip;
        }
    }
    return row[b_length];
}

void fsb_speller_offer(fsb_speller *speller, const char *known) {
    const size_t length = strlen(speller->word);
    if (length > LONGEST_WORD || strlen(known) > LONGEST_WORD)
        return;
    const size_t distance = edit_distance(known, speller->word, length);
    const size_t shorter = length < strlen(known) ? length : strlen(known);
    const bool contained = shorter >= 4 && length + strlen(known) == 2 * shorter + distance;
    const bool near = distance <= (length < 4 ? 1 : 1 + length / 3) || contained;
    if (near && (!speller->best || distance < speller->distance)) {
        speller->best = known;
        speller->distance = distance;
    }
}

const char *fsb_speller_hint(fsb_speller *speller) {
    if (!speller->best)
        return "";
    fsb_format(speller->hint, sizeof speller->hint, "; did you mean '%s'?", speller->best);
    return speller->hint;
}
