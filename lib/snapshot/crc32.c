#include "snapshot/crc32.h"

#define SHIFT(crc) ((crc) >> 1 ^ ((crc) % 2 ? 0xedb88320U : 0))
#define NIBBLE(crc) SHIFT(SHIFT(SHIFT(SHIFT((uint32_t)(crc)))))
#define FOUR(first) NIBBLE(first), NIBBLE((first) + 1), NIBBLE((first) + 2), NIBBLE((first) + 3)

uint32_t fsb_crc32(uint32_t crc, const void *bytes, size_t size) {
    static const uint32_t table[16] = {FOUR(0), FOUR(4), FOUR(8), FOUR(12)};
    crc = ~crc;
    for (const uint8_t *byte = bytes; size > 0; size--) {
        crc ^= *byte++;
        crc = crc >> 4 ^ table[crc % 16];
        crc = crc >> 4 ^ table[crc % 16];
    }
    return ~crc;
}
