// Snapshots in files.
#include "snapshot/parts.h"

#include "engine/context.h"
#include "load/text/file.h"

typedef struct snapshot_bytes {
    void *bytes;
    size_t length;
} snapshot_bytes;

static void write_bytes(FILE *file, const void *data) {
    const snapshot_bytes *whole = data;
    fwrite(whole->bytes, 1, whole->length, file);
}

fsmbot_status fsmbot_snapshot_save(const fsmbot_snapshot_subject *subject, const char *path,
                                   fsmbot_diagnostic *error) {
    fsmbot_snapshot_subject own;
    const fsmbot_context *context = fsb_copy_subject(&own, subject);
    if (!context || !path)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_SUBJECT);
    snapshot_bytes whole = {0};
    fsmbot_status status = fsmbot_snapshot_write(&own, NULL, 0, &whole.length, NULL);
    if (status != FSMBOT_E_LIMIT)
        return fsmbot_snapshot_write(&own, NULL, 0, &whole.length, error);
    whole.bytes = fsb_reserve(&context->env, whole.length, 1);
    status = whole.bytes
                 ? fsmbot_snapshot_write(&own, whole.bytes, whole.length, &whole.length, error)
                 : fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    if (status == FSMBOT_OK)
        status = fsb_replace_file(path, write_bytes, &whole, error);
    fsb_release(&context->env, whole.bytes);
    return status;
}

fsmbot_status fsmbot_snapshot_load(const fsmbot_snapshot_subject *subject, const char *path,
                                   fsmbot_diagnostic *error) {
    fsmbot_snapshot_subject own;
    const fsmbot_context *context = fsb_copy_subject(&own, subject);
    if (!context || !path)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_SUBJECT);
    fsb_reporter reporter = {.env = context->env, .file = path};
    reporter.env.log = NULL;
    fsb_bytes bytes = {0};
    const bool is_read = fsb_read_file(&reporter, &bytes);
    const fsmbot_status status = is_read
                                     ? fsmbot_snapshot_read(&own, bytes.items, bytes.count, error)
                                     : fsb_load_status(&reporter, error);
    if (status == FSMBOT_E_INPUT && error && !error->file[0])
        fsb_name_file(error, path);
    fsb_release(&reporter.env, bytes.items);
    return status;
}
