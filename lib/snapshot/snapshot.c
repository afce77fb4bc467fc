// What a snapshot consists of, and how its faults are reported.
//
// One function both saves and restores each part, so the two cannot drift apart. A snapshot begins
// with the identity of its behaviour, and a restore changes nothing until that has been accepted.
// A later fault leaves the handle failed, so that a half-restored robot never moves.
#include <fsmbot/snapshot.h>

#include "base/format.h"
#include "base/hash.h"
#include "engine/standalone.h"
#include "sim/state.h"
#include "snapshot/encoding.h"
#include "snapshot/parts.h"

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

// How the behaviour at hand stands to the one that the snapshot was taken of.
typedef enum kinship { SAME, REVISED, STRANGER } kinship;

// Of its file's name without the folders, which an edit leaves as it is. It is never 0.
static uint32_t name_hash_of(const fsmbot_behaviour *behaviour) {
    const char *name = fsb_node_file(behaviour, behaviour->nodes.items);
    for (const char *at = name; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    return fsb_hash_text(name) | 1;
}

static kinship persist_kinship(fsmbot_archive *archive, const fsmbot_behaviour *behaviour) {
    const bool is_saving = !archive->is_restoring;
    uint64_t fingerprint = is_saving ? behaviour->fingerprint : ~behaviour->fingerprint;
    uint32_t revision = is_saving ? behaviour->revision : 0;
    uint32_t name = is_saving ? name_hash_of(behaviour) : 0;
    fsb_archive_word(archive, "behaviour", &fingerprint);
    FSB_ARCHIVE_INTEGER(archive, "revision", revision, 0, UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "fileNameHash", name, 0, UINT32_MAX);
    if (fingerprint == behaviour->fingerprint)
        return SAME;
    if (revision == behaviour->revision)
        return STRANGER;
    // Release 0.1.0 stored neither a revision nor a name, so its variables have to tell.
    const bool is_related =
        name == 0 ? fsb_knows_most_variables(archive, behaviour) : name == name_hash_of(behaviour);
    return is_related ? REVISED : STRANGER;
}

// Fails unless the snapshot is for this subject, and changes nothing.
static kinship persist_identity(fsmbot_archive *archive, const fsmbot_snapshot_subject *subject,
                                const fsmbot_behaviour *behaviour) {
    char release[32] = FSB_VERSION, kind[16] = "";
    bool has_sim = subject->sim && !archive->is_restoring;
    fsb_format(kind, sizeof kind, "%s", kind_of(subject));
    fsmbot_archive_text(archive, "release", release, sizeof release);
    const kinship kin = persist_kinship(archive, behaviour);
    fsmbot_archive_text(archive, "kind", kind, sizeof kind);
    fsmbot_archive_flag(archive, "hasSimulator", &has_sim);
    if (kin == STRANGER)
        fsmbot_archive_fail(archive,
                            "it was taken of another behaviour, or of this one before an edit");
    if (strcmp(kind, kind_of(subject)) != 0)
        fsmbot_archive_fail(archive,
                            "it was taken of another kind of handle: a run, a machine or a tree");
    if (subject->sim && !has_sim)
        fsmbot_archive_fail(archive, "it was not taken in the simulator");
    return kin;
}

// All that does not depend on the behaviour's nodes, and that their hooks may look at.
static void persist_surroundings(fsmbot_archive *archive, const fsmbot_snapshot_subject *subject) {
    fsmbot_archive_begin(archive, "host");
    if (subject->persist)
        subject->persist(subject->data, archive);
    fsmbot_archive_end(archive);
    if (subject->sim)
        fsb_persist_sim(archive, subject->sim);
    // It is restored again afterwards, since `init` may change the map.
    if (subject->run && archive->is_restoring)
        fsb_persist_robot(archive, subject->run->robot);
}

static void persist_subject(fsmbot_archive *archive, const fsmbot_snapshot_subject *subject,
                            fsmbot_context *context) {
    context->is_busy = true;
    persist_surroundings(archive, subject);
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

// A node's place and state may mean something else after any edit.
static void restore_to_beginning(fsmbot_archive *archive, const fsmbot_snapshot_subject *subject,
                                 fsmbot_context *context) {
    context->is_busy = true;
    persist_surroundings(archive, subject);
    FSB_ARCHIVE_INTEGER(archive, "nowMs", context->now_ms, 0, INT64_MAX / 4);
    if (subject->run)
        fsb_persist_run(archive, subject->run);
    fsb_restore_context_to_beginning(archive, context);
    fsb_reporter reporter = {.env = context->env};
    if (!archive->fault)
        fsb_report(&reporter, FSMBOT_SEVERITY_NOTE, FSB_NOWHERE, "revised",
                   "the behaviour has been revised since the snapshot, %s; the robot's pose and "
                   "map are restored, and so are the variables that still fit",
                   context->outcome == FSMBOT_RUNNING ? "so it starts from its beginning"
                                                      : "but it had ended and stays so");
    context->is_busy = false;
}

// Names the node at fault, if `context` is given and there is one.
static fsmbot_status report_fault(const fsmbot_archive *archive, const fsmbot_context *context,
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
        return report_fault(&encoder.archive, NULL, error);
    }
    persist_identity(&encoder.archive, &own, context->behaviour);
    persist_subject(&encoder.archive, &own, context);
    fsb_encoder_close(&encoder);
    if (encoder.archive.fault)
        return report_fault(&encoder.archive, context, error);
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
    const kinship kin = persist_identity(&decoder.archive, &own, context->behaviour);
    if (decoder.archive.fault)
        return report_fault(&decoder.archive, NULL, error);
    (kin == REVISED ? restore_to_beginning : persist_subject)(&decoder.archive, &own, context);
    if (own.run && own.has_new_odometry)
        fsb_robot_restart_odometry(context->robot);
    if (decoder.archive.fault && context->status == FSMBOT_OK) {
        context->status = report_fault(&decoder.archive, context, &context->error);
        // What was restored of the nodes may not hang together, so none is halted.
        context->is_started = false;
    }
    if (context->status != FSMBOT_OK && error)
        *error = context->error;
    return context->status;
}
