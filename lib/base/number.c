#include "base/number.h"

#include "base/decimal.h"
#include "base/format.h"

#include <math.h>
#include <string.h>

enum { MAX_EXPONENT = 100000 };

static bool is_digit(char c, bool hexadecimal) {
    return (c >= '0' && c <= '9') ||
           (hexadecimal && ((c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F')));
}

static const char *scan_exponent(const char *text, long *exponent) {
    const bool negative = *text == '-';
    text += negative || *text == '+';
    if (!is_digit(*text, false))
        return NULL;
    long value = 0;
    for (; is_digit(*text, false); text++)
        if (value < MAX_EXPONENT)
            value = value * 10 + (*text - '0');
    *exponent += negative ? -value : value;
    return text;
}

// Returns the end of the number, or NULL.
static const char *scan_number(const char *text, bool allow_hexadecimal, double *out) {
    const bool negative = *text == '-';
    text += negative || *text == '+';
    const bool hexadecimal = allow_hexadecimal && text[0] == '0' && (text[1] | 0x20) == 'x';
    text += hexadecimal ? 2 : 0;
    const char *digits = text;
    bool has_point = false;
    for (; is_digit(*text, hexadecimal) || (*text == '.' && !has_point); text++)
        has_point = has_point || *text == '.';
    const size_t length = (size_t)(text - digits), count = length - has_point;
    const bool has_exponent = (*text | 0x20) == (hexadecimal ? 'p' : 'e');
    if (count == 0 || count > FSB_MAX_DIGITS || (hexadecimal && !has_exponent))
        return NULL;
    long exponent = 0;
    if (has_exponent)
        text = scan_exponent(text + 1, &exponent);
    const double magnitude = fsb_nearest_double(digits, length, hexadecimal, exponent);
    *out = negative ? -magnitude : magnitude;
    return text;
}

bool fsb_parse_decimal(const char *text, double *out) {
    const char *end = scan_number(text, false, out);
    return end && *end == '\0' && isfinite(*out);
}

bool fsb_parse_java_double(const char *text, double *out) {
    const char *unsigned_part = text + (*text == '-' || *text == '+');
    if (strcmp(unsigned_part, "NaN") == 0) {
        *out = NAN;
        return true;
    }
    if (strcmp(unsigned_part, "Infinity") == 0) {
        *out = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    const char *end = scan_number(text, true, out);
    return end && (*end == '\0' || (strchr("fFdD", *end) && end[1] == '\0'));
}

bool fsb_parse_bool(const char *text, bool *out) {
    static const char *const spellings[] = {"false", "true", "False", "True", "FALSE", "TRUE"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (strcmp(text, spellings[i]) == 0) {
            *out = i % 2 == 1;
            return true;
        }
    return false;
}

const char *fsb_format_number(double number, char text[FSB_NUMBER_TEXT_SIZE]) {
    char *end = text;
    if (signbit(number) && !isnan(number))
        *end++ = '-';
    if (!isfinite(number)) {
        fsb_format(end, FSB_NUMBER_TEXT_SIZE - 1, "%s", isnan(number) ? "NaN" : "Infinity");
        return text;
    }
    char digits[FSB_SHORTEST_DIGITS];
    fsb_decimal decimal = {.digits = digits};
    fsb_shortest_decimal(&decimal, number);
    const int first = decimal.first_place;
    const bool scientific = first < -3 || first >= 7;
    const int units = scientific ? first : 0;
    for (int place = first > units ? first : units;
         place > first - decimal.count || place >= units - 1; place--) {
        if (place == units - 1)
            *end++ = '.';
        *end++ = fsb_digit_at(&decimal, place);
    }
    *end = '\0';
    if (scientific)
        fsb_format(end, sizeof "E-324", "E%d", first);
    return text;
}
