#include "base/hash.h"

// FNV-1a, scrambled so that its low bits can pick a bucket.
uint32_t fsb_hash_text(const char *text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return (uint32_t)fsb_mix64(hash);
}

uint64_t fsb_hash_bytes(const void *bytes, size_t size, uint64_t hash) {
    for (fsb_byte_reader in = {bytes, size, false}; in.left > 0;)
        hash = fsb_recording_step(hash, fsb_unpack_fixed(&in, in.left < 8 ? in.left : 8));
    return hash;
}

// The CRC is linear, so a byte's remainder is the sum of those of its bits.
#define BIT(byte, bit, remainder) ((byte) >> (bit)&1 ? (remainder) : 0)
#define ONE(byte)                                                                                  \
    (BIT(byte, 0, 0x77073096U) ^ BIT(byte, 1, 0xee0e612cU) ^ BIT(byte, 2, 0x076dc419U) ^           \
     BIT(byte, 3, 0x0edb8832U) ^ BIT(byte, 4, 0x1db71064U) ^ BIT(byte, 5, 0x3b6e20c8U) ^           \
     BIT(byte, 6, 0x76dc4190U) ^ BIT(byte, 7, 0xedb88320U))
#define FOUR(first) ONE(first), ONE((first) + 1), ONE((first) + 2), ONE((first) + 3)
#define SIXTEEN(first) FOUR(first), FOUR((first) + 4), FOUR((first) + 8), FOUR((first) + 12)
#define QUARTER(first)                                                                             \
    SIXTEEN(first), SIXTEEN((first) + 16), SIXTEEN((first) + 32), SIXTEEN((first) + 48)

static const uint32_t remainders[256] = {QUARTER(0), QUARTER(64), QUARTER(128), QUARTER(192)};

uint32_t fsb_crc32(uint32_t crc, const void *bytes, size_t size) {
    crc = ~crc;
    for (const uint8_t *byte = bytes; size > 0; size--)
        crc = crc >> 8 ^ remainders[(crc ^ *byte++) & 0xff];
    return ~crc;
}
