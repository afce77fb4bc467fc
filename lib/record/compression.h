// The compression of chunks, which with_zstd.c or without_zstd.c supplies.
#ifndef FSB_COMPRESSION_H
#define FSB_COMPRESSION_H

#include "base/bytes.h"

// MCAP's name for it.
#define FSB_COMPRESSION "zstd"

// A larger chunk is left as it is, so a reader never has to unpack more than this.
enum { FSB_MAX_COMPRESSED_CHUNK = 4 << 20 };

// Whether this build compresses and decompresses.
extern const bool fsb_has_compression;

// Returns how many bytes it has written to `out`, or 0 if they would not fit or it cannot compress.
size_t fsb_compress(uint8_t *out, size_t capacity, const uint8_t *bytes, size_t size);

// FSMBOT_OK if `in` gives exactly `size` bytes, and FSMBOT_E_INPUT if not. zstd takes its own
// memory from the C heap, so it may also be FSMBOT_E_MEMORY.
fsmbot_status fsb_decompress(uint8_t *out, size_t size, fsb_byte_reader in);

#endif
