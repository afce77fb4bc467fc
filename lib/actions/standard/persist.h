// The `persist` hooks of the nodes whose whole state is of one common type.
#ifndef FSB_TREE_PERSIST_H
#define FSB_TREE_PERSIST_H

#include "base/archive.h"

#include <fsmbot/action.h>

// A bool.
void fsb_persist_flag(fsmbot_context *context, void *state, fsmbot_archive *archive);
// Any uint32_t.
void fsb_persist_count(fsmbot_context *context, void *state, fsmbot_archive *archive);
// An fsb_cursor.
void fsb_persist_cursor(fsmbot_context *context, void *state, fsmbot_archive *archive);

#endif
