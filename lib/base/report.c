#include "base/report.h"

#include "base/format.h"
#include "base/utf8.h"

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

// Quoted text must not break the line, steer a terminal, or hide a character from the reader.
static void make_legible(char *text, size_t capacity) {
    for (char *at = text; *at;) {
        uint32_t code;
        const size_t size = fsb_read_character(at, SIZE_MAX, &code);
        if (size == 0 || code < ' ' || code == 0x7f) {
            *at++ = '?';
        } else if (!fsb_is_invisible(code)) {
            at += size;
        } else {
            char name[sizeof "<U+0000>"];
            const size_t length = fsb_format(name, sizeof name, "<U+%04X>", (unsigned)code),
                         room = capacity - 1 - (size_t)(at - text);
            if (length > room) {
                *at = '\0';
                return;
            }
            const size_t rest = strlen(at + size),
                         kept = rest <= room - length ? rest
                                                      : fsb_whole_length(at + size, room - length);
            memmove(at + length, at + size, kept);
            at[length + kept] = '\0';
            memcpy(at, name, length);
        }
    }
}

const char *fsmbot_diagnostic_format(const fsmbot_diagnostic *diagnostic, char *buffer,
                                     size_t capacity) {
    if (!diagnostic || !buffer || capacity == 0)
        return "";
    char location[32] = "";
    if (diagnostic->line > 0)
        fsb_format(location, sizeof location, "%s%d:%d", diagnostic->file[0] ? ":" : "",
                   (int)diagnostic->line, (int)diagnostic->column);
    const char *severity = diagnostic->severity == FSMBOT_SEVERITY_ERROR     ? "error"
                           : diagnostic->severity == FSMBOT_SEVERITY_WARNING ? "warning"
                                                                             : "note";
    fsb_format(buffer, capacity, "%s%s%s%s: %s [%s]", diagnostic->file, location,
               diagnostic->file[0] || location[0] ? ": " : "", severity, diagnostic->text,
               diagnostic->code ? diagnostic->code : "");
    // A host may have filled it in.
    make_legible(buffer, capacity);
    return buffer;
}

void fsb_name_file(fsmbot_diagnostic *diagnostic, const char *file) {
    // The end of a long path says more than its start.
    const size_t length = strlen(file), room = sizeof diagnostic->file - 1;
    size_t kept = length < room ? length : room;
    while (kept < length && fsb_is_continuation(file[length - kept]))
        kept--;
    memcpy(diagnostic->file, file + length - kept, kept + 1);
}

void fsb_describe(fsmbot_diagnostic *diagnostic, const char *file, fsb_location location,
                  const char *code, const char *format, va_list arguments) {
    *diagnostic =
        (fsmbot_diagnostic){.line = location.line, .column = location.column, .code = code};
    if (file)
        fsb_name_file(diagnostic, file);
    fsb_format_list(diagnostic->text, sizeof diagnostic->text, format, arguments);
    make_legible(diagnostic->text, sizeof diagnostic->text);
}

fsmbot_status fsb_set_error(fsmbot_diagnostic *error, fsmbot_status status, const char *format,
                            ...) {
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

void fsb_report(fsb_reporter *reporter, int32_t severity, fsb_location location, const char *code,
                const char *format, ...) {
    // Whatever follows a failed allocation is its echo.
    if (reporter->status == FSMBOT_E_MEMORY)
        return;
    fsmbot_diagnostic diagnostic;
    va_list arguments;
    va_start(arguments, format);
    fsb_describe(&diagnostic, reporter->file, location, code, format, arguments);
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

void *fsb_check_alloc(fsb_reporter *reporter, void *block) {
    if (!block && reporter->status != FSMBOT_E_MEMORY) {
        reporter->status = FSMBOT_OK;
        FSB_ERROR(reporter, FSB_NOWHERE, "out-of-memory", "out of memory");
        reporter->status = FSMBOT_E_MEMORY;
    }
    return block;
}

fsmbot_status fsb_load_status(const fsb_reporter *reporter, fsmbot_diagnostic *error) {
    if (reporter->status != FSMBOT_OK && error)
        *error = reporter->first_error;
    return reporter->status;
}
