#include "record/mcap.h"

const char *fsb_attachment_name(const char *path, char buffer[FSB_PATH_SIZE]) {
    const size_t folder = strlen(FSB_DATA_FOLDER "/");
    if (strncmp(path, FSB_DATA_FOLDER "/", folder) != 0)
        return path;
    snprintf(buffer, FSB_PATH_SIZE, "installed://%s", path + folder);
    return buffer;
}

fsmbot_status fsb_file_fault(fsmbot_diagnostic *error, fsmbot_status status, const char *path,
                             const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (error)
        fsb_describe(error, path, FSB_NOWHERE, code, format, arguments);
    va_end(arguments);
    return status;
}

fsmbot_status fsb_system_fault(fsmbot_diagnostic *error, const char *path, const char *code,
                               const char *lead, int number) {
    char reason[128];
    return fsb_file_fault(error, FSMBOT_E_FILE, path, code, "%s: %s", lead,
                          strerror_r(number, reason, sizeof reason) == 0 ? reason
                                                                         : "unknown cause");
}

fsmbot_status fsb_no_memory(fsmbot_diagnostic *error) {
    return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
}
