// Text files for a host's own readers.
#include "load/load.h"
#include "load/text/text.h"

typedef struct owned_text {
    fsmbot_text_file file;
    fsmbot_env env;
    char bytes[];
} owned_text;

// Returns the length of the copy, in which every line ends with LF.
static size_t copy_lines(char *copy, const char *text) {
    size_t length = 0;
    for (; *text; text++)
        if (*text != '\r')
            copy[length++] = *text;
        else if (text[1] != '\n')
            copy[length++] = '\n';
    return length;
}

static fsmbot_text_file *keep(fsb_reporter *reporter, const fsb_bytes *bytes) {
    owned_text *owned = fsb_check_alloc(
        reporter, fsb_allocate(&reporter->env, 1, sizeof *owned + bytes->count + 1));
    if (!owned)
        return NULL;
    owned->env = reporter->env;
    owned->file = (fsmbot_text_file){owned->bytes, copy_lines(owned->bytes, bytes->items)};
    return &owned->file;
}

fsmbot_status fsmbot_text_file_load(const char *path, const fsmbot_load_options *options,
                                    fsmbot_text_file **out, fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (out)
        *out = NULL;
    if (!out || !path || !fsb_loader_init(&loader, options, path))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    fsb_reporter *reporter = &loader.reporter;
    fsb_bytes bytes = {0};
    if (fsb_read_text(reporter, &bytes) &&
        fsb_check_utf8(reporter, &(fsb_text){.at = bytes.items, .end = bytes.items + bytes.count}))
        *out = keep(reporter, &bytes);
    fsb_release(&reporter->env, bytes.items);
    return fsb_load_status(reporter, error);
}

void fsmbot_text_file_free(fsmbot_text_file *file) {
    if (file) {
        const fsmbot_env env = ((owned_text *)file)->env;
        fsb_release(&env, file);
    }
}
