// Both directions are long division of one large whole number by another.
#include "base/decimal.h"

#include <math.h>
#include <string.h>

enum {
    PRECISION = 53,
    MIN_EXPONENT = -1074,
    // Any double times a hundred, without the twos that it shares with its power of ten.
    DOUBLE_WORDS = 25,
    // The powers of ten that a double holds.
    EXACT_POWERS = 22,
    // Beyond these powers of ten all is infinite, or zero.
    HIGHEST_PLACE = 310,
    LOWEST_PLACE = -326,
    READING_WORDS = (FSB_MAX_DIGITS - LOWEST_PLACE) * 10 / 3 / 32 + 3
};

// Least significant word first, with no leading zeros.
typedef struct whole {
    uint32_t *words;
    int count;
} whole;

static void multiply_add(whole *number, uint32_t factor, uint64_t carry) {
    for (int i = 0; i < number->count || carry != 0; i++, carry >>= 32) {
        if (i < number->count)
            carry += (uint64_t)number->words[i] * factor;
        else
            number->count++;
        number->words[i] = (uint32_t)carry;
    }
}

// By a power of `base`. A negative one does nothing.
static void scale(whole *number, uint32_t base, int power) {
    while (power > 0) {
        uint32_t factor = 1;
        for (; power > 0 && factor < UINT32_MAX / 16; power--)
            factor *= base;
        multiply_add(number, factor, 0);
    }
}

static uint32_t word_at(const whole *number, int index) {
    return index < number->count ? number->words[index] : 0;
}

// The sign of a + times * b - c.
static int compare_sum(const whole *a, uint32_t times, const whole *b, const whole *c) {
    uint64_t carry = 0;
    int sign = 0;
    for (int i = 0; i < a->count || i < b->count || i < c->count || carry != 0; i++, carry >>= 32) {
        carry += word_at(a, i) + (uint64_t)times * word_at(b, i);
        if ((uint32_t)carry != word_at(c, i))
            sign = (uint32_t)carry > word_at(c, i) ? 1 : -1;
    }
    return sign;
}

static int compare(const whole *a, const whole *b) {
    return compare_sum(a, 0, a, b);
}

// Leaves the remainder in `rest`. The quotient must be small.
static uint32_t divide(whole *rest, const whole *unit) {
    uint32_t quotient = 0;
    for (; compare(rest, unit) >= 0; quotient++) {
        uint64_t borrow = 0;
        for (int i = 0; i < rest->count; i++) {
            const uint64_t difference = rest->words[i] - borrow - word_at(unit, i);
            rest->words[i] = (uint32_t)difference;
            borrow = difference >> 63;
        }
        while (rest->count > 0 && rest->words[rest->count - 1] == 0)
            rest->count--;
    }
    return quotient;
}

static int bit_length(const whole *number) {
    int length = 32 * (number->count - 1);
    for (uint32_t top = number->words[number->count - 1]; top != 0; top >>= 1)
        length++;
    return length;
}

// A magnitude is `significand` times two to the `exponent`.
typedef struct binary {
    uint64_t significand;
    int exponent;
} binary;

static binary take_apart(double number) {
    const uint64_t hidden_bit = UINT64_C(1) << (PRECISION - 1);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    const int field = (int)(bits >> (PRECISION - 1) & 0x7ff);
    return (binary){(bits & (hidden_bit - 1)) | (field > 0 ? hidden_bit : 0),
                    MIN_EXPONENT + (field > 0 ? field - 1 : 0)};
}

// Makes rest / unit, from 1 to below 10, the magnitude over the power of ten that is returned.
// `margin` is scaled as the significand is.
static int set_up(binary value, whole *rest, whole *unit, whole *margin) {
    multiply_add(rest, 1, value.significand);
    multiply_add(unit, 1, 1);
    // 1233 / 4096 is the logarithm of two. This is at most two too high, and never too low.
    int place = ((bit_length(rest) + value.exponent) * 1233 + 400 * 4096 + 64) / 4096 - 400;
    scale(rest, 2, value.exponent - place);
    scale(rest, 5, -place);
    scale(margin, 2, value.exponent - place);
    scale(margin, 5, -place);
    scale(unit, 2, place - value.exponent);
    scale(unit, 5, place);
    for (; compare(rest, unit) < 0; place--) {
        multiply_add(rest, 10, 0);
        multiply_add(margin, 10, 0);
    }
    return place;
}

// `sign` is that of what is left over, less half of the last digit's unit.
static void round_off(fsb_decimal *decimal, int sign) {
    const bool is_odd = decimal->count > 0 && decimal->digits[decimal->count - 1] % 2;
    const bool goes_up = sign > 0 || (sign == 0 && is_odd);
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == (goes_up ? '9' : '0'))
        decimal->count--;
    if (goes_up && decimal->count > 0) {
        decimal->digits[decimal->count - 1]++;
    } else if (goes_up) {
        decimal->digits[decimal->count++] = '1';
        decimal->first_place++;
    }
}

void fsb_round_decimal(fsb_decimal *decimal, double number, int most, int last_place) {
    uint32_t words[2][DOUBLE_WORDS];
    whole rest = {words[0], 0}, unit = {words[1], 0};
    const binary value = take_apart(number);
    decimal->count = decimal->first_place = 0;
    if (value.significand == 0)
        return;
    decimal->first_place = set_up(value, &rest, &unit, &(whole){NULL, 0});
    if (decimal->first_place + 1 < last_place)
        return;
    while (decimal->count < most && decimal->first_place - decimal->count >= last_place) {
        decimal->digits[decimal->count++] = (char)('0' + divide(&rest, &unit));
        multiply_add(&rest, 10, 0);
    }
    multiply_add(&unit, 5, 0);
    round_off(decimal, compare(&rest, &unit));
}

// Steele and White's method: stop as soon as the digits lie nearer than a neighbouring double.
void fsb_shortest_decimal(fsb_decimal *decimal, double number) {
    uint32_t words[3][DOUBLE_WORDS];
    whole rest = {words[0], 0}, unit = {words[1], 0}, margin = {words[2], 0};
    const binary value = take_apart(number);
    decimal->count = decimal->first_place = 0;
    if (value.significand == 0)
        return;
    // Below a power of two the doubles lie twice as close.
    const bool is_lopsided =
        value.significand == UINT64_C(1) << (PRECISION - 1) && value.exponent > MIN_EXPONENT;
    const int finer = is_lopsided ? 2 : 1, takes_ties = value.significand % 2 == 0;
    const binary refined = {value.significand << finer, value.exponent - finer};
    multiply_add(&margin, 1, 1);
    decimal->first_place = set_up(refined, &rest, &unit, &margin);
    for (;; multiply_add(&rest, 10, 0), multiply_add(&margin, 10, 0)) {
        decimal->digits[decimal->count++] = (char)('0' + divide(&rest, &unit));
        const bool may_stay = compare(&rest, &margin) < takes_ties;
        const bool may_rise = compare_sum(&rest, (uint32_t)finer, &margin, &unit) > -takes_ties;
        if (may_stay || may_rise) {
            round_off(decimal, may_stay && may_rise ? compare_sum(&rest, 1, &rest, &unit)
                                                    : may_rise - may_stay);
            return;
        }
    }
}

// The double nearest to rest / unit times two to the `exponent`.
static double quotient_of(whole *rest, whole *unit, long exponent) {
    const int shift = bit_length(rest) - bit_length(unit);
    scale(unit, 2, shift);
    scale(rest, 2, -shift);
    exponent += shift;
    if (compare(rest, unit) < 0) {
        multiply_add(rest, 2, 0);
        exponent--;
    }
    if (exponent < MIN_EXPONENT - 1 || exponent > -MIN_EXPONENT)
        return exponent < 0 ? 0 : INFINITY;
    uint64_t significand = 0;
    for (int bit = 0; bit < PRECISION && exponent >= MIN_EXPONENT; bit++, exponent--) {
        significand = 2 * significand + divide(rest, unit);
        multiply_add(rest, 2, 0);
    }
    const int sign = compare(rest, unit);
    significand += sign > 0 || (sign == 0 && significand % 2);
    return ldexp((double)significand, (int)exponent + 1);
}

// The quick way for most numbers: both operands are exact, so the one operation rounds rightly.
static double exactly_scaled(uint32_t significand, int exponent) {
    double power = 1;
    for (int i = 0; i < exponent || i < -exponent; i++)
        power *= 10;
    return exponent < 0 ? significand / power : significand * power;
}

double fsb_nearest_double(const char *digits, size_t length, bool is_hexadecimal, long exponent) {
    uint32_t words[2][READING_WORDS];
    whole rest = {words[0], 0}, unit = {words[1], 0};
    long significant = 0;
    bool is_fraction = false;
    for (const char *c = digits; c < digits + length; c++) {
        is_fraction = is_fraction || *c == '.';
        if (*c == '.')
            continue;
        multiply_add(&rest, is_hexadecimal ? 16 : 10,
                     (uint64_t)(*c <= '9' ? *c - '0' : (*c | 0x20) - 'a' + 10));
        significant += rest.count > 0;
        exponent -= !is_fraction ? 0 : is_hexadecimal ? 4 : 1;
    }
    multiply_add(&unit, 1, 1);
    if (rest.count == 0)
        return 0;
    if (is_hexadecimal)
        return quotient_of(&rest, &unit, exponent);
    if (rest.count == 1 && exponent >= -EXACT_POWERS && exponent <= EXACT_POWERS)
        return exactly_scaled(rest.words[0], (int)exponent);
    if (significant + exponent < LOWEST_PLACE || significant + exponent > HIGHEST_PLACE)
        return exponent + significant < 0 ? 0 : INFINITY;
    scale(&rest, 10, (int)exponent);
    scale(&unit, 10, (int)-exponent);
    return quotient_of(&rest, &unit, 0);
}
