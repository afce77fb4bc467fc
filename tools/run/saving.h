// This saves the user's data from a run: its checkpoint, its learning, its recording and its map.
// Only a run that has reached its robot and has not failed replaces a file that exists. A recording
// that is to replace one is therefore written beside it, and renamed at the end.
//
// A real robot must not wait for the disk, so the saves on the way are made by a forked copy of the
// process. Each of those replaces its file whole or not at all, and can be killed at any moment.
#ifndef SAVING_H
#define SAVING_H

#include "run/session.h"

// Chooses the file to record to. It touches none.
void plan_recording(session *s);

// Each of these four says why if it returns false.

bool resume_run(session *s);
// Whether every part of the run can be saved in a checkpoint. It writes nothing.
bool can_take_checkpoint(const session *s);
bool start_recording(session *s);
// Writes a first checkpoint, so that a full disk shows before the robot moves. It replaces no file.
bool begin_checkpoints(session *s);

// Call it after each step, which has returned `status`. A failure does not stop the run.
void save_what_is_due(session *s, fsmbot_status status, bool is_paced);
// Kills the saves that are under way, and writes the last checkpoint.
void save_last_checkpoint(session *s);

// Each is false if a file is not whole. The first may be called again.
bool finish_recording(session *s);
bool finish_saving(session *s);

// Whether there is a file at `path`, or may be. It accepts NULL.
bool exists(const char *path);

#endif
