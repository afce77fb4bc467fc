// Conditions, and what they remember while nobody asks them.
#include "stage.h"

#include <fsmbot/snapshot.h>
#include <math.h>
#include <stdio.h>

// clang-format off
// Plays `values` into the signal a, with b at 1, and returns a 1 for each step in which the
// condition held. In the steps that `busy` marks, a higher branch keeps it from being asked.
static const char *outcomes(const char *condition, const double *values, const char *busy) {
    static char list[1024], result[32];
    snprintf(list, sizeof list, LIST(StrictPriority, "",
        ACT(higher, "steps: 1," WHEN(SIGNAL(d, ""))) "," ACT(yes, "steps: 1," WHEN("%s"))), condition);
    stage_start(list);
    on_stage.b = 1;
    memset(result, 0, sizeof result);
    for (size_t i = 0; busy[i]; i++) {
        on_stage.a = values[i];
        on_stage.d = busy[i] == 'x';
        result[i] = *(strstr(stage_step(), "yes") ? "1" : on_stage.d != 0 ? "x" : "0");
    }
    stage_free();
    return result;
}

#define ASSERT_OUTCOMES(condition, expected, ...)                                      \
    do {                                                                               \
        const char *seen = outcomes(condition, (const double[]){__VA_ARGS__}, expected); \
        ck_assert_str_eq(seen, expected);                                              \
    } while (0)

TEST(a_signal_is_compared_strictly_and_one_without_a_value_fails) {
    ASSERT_OUTCOMES(SIGNAL(a, ""), "1010", -1, 0, 0.1, NAN);
    ASSERT_OUTCOMES(SIGNAL(a, "above: 1"), "0010", 0, 1, 2, NAN);
    ASSERT_OUTCOMES(SIGNAL(a, "below: 1"), "1000", 0, 1, 2, NAN);
    ASSERT_OUTCOMES(SIGNAL(a, "above: 0, below: 2"), "010", 0, 1, 2);
    ASSERT_OUTCOMES(SIGNAL(a, "equals: 0"), "100", 0, 1, NAN);
}

TEST(a_signal_that_the_robot_lacks_or_garbles_ends_the_run) {
    ASSERT_OUTCOMES(SIGNAL(e, "optional: true, below: 1"), "0", 0);
    stage_start(ACT(yes, WHEN(SIGNAL(e, ""))));
    ck_assert_int_eq(bench_try_step(&on_stage.bench), FSMBOT_E_BEHAVIOUR);
    ASSERT_HAS(on_stage.bench.spy.log, "no signal 'e'");
    stage_free();
    stage_start(ACT(yes, WHEN(SIGNAL(a, "optional: true"))));
    on_stage.a = HUGE_VAL;
    ck_assert_int_eq(bench_try_step(&on_stage.bench), FSMBOT_E_ROBOT);
    ck_assert_str_eq(on_stage.events, "");
    stage_free();
}

TEST(conditions_combine) {
    ASSERT_OUTCOMES("{conditionType: Not, condition: " SIGNAL(a, "") "}", "101", 0, 1, NAN);
    ASSERT_OUTCOMES("{conditionType: And, conditions: [" SIGNAL(b, "") "," SIGNAL(a, "") "]}", "01", 0, 1);
    ASSERT_OUTCOMES("{conditionType: Or, conditions: [" SIGNAL(c, "") "," SIGNAL(a, "") "]}", "01", 0, 1);
    ASSERT_OUTCOMES("{conditionType: ScriptCondition, code: '1 < 2'}", "1", 0);
}

TEST(hysteresis_widens_the_range_once_it_is_entered) {
    ASSERT_OUTCOMES(SIGNAL(a, "below: 2, hysteresis: 2"), "01110001", 3, 1, 3, 2, 4, 3, 2, 1);
    ASSERT_OUTCOMES(SIGNAL(a, "above: 2, hysteresis: 1"), "01100", 2, 3, 1.5, 1, 2);
}

TEST(hysteresis_follows_the_signal_while_its_branch_is_outranked) {
    ASSERT_OUTCOMES(SIGNAL(a, "below: 2, hysteresis: 2"), "0xx1xx0", 3, 1, 3, 3, 5, 3, 3);
}

TEST(a_hold_time_begins_again_after_any_break) {
    ASSERT_OUTCOMES(SIGNAL(a, "holdTime_ms: 200"), "00000110", 1, 1, 0, 1, 1, 1, 1, 0);
}

TEST(a_hold_time_counts_and_is_broken_while_its_branch_is_outranked) {
    ASSERT_OUTCOMES(SIGNAL(a, "holdTime_ms: 200"), "xx1xx01", 1, 1, 1, 0, 1, 1, 1);
    ASSERT_OUTCOMES(SIGNAL(a, "holdTime_ms: 200, below: 2, hysteresis: 2"), "xxx1", 3, 1, 3, 3);
}

TEST(an_edge_lasts_one_step_and_the_first_step_has_none) {
#define EDGE "{conditionType: Becomes, condition: " SIGNAL(a, "") "}"
    ASSERT_OUTCOMES(EDGE, "00100x0", 1, 0, 1, 1, 0, 1, 1);
    ASSERT_OUTCOMES("{holdTime_ms: 0, condition: " EDGE "}", "010", 0, 1, 1);
}

TEST(watchers_that_differ_in_anything_keep_their_own_state) {
    ASSERT_OUTCOMES("{conditionType: And, conditions: ["
                    SIGNAL(a, "below: 2, hysteresis: 2") ","
                    SIGNAL(a, "below: 2, hysteresis: 2") ","
                    "{conditionType: Not, condition: " SIGNAL(a, "below: 2, hysteresis: 1") "},"
                    "{conditionType: Not, condition: " SIGNAL(c, "holdTime_ms: 0") "},"
                    SIGNAL(b, "holdTime_ms: 0") "]}", "0010", 1, 2.5, 3.5, 4);
}

TEST(a_hold_time_counts_while_its_list_is_not_the_current_state) {
    write_scratch_text("held.yml", ACT(held, WHEN(SIGNAL(a, "holdTime_ms: 200"))));
    char machine[1024];
    snprintf(machine, sizeof machine,
             "flow: {entry: first, states: {first: {class: Act, steps: 3, transitions: {'.*': {to: list}}},"
             "list: {class: BehaviorTree, file: '%s', transitions: {'.*': {to: first}}}}}",
             scratch_path("held.yml"));
    stage_start(machine);
    on_stage.a = 1;
    ASSERT_STEP("+first");
    ASSERT_STEP("");
    ASSERT_STEP("first.");
    ASSERT_STEP("+held");
    stage_free();
}

TEST(a_decision_list_names_the_first_that_holds_among_those_asked) {
    stage_start(LIST(StrictPriority, "", ACT(yes, "steps: 1," WHEN(
        "{conditionType: DecisionList, output: '{why}', among: [third, first], conditions: ["
        SIGNAL(a, "conditionID: first") "," SIGNAL(b, "conditionID: second") ","
        SIGNAL(c, "conditionID: third, holdTime_ms: 0") "]}"))));
    on_stage.b = 1;
    ASSERT_STEP("");
    on_stage.c = 1;
    ASSERT_STEP("+yes yes.");
    ck_assert_str_eq(bench_value(&on_stage.bench, "why").as.text, "third");
    on_stage.a = 1;
    ASSERT_STEP("+yes yes.");
    ck_assert_str_eq(bench_value(&on_stage.bench, "why").as.text, "first");
    stage_free();
}

TEST(a_threshold_may_be_a_variable) {
    stage_start(ACT(yes, WHEN(SIGNAL(a, "above: '{limit}'"))));
    on_stage.a = 5;
    ASSERT_OK(fsmbot_store_set(fsmbot_run_store(on_stage.bench.run), "limit", fsmbot_number(6)));
    ASSERT_STEP("");
    ASSERT_OK(fsmbot_store_set(fsmbot_run_store(on_stage.bench.run), "limit", fsmbot_text("4")));
    ASSERT_STEP("+yes");
    stage_free();
}

#define WITH_MEMORY LIST(StrictPriority, "",                                                    \
    ACT(held, "steps: 2, cooldown_ms: 900," WHEN(SIGNAL(a, "holdTime_ms: 300, above: 0.5, hysteresis: 0.4"))) "," \
    ACT(edge, "steps: 2," WHEN("{conditionType: Becomes, condition: " SIGNAL(a, "above: 0.5, hysteresis: 0.4") "}")) "," \
    ACT(tired, "steps: 3," WHEN("{conditionType: SleepDebt, tiringTime_ms: 700, restingTime_ms: 900,"  \
                                "condition: " SIGNAL(a, "below: 0.2") "}")) ","                  \
    LIST(Random, "", "{behaviorClass: AnimSequence, animations: [x, y], duration_ms: 200},"      \
                     "{behaviorClass: Wait, duration_ms: 300}," ACT(p, "steps: 1")))
// clang-format on

TEST(a_list_goes_on_alike_from_a_snapshot_at_every_step) {
    enum { STEPS = 200 };
    static char expected[STEPS][sizeof on_stage.events], bytes[1 << 16];
    for (int restores = 0; restores < 2; restores++) {
        uint64_t generator = 5;
        stage_start(WITH_MEMORY);
        for (int i = 0; i < STEPS; i++) {
            on_stage.a = random_between(&generator, 0, 1);
            const char *events = stage_step();
            if (!restores) {
                memcpy(expected[i], events, sizeof expected[i]);
                continue;
            }
            REQUIRE(strcmp(events, expected[i]) == 0, "%d: %s, not %s", i, events, expected[i]);
            fsmbot_snapshot_subject subject = {.size = sizeof subject, .run = on_stage.bench.run};
            const int64_t now_ms = on_stage.bench.now_ms;
            size_t length;
            ASSERT_OK(fsmbot_snapshot_write(&subject, bytes, sizeof bytes, &length, NULL));
            stage_free();
            stage_start(WITH_MEMORY);
            subject.run = on_stage.bench.run;
            ASSERT_OK(fsmbot_snapshot_read(&subject, bytes, length, NULL));
            on_stage.bench.now_ms = now_ms;
        }
        stage_free();
    }
}
