// The characters of UTF-8 text. This is the one test of what is well-formed: a character is in its
// shortest form, is at most U+10FFFF, and is no surrogate.
#ifndef FSB_UTF8_H
#define FSB_UTF8_H

#include <fsmbot/base.h>

static inline bool fsb_is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

// UTF-16 writes a character beyond U+FFFF as two surrogates, and so do the escapes of JSON.
static inline bool fsb_is_high_surrogate(uint32_t unit) {
    return unit >> 10 == 0xd800 >> 10;
}

static inline bool fsb_is_low_surrogate(uint32_t unit) {
    return unit >> 10 == 0xdc00 >> 10;
}

static inline uint32_t fsb_join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static inline bool fsb_is_character(uint32_t code) {
    return code <= 0x10ffff && !fsb_is_high_surrogate(code) && !fsb_is_low_surrogate(code);
}

enum { FSB_MAX_CHARACTER_SIZE = 4 };

// Returns how many bytes it takes.
size_t fsb_write_character(uint32_t code, char bytes[FSB_MAX_CHARACTER_SIZE]);

// The bytes of the character at `at`, or 0 if they are not UTF-8. A zero byte ends the text too.
size_t fsb_read_character(const char *at, size_t left, uint32_t *code);

// `length`, less the last character if that is cut short.
size_t fsb_whole_length(const char *text, size_t length);

// Whether it is beyond ASCII, and shows as nothing or as a space.
bool fsb_is_invisible(uint32_t code);

#endif
