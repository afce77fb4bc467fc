#include "common/outputs.h"

#include "base/xml_escape.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A file that does not exist yet is known by its folder and its name.
typedef struct file_id {
    dev_t device;
    ino_t number;
    char name[NAME_MAX + 1];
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

// The part of `path` up to its last slash, and then `name`. Free it.
static char *beside(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    const int kept = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
    const size_t size = (size_t)kept + strlen(name) + 1;
    char *joined = allocate(size, 1);
    snprintf(joined, size, "%.*s%s", kept, path, name);
    return joined;
}

char *follow_links(const char *path) {
    enum { MAX_LINKS = 40 };
    char *real = beside("", path), target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MAX_LINKS && (length = readlink(real, target, sizeof target - 1)) > 0;
         i++) {
        target[length] = '\0';
        char *next = beside(real, target);
        free(real);
        real = next;
    }
    return real;
}

// Whether a file can be made beside `path`. Only a try tells, since access() lets root do anything.
static bool has_open_folder(const char *path) {
    char *probe = beside(path, ".fsmbot-XXXXXX");
    const int file = mkstemp(probe);
    if (file >= 0) {
        unlink(probe);
        close(file);
    }
    free(probe);
    return file >= 0;
}

// Sets `id`, or says why it cannot be written. `status` is NULL if it does not exist.
static const char *identify(const char *path, const struct stat *status, bool is_replaced,
                            file_id *id) {
    char *real = follow_links(path), *folder = beside(real, ".");
    struct stat facts = status ? *status : (struct stat){0};
    const bool needs_folder = !status || is_replaced;
    const bool is_open =
        !needs_folder || (has_open_folder(real) && (status || stat(folder, &facts) == 0));
    *id = (file_id){.device = facts.st_dev, .number = facts.st_ino, .is_output = true};
    if (!status)
        snprintf(id->name, sizeof id->name, "%s", real + strlen(folder) - 1);
    free(real);
    free(folder);
    return is_open ? NULL : "its folder is missing or closed to writing";
}

// A file that `is_replaced` is written beside the old one, and then takes its name.
static bool claim(const char *path, bool is_replaced, bool may_be_input) {
    struct stat status;
    if (!path[0])
        return refuse(path, "the name is empty");
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        fprintf(stderr, "%s: error: cannot write it: it is a folder, not a file [file]\n", path);
        return false;
    }
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return refuse(path, strerror(errno));
    if (exists && !S_ISREG(status.st_mode))
        return !is_replaced || refuse(path, "it is not a plain file");
    file_id id;
    const char *fault = identify(path, exists ? &status : NULL, is_replaced, &id);
    for (size_t i = 0; i < known_count && !fault; i++)
        if (known[i].device == id.device && known[i].number == id.number &&
            strcmp(known[i].name, id.name) == 0 && (known[i].is_output || !may_be_input))
            fault = known[i].is_output ? "another option writes it too"
                                       : "it is one of the files that were read";
    remember(id);
    return !fault || refuse(path, fault);
}

bool is_plain_file(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

char *free_name_beside(const char *path) {
    char *real = follow_links(path);
    const char *slash = strrchr(real, '/'), *dot = strrchr(slash ? slash : real, '.');
    const int stem = (int)(dot ? (size_t)(dot - real) : strlen(real));
    const size_t size = strlen(real) + sizeof ".4294967295";
    char *name = allocate(size, 1);
    unsigned number = 0;
    do
        snprintf(name, size, "%.*s.%u%s", stem, real, ++number, real + stem);
    while (lstat(name, &(struct stat){0}) == 0);
    free(real);
    return name;
}

bool replace_file(const char *path, const char *replacement) {
    char *real = follow_links(path);
    const bool is_replaced = rename(replacement, real) == 0;
    if (!is_replaced)
        input_error("cannot rename '%s' to '%s': %s", replacement, path, strerror(errno));
    free(real);
    return is_replaced;
}

static bool may_replace(const char *path, const char *option, bool may_overwrite) {
    if (may_overwrite || !is_plain_file(path))
        return true;
    fprintf(stderr,
            "%s: error: it exists already; %s%s, or replace it with --overwrite [file-exists]\n",
            path, option ? "go on from it with " : "give another name", option ? option : "");
    return false;
}

bool claim_saved(const char *path, const char *origin, const char *option, bool may_overwrite) {
    const bool is_origin = is_same_file(path, origin);
    return !path ||
           (claim(path, true, is_origin) && may_replace(path, option, may_overwrite || is_origin));
}

bool claim_recording(const char *path, bool may_overwrite) {
    return !path || (claim(path, false, false) && may_replace(path, NULL, may_overwrite));
}

static const struct {
    const char *noun, *opening; // A pattern for fnmatch().
} reports[] = {
    [TRACE_REPORT] = {"a trace", "{\"t_ms\":*"},
    [SVG_REPORT] = {"a picture", "<svg *font-family=\"sans-serif\">\n<rect width=\"100%\" *"},
    [SOURCE_REPORT] = {"a source", "// A behaviour, compiled by libfsmbot *"},
    [JUNIT_REPORT] = {"a JUnit report", "<?xml *<testsuite name=\"fsmbot\" *"},
    // The format has no header, but other programs write other numbers of digits.
    [TRAJECTORY_REPORT] = {"a trajectory",
                           "*.?????? *.????? *.????? 0 0 0 *[01].???????? [01].????????\n*"}};

static bool is_empty_or_report(const char *path, report_kind kind) {
    char opening[256] = "";
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    const size_t length = fread(opening, 1, sizeof opening - 1, file);
    fclose(file);
    return length == 0 || fnmatch(reports[kind].opening, opening, 0) == 0;
}

bool claim_report(const char *path, report_kind kind) {
    if (!path)
        return true;
    // As when `--junit *.scenario.yml` lacks a word.
    if (has_suffix(path, ".yml") || has_suffix(path, ".yaml"))
        return refuse(path, "that is the name of a YAML file; is the option's own file missing?");
    if (!claim(path, false, false))
        return false;
    if (!is_plain_file(path) || is_empty_or_report(path, kind))
        return true;
    fprintf(stderr,
            "%s: error: it exists already, and is not %s that fsmbot wrote; give another name, or "
            "remove it [file-exists]\n",
            path, reports[kind].noun);
    return false;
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

void write_xml_text(FILE *file, const char *text) {
    fsb_xml_piece piece;
    while (*text)
        fputs(fsb_escape_xml(&text, piece), file);
}
