// Chunks in a build with libzstd.
#include "record/compression.h"

#include <zstd.h>
#include <zstd_errors.h>

const bool fsb_has_compression = true;

size_t fsb_compress(uint8_t *out, size_t capacity, const uint8_t *bytes, size_t size) {
    const size_t written = ZSTD_compress(out, capacity, bytes, size, ZSTD_CLEVEL_DEFAULT);
    return ZSTD_isError(written) ? 0 : written;
}

fsmbot_status fsb_decompress(uint8_t *out, size_t size, fsb_byte_reader in) {
    const size_t written = ZSTD_decompress(out, size, in.at, in.left);
    if (ZSTD_getErrorCode(written) == ZSTD_error_memory_allocation)
        return FSMBOT_E_MEMORY;
    return written == size ? FSMBOT_OK : FSMBOT_E_INPUT;
}
