// What a recorder's handle holds. All of it but the writer thread belongs to the run's thread.
#ifndef FSB_RECORDER_H
#define FSB_RECORDER_H

#include "record/frame_writer.h"
#include "record/items.h"
#include "record/run_hooks.h"
#include "record/writer_thread.h"

struct fsmbot_recorder {
    fsb_run_hooks hooks; // First, so that it leads here.
    fsmbot_env env;
    char path[256];
    bool may_wait;

    fsmbot_hal hal; // The host's own.
    void *host;

    int depth;            // Of steps; a callback that begins another gets its fault and no more.
    bool is_hosts_turn;   // Between steps, or in the code of a host's action.
    int64_t asked_ms;     // The time that the latest step was given.
    int64_t steps;        // As the report counted them then.
    bool has_failed_run;  // As far as an item says.
    uint32_t *writes;     // Each slot's count, when the host's turn began.
    uint32_t next_signal; // Whose kind the next new name takes.

    fsb_byte_writer entry; // Of fixed size.
    fsb_item_memory memory;
    fsb_frame_writer frames;
    fsb_queue queue;
    fsb_writer_thread writer_thread;

    fsmbot_status status; // Once it is a failure, nothing more is recorded.
    fsmbot_diagnostic error;
};

// recorder.c
// Hands the items so far to the writer thread, with a frame if `has_frame`.
void fsb_recorder_commit(fsmbot_recorder *recorder, bool has_frame);
// Ends the recording early, and says so.
void fsb_recorder_give_up(fsmbot_recorder *recorder, fsmbot_status status, const char *reason);
// Gives the run back its own hardware and actions. It may be called again.
void fsb_recorder_leave(fsmbot_recorder *recorder);

// capture.c
// `text` may be NULL.
void fsb_capture(fsmbot_recorder *recorder, const fsb_item *item, const char *text);
void fsb_capture_variable(fsmbot_recorder *recorder, uint32_t slot);
void fsb_capture_event(fsb_observer *observer, const fsb_event *event);
int32_t fsb_capture_call(fsb_run_hooks *hooks, fsb_hook hook, int64_t away_ms);
// From now on, any write to the store is the host's.
void fsb_note_writes(fsmbot_recorder *recorder);

// capture_robot.c. Its host pointer is the recorder.
extern const fsmbot_hal fsb_capturing_hal;

// opening.c
// The host's inputs, and the ports that its `prepare` may have set, which a replay gets as if they
// were inputs. The caller releases the list. NULL if there is no memory.
const char **fsb_inputs_of_replay(const fsmbot_behaviour *behaviour, const char *const *inputs,
                                  const fsmbot_env *env);
// Attaches the behaviour's files, and gives what a replay will load from them.
fsmbot_status fsb_embed_behaviour(fsmbot_recorder *recorder, const fsmbot_run *run,
                                  const char *agent, const fsmbot_load_options *load,
                                  fsmbot_behaviour **out, fsmbot_diagnostic *error);
fsmbot_status fsb_embed_snapshot(fsmbot_recorder *recorder, fsmbot_run *run,
                                 fsmbot_diagnostic *error);
// Where the run differs from a new one of `behaviour`, and its snapshot does not say so.
void fsb_capture_opening(fsmbot_recorder *recorder, const fsmbot_behaviour *behaviour);

#endif
