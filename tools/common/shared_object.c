#include "common/shared_object.h"

#include "common/cli.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *open_shared_object(const char *path) {
    // Without a slash, dlopen() would search the system's folders.
    const size_t size = strlen(path) + sizeof "./";
    char *file = allocate(size, 1);
    snprintf(file, size, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *object = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    free(file);
    return object;
}

int check_entry(const void *entry, size_t known_size, const char *path) {
    enum { MAX_ENTRY_SIZE = 4096 };
    const size_t size = *(const size_t *)entry;
    if (size < known_size || size > MAX_ENTRY_SIZE)
        return input_error("'%s' needs a size in its entry", path);
    for (size_t i = known_size; i < size; i++)
        if (((const char *)entry)[i] != 0)
            return input_error("'%s' needs a later release of fsmbot", path);
    return PROCEED;
}
