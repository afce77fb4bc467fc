#include "load/text/file.h"

#include "load/load.h"
#include "load/text/disk.h"

#include <string.h>

bool fsb_add_bytes(fsb_reporter *reporter, fsb_bytes *bytes, const char *added, size_t length) {
    char *room = fsb_check_alloc(reporter, FSB_EXTEND(&reporter->env, *bytes, length + 1));
    if (!room)
        return false;
    if (length > 0)
        memcpy(room, added, length);
    bytes->count--;
    return true;
}

bool fsb_fits_in_file(fsb_reporter *reporter, uint64_t length) {
    if (length >= FSB_MAX_FILE_SIZE)
        FSB_ERROR(reporter, FSB_NOWHERE, "limit", "the file has %d MiB or more",
                  FSB_MAX_FILE_SIZE >> 20);
    return length < FSB_MAX_FILE_SIZE;
}

static const fsmbot_load_options *options_of(const fsb_reporter *reporter) {
    static const fsmbot_load_options defaults = {0};
    return reporter->loader ? &reporter->loader->options : &defaults;
}

static bool read_from_host(const fsmbot_load_options *options, fsb_reporter *reporter,
                           fsb_bytes *bytes) {
    const char *given = NULL;
    size_t length = 0;
    const fsmbot_status status =
        options->read_file(options->file_data, reporter->file, &given, &length);
    if (status == FSMBOT_OK && (given || length == 0))
        return fsb_fits_in_file(reporter, length) && fsb_add_bytes(reporter, bytes, given, length);
    if (status == FSMBOT_E_MEMORY)
        return fsb_check_alloc(reporter, NULL);
    FSB_ERROR(reporter, FSB_NOWHERE, "file", "cannot open it: %s",
              status == FSMBOT_NOT_FOUND ? "it is not among the files given"
                                         : "the host's read_file failed");
    return false;
}

static bool fetch(fsb_reporter *reporter, fsb_bytes *bytes,
                  bool (*from_disk)(fsb_reporter *, fsb_bytes *)) {
    const fsmbot_load_options *options = options_of(reporter);
    if (!fsb_add_bytes(reporter, bytes, "", 0) ||
        !(options->read_file ? read_from_host(options, reporter, bytes)
                             : from_disk(reporter, bytes)) ||
        !fsb_spend_on_file(reporter, bytes->count))
        return false;
    if (options->on_file)
        options->on_file(options->file_data, reporter->file, bytes->items, bytes->count);
    return true;
}

bool fsb_read_file(fsb_reporter *reporter, fsb_bytes *bytes) {
    return fetch(reporter, bytes, fsb_read_from_disk);
}

bool fsb_read_folder(fsb_reporter *reporter, fsb_bytes *bytes) {
    return fetch(reporter, bytes, fsb_list_on_disk);
}

static bool exists(const fsb_reporter *reporter, const char *path) {
    const fsmbot_load_options *options = options_of(reporter);
    const char *bytes;
    size_t length;
    return options->read_file
               ? options->read_file(options->file_data, path, &bytes, &length) != FSMBOT_NOT_FOUND
               : fsb_is_on_disk(path);
}

const char *fsb_base_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

bool fsb_find_from(const fsb_reporter *reporter, char found[FSB_PATH_SIZE], const char *name,
                   const char *beside, int levels) {
    const bool is_absolute = name[0] == '/' || name[0] == '\\' || (name[0] && name[1] == ':');
    const int folder = beside && !is_absolute ? (int)(fsb_base_name(beside) - beside) : 0;
    const int climb = beside && !is_absolute ? 3 * levels : 0;
    if (snprintf(found, FSB_PATH_SIZE, "%.*s%.*s%s", folder, folder ? beside : "", climb,
                 "../../../", name) >= FSB_PATH_SIZE)
        return false;
    for (char *c = found + folder; *c; c++)
        if (*c == '\\')
            *c = '/';
    return exists(reporter, found);
}

void fsb_tidy_path(char *path) {
    char *const start = path + (path[0] == '/');
    char *out = start, *floor = start; // A ".." takes back no part before `floor`.
    for (const char *part = start; *part;) {
        const size_t length = strcspn(part, "/"), whole = length + (part[length] == '/');
        const bool climbs = length == 2 && memcmp(part, "..", 2) == 0;
        if (climbs && out > floor) {
            out--;
            while (out > floor && out[-1] != '/')
                out--;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            memmove(out, part, whole);
            out += whole;
            floor = climbs ? out : floor;
        }
        part += whole;
    }
    *out = '\0';
}

bool fsb_has_extension(const char *path, const char *extension) {
    const size_t length = strlen(path), suffix = strlen(extension);
    for (size_t i = 0; i < suffix && length >= suffix; i++)
        if ((path[length - suffix + i] | 0x20) != (extension[i] | 0x20))
            return false;
    return length >= suffix;
}
