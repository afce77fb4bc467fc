#include "load/text/file.h"

#include "load/text/loader.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

bool fsb_add_bytes(fsb_reporter *reporter, fsb_bytes *bytes, const char *added, size_t length) {
    char *room = fsb_check_alloc(reporter, FSB_EXTEND(&reporter->env, *bytes, length + 1));
    if (!room)
        return false;
    if (length > 0)
        memcpy(room, added, length);
    bytes->count--;
    return true;
}

static bool fits_in_file(fsb_reporter *reporter, uint64_t length) {
    if (length >= FSB_MAX_FILE_SIZE)
        FSB_ERROR(reporter, FSB_NOWHERE, "limit", "the file has %d MiB or more",
                  FSB_MAX_FILE_SIZE >> 20);
    return length < FSB_MAX_FILE_SIZE;
}

static bool is_there(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

// `path`, or if that is in a ROS package where it was found.
static const char *resolve(const char *path, char found[FSB_PATH_SIZE]) {
    if (strncmp(path, FSB_PACKAGE_PREFIX, strlen(FSB_PACKAGE_PREFIX)) != 0)
        return path;
    for (const char *prefix = getenv("AMENT_PREFIX_PATH"); prefix && *prefix;) {
        const size_t length = strcspn(prefix, ":");
        if (snprintf(found, FSB_PATH_SIZE, "%.*s/share/%s", (int)length, prefix,
                     path + strlen(FSB_PACKAGE_PREFIX)) < FSB_PATH_SIZE &&
            is_there(found))
            return found;
        prefix += length + (prefix[length] == ':');
    }
    return path;
}

bool fsb_is_on_disk(const char *path) {
    char found[FSB_PATH_SIZE];
    return is_there(resolve(path, found));
}

bool fsb_is_plain_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool fsb_differ_on_disk(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 &&
           (first.st_dev != second.st_dev || first.st_ino != second.st_ino);
}

static bool read_stream(fsb_reporter *reporter, FILE *file, fsb_bytes *bytes) {
    char chunk[4096];
    for (size_t got = sizeof chunk; got == sizeof chunk;) {
        got = fread(chunk, 1, sizeof chunk, file);
        if (ferror(file)) {
            FSB_ERROR(reporter, FSB_NOWHERE, "file", "cannot read it: %s",
                      errno == EISDIR ? "it is a folder, not a file" : strerror(errno));
            return false;
        }
        if (!fits_in_file(reporter, (uint64_t)bytes->count + got) ||
            !fsb_add_bytes(reporter, bytes, chunk, got))
            return false;
    }
    return true;
}

static bool read_file(fsb_reporter *reporter, const char *path, fsb_bytes *bytes) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        !fits_in_file(reporter, (uint64_t)status.st_size))
        return false;
    FILE *file = fopen(path, "rb");
    if (!file) {
        if (errno == ENOMEM)
            return fsb_check_alloc(reporter, NULL);
        FSB_ERROR(reporter, FSB_NOWHERE, "file", "cannot open it: %s", strerror(errno));
        return false;
    }
    const bool is_read = read_stream(reporter, file, bytes);
    fclose(file);
    return is_read;
}

static bool list_entry(fsb_reporter *reporter, const char *name, fsb_bytes *bytes) {
    char path[FSB_PATH_SIZE];
    struct stat status;
    if (name[0] == '.' || strchr(name, '\n') ||
        snprintf(path, sizeof path, "%s%s", reporter->file, name) >= FSB_PATH_SIZE ||
        stat(path, &status) != 0 || !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
        return true;
    const char *ending = S_ISDIR(status.st_mode) ? "/\n" : "\n";
    return fsb_add_bytes(reporter, bytes, name, strlen(name)) &&
           fsb_add_bytes(reporter, bytes, ending, strlen(ending));
}

static bool list_on_disk(fsb_reporter *reporter, fsb_bytes *bytes) {
    DIR *folder = opendir(reporter->file);
    if (!folder) {
        if (errno == ENOMEM)
            return fsb_check_alloc(reporter, NULL);
        FSB_ERROR(reporter, FSB_NOWHERE, "file", "cannot read this library: %s", strerror(errno));
        return false;
    }
    bool is_well = true;
    for (const struct dirent *each; is_well && (each = readdir(folder));)
        is_well = list_entry(reporter, each->d_name, bytes);
    closedir(folder);
    return is_well;
}

static bool read_from_disk(fsb_reporter *reporter, fsb_bytes *bytes) {
    char found[FSB_PATH_SIZE];
    return read_file(reporter, resolve(reporter->file, found), bytes);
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
        return fits_in_file(reporter, length) && fsb_add_bytes(reporter, bytes, given, length);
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
    return fetch(reporter, bytes, read_from_disk);
}

bool fsb_read_folder(fsb_reporter *reporter, fsb_bytes *bytes) {
    return fetch(reporter, bytes, list_on_disk);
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

static bool reach_disk(FILE *file) {
#ifdef _WIN32
    return fflush(file) == 0;
#else
    return fflush(file) == 0 && fsync(fileno(file)) == 0;
#endif
}

// On Windows, rename() refuses a name that is taken.
static bool move_over(const char *from, const char *to) {
#ifdef _WIN32
    errno = EACCES;
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
#else
    if (rename(from, to) != 0)
        return false;
    // After a power cut, files must have been replaced in the order in which they were here.
    char name[FSB_PATH_SIZE];
    const char *slash = strrchr(to, '/');
    snprintf(name, sizeof name, "%.*s.", slash ? (int)(slash + 1 - to) : 0, to);
    const int folder = open(name, O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
#endif
}

bool fsb_follow_links(char path[FSB_PATH_SIZE]) {
#ifndef _WIN32
    enum { MAX_LINKS = 32 };
    char target[FSB_PATH_SIZE];
    ssize_t length;
    for (int links = 0; (length = readlink(path, target, sizeof target - 1)) > 0; links++) {
        const char *slash = target[0] == '/' ? NULL : strrchr(path, '/');
        const size_t kept = slash ? (size_t)(slash + 1 - path) : 0;
        if (links == MAX_LINKS || kept + (size_t)length >= FSB_PATH_SIZE)
            return false;
        memcpy(path + kept, target, (size_t)length);
        path[kept + (size_t)length] = '\0';
    }
#endif
    return path[0] != '\0';
}

fsmbot_status fsb_replace_file(const char *path, void (*write)(FILE *, const void *),
                               const void *data, fsmbot_diagnostic *error) {
    char real[FSB_PATH_SIZE], draft[FSB_PATH_SIZE];
    struct stat old;
    if (snprintf(real, sizeof real, "%s", path) >= FSB_PATH_SIZE || !fsb_follow_links(real) ||
        snprintf(draft, sizeof draft, "%s.part", real) >= FSB_PATH_SIZE)
        return fsb_set_error(error, FSMBOT_E_FILE, FSB_BAD_PATH);
    const bool replaces = stat(real, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode))
        return fsb_set_error(error, FSMBOT_E_FILE, "cannot write '%s': it is not a plain file",
                             path);
    FILE *file = fopen(draft, "wb");
    if (!file)
        return fsb_set_error(error, FSMBOT_E_FILE, "cannot write '%s': %s", path, strerror(errno));
    if (replaces)
        chmod(draft, old.st_mode & 0777);
    write(file, data);
    const bool is_written = !ferror(file) && reach_disk(file);
    if (fclose(file) == 0 && is_written && move_over(draft, real))
        return FSMBOT_OK;
    const int cause = errno;
    remove(draft);
    return fsb_set_error(error, FSMBOT_E_FILE, "cannot write '%s': %s", path, strerror(cause));
}

static void write_bytes(FILE *file, const void *data) {
    const fsb_byte_writer *bytes = data;
    fwrite(bytes->bytes, 1, bytes->count, file);
}

fsmbot_status fsb_replace_file_with(const char *path, const fsb_byte_writer *bytes,
                                    fsmbot_diagnostic *error) {
    return bytes->has_failed ? fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory")
                             : fsb_replace_file(path, write_bytes, bytes, error);
}
