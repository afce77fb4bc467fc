// Writing and reading the binary formats: fixed-width integers with the lowest byte first, varints,
// texts and spans with a length. A failure sticks, so a caller tests once at the end. A reader
// never reads past its end, whatever the bytes say.
#ifndef FSB_BYTES_H
#define FSB_BYTES_H

#include "base/memory.h"

#include <string.h>

typedef struct fsb_byte_writer {
    uint8_t *bytes;
    size_t count, capacity;
    const fsmbot_env *env; // To grow with. NULL: the capacity is fixed.
    bool has_failed;
} fsb_byte_writer;

// Appends `size` bytes for the caller to fill, or returns NULL.
uint8_t *fsb_pack_room(fsb_byte_writer *out, size_t size);
void fsb_pack_bytes(fsb_byte_writer *out, const void *bytes, size_t size);
// `size` bytes of `value`, the lowest first.
void fsb_pack_fixed(fsb_byte_writer *out, uint64_t value, size_t size);
// Seven bits to a byte, the lowest first.
void fsb_pack_varint(fsb_byte_writer *out, uint64_t value);
// A varint that is short for a small value of either sign.
void fsb_pack_signed(fsb_byte_writer *out, int64_t value);
// With its terminator, so that a reader can point to it. NULL is as empty.
void fsb_pack_text(fsb_byte_writer *out, const char *text);
// Puts the length of all that follows `start` in front of it, as a varint.
void fsb_close_span(fsb_byte_writer *out, size_t start);
void fsb_byte_writer_release(fsb_byte_writer *out);

// After a failure it gives zeros and empty text.
typedef struct fsb_byte_reader {
    const uint8_t *at;
    size_t left;
    bool has_failed;
} fsb_byte_reader;

// Fails `in` unless `is_true`. Returns whether it is still sound.
static inline bool fsb_expect(fsb_byte_reader *in, bool is_true) {
    if (!is_true)
        *in = (fsb_byte_reader){.has_failed = true};
    return !in->has_failed;
}

fsb_byte_reader fsb_unpack_bytes(fsb_byte_reader *in, uint64_t size);
uint64_t fsb_unpack_fixed(fsb_byte_reader *in, size_t size);
uint64_t fsb_unpack_varint(fsb_byte_reader *in);
int64_t fsb_unpack_signed(fsb_byte_reader *in);
// A varint below `limit`.
uint32_t fsb_unpack_index(fsb_byte_reader *in, size_t limit);
// The length of a list whose items take at least a byte each.
uint32_t fsb_unpack_count(fsb_byte_reader *in);
const char *fsb_unpack_text(fsb_byte_reader *in);
fsb_byte_reader fsb_unpack_span(fsb_byte_reader *in);

static inline uint64_t fsb_bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline double fsb_number_of(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

#endif
