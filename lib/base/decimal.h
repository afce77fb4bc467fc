// Exact conversion between doubles and digits. C libraries for microcontrollers round these in
// their own ways, or allocate, and take a third of a small target's flash.
#ifndef FSB_DECIMAL_H
#define FSB_DECIMAL_H

#include <fsmbot/base.h>

enum { FSB_SHORTEST_DIGITS = 17, FSB_MAX_DIGITS = 400 };

// A magnitude. Digits past `count` are zeros.
typedef struct fsb_decimal {
    char *digits; // The caller's room. They are not terminated.
    int count;
    int first_place; // The power of ten that the first stands for.
} fsb_decimal;

// Rounds a finite number's magnitude, ties to even, to at most `most` digits, none of them below
// the power of ten `last_place`.
void fsb_round_decimal(fsb_decimal *decimal, double number, int most, int last_place);

// The fewest digits that read back as that magnitude.
void fsb_shortest_decimal(fsb_decimal *decimal, double number);

static inline char fsb_digit_at(const fsb_decimal *decimal, int place) {
    const int index = decimal->first_place - place;
    return (char)(index >= 0 && index < decimal->count ? decimal->digits[index] : '0');
}

// The double nearest to `length` characters, which are at most FSB_MAX_DIGITS digits and perhaps
// a point, times ten to the `exponent`; or if `is_hexadecimal`, times two to it.
double fsb_nearest_double(const char *digits, size_t length, bool is_hexadecimal, long exponent);

#endif
