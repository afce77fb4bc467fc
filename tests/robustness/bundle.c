#include "bundle.h"

#include <stdio.h>
#include <string.h>

static const char *next_heading(const char *at, const char *end) {
    for (; (at = memchr(at, '\n', (size_t)(end - at))) != NULL; at++)
        if (end - at >= 5 && memcmp(at, "\n=== ", 5) == 0)
            return at + 1;
    return end;
}

bool bundle_parse(bundle *b, const char *text, size_t length) {
    const char *end = text + length;
    b->count = 0;
    while (end - text > 4 && b->count < sizeof b->files / sizeof *b->files) {
        const char *name = text + 4, *name_end = memchr(name, '\n', (size_t)(end - name));
        bundled_file *file = &b->files[b->count];
        if (!name_end || (size_t)(name_end - name) >= sizeof file->name)
            break;
        text = next_heading(name_end, end);
        *file = (bundled_file){.bytes = name_end + 1, .length = (size_t)(text - name_end - 1)};
        memcpy(file->name, name, (size_t)(name_end - name));
        b->count++;
    }
    return b->count > 0;
}

static fsmbot_status serve(void *data, const char *path, const char **bytes, size_t *length) {
    bundle *b = data;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    *bytes = b->listing;
    *length = 0;
    for (const bundled_file *file = b->files; file < b->files + b->count; file++) {
        if (!*name && !strchr(file->name, '/')) {
            memcpy(b->listing + *length, file->name, strlen(file->name));
            *length += strlen(file->name);
            b->listing[(*length)++] = '\n';
        } else if (*name && strcmp(file->name, name) == 0) {
            *bytes = file->bytes;
            *length = file->length;
            return FSMBOT_OK;
        }
    }
    return *name ? FSMBOT_NOT_FOUND : FSMBOT_OK;
}

fsmbot_load_options bundle_options(bundle *b, const fsmbot_env *env) {
    static const char *const libraries[] = {"library", NULL};
    return (fsmbot_load_options){.size = sizeof(fsmbot_load_options),
                                 .env = env,
                                 .libraries = libraries,
                                 .read_file = serve,
                                 .file_data = b};
}
