#include "actions/standard/persist.h"

#include "actions/standard/nodes.h"

void fsb_persist_flag(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsmbot_archive_flag(archive, "flag", state);
}

void fsb_persist_count(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    FSB_ARCHIVE_INTEGER(archive, "count", *(uint32_t *)state, 0, UINT32_MAX);
}

void fsb_persist_cursor(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    fsb_cursor *cursor = state;
    (void)context;
    FSB_ARCHIVE_INTEGER(archive, "child", cursor->child, 0, UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "skipped", cursor->skipped, 0, UINT32_MAX);
}
