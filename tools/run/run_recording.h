// The recording that `fsmbot run` makes.
#ifndef RUN_RECORDING_H
#define RUN_RECORDING_H

#include "common/cli.h"

#include <fsmbot/record.h>

typedef struct recording_plan {
    const char *path; // NULL for no recording.
    // A file that exists is replaced only by the recording of a run that went well. Until then
    // `path` is a free name beside it, and this is the name that was asked for. Otherwise NULL.
    const char *replaces;
    bool overwrite;
    bool is_watched;   // A viewer follows the file, and wants each step soon.
    bool is_simulated; // The run can wait for the disk.
} recording_plan;

// Sets `replaces` if there is a file to replace. It touches no file.
void plan_recording(recording_plan *plan, bool may_overwrite);
void release_recording_plan(recording_plan *plan);

// False after saying why. A failure later on is printed as it happens, and the run goes on.
bool start_recording(const recording_plan *plan, fsmbot_run *run, const char *agent,
                     const fsmbot_load_options *load, fsmbot_recorder **recorder);

// False if the recording is not whole. It accepts a NULL recorder, and leaves one.
bool finish_recording(fsmbot_recorder **recorder);

#endif
