#include "outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A file that does not exist yet is known by its folder and its name.
typedef struct file_id {
    dev_t device;
    ino_t number;
    char name[256];
    bool is_output;
} file_id;

static file_id *known;
static size_t known_count;

static void remember(file_id id) {
    if ((known_count & (known_count + 1)) == 0)
        known = reallocate(known, 2 * known_count + 1, sizeof *known);
    known[known_count++] = id;
}

void note_input(const char *path) {
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        remember((file_id){.device = status.st_dev, .number = status.st_ino});
}

static void on_file(void *data, const char *path, const char *bytes, size_t length) {
    (void)data, (void)bytes, (void)length;
    note_input(path);
}

fsmbot_load_options reading_options(void) {
    return (fsmbot_load_options){
        .size = sizeof(fsmbot_load_options), .env = &printing_env, .on_file = on_file};
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool refuse(const char *path, const char *reason) {
    input_error("cannot write '%s': %s", path, reason);
    return false;
}

// False unless the folder of `path` takes new files.
static bool find_folder(const char *path, struct stat *status, file_id *id) {
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    const bool is_writable = folder && access(folder, W_OK) == 0 && stat(folder, status) == 0;
    snprintf(id->name, sizeof id->name, "%s", slash ? slash + 1 : path);
    free(folder);
    return is_writable;
}

static bool claim(const char *path, bool is_replaced) {
    struct stat status;
    file_id id = {.is_output = true};
    if (!path)
        return true;
    if (!path[0])
        return refuse(path, "the name is empty");
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        fprintf(stderr, "%s: error: cannot write it: it is a folder, not a file [file]\n", path);
        return false;
    }
    if (exists && access(path, W_OK) != 0)
        return refuse(path, strerror(errno));
    if (exists && !S_ISREG(status.st_mode))
        return !is_replaced || refuse(path, "it is not a plain file");
    if (!exists && !find_folder(path, &status, &id))
        return refuse(path, "its folder is missing or closed to writing");
    id.device = status.st_dev;
    id.number = status.st_ino;
    for (size_t i = 0; i < known_count; i++)
        if (known[i].device == id.device && known[i].number == id.number &&
            strcmp(known[i].name, id.name) == 0)
            return refuse(path, known[i].is_output ? "another option writes it too"
                                                   : "it is one of the files that were read");
    remember(id);
    return true;
}

bool claim_output(const char *path) {
    return claim(path, true);
}

bool claim_stream(const char *path) {
    return claim(path, false);
}

// As when `--junit *.scenario.yml` lacks a word.
bool claim_report(const char *path) {
    if (path && (has_suffix(path, ".yml") || has_suffix(path, ".yaml")))
        return refuse(path, "that is the name of a YAML file; is the option's own file missing?");
    return claim_stream(path);
}

bool open_output(const char *path, FILE **file) {
    *file = path ? fopen(path, "w") : NULL;
    return !path || *file || refuse(path, strerror(errno));
}

bool close_output(const char *path, FILE **file) {
    if (!*file)
        return true;
    const bool has_failed = ferror(*file);
    const bool is_well = fclose(*file) == 0 && !has_failed;
    *file = NULL;
    return is_well || refuse(path, strerror(errno));
}
