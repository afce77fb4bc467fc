// snprintf(), but alike on every target and in every locale, and a fraction of its size.
//
// It knows %c and %%; %s, %f and %g with a precision; and %d, %u, %x and %X with leading zeros and
// the sizes l, ll and z. A real has at most 24 significant digits. Anything else ends the text in
// "?". Neither a precision nor the end of the buffer splits a UTF-8 character.
#ifndef FSB_FORMAT_H
#define FSB_FORMAT_H

#include "base/compiler.h"

#include <stdarg.h>
#include <stddef.h>

// Each cuts the text to fit, and returns the length that it would have had.
size_t fsb_format(char *buffer, size_t capacity, const char *format, ...) FSB_PRINTF(3, 4);
size_t fsb_format_list(char *buffer, size_t capacity, const char *format, va_list arguments)
    FSB_PRINTF(3, 0);

#endif
