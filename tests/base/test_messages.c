// Hints, advice, and the characters of a message.
#include "base/format.h"
#include "base/value_parsing.h"
#include "test.h"

#include <fsmbot/tree.h>

#define CAFE "caf\u00e9"
#define DECOMPOSED_CAFE "cafe\u0301"

static fsb_suggestion spelt(const char *word, const char *known) {
    fsb_suggestion suggestion = {.word = word};
    fsb_suggestion_offer(&suggestion, known);
    fsb_suggestion_hint(&suggestion);
    return suggestion;
}

TEST(a_hint_is_plausible_and_a_typo_is_certain) {
    enum { NO_HINT, HINT, TYPO };
    static const struct {
        const char *word, *known;
        int verdict;
    } cases[] = {{"ScriptCondition", "Spin", NO_HINT},
                 {"WaitForTheDoor", "Wait", NO_HINT},
                 {"Open", "Spin", NO_HINT},
                 {"Replan", "Repeat", NO_HINT},
                 {"b", "a", NO_HINT},
                 {"move.n", "move.x", NO_HINT},
                 {"description", "direction", NO_HINT},
                 {"cameraViewAngle", "cameraDistance", NO_HINT},
                 {"\u53f3\u3078", "\u5de6\u3078", NO_HINT},
                 {"speed", "maxSpeed", HINT},
                 {"timeout_ms", "timeout", HINT},
                 {"model", "mode", HINT},
                 {"found", "notFound", HINT},
                 {"mdoe", "mode", TYPO},
                 {"X", "x", TYPO},
                 {"timeuot", "timeout", TYPO},
                 {"max_rot_pps", "maxRotPps", TYPO},
                 {"move.traget", "move.target", TYPO}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const fsb_suggestion suggestion = spelt(cases[i].word, cases[i].known);
        ck_assert_msg((suggestion.best != NULL) + suggestion.is_typo == cases[i].verdict,
                      "%s for %s", cases[i].word, cases[i].known);
    }
}

TEST(a_hint_names_the_difference_that_cannot_be_seen) {
#define COMBINING "is composed in another way, with the combining character "
    static const char *const cases[][3] = {
        {DECOMPOSED_CAFE, CAFE, " The name here " COMBINING "U+0301"},
        {CAFE, DECOMPOSED_CAFE, " That name " COMBINING "U+0301"},
        {"e\u0302\u0301", "\u1ebf", " The name here " COMBINING "U+0302"},
        {"\u304b\u3099", "\u304c", " The name here " COMBINING "U+3099"},
        {"\u1112\u1161\u11ab", "\ud55c", " The name here " COMBINING "U+1112"},
        {"go\u200b", "go", " The name here has the invisible character U+200B"},
        {"go on", "go\u00a0on", " That name has the invisible character U+00A0"},
        {"\u0445", "x", " The name here has the look-alike character U+0445"},
        {"go\u2013on", "go-on", " The name here has the look-alike character U+2013"},
        {"E\u0301", "e\u0301", ""},
        {"cafe", CAFE, ""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const fsb_suggestion suggestion = spelt(cases[i][0], cases[i][1]);
        ck_assert_ptr_nonnull(suggestion.best);
        ck_assert_str_eq(strchr(suggestion.hint, '?') + 1, cases[i][2]);
    }
}

TEST(advice_on_a_number_is_true) {
#define UNIT "; convert it to what this key counts, and leave out the unit"
    static const char *const cases[][2] = {
        {"30cm", UNIT},
        {"-.5 s", UNIT},
        {"25%", UNIT},
        {"0,5", "; write a decimal point, not a comma"},
        {"0,125", "; write a decimal point, not a comma"},
        {"5,000", "; write no comma, either between thousands or for a decimal point"},
        {"5_000", "; leave out the underscores"},
        {"-nan", ""},
        {".inf", ""},
        {"0x10", ""},
        {"1e999", ""},
        {"1O", ""},
        {"1/2", ""},
        {"1, 2", ""},
        {"1,2,3", ""},
        {"2_left", ""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsb_reporter reporter = {0};
        double number;
        ck_assert(!fsb_read_number(&reporter, FSB_NOWHERE, "k", cases[i][0], &number));
        ck_assert_str_eq(strrchr(reporter.first_error.text, '\'') + 1, cases[i][1]);
    }
}

TEST(a_cut_splits_no_character) {
    char text[8];
    fsb_format(text, sizeof text, "%.4s|", CAFE);
    ck_assert_str_eq(text, "caf|");
    fsb_format(text, sizeof text, "%.5s|", CAFE "s");
    ck_assert_str_eq(text, CAFE "|");
    ck_assert_uint_eq(fsb_format(text, sizeof text, "robo%s", "\U0001f916"), 8);
    ck_assert_str_eq(text, "robo");

    char path[2 * FSMBOT_FILE_SIZE + 1] = "";
    for (size_t i = 0; i < FSMBOT_FILE_SIZE; i++)
        memcpy(path + 2 * i, "\u00e9", sizeof "\u00e9");
    fsmbot_diagnostic diagnostic;
    fsb_set_error(&diagnostic, FSMBOT_E_INPUT, "%s", path);
    fsb_name_file(&diagnostic, path);
    ck_assert_str_eq(diagnostic.text, path + strlen(path) - (FSMBOT_TEXT_SIZE - 2));
    ck_assert_str_eq(diagnostic.file, path + strlen(path) - (FSMBOT_FILE_SIZE - 2));
}

TEST(a_message_shows_what_would_be_hidden_or_broken) {
    fsmbot_diagnostic diagnostic;
    fsb_set_error(&diagnostic, FSMBOT_E_INPUT, "'%s' '%s'", "5\u00a0\u200b", "\033caf\xe9");
    ck_assert_str_eq(diagnostic.text, "'5<U+00A0><U+200B>' '?caf?'");

    const fsmbot_diagnostic hosts = {.code = "c", .text = "\u200b\u00e9\xc3!"};
    static const char *const lines[] = {"error: ",
                                        "error: <U+200B>",
                                        "error: <U+200B>",
                                        "error: <U+200B>\u00e9",
                                        "error: <U+200B>\u00e9",
                                        "error: <U+200B>\u00e9?!"};
    for (size_t i = 0; i < COUNT(lines); i++) {
        char line[32];
        ck_assert_str_eq(fsmbot_diagnostic_format(&hosts, line, strlen(lines[1]) + i), lines[i]);
    }
}

TEST(an_entry_that_is_not_there_gets_a_hint) {
    static const char tree[] =
        "<root BTCPP_format='4' main_tree_to_execute='T'>"
        "<BehaviorTree ID='T'><SubTree ID='" CAFE "' speed='1'/></BehaviorTree>"
        "<BehaviorTree ID='" CAFE "'><Sleep msec='{speed}'/></BehaviorTree></root>";
    fsmbot_behaviour *behaviour;
    fsmbot_tree *run;
    fsmbot_diagnostic error;
    ASSERT_OK(fsmbot_behaviour_load_text(tree, strlen(tree), "t.xml", NULL, &behaviour, NULL));
    ASSERT_OK(fsmbot_tree_new(behaviour, NULL, NULL, &run, NULL));
    fsmbot_store *store = fsmbot_tree_store(run);
    ck_assert_int_eq(fsmbot_store_parse(store, DECOMPOSED_CAFE, "speed", "2", &error),
                     FSMBOT_NOT_FOUND);
    ASSERT_HAS(error.text, "U+0301");
    ck_assert_int_eq(fsmbot_store_parse(store, CAFE, "sped", "2", &error), FSMBOT_NOT_FOUND);
    ASSERT_HAS(error.text, "did you mean 'speed'?");
    fsmbot_tree_free(run);
    fsmbot_behaviour_free(behaviour);
}
