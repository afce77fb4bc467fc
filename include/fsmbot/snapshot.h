/** @file
 *  Snapshots: all that a running behaviour remembers, so that another process can go on from there.
 *
 *  Take one between steps. Restore it into a handle that has not stepped, made from the same
 *  behaviour with the same configuration, and step on from the snapshot's time.
 */
#ifndef FSMBOT_SNAPSHOT_H
#define FSMBOT_SNAPSHOT_H

#include <fsmbot/fsm.h>
#include <fsmbot/sim.h>
#include <fsmbot/tree.h>

FSMBOT_BEGIN_DECLS

/** What is saved or restored. Give exactly one of the first three. */
typedef struct fsmbot_snapshot_subject {
    size_t size;
    fsmbot_run *run;
    fsmbot_fsm *fsm;
    fsmbot_tree *tree;
    fsmbot_sim *sim; /**< Optional: the simulator in which the run takes place. */
    /** Optional: whatever else the host keeps. It is restored first. */
    void (*persist)(void *data, fsmbot_archive *archive);
    void *data;
    /** In a restore: odometry has begun anew, as after a reboot. Its next reading is taken to mean
     *  the pose at which the snapshot was made. */
    bool has_new_odometry;
} fsmbot_snapshot_subject;

/** Writes a snapshot into @p buffer, and its length into @p length. It does not allocate, and it
 *  changes nothing in the subject.
 *  @retval FSMBOT_E_LIMIT the buffer, which may be NULL, is smaller than @p length.
 *  @retval FSMBOT_E_BEHAVIOUR the behaviour has failed, or an action or a value cannot be saved. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status
fsmbot_snapshot_write(const fsmbot_snapshot_subject *subject, void *buffer, size_t capacity,
                      size_t *length, fsmbot_diagnostic *error);

/** Restores a snapshot, which may come from an earlier release or another CPU. It may allocate.
 *  If a priority list's `revision` has been raised with an edit since, the behaviour
 *  starts from its beginning, and a note is logged.
 *  Work that was on another thread is begun again, by a call of its action's `enter`.
 *  @retval FSMBOT_E_INPUT it is damaged, newer, or of another behaviour, and nothing has changed;
 *  or it does not fit the configuration, and the handle is left failed. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status
fsmbot_snapshot_read(const fsmbot_snapshot_subject *subject, const void *bytes, size_t length,
                     fsmbot_diagnostic *error);

/** As fsmbot_snapshot_write(), into a file that is replaced whole or not at all. It allocates. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_snapshot_save(
    const fsmbot_snapshot_subject *subject, const char *path, fsmbot_diagnostic *error);

/** As fsmbot_snapshot_read(), from a file. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_snapshot_load(
    const fsmbot_snapshot_subject *subject, const char *path, fsmbot_diagnostic *error);

FSMBOT_END_DECLS
#endif
