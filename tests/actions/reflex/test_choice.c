// Choosing plans, learning from them, and keeping what was learned.
#include "probe.h"

#include <stdio.h>

#define PLAN(name, attributes, effect)                                                             \
    "<Plan name='" name "' " attributes "><Probe name='" name "' steps='1' _post='" effect         \
    "'/></Plan>"

// The initial of the plan that a choice and a step run.
static char next_plan(double comfort) {
    set_variable("comfort", fsmbot_number(comfort));
    REQUIRE(events_with("")[0] == '\0', "choosing takes a step of its own");
    return events_with("")[1];
}

TEST(the_score_is_weight_and_mood_and_need) {
    start_tree("<ChoosePlan chance='0' comfortWeight='2'>" PLAN(
        "a", "weight='0.25' moodAffinity='0.5' value='-0.125'", "")
                   PLAN("b", "value='0.25'", "") "</ChoosePlan>");
    set_variable("mood", fsmbot_number(1));
    ck_assert_int_eq(next_plan(0.75), 'a');
    ck_assert_double_eq(number_of("a.score"), 0.25 + 0.5 - 2 * 0.25 * 0.125);
    ck_assert_double_eq(number_of("b.score"), 2 * 0.25 * 0.25);
    set_variable("mood", fsmbot_number(0));
    ck_assert_int_eq(next_plan(1), 'a');
    ck_assert_int_eq(next_plan(0), 'b');
    set_variable("mood", fsmbot_number(-1));
    ck_assert_int_eq(next_plan(1), 'b');
    bench_free(&bench);
}

TEST(a_value_moves_a_fifth_of_the_way_to_the_change_in_comfort) {
    start_tree("<ChoosePlan>" PLAN("a", "", "comfort += 0.5") "</ChoosePlan>");
    next_plan(0.25);
    ASSERT_NEAR(number_of("a.value"), 0.1, 1e-12);
    next_plan(0.75);
    ASSERT_NEAR(number_of("a.value"), 0.1 + 0.2 * (0.25 - 0.1), 1e-12);
    ck_assert_double_eq(number_of("comfort"), 1);
    ck_assert_double_eq(number_of("a.runs"), 2);
    bench_free(&bench);
}

TEST(a_plan_is_passed_over_while_it_rests_or_its_condition_fails) {
    start_tree("<ChoosePlan>" PLAN("a", "weight='1' cooldown_ms='300'",
                                   "") "<Plan name='b' weight='2'><Pulse name='b'/><Probe name='b' "
                                       "steps='1'/></Plan></ChoosePlan>");
    ck_assert_int_eq(next_plan(0.5), 'a');
    ASSERT_STEP("", "");
    ASSERT_STEP("", "");
    ck_assert_int_eq(bench_value(&bench, "a.score").type, FSMBOT_UNSET);
    ck_assert_int_eq(next_plan(0.5), 'a');
    events_with("b");
    ASSERT_STEP("", "+b b");
    bench_free(&bench);
}

TEST(a_plan_whose_behaviour_would_not_start_is_not_chosen) {
    start_tree("<ChoosePlan><Plan name='b' weight='2'><StartWhen><Pulse name='b'/><Probe/>"
               "</StartWhen></Plan>" PLAN("a", "", "") "</ChoosePlan>");
    ck_assert_int_eq(next_plan(0.5), 'a');
    bench_free(&bench);
}

enum { LEARNED_VALUES = 50, TRIALS = 100 };

static void choose_among_equals(uint64_t seed, char choices[LEARNED_VALUES + TRIALS + 1]) {
    bench_init(&bench);
    bench.config.seed = seed;
    start_tree("<ChoosePlan>" PLAN("idle", "", "")
                   PLAN("soothe", "", "comfort += 0.1") "</ChoosePlan>");
    for (int i = 0; i < LEARNED_VALUES + TRIALS; i++)
        choices[i] = next_plan(0.2);
    choices[LEARNED_VALUES + TRIALS] = '\0';
    bench_free(&bench);
}

TEST(the_plan_that_raises_comfort_comes_to_win_and_the_seed_decides) {
    char choices[LEARNED_VALUES + TRIALS + 1], again[sizeof choices], before[sizeof choices] = "";
    int first_wins = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        choose_among_equals(seed, choices);
        choose_among_equals(seed, again);
        ck_assert_str_eq(choices, again);
        ck_assert_str_ne(choices, before);
        memcpy(before, choices, sizeof before);
        int wins = 0;
        for (int i = LEARNED_VALUES; i < LEARNED_VALUES + TRIALS; i++)
            wins += choices[i] == 's';
        ck_assert_int_gt(wins, 80);
        first_wins += choices[0] == 's';
    }
    ck_assert(first_wins > 35 && first_wins < 65);
}

TEST(comfort_fades_and_mood_follows_it) {
    start_tree(
        "<Temperament comfortTime_ms='10000' moodTime_ms='1e15' whim='0'><Probe/></Temperament>");
    set_variable("comfort", fsmbot_number(1));
    take_steps(101);
    ASSERT_NEAR(number_of("comfort"), 0.5 + 0.5 * 0.36788, 1e-4);
    bench_free(&bench);
    start_tree("<Temperament restingComfort='0.9' comfortTime_ms='1' moodTime_ms='2000' whim='0'>"
               "<Probe/></Temperament>");
    take_steps(300);
    ASSERT_NEAR(number_of("mood"), 0.8, 1e-4);
    bench_free(&bench);
}

#define LEARNER                                                                                    \
    "<Arbiter><Reflex name='fixed' priority='9'><Pulse/><Probe/></Reflex><Reflex name='sound' "    \
    "priority='5' feedbackStep='1' maxPriority='8'><Pulse/><Probe/></Reflex><ChoosePlan>" PLAN(    \
        "play", "", "comfort += 0.1") "</ChoosePlan></Arbiter>"

static fsmbot_diagnostic error;

static fsmbot_status load(const char *path) {
    const fsmbot_load_options options = {.size = sizeof options, .env = &bench.spy.env};
    return fsmbot_learning_load(bench.behaviour, fsmbot_run_store(bench.run), path, &options,
                                &error);
}

static fsmbot_status save(const char *path) {
    return fsmbot_learning_save(bench.behaviour, fsmbot_run_store(bench.run), path, &error);
}

TEST(what_was_learned_comes_back_exactly) {
    start_tree(LEARNER);
    take_steps(6);
    const double value = number_of("play.value");
    ck_assert_double_gt(value, 0);
    set_variable("sound.priority", fsmbot_number(1.0 / 3));
    set_variable("fixed.priority", fsmbot_number(1));
    ASSERT_OK(save(scratch_path("learned.json")));
    bench_free(&bench);
    start_tree(LEARNER);
    ASSERT_OK(load(scratch_path("learned.json")));
    ck_assert_double_eq(number_of("play.value"), value);
    ck_assert_double_eq(number_of("play.runs"), 3);
    ck_assert_double_eq(number_of("sound.priority"), 1.0 / 3);
    ck_assert_double_eq(number_of("fixed.priority"), 9);
    bench_free(&bench);
}

TEST(version_1_is_still_read) {
    start_tree(LEARNER);
    ASSERT_OK(load(example_path("../tests/compatibility/learning-version-1.json")));
    ck_assert_double_eq(number_of("play.value"), 0.0625);
    ck_assert_double_eq(number_of("play.runs"), 12);
    ck_assert_msg(number_of("sound.priority") == 8, "a priority keeps within its present bounds");
    ASSERT_HAS(bench.spy.log, "does not learn 'explore.value'");
    bench_free(&bench);
}

#define FILE_WITH(rest) "{\"class\": \"Learning\", " rest "}"
#define VARIABLES(rest) FILE_WITH("\"version\": 1, \"variables\": {\"play.runs\": 7, " rest "}")

TEST(a_damaged_or_newer_file_changes_nothing) {
    static const char *const cases[][2] = {
        {"", "empty"},
        {"{\"class\": \"Learning\", \"version\": 1, \"variables\": {\"play.runs\": 7", "error"},
        {"{\"class\": \"MazeRoute\"}", "not 'MazeRoute'"},
        {FILE_WITH("\"version\": 2, \"lessons\": []"), "has version 2, and this release reads up"},
        {FILE_WITH("\"variables\": {\"play.runs\": 7}"), "'version'"},
        {FILE_WITH("\"version\": 1, \"variables\": null"), "'variables'"},
        {VARIABLES("\"play.value\": 1.5"), "play.value"},
        {VARIABLES("\"play.value\": 1e999"), "play.value"},
        {VARIABLES("\"play.value\": [0]"), "'play.value' must be a number"}};
    start_tree(LEARNER);
    for (size_t i = 0; i < COUNT(cases); i++) {
        char line[768];
        ck_assert_int_eq(load(write_scratch_text("bad.json", cases[i][0])), FSMBOT_E_INPUT);
        ASSERT_HAS(fsmbot_diagnostic_format(&error, line, sizeof line), cases[i][1]);
        ck_assert_double_eq(number_of("play.runs"), 0);
    }
    ck_assert_int_eq(load(scratch_path("absent.json")), FSMBOT_E_FILE);
    bench_free(&bench);
}

TEST(a_value_that_could_not_be_read_back_is_not_saved) {
    start_tree(LEARNER);
    const char *path = scratch_path("kept.json");
    ASSERT_OK(save(path));
    set_variable("play.value", fsmbot_number(2));
    ck_assert_int_eq(save(path), FSMBOT_E_INPUT);
    ASSERT_OK(load(path));
    ck_assert_double_eq(number_of("play.value"), 0);
    fsmbot_behaviour *other = load_tree(LEARNER);
    ck_assert_int_eq(fsmbot_learning_save(other, fsmbot_run_store(bench.run), path, NULL),
                     FSMBOT_E_ARGUMENT);
    fsmbot_behaviour_free(other);
    bench_free(&bench);
}
