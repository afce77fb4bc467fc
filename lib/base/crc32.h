// The checksum of zlib, PNG and MCAP.
#ifndef FSB_CRC32_H
#define FSB_CRC32_H

#include <stddef.h>
#include <stdint.h>

// Goes on from `crc`, which is 0 at the start.
uint32_t fsb_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
