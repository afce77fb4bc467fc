#include "run/checkpoint.h"

#include "common/outputs.h"

#include <stdlib.h>
#include <unistd.h>

enum { INTERVAL_SECONDS = 5, STEPS_BETWEEN_LOOKS = 16 };

// A map of a simulated room must not steer a real robot.
static void persist_setting(void *sim, fsmbot_archive *archive) {
    bool is_simulated = sim;
    fsmbot_archive_flag(archive, "isSimulated", &is_simulated);
    if (is_simulated && !sim)
        fsmbot_archive_fail(archive, "it was taken in the simulator, and this robot is real");
}

static fsmbot_snapshot_subject subject_of(fsmbot_run *run, fsmbot_sim *sim) {
    return (fsmbot_snapshot_subject){.size = sizeof(fsmbot_snapshot_subject),
                                     .run = run,
                                     .sim = sim,
                                     .persist = persist_setting,
                                     .data = sim,
                                     .has_new_odometry = !sim};
}

bool resume_run(fsmbot_run *run, fsmbot_sim *sim, const char *path) {
    const fsmbot_snapshot_subject subject = subject_of(run, sim);
    fsmbot_diagnostic error;
    const bool is_restored = fsmbot_snapshot_load(&subject, path, &error) == FSMBOT_OK;
    if (!is_restored)
        print_diagnostic(&error);
    return is_restored;
}

bool can_take_checkpoint(const checkpoint *c) {
    const fsmbot_snapshot_subject subject = subject_of(c->run, c->sim);
    fsmbot_diagnostic error;
    size_t length;
    if (!c->path || fsmbot_snapshot_write(&subject, NULL, 0, &length, &error) == FSMBOT_E_LIMIT)
        return true;
    print_diagnostic(&error);
    return false;
}

// A failure is told once, until a write succeeds again.
static bool save(void *data) {
    const checkpoint *c = data;
    const fsmbot_snapshot_subject subject = subject_of(c->run, c->sim);
    fsmbot_diagnostic error;
    const bool is_saved = fsmbot_snapshot_save(&subject, c->path, &error) == FSMBOT_OK;
    if (!is_saved && !c->writer.has_failed)
        print_diagnostic(&error);
    return is_saved;
}

bool write_checkpoint(checkpoint *c) {
    background_abandon(&c->writer);
    if (!c->path || fsmbot_run_error(c->run))
        return true;
    c->writer.has_failed = !save(c);
    c->due = wall_seconds() + INTERVAL_SECONDS;
    return !c->writer.has_failed;
}

bool begin_checkpoints(checkpoint *c) {
    if (!is_plain_file(c->path))
        return write_checkpoint(c);
    // This run has yet to do better than the file that is there, so the trial goes beside it.
    char *trial = free_name_beside(c->path);
    const bool is_written = save(&(checkpoint){.path = trial, .run = c->run, .sim = c->sim});
    unlink(trial);
    free(trial);
    c->due = wall_seconds() + INTERVAL_SECONDS;
    return is_written;
}

void write_checkpoint_if_due(checkpoint *c) {
    if (!c->path || (c->sim && fsmbot_run_report(c->run)->steps % STEPS_BETWEEN_LOOKS != 0) ||
        background_is_busy(&c->writer) || wall_seconds() < c->due || fsmbot_run_error(c->run))
        return;
    if (c->sim) {
        write_checkpoint(c);
    } else {
        background_start(&c->writer, save, c);
        c->due = wall_seconds() + INTERVAL_SECONDS;
    }
}
