#include "run/run_recording.h"

#include "common/outputs.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { WATCHED_FRAME_MS = 1, WATCHED_FLUSH_MS = 40 };

void plan_recording(recording_plan *plan, bool may_overwrite) {
    if (may_overwrite && is_plain_file(plan->path)) {
        plan->replaces = plan->path;
        plan->path = free_name_beside(plan->replaces);
    }
    plan->overwrite = may_overwrite && !plan->replaces;
}

void release_recording_plan(recording_plan *plan) {
    if (plan->replaces)
        free((char *)plan->path);
}

bool start_recording(const recording_plan *plan, fsmbot_run *run, const char *agent,
                     const fsmbot_load_options *load, fsmbot_recorder **recorder) {
    if (!plan->path)
        return true;
    const fsmbot_recorder_config config = {.size = sizeof config,
                                           .path = plan->path,
                                           .agent = agent,
                                           .load = load,
                                           .overwrite = plan->overwrite,
                                           .may_wait = plan->is_simulated,
                                           .frame_ms = plan->is_watched ? WATCHED_FRAME_MS : 0,
                                           .flush_ms = plan->is_watched ? WATCHED_FLUSH_MS : 0};
    fsmbot_diagnostic error;
    if (fsmbot_recorder_new(run, &config, &printing_env, recorder, &error) != FSMBOT_OK) {
        print_diagnostic(&error);
        return false;
    }
    // What was private stays so.
    struct stat old;
    if (plan->replaces && stat(plan->replaces, &old) == 0)
        chmod(plan->path, old.st_mode & 0777);
    return true;
}

bool finish_recording(fsmbot_recorder **recorder) {
    const bool is_whole = fsmbot_recorder_close(*recorder, NULL) == FSMBOT_OK;
    *recorder = NULL;
    return is_whole;
}
