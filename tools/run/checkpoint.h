// `fsmbot run --checkpoint` and `--resume`.
#ifndef CHECKPOINT_H
#define CHECKPOINT_H

#include "common/background.h"
#include "common/cli.h"

typedef struct checkpoint {
    const char *path; // NULL if none is wanted.
    fsmbot_run *run;
    fsmbot_sim *sim; // NULL for a real robot.
    double due;      // On the wall clock.
    background writer;
} checkpoint;

// Each says why if it returns false.
bool resume_run(fsmbot_run *run, fsmbot_sim *sim, const char *path);
// Before the first step, so that a full disk shows before the robot moves. It replaces no file.
bool begin_checkpoints(checkpoint *c);
// A run that has failed keeps the checkpoint before.
bool write_checkpoint(checkpoint *c);
// Call it after each step. A failure does not stop the run, and a real robot does not wait.
void write_checkpoint_if_due(checkpoint *c);

// False, and it says why, if some part of the run cannot be saved. It writes nothing.
bool can_take_checkpoint(const checkpoint *c);

#endif
