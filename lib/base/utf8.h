// The characters of UTF-8 text, as far as messages and the check of a file need them.
#ifndef FSB_UTF8_H
#define FSB_UTF8_H

#include <fsmbot/base.h>

static inline bool fsb_is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

// The bytes of the character at `at`, or 0 if they are not UTF-8. A zero byte ends the text too.
size_t fsb_read_character(const char *at, size_t left, uint32_t *code);

// `length`, less the last character if that is cut short.
size_t fsb_whole_length(const char *text, size_t length);

// Whether it is beyond ASCII, and shows as nothing or as a space.
bool fsb_is_invisible(uint32_t code);

#endif
