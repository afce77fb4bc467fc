#include "base/format.h"

#include "base/assert.h"
#include "base/decimal.h"
#include "base/utf8.h"

#include <math.h>

enum { MAX_DIGITS = 24, NO_PLACE = -1000, DEFAULT_PRECISION = 6 };

typedef struct output {
    char *buffer;
    size_t capacity, length;
} output;

typedef struct directive {
    char size, kind;      // The size is 'l', 'L' for ll, 'z' or 0.
    int width, precision; // The latter is negative if none is given.
} directive;

static void put(output *out, char c) {
    if (out->length + 1 < out->capacity)
        out->buffer[out->length] = c;
    out->length++;
}

static void put_text(output *out, const char *text, int most) {
    size_t length = 0;
    while (length != (size_t)most && text[length])
        length++;
    if (length == (size_t)most)
        length = fsb_whole_length(text, length);
    for (size_t i = 0; i < length; i++)
        put(out, text[i]);
}

static void put_whole(output *out, unsigned long long number, char kind, int least_digits) {
    const unsigned base = kind == 'x' || kind == 'X' ? 16 : 10;
    char digits[20];
    int count = 0;
    for (; number > 0 || count == 0; number /= base)
        digits[count++] = (kind == 'x' ? "0123456789abcdef" : "0123456789ABCDEF")[number % base];
    for (; least_digits > count; least_digits--)
        put(out, '0');
    while (count > 0)
        put(out, digits[--count]);
}

// With the point after the place `units`.
static void put_places(output *out, const fsb_decimal *decimal, int units, int last) {
    const int first =
        decimal->count > 0 && decimal->first_place > units ? decimal->first_place : units;
    for (int place = first; place >= last || place >= units; place--) {
        if (place == units - 1)
            put(out, '.');
        put(out, fsb_digit_at(decimal, place));
    }
}

static void put_real(output *out, double number, const directive *d) {
    char digits[MAX_DIGITS];
    fsb_decimal decimal = {.digits = digits};
    const int precision = d->precision < 0 ? DEFAULT_PRECISION : d->precision;
    if (signbit(number) && !isnan(number))
        put(out, '-');
    if (!isfinite(number)) {
        put_text(out, isnan(number) ? "nan" : "inf", -1);
        return;
    }
    if (d->kind == 'f') {
        fsb_round_decimal(&decimal, number, MAX_DIGITS, -precision);
        put_places(out, &decimal, 0, -precision);
        return;
    }
    const int most = precision < 1 ? 1 : precision < MAX_DIGITS ? precision : MAX_DIGITS;
    fsb_round_decimal(&decimal, number, most, NO_PLACE);
    const int place = decimal.first_place;
    const bool is_scientific = place < -4 || place >= most;
    put_places(out, &decimal, is_scientific ? place : 0, place - decimal.count + 1);
    if (is_scientific) {
        put_text(out, place < 0 ? "e-" : "e+", -1);
        put_whole(out, (unsigned)(place < 0 ? -place : place), 'u', 2);
    }
}

static void put_integer(output *out, const directive *d, va_list *arguments) {
    unsigned long long magnitude;
    bool is_negative = false;
    if (d->kind == 'd') {
        const long long number = d->size == 'L'   ? va_arg(*arguments, long long)
                                 : d->size == 'l' ? va_arg(*arguments, long)
                                 : d->size == 'z' ? va_arg(*arguments, ptrdiff_t)
                                                  : va_arg(*arguments, int);
        is_negative = number < 0;
        magnitude = is_negative ? -(unsigned long long)number : (unsigned long long)number;
    } else {
        magnitude = d->size == 'L'   ? va_arg(*arguments, unsigned long long)
                    : d->size == 'l' ? va_arg(*arguments, unsigned long)
                    : d->size == 'z' ? va_arg(*arguments, size_t)
                                     : va_arg(*arguments, unsigned);
    }
    if (is_negative)
        put(out, '-');
    put_whole(out, magnitude, d->kind, d->width - is_negative);
}

static int read_count(const char **format, va_list *arguments) {
    if (**format == '*') {
        ++*format;
        return va_arg(*arguments, int);
    }
    int count = 0;
    for (; **format >= '0' && **format <= '9'; ++*format)
        count = 10 * count + (**format - '0');
    return count;
}

// Leaves `format` at the directive's last character.
static directive read_directive(const char **format, va_list *arguments) {
    directive d = {.precision = -1};
    if (**format == '0')
        d.width = read_count(format, arguments);
    if (**format == '.') {
        ++*format;
        d.precision = read_count(format, arguments);
    }
    for (; **format == 'l' || **format == 'z'; ++*format)
        d.size = (char)(d.size ? 'L' : **format);
    d.kind = **format;
    return d;
}

static bool put_argument(output *out, const directive *d, va_list *arguments) {
    switch (d->kind) {
    case '%': put(out, '%'); return true;
    case 'c': put(out, (char)va_arg(*arguments, int)); return true;
    case 's': {
        const char *text = va_arg(*arguments, const char *);
        put_text(out, text ? text : "(null)", d->precision);
        return true;
    }
    case 'd':
    case 'u':
    case 'x':
    case 'X': put_integer(out, d, arguments); return true;
    case 'f':
    case 'g': put_real(out, va_arg(*arguments, double), d); return true;
    default: put(out, '?'); return false;
    }
}

size_t fsb_format_list(char *buffer, size_t capacity, const char *format, va_list arguments) {
    output out = {buffer, capacity, 0};
    FSB_ASSERT(buffer || capacity == 0);
    va_list rest;
    va_copy(rest, arguments);
    for (; *format; format++) {
        if (*format != '%') {
            put(&out, *format);
            continue;
        }
        format++;
        const directive d = read_directive(&format, &rest);
        if (!put_argument(&out, &d, &rest))
            break;
    }
    va_end(rest);
    if (capacity > 0)
        buffer[out.length < capacity ? out.length : fsb_whole_length(buffer, capacity - 1)] = '\0';
    return out.length;
}

size_t fsb_format(char *buffer, size_t capacity, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t length = fsb_format_list(buffer, capacity, format, arguments);
    va_end(arguments);
    return length;
}
