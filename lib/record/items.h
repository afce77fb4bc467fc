// The exact part of a recording: a stream of items, each a kind, some words and perhaps a span.
// A word is written only where it differs from the same word of the last item of its kind.
#ifndef FSB_ITEMS_H
#define FSB_ITEMS_H

#include "base/bytes.h"
#include "base/hash.h"
#include "base/observer.h"
#include "script/store.h"

#include <fsmbot/run.h>

// The kinds below 64 are events, with the words `whole` and `numbers`. Times are given as how long
// before the step they were. A callback that gave what it mostly does has no item: FSMBOT_PENDING
// for a reader, FSMBOT_OK for the others.
typedef enum fsb_item_kind {
    FSB_ITEM_STEP = 64, // The time since the last.
    FSB_ITEM_STOP,      // A call of fsmbot_run_stop().
    FSB_ITEM_OUTCOME,   // Ends either of those; see FSB_OUTCOME_*.
    FSB_ITEM_ROUTE,     // A machine takes it.

    FSB_ITEM_ODOMETRY, // Time, pose, speed, left, right, epoch, status.
    FSB_ITEM_RANGE,    // Time, pose, distance, sensor, head angle, has_pose, status.
    FSB_ITEM_CONTACTS, // Bits, status.
    FSB_ITEM_SIGHTING, // Time, bearing, distance, status; the name.
    FSB_ITEM_LINE,     // Reflectance, status.
    FSB_ITEM_POLL,     // From here to the cue: the status.
    FSB_ITEM_DRIVE,
    FSB_ITEM_BRAKE,
    FSB_ITEM_AIM,
    FSB_ITEM_POWER_OFF, // Always there.
    FSB_ITEM_CUE,       // Always there; the name.

    FSB_ITEM_CALL,          // Of a host's action: node, hook, a hash of its inputs or 0.
    FSB_ITEM_RETURN,        // Its signal, plus one.
    FSB_ITEM_CHILD_RETURNS, // The status, plus two.
    FSB_ITEM_SET_PORT,      // The name and the value.
    FSB_ITEM_FAIL,          // The status; the text.

    FSB_ITEM_SET_VARIABLE, // Its slot if it is a spare one, or 0; the name and the value.
    FSB_ITEM_MAP_CELLS,    // Of the first map: first, count, evidence, stamp, contact, given floor.
    FSB_ITEM_MAP_LABEL,    // Position, seen, weight, faded, misses; the name.
    FSB_ITEM_MAP_CLOCK,    // Cleaned, cleaning row.

    // From here on, named signals: value, status. The name is given when a kind gets a new one.
    FSB_ITEM_SIGNAL = 96,
    FSB_ITEM_KINDS = 128
} fsb_item_kind;

enum {
    FSB_OUTCOME_FIRST,  // The heading, or the left wheel.
    FSB_OUTCOME_SECOND, // The speed, or the right wheel.
    FSB_OUTCOME_HEAD,
    FSB_OUTCOME_DRIVE,
    FSB_OUTCOME_SIGNAL, // A name, plus one.
    FSB_OUTCOME_STATE,
    FSB_OUTCOME_NEXT_STATE,
    FSB_OUTCOME_STATUS,
    FSB_OUTCOME_RESULT, // The report's `outcome`, plus one.
    FSB_ITEM_WORDS = 10
};

// A longer name is cut.
enum { FSB_SIGNAL_NAME_SIZE = 64 };

typedef struct fsb_item {
    uint32_t kind;
    uint64_t words[FSB_ITEM_WORDS];
    fsb_byte_reader span; // Only as it is read.
} fsb_item;

// What the writer and the reader both remember. It begins zeroed.
typedef struct fsb_item_memory {
    uint64_t words[FSB_ITEM_KINDS][FSB_ITEM_WORDS];
    char signals[FSB_ITEM_KINDS - FSB_ITEM_SIGNAL][FSB_SIGNAL_NAME_SIZE];
} fsb_item_memory;

// If `has_span`, the caller then writes that and closes it.
void fsb_pack_item(fsb_byte_writer *out, fsb_item_memory *memory, const fsb_item *item,
                   bool has_span);
void fsb_unpack_item(fsb_byte_reader *in, fsb_item_memory *memory, fsb_item *item);

void fsb_describe_outcome(const fsmbot_run *run, fsmbot_status status,
                          uint64_t words[FSB_ITEM_WORDS]);

// NULL if the slot is no variable's.
const char *fsb_variable_name(const fsmbot_store *store, uint32_t slot);

// A slot's value, to the last bit. Handles of the host's mean nothing later, and become zeros.
void fsb_pack_value(fsb_byte_writer *out, const fsmbot_store *store, uint32_t slot);

// A value as it was read. For an integer `value` has the nearest number.
typedef struct fsb_unpacked_value {
    fsmbot_value value;
    bool is_integer;
    int64_t integer;
} fsb_unpacked_value;

// A path's points are appended to `room`, which is aligned for them.
fsb_unpacked_value fsb_unpack_value(fsb_byte_reader *in, fsb_byte_writer *room);

// Differs, all but surely, for values that differ; alike on all CPUs but for the host's types.
uint64_t fsb_hash_value(const fsmbot_store *store, uint32_t slot, uint64_t hash);

#endif
