#include "base/crc32.h"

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
