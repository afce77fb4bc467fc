// What a snapshot consists of, and how its faults are told.
#include <fsmbot/snapshot.h>

#include "base/format.h"
#include "engine/standalone.h"
#include "sim/state.h"
#include "snapshot/encoding.h"
#include "snapshot/parts.h"
#include "snapshot/subject.h"

static const char *kind_of(const fsmbot_snapshot_subject *subject) {
    return subject->run ? "run" : subject->fsm ? "machine" : "tree";
}

fsmbot_context *fsb_copy_subject(fsmbot_snapshot_subject *own,
                                 const fsmbot_snapshot_subject *subject) {
    if (!subject || !fsb_copy_sized(own, sizeof *own, subject) ||
        !!own->run + !!own->fsm + !!own->tree != 1)
        return NULL;
    return own->run ? &own->run->context : own->fsm ? &own->fsm->context : &own->tree->context;
}

// Says whether it is of this behaviour, and changes nothing.
static void keep_identity(fsmbot_archive *archive, const fsmbot_snapshot_subject *subject,
                          const fsmbot_behaviour *behaviour) {
    char release[32] = FSB_VERSION, kind[16] = "";
    uint64_t fingerprint = archive->is_restoring ? ~behaviour->fingerprint : behaviour->fingerprint;
    bool has_sim = subject->sim && !archive->is_restoring;
    fsb_format(kind, sizeof kind, "%s", kind_of(subject));
    fsmbot_archive_text(archive, "release", release, sizeof release);
    fsb_archive_word(archive, "behaviour", &fingerprint);
    fsmbot_archive_text(archive, "kind", kind, sizeof kind);
    fsmbot_archive_flag(archive, "hasSimulator", &has_sim);
    if (fingerprint != behaviour->fingerprint)
        fsmbot_archive_fail(archive,
                            "it was taken of another behaviour, or of this one before an edit");
    if (strcmp(kind, kind_of(subject)) != 0)
        fsmbot_archive_fail(archive,
                            "it was taken of another kind of handle: a run, a machine or a tree");
    if (subject->sim && !has_sim)
        fsmbot_archive_fail(archive, "it was not taken in the simulator");
}

static void keep_subject(fsmbot_archive *archive, const fsmbot_snapshot_subject *subject,
                         fsmbot_context *context) {
    context->is_busy = true;
    fsmbot_archive_begin(archive, "host");
    if (subject->persist)
        subject->persist(subject->data, archive);
    fsmbot_archive_end(archive);
    if (subject->sim)
        fsb_persist_sim(archive, subject->sim);
    // Hooks may look at the senses and the map, and `init` may change them.
    if (subject->run && archive->is_restoring)
        fsb_persist_robot(archive, context->robot);
    fsb_persist_context(archive, context);
    if (subject->run)
        fsb_persist_run(archive, subject->run);
    if (subject->tree)
        FSB_ARCHIVE_INTEGER(archive, "treeStatus", subject->tree->status, FSMBOT_IDLE,
                            FSMBOT_SKIPPED);
    if (!archive->fault)
        fsb_persist_tickets(archive, context);
    context->is_busy = false;
}

// Names the node at fault, if `context` is given and there is one.
static fsmbot_status tell(const fsmbot_archive *archive, const fsmbot_context *context,
                          fsmbot_diagnostic *error) {
    if (archive->is_out_of_memory)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    const fsb_node *node = context ? context->node : NULL;
    fsb_reporter reporter = {0};
    char where[160] = "", field[96] = "";
    if (node)
        fsb_format(where, sizeof where, "%s '%s': ", fsb_node_noun(node),
                   fsb_behaviour_name(context->behaviour, node->name));
    if (archive->faulty_field)
        fsb_format(field, sizeof field, "'%s' ", archive->faulty_field);
    if (archive->is_restoring) {
        FSB_ERROR(&reporter, FSB_NOWHERE, "bad-snapshot", "cannot restore the snapshot: %s%s%s",
                  where, field, archive->fault);
        return fsb_load_status(&reporter, error);
    }
    reporter.file = node ? fsb_node_file(context->behaviour, node) : NULL;
    FSB_ERROR(&reporter, node ? node->location : FSB_NOWHERE, "unsaveable",
              "cannot take a snapshot: %s%s%s", where, field, archive->fault);
    fsb_load_status(&reporter, error);
    return FSMBOT_E_BEHAVIOUR;
}

fsmbot_status fsmbot_snapshot_write(const fsmbot_snapshot_subject *subject, void *buffer,
                                    size_t capacity, size_t *length, fsmbot_diagnostic *error) {
    fsmbot_snapshot_subject own;
    fsmbot_context *context = fsb_copy_subject(&own, subject);
    if (length)
        *length = 0;
    if (!context || !length)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_SUBJECT);
    if (context->is_busy)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a callback cannot take a snapshot");
    fsb_encoder encoder;
    fsb_encoder_open(&encoder, buffer, capacity);
    if (context->status != FSMBOT_OK) {
        fsmbot_archive_fail(&encoder.archive, "the behaviour has failed");
        return tell(&encoder.archive, NULL, error);
    }
    keep_identity(&encoder.archive, &own, context->behaviour);
    keep_subject(&encoder.archive, &own, context);
    fsb_encoder_close(&encoder);
    if (encoder.archive.fault)
        return tell(&encoder.archive, context, error);
    *length = encoder.length;
    return encoder.length <= encoder.capacity
               ? FSMBOT_OK
               : fsb_set_error(error, FSMBOT_E_LIMIT, "the snapshot needs %lu bytes",
                               (unsigned long)encoder.length);
}

fsmbot_status fsmbot_snapshot_read(const fsmbot_snapshot_subject *subject, const void *bytes,
                                   size_t length, fsmbot_diagnostic *error) {
    fsmbot_snapshot_subject own;
    fsmbot_context *context = fsb_copy_subject(&own, subject);
    if (!context || !bytes)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_SUBJECT);
    if (context->is_busy || context->is_started || context->status != FSMBOT_OK ||
        (own.run && own.run->report.steps > 0))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "a snapshot can only be restored before the first step");
    fsb_decoder decoder;
    fsmbot_status status = fsb_decoder_open(&decoder, bytes, length, error);
    if (status != FSMBOT_OK)
        return status;
    keep_identity(&decoder.archive, &own, context->behaviour);
    if (decoder.archive.fault)
        return tell(&decoder.archive, NULL, error);
    keep_subject(&decoder.archive, &own, context);
    if (own.run && own.has_new_odometry)
        fsb_robot_restart_odometry(context->robot);
    if (decoder.archive.fault && context->status == FSMBOT_OK) {
        context->status = tell(&decoder.archive, context, &context->error);
        // What was restored of the nodes may not hang together, so none is halted.
        context->is_started = false;
    }
    if (context->status != FSMBOT_OK && error)
        *error = context->error;
    return context->status;
}
