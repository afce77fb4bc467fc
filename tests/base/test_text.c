// The C library of the machine that tests is the reference.
#include "base/format.h"
#include "base/hash.h"
#include "base/maths.h"
#include "base/number.h"
#include "base/xml_escape.h"
#include "script/convert.h"
#include "test.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS (700 * seeds(5))

// The hard cases, every power of two, and then any bits and short decimals by turns.
static double sample(int index, uint64_t *random) {
    static const double edges[] = {
        0,        -0.0,     0.5,  1.5,    2.5,     0.0000005, 1e23,      9.5,
        999999.5, 99999.95, 1e-5, 0.0001, DBL_MAX, DBL_MIN,   0x1p-1074, 0x1.fffffffffffffp-1023};
    enum { POWERS = 2098 };
    if (index < (int)COUNT(edges))
        return edges[index];
    if (index < (int)COUNT(edges) + POWERS)
        return ldexp(1, index - (int)COUNT(edges) - 1074);
    const uint64_t bits = fsb_random(random);
    double number;
    memcpy(&number, &bits, sizeof number);
    return index % 2 && isfinite(number) ? number : (double)(bits % 2000001) / 1000 - 1000;
}

#define REQUIRE_AS_PRINTF(...)                                                                     \
    do {                                                                                           \
        char ours[400], theirs[400];                                                               \
        const size_t length = fsb_format(ours, sizeof ours, __VA_ARGS__);                          \
        REQUIRE((int)length == snprintf(theirs, sizeof theirs, __VA_ARGS__) &&                     \
                    strcmp(ours, theirs) == 0,                                                     \
                "%s is not %s", ours, theirs);                                                     \
    } while (0)

TEST(reals_are_formatted_as_printf_does) {
    uint64_t random = 1;
    for (int i = 0; i < ROUNDS; i++) {
        const double number = sample(i, &random);
        REQUIRE_AS_PRINTF("%g %.15g %.1g", number, number, number);
        if (fabs(number) < 1e17)
            REQUIRE_AS_PRINTF("%f %.0f %.2f", number, number, number);
    }
    REQUIRE_AS_PRINTF("%g %g %f", INFINITY, -INFINITY, NAN);
}

TEST(words_and_whole_numbers_are_formatted_as_printf_does) {
    REQUIRE_AS_PRINTF("%s|%.3s|%.*s|%.0s|%c|100%%", "all", "first", 2, "two", "none", 'c');
    REQUIRE_AS_PRINTF("%d %d %u %ld %lu", 0, INT32_MIN, UINT32_MAX, -7L, 7UL);
    REQUIRE_AS_PRINTF("%lld %llu %zu", (long long)INT64_MIN, (unsigned long long)UINT64_MAX,
                      SIZE_MAX);
    REQUIRE_AS_PRINTF("%04x %02x %03d", 0xabU, 0x123U, -5);
}

TEST(formatted_text_is_cut_to_fit_and_ends_at_an_unknown_directive) {
    char text[8] = "intact";
    ck_assert_uint_eq(fsb_format(text, 0, "%d", 12), 2);
    ck_assert_str_eq(text, "intact");
    ck_assert_uint_eq(fsb_format(text, 4, "a%dz", 1234), 6);
    ck_assert_str_eq(text, "a12");
    fsb_format(text, sizeof text, "a%p%s", (void *)text, "b");
    ck_assert_str_eq(text, "a?");
}

TEST(a_blackboard_spells_numbers_as_printf_does) {
    uint64_t random = 2;
    for (int i = 0; i < ROUNDS; i += 3) {
        fsb_cell cell = {.type = FSMBOT_NUMBER, .as.number = sample(i, &random)};
        char ours[FSB_FIXED_TEXT_SIZE], theirs[FSB_FIXED_TEXT_SIZE];
        snprintf(theirs, sizeof theirs, "%f", cell.as.number);
        REQUIRE(strcmp(fsb_store_text(&(fsmbot_store){.cells = &cell}, 0, ours), theirs) == 0,
                "%s is not %s", ours, theirs);
    }
}

static int significant_digits(const char *text) {
    int count = 0, last = 0;
    for (; *text && *text != 'E'; text++) {
        count += (*text >= '1' && *text <= '9') || (*text == '0' && count > 0);
        last = *text >= '1' && *text <= '9' ? count : last;
    }
    return last;
}

TEST(no_shorter_digits_read_back) {
    uint64_t random = 3;
    for (int i = 0; i < ROUNDS; i++) {
        const double number = sample(i, &random);
        char text[FSB_NUMBER_TEXT_SIZE], shorter[48];
        REQUIRE(strtod(fsb_format_number(number, text), NULL) == number, "%s", text);
        const int count = significant_digits(text);
        snprintf(shorter, sizeof shorter, "%.*e", count > 1 ? count - 2 : 0, number);
        REQUIRE(count <= 1 || strtod(shorter, NULL) != number, "%s would do for %s", shorter, text);
    }
}

static void require_as_strtod(const char *text) {
    double ours;
    const double theirs = strtod(text, NULL);
    REQUIRE(fsb_parse_java_double(text, &ours) && ours == theirs &&
                !signbit(ours) == !signbit(theirs),
            "%.300s", text);
}

TEST(numbers_are_read_as_strtod_does) {
    static const char *const edges[] = {"2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "1.7976931348623158e308",
                                        "1.7976931348623159e308",
                                        "9007199254740993",
                                        "9007199254740993.0000000001",
                                        "-0.0e999999",
                                        "1e-999999",
                                        "1e999999",
                                        "0x1p-1075",
                                        "0x1.1p-1075",
                                        "0x.8p99999",
                                        "0XaB.Cp-99999",
                                        "000.001e311"};
    for (size_t i = 0; i < COUNT(edges); i++)
        require_as_strtod(edges[i]);
    uint64_t random = 4;
    for (int i = 0; i < ROUNDS; i++) {
        const double number = sample(i, &random);
        char text[448];
        snprintf(text, sizeof text, "%.*e", i % 20, number);
        require_as_strtod(text);
        snprintf(text, sizeof text, "%a", number);
        require_as_strtod(text);
        // Half way to the next double, in as many digits as are allowed.
        snprintf(text, sizeof text, "%.399Le", ((long double)number + nextafter(number, 0)) / 2);
        require_as_strtod(text);
    }
}

TEST(any_bytes_become_well_formed_xml) {
    // Then come a surrogate, an overlong form, U+FFFF and a character that is cut short.
    const char *text = "<a b=\"&\">\t\r\n\x01 \xc3\xa9\xf0\x9f\xa4\x96 \xed\xa0\x80 \xe0\x80\xbc "
                       "\xef\xbf\xbf \xe2\x82";
    char escaped[128];
    fsb_xml_piece piece;
    for (size_t length = 0; *text;)
        length += fsb_format(escaped + length, sizeof escaped - length, "%s",
                             fsb_escape_xml(&text, piece));
    ck_assert_str_eq(escaped,
                     "&lt;a b=&quot;&amp;&quot;&gt;&#9;&#13;&#10;? \xc3\xa9\xf0\x9f\xa4\x96 "
                     "??? ??? ? ??");
}

// Stored files hold these hashes. The values are those of release 0.1.0's formulas.
TEST(no_hash_ever_changes) {
    const fsmbot_point points[] = {{1.5, -2}, {0, 3}};
    ck_assert_uint_eq(fsb_hash_points(fsb_recording_step, 1, points, 2), 0x8b9082fa8696a257U);
    ck_assert_uint_eq(fsb_hash_points(fsb_trace_step, 1, points, 2), 0xc721f08268f08a48U);
    ck_assert_uint_eq(fsb_hash_points(fsb_fingerprint_step, 1, points, 2), 0x91169b5abfe0717U);
    ck_assert_uint_eq(fsb_hash_points(fsb_sum_step, 1, points, 2), 0x8e6775a44637ab4dU);
    ck_assert_uint_eq(fsb_hash_points(fsb_sum_and_one_step, 1, points, 2), 0x27357cf9e627a5c9U);
    ck_assert_uint_eq(fsb_hash_points(fsb_xor_step, 1, points, 2), 0x57ac85b51a3480adU);
    ck_assert_uint_eq(fsb_hash_each_byte(fsb_sum_step, 1, "a\xff", 2), 0x744b5b8348d0cdc6U);
    ck_assert_uint_eq(fsb_hash_bytes("123456789", 9, 1), 0x83e7d1c3ed40b97aU);
    ck_assert_uint_eq(fsb_hash_text("name"), 0xa994f3d2U);
    ck_assert_uint_eq(fsb_crc32(0, "123456789", 9), 0xcbf43926U);
}
