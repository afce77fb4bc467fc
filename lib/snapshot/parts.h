// The parts of a snapshot. Each function both saves and restores, as a `persist` hook does.
#ifndef FSB_PARTS_H
#define FSB_PARTS_H

#include "base/archive.h"
#include "engine/run.h"
#include "map/bits.h"

// variables.c
void fsb_persist_variables(fsmbot_archive *archive, fsmbot_context *context);

// context.c. After a failure inside a node, the context's `node` is that one; else it is NULL.
void fsb_persist_context(fsmbot_archive *archive, fsmbot_context *context);
// A restore enters again the nodes whose work was on another thread.
void fsb_persist_tickets(fsmbot_archive *archive, fsmbot_context *context);

// body.c
void fsb_persist_body(fsmbot_archive *archive, fsb_body *body);
void fsb_persist_report(fsmbot_archive *archive, fsmbot_run *run);

// map.c
void fsb_persist_map(fsmbot_archive *archive, fsb_body *body);

// planner.c
void fsb_persist_planner(fsmbot_archive *archive, fsmbot_planner *planner, bool is_searching);

static inline void fsb_persist_bits(fsmbot_archive *archive, const char *name, fsb_bits *bits) {
    fsb_archive_array(archive, name, FSB_FIELD_WORDS64, bits->words,
                      (size_t)bits->stride * (size_t)bits->height);
}

#endif
