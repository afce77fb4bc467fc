// A snapshot's bytes: a header, then named fields that nest. doc/reference/stored-formats.md gives
// the layout.
#ifndef FSB_ENCODING_H
#define FSB_ENCODING_H

#include "base/archive.h"

// The library's own groups take at most half.
enum { FSB_MAX_GROUP_DEPTH = 16 };

// Past the capacity it only counts.
typedef struct fsb_encoder {
    fsmbot_archive archive;
    uint8_t *bytes;
    size_t capacity, length;
    size_t group_starts[FSB_MAX_GROUP_DEPTH];
    uint32_t depth;
} fsb_encoder;

void fsb_encoder_open(fsb_encoder *encoder, void *buffer, size_t capacity);
void fsb_encoder_close(fsb_encoder *encoder);

typedef struct fsb_open_group {
    const uint8_t *begin, *end;
    const uint8_t *next; // The field after the one last read.
} fsb_open_group;

typedef struct fsb_decoder {
    fsmbot_archive archive;
    fsb_open_group groups[FSB_MAX_GROUP_DEPTH + 1];
    uint32_t depth;
    uint64_t fields_left; // That searches may yet pass over, so that none takes quadratic time.
} fsb_decoder;

// Checks the header and the checksum.
fsmbot_status fsb_decoder_open(fsb_decoder *decoder, const void *bytes, size_t length,
                               fsmbot_diagnostic *error);

#endif
