// The calls of fsmbot_hal, as a recording holds them. One table in hardware.c has a row for each
// callback: its stored numbers, when it leaves an item, and which word holds which field of its
// reading. Recording and replay both work from that row, so they cannot come to differ.
//
// A run that is recorded or replayed gets a vtable of hooks in place of its host's. Each hook calls
// the real callback, if there is one, and then hands the call to the recorder or the replay.
#ifndef FSB_RECORD_HARDWARE_H
#define FSB_RECORD_HARDWARE_H

#include "record/items.h"

typedef enum fsb_callback_style {
    FSB_COMMAND_CALLBACK, // It leaves an item only if it does not give FSMBOT_OK.
    FSB_READER_CALLBACK,  // It leaves an item unless it gives FSMBOT_PENDING.
    FSB_EFFECT_CALLBACK,  // It always leaves an item, and a replay must make the same call.
    FSB_SIGNAL_CALLBACK   // It always leaves an item, whose kind stands for the signal's name.
} fsb_callback_style;

// A row of the table.
typedef struct fsb_callback {
    uint32_t kind; // Of its items.
    fsb_callback_style style;
    const struct fsb_reading_layout *layout;
    const char *effect; // What an effect does, in the words of a replay that differs.
} fsb_callback;

// NULL past the last.
const fsb_callback *fsb_callback_at(size_t index);
// The first whose items have that kind, or NULL.
const fsb_callback *fsb_callback_of(uint32_t kind);

typedef struct fsb_hardware_call {
    const fsb_callback *callback;
    const char *name; // Of the cue or the signal; otherwise NULL.
    void *reading;    // What a reader fills in; otherwise NULL.
    fsmbot_status status;
} fsb_hardware_call;

// The `host` of a hooked vtable.
typedef struct fsb_hardware_hooks {
    fsmbot_hal real; // Blank in a replay.
    void *real_host;
    // It may change the call's reading and status, which the run then gets.
    void (*after_call)(void *data, fsb_hardware_call *call);
    void *data;
} fsb_hardware_hooks;

// The set of callbacks that `hal` has, with the bits that a recording stores.
uint32_t fsb_callbacks_of(const fsmbot_hal *hal);
// A vtable with a hook for each callback in such a set.
fsmbot_hal fsb_hooked_hal(uint32_t set);

// Writes the call's item, if it leaves one. Times are stored as how long before `now_ms` they were.
void fsb_pack_call(fsb_byte_writer *out, fsb_item_memory *memory, const fsb_hardware_call *call,
                   int64_t now_ms);
// Gives the call the status and the reading of an item of its kind. A scan's points are not in it.
void fsb_answer_call(fsb_hardware_call *call, const fsb_item *item, int64_t now_ms);

#endif
