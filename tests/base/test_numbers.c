#include "base/maths.h"
#include "base/number.h"
#include "base/pattern.h"
#include "test.h"

#include <regex.h>
#include <stdio.h>

TEST(our_trigonometry_agrees_with_the_c_library) {
    uint64_t random = 1;
    for (int i = 0; i < 200000; i++) {
        const double angle = random_between(&random, -20, 20);
        const double x = random_between(&random, -5, 5), y = random_between(&random, -5, 5);
        const fsmbot_point direction = fsb_direction(angle);
        REQUIRE(fabs(direction.x - cos(angle)) < 1e-14 && fabs(direction.y - sin(angle)) < 1e-14,
                "direction(%g)", angle);
        REQUIRE(fabs(fsb_atan2(y, x) - atan2(y, x)) < 1e-14, "atan2(%g, %g)", y, x);
        REQUIRE(fabs(fsb_exp(angle) / exp(angle) - 1) < 1e-14, "exp(%g)", angle);
        REQUIRE(fabs(fsb_log(exp(angle)) - angle) < 1e-14, "log(exp(%g))", angle);
    }
    ck_assert(fsb_atan2(0, 0) == 0 && fsb_atan2(0, -1) == FSB_PI && fsb_exp(-1e9) == 0);
}

TEST(the_gaussian_has_mean_0_and_variance_1) {
    enum { DRAWS = 200000 };
    uint64_t state = 0;
    double sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        const double draw = fsb_gaussian(&state);
        sum += draw;
        squares += draw * draw;
    }
    ASSERT_NEAR(sum / DRAWS, 0, 0.01);
    ASSERT_NEAR(squares / DRAWS, 1, 0.02);
}

TEST(rolling_follows_an_arc) {
    fsmbot_pose pose = {0, 0, 0};
    // A quarter of a circle of radius 1, with a track of 0.2.
    for (int i = 0; i < 5; i++)
        pose = fsb_integrate_wheels(pose, 0.9 * PI / 10, 1.1 * PI / 10, 0.2);
    ASSERT_NEAR(pose.x, 1, 1e-7);
    ASSERT_NEAR(pose.y, 1, 1e-7);
    ASSERT_NEAR(pose.yaw, PI / 2, 1e-12);
}

TEST(numbers_are_written_as_java_writes_them_and_read_back) {
    static const struct {
        double number;
        const char *text;
    } cases[] = {{1, "1.0"},     {0, "0.0"},         {-2.5, "-2.5"},
                 {100, "100.0"}, {0.001, "0.001"},   {0.05, "0.05"},
                 {1e7, "1.0E7"}, {1.5e-4, "1.5E-4"}, {1234567.25, "1234567.25"}};
    char text[FSB_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < COUNT(cases); i++)
        ck_assert_str_eq(fsb_format_number(cases[i].number, text), cases[i].text);
    uint64_t random = 2;
    for (int i = 0; i < 5000; i++) {
        const double number =
            random_between(&random, -1, 1) * pow(10, random_between(&random, -300, 300));
        double again;
        REQUIRE(fsb_parse_decimal(fsb_format_number(number, text), &again) && again == number, "%s",
                text);
    }
}

TEST(only_a_whole_decimal_is_a_number) {
    static const char *const refused[] = {"",   ".",    "-",    "1e",  "1,5",  "1.5m",
                                          " 1", "1..2", "0x10", "nan", "1e999"};
    double number;
    for (size_t i = 0; i < COUNT(refused); i++)
        ck_assert_msg(!fsb_parse_decimal(refused[i], &number), "'%s'", refused[i]);
    ck_assert(fsb_parse_decimal("+1.e2", &number) && number == 100);
}

static void append_random(char *text, uint64_t *random, const char *const *choices, size_t count) {
    const char *choice = choices[(size_t)random_between(random, 0, (double)count)];
    memcpy(text + strlen(text), choice, strlen(choice) + 1);
}

TEST(the_pattern_subset_agrees_with_posix) {
    static const char *const atoms[] = {"a", "b", ".", "[ab]", "[^a]", "[a-c]", "\\."};
    static const char *const suffixes[] = {"", "", "*", "+", "?", "|a"};
    static const char *const letters[] = {"a", "b", "c", ".", ""};
    uint64_t random = 3;
    for (int round = 0; round < 4000; round++) {
        char pattern[64] = "", anchored[80], text[16] = "";
        for (int i = 0; i <= round % 4; i++) {
            append_random(pattern, &random, atoms, COUNT(atoms));
            append_random(pattern, &random, suffixes, COUNT(suffixes));
        }
        for (int i = 0; i < 4; i++)
            append_random(text, &random, letters, COUNT(letters));
        const bool whole = round % 3 != 0;
        snprintf(anchored, sizeof anchored, whole ? "^(%s)$" : "%s", pattern);
        regex_t posix;
        REQUIRE(regcomp(&posix, anchored, REG_EXTENDED | REG_NOSUB) == 0, "%s", anchored);
        const bool expected = regexec(&posix, text, 0, NULL, 0) == 0;
        regfree(&posix);
        REQUIRE((fsb_pattern_match(pattern, text, whole) == FSMBOT_OK) == expected, "'%s' on '%s'",
                anchored, text);
    }
}

TEST(a_pattern_outside_the_subset_is_refused) {
    static const char *const refused[] = {"(a)", "a{2}", "*a",  "[a", "a\\",
                                          "\\s", "a**",  "b|[", "["};
    for (size_t i = 0; i < COUNT(refused); i++)
        ck_assert_msg(fsb_pattern_match(refused[i], "b", false) == FSMBOT_E_INPUT, "'%s'",
                      refused[i]);
    ASSERT_OK(fsb_pattern_match("^\\w\\d$", "A7", false));
}
