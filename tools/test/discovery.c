// Finding scenario files.
#include "test/sweep.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *joined(const char *folder, const char *name) {
    const size_t size = strlen(folder) + strlen(name) + 2;
    char *path = allocate(size, 1);
    snprintf(path, size, "%s%s%s", folder, !folder[0] || has_suffix(folder, "/") ? "" : "/", name);
    return path;
}

static void add_file(sweeps *all, const char *path) {
    all->files = reallocate(all->files, all->file_count + 1, sizeof *all->files);
    all->files[all->file_count++] = (scenario_file){.path = joined("", path)};
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

// Links to folders are not followed, since they may form a loop.
static bool add_folder(sweeps *all, const char *folder) {
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) {
        input_error("cannot read '%s': %s", folder, strerror(errno));
        return false;
    }
    bool is_well = true;
    for (int i = 0; i < count; i++) {
        char *path = joined(folder, entries[i]->d_name);
        struct stat about;
        if (lstat(path, &about) == 0 && S_ISDIR(about.st_mode))
            is_well = add_folder(all, path) && is_well;
        else if (has_suffix(path, ".scenario.yml") || has_suffix(path, ".scenario.yaml"))
            add_file(all, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return is_well;
}

bool find_scenarios(sweeps *all, const char *path) {
    const size_t before = all->file_count;
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISDIR(about.st_mode))
        add_file(all, path);
    else if (!add_folder(all, path))
        return false;
    if (all->file_count == before)
        input_error("there is no *.scenario.yml file under '%s'", path);
    return all->file_count > before;
}
