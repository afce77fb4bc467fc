#include "base/utf8.h"

#include "base/assert.h"
#include "base/memory.h"

// 0 for a byte that begins no character.
static size_t size_for(char first) {
    const unsigned char byte = (unsigned char)first;
    if (byte < 0xc0)
        return byte < 0x80;
    return byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : byte < 0xf8 ? 4 : 0;
}

size_t fsb_read_character(const char *at, size_t left, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t size = size_for(*at);
    *code = (unsigned char)*at & (size > 1 ? 0x7fU >> size : 0xffU);
    for (size_t i = 1; i < size; i++) {
        if (i == left || !fsb_is_continuation(at[i]))
            return 0;
        *code = *code << 6 | ((unsigned char)at[i] & 0x3fU);
    }
    return *code >= least[size] && fsb_is_character(*code) ? size : 0;
}

size_t fsb_write_character(uint32_t code, char bytes[FSB_MAX_CHARACTER_SIZE]) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    FSB_ASSERT(fsb_is_character(code));
    const size_t extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    for (size_t i = extra; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(leads[extra] | code);
    return extra + 1;
}

size_t fsb_whole_length(const char *text, size_t length) {
    size_t end = length;
    while (end > 0 && fsb_is_continuation(text[end - 1]))
        end--;
    return end > 0 && end - 1 + size_for(text[end - 1]) > length ? end - 1 : length;
}

bool fsb_is_invisible(uint32_t code) {
    static const uint16_t ranges[][2] = {{0x80, 0xa0},     {0xad, 0xad},     {0x61c, 0x61c},
                                         {0x2000, 0x200f}, {0x2028, 0x202f}, {0x205f, 0x206f},
                                         {0x3000, 0x3000}, {0xfe00, 0xfe0f}, {0xfeff, 0xfeff}};
    for (size_t i = 0; i < FSB_COUNT(ranges); i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}
