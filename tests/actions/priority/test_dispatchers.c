// The order of events under each dispatcher.
#include "stage.h"

// clang-format off
#define A SIGNAL(a, "")
#define B SIGNAL(b, "")
#define C SIGNAL(c, "")

TEST(a_higher_behaviour_interrupts_and_the_lower_begins_afresh) {
    stage_start(LIST(StrictPriority, "", ACT(high, "steps: 2," WHEN(A)) "," ACT(low, "steps: 3")));
    ASSERT_STEP("+low");
    ASSERT_STEP("");
    on_stage.a = 1;
    ASSERT_STEP("-low +high");
    on_stage.a = 0;
    ASSERT_STEP("high. +low");
    ASSERT_STEP("");
    ASSERT_STEP("low. +low");
    stage_free();
}

TEST(a_lower_behaviour_waits_and_a_running_one_is_not_asked_again) {
    stage_start(LIST(StrictPriority, "", ACT(high, WHEN(A)) "," ACT(low, WHEN(B))));
    ASSERT_STEP("");
    ck_assert_int_eq(on_stage.bench.report->outcome, FSMBOT_RUNNING);
    on_stage.a = 1;
    ASSERT_STEP("+high");
    on_stage.a = 0;
    on_stage.b = 1;
    ASSERT_STEP("");
    stage_free();
}

TEST(an_interrupted_branch_is_halted_deepest_first_before_its_successor_starts) {
    // Each level appends its digit as it is halted, and the successor copies the result.
    stage_start(LIST(StrictPriority, "",
        "{behaviorClass: Sequence, " WHEN(A) ", behaviors: ["
        "  {behaviorClass: Script, code: 'seen := order; wasBusy := busy'}, " ACT(high, "") "]},"
        "{behaviorClass: DispatcherQueue, runningVariable: busy, cooldown_ms: 0,"
        " _onHalted: 'order := order * 10 + (busy ? 3 : 0)', behaviors: ["
        "  {behaviorClass: Script, code: 'order := 0'},"
        "  {behaviorClass: DispatcherPassThrough, _onHalted: 'order := order * 10 + 2', behavior:"
        "    {behaviorClass: StateMachine, entry: deep, states:"
        "      {deep: {class: Act, onExit: [order, 1, put], transitions: {'.*': {to: deep}}}}}}]}"));
    ASSERT_STEP("+deep");
    ck_assert(bench_value(&on_stage.bench, "busy").as.flag);
    on_stage.a = 1;
    ASSERT_STEP("-deep +high");
    ck_assert_double_eq(bench_value(&on_stage.bench, "seen").as.number, 123);
    ck_assert_double_eq(bench_value(&on_stage.bench, "wasBusy").as.number, 0);
    stage_free();
}

TEST(a_dispatcher_with_no_willing_child_starves_nobody) {
    stage_start(LIST(StrictPriority, "",
        LIST(StrictPriority, "", ACT(strict, "steps: 2," WHEN(A))) ","
        LIST(Queue, "", ACT(queued, WHEN(B))) ","
        LIST(Random, "", ACT(drawn, WHEN(B))) ","
        LIST(PassThrough, "", ACT(passed, WHEN(B))) ","
        "{behaviorClass: Timeout, msec: 1000, behavior: " ACT(timed, WHEN(B)) "},"
        ACT(last, "")));
    ASSERT_STEP("+last");
    on_stage.a = 1;
    ASSERT_STEP("-last +strict");
    on_stage.a = 0;
    ASSERT_STEP("strict. +last");
    stage_free();
}

TEST(a_behaviour_that_ends_at_once_starts_once_a_step_and_lets_no_lower_one_in) {
    stage_start(LIST(StrictPriority, "", ACT(quick, "steps: 1," WHEN(A)) "," ACT(low, "")));
    on_stage.a = 1;
    ASSERT_STEP("+quick quick.");
    ASSERT_STEP("+quick quick.");
    on_stage.a = 0;
    ASSERT_STEP("+low");
    stage_free();
}

TEST(a_cancelled_behaviour_stays_out_while_the_condition_holds) {
    stage_start(LIST(StrictPriority, "", ACT(high, UNTIL(A)) "," ACT(low, "")));
    ASSERT_STEP("+high");
    on_stage.a = 1;
    ASSERT_STEP("-high +low");
    ASSERT_STEP("");
    on_stage.a = 0;
    ASSERT_STEP("-low +high");
    stage_free();
}

TEST(a_cooldown_runs_from_the_end_or_the_interruption) {
    stage_start(LIST(StrictPriorityWithCooldown, "",
        ACT(high, "steps: 1," WHEN(A)) "," ACT(rare, "steps: 2, cooldown_ms: 200") "," ACT(low, "")));
    ASSERT_STEP("+rare");
    ASSERT_STEP("rare. +low");
    ASSERT_STEP("");
    ASSERT_STEP("-low +rare");
    on_stage.a = 1;
    ASSERT_STEP("-rare +high high.");
    on_stage.a = 0;
    ASSERT_STEP("+low");
    ASSERT_STEP("-low +rare");
    stage_free();
}

TEST(an_endless_cooldown_means_once) {
    stage_start(LIST(StrictPriorityWithCooldown, "",
                     ACT(once, "steps: 2, cooldown_ms: -1") "," ACT(low, "")));
    ASSERT_STEP("+once");
    ASSERT_STEP("once. +low");
    on_stage.bench.now_ms = INT64_MAX / 8;
    ASSERT_STEP("");
    stage_free();
}

TEST(a_dispatcher_may_end_with_its_last_behaviour) {
    stage_start(LIST(StrictPriority, "endsWithLast: true",
                     ACT(reaction, "steps: 1," WHEN(A)) "," ACT(task, "steps: 2, fails: true")));
    ASSERT_STEP("+task");
    on_stage.a = 1;
    ASSERT_STEP("-task +reaction reaction.");
    on_stage.a = 0;
    ASSERT_STEP("+task");
    ASSERT_STEP("task.");
    ck_assert_int_eq(on_stage.bench.report->outcome, FSMBOT_FAILURE);
    stage_free();
}

TEST(a_queue_asks_each_at_its_turn_and_goes_on_after_a_failure) {
    stage_start(LIST(Queue, "", ACT(one, "steps: 2, fails: true") "," ACT(two, "steps: 1," WHEN(A)) ","
                                ACT(three, "steps: 1," WHEN(B)) "," ACT(four, "steps: 2")));
    on_stage.a = 1;
    ASSERT_STEP("+one");
    on_stage.a = 0;
    on_stage.b = 1;
    ASSERT_STEP("one. +three three. +four");
    on_stage.a = 1;
    ASSERT_STEP("four.");
    ck_assert_int_eq(on_stage.bench.report->outcome, FSMBOT_SUCCESS);
    stage_free();
}

TEST(an_interrupted_queue_starts_from_its_head) {
    stage_start(LIST(StrictPriority, "", ACT(high, "steps: 2," WHEN(A)) ","
                     LIST(Queue, "", ACT(one, "steps: 1") "," ACT(two, ""))));
    ASSERT_STEP("+one one. +two");
    on_stage.a = 1;
    ASSERT_STEP("-two +high");
    on_stage.a = 0;
    ASSERT_STEP("high. +one one. +two");
    stage_free();
}

#define DRAWS(seed) LIST(StrictPriority, "", LIST(Random, "seed: " #seed,                    \
    ACT(p, "steps: 1, weight: 6") "," ACT(q, "steps: 1") "," ACT(r, "steps: 1, weight: 3") "," \
    ACT(s, "steps: 1, weight: 100," WHEN(A))))

static uint64_t count_draws(const char *list, int counts[4]) {
    uint64_t sequence = 0;
    stage_start(list);
    for (int i = 0; i < 5000; i++) {
        const int drawn = stage_step()[1] - 'p';
        counts[drawn]++;
        sequence = sequence * 31 + (uint64_t)drawn;
    }
    stage_free();
    return sequence;
}

TEST(a_random_dispatcher_draws_by_weight_among_the_willing) {
    int counts[4] = {0}, others[4] = {0};
    const uint64_t sequence = count_draws(DRAWS(1), counts);
    ASSERT_NEAR(counts[0], 3000, 140);
    ASSERT_NEAR(counts[1], 500, 85);
    ASSERT_NEAR(counts[2], 1500, 130);
    ck_assert_int_eq(counts[3], 0);
    ck_assert(count_draws(DRAWS(1), others) == sequence);
    ck_assert(count_draws(DRAWS(2), others) != sequence);
}

TEST(animations_are_cued_in_turn_and_a_wait_may_end) {
    stage_start(LIST(Queue, "", "{behaviorClass: AnimSequence, animations: [x, y z], duration_ms: 200},"
                                "{behaviorClass: Wait, duration_ms: 100}," ACT(next, "steps: 1") ","
                                "{behaviorClass: Wait}," ACT(never, "")));
    ASSERT_STEP("!x");
    ASSERT_STEP("");
    ASSERT_STEP("!y z");
    ASSERT_STEP("");
    ASSERT_STEP("");
    ASSERT_STEP("+next next.");
    on_stage.bench.now_ms += 1000000;
    ASSERT_STEP("");
    stage_free();
}
// clang-format on

static void add_leaf(fsmbot_builder *builder, const char *action, const char *name, const char *key,
                     const char *value) {
    fsmbot_builder_begin(builder, action, name);
    if (key)
        fsmbot_builder_set(builder, key, fsmbot_text(value));
    fsmbot_builder_end(builder);
}

TEST(a_list_is_built_from_c_and_runs_without_a_robot) {
    fsmbot_builder *builder;
    fsmbot_behaviour *behaviour;
    fsmbot_tree *tree;
    ASSERT_OK(fsmbot_tree_builder_new(NULL, NULL, &builder, NULL));
    fsmbot_builder_add_actions(builder, fsmbot_builtin_actions());
    fsmbot_builder_add_input(builder, "alarm");
    fsmbot_builder_begin(builder, "BehaviorTree", "");
    fsmbot_builder_begin(builder, "DispatcherStrictPriority", "");
    fsmbot_builder_begin(builder, "StartWhen", "");
    fsmbot_builder_begin(builder, "Held", "");
    fsmbot_builder_set(builder, "holdTime_ms", fsmbot_number(250));
    add_leaf(builder, "Variable", "", "variable", "alarm");
    fsmbot_builder_end(builder);
    add_leaf(builder, "Idle", "react", NULL, NULL);
    fsmbot_builder_end(builder);
    add_leaf(builder, "Idle", "rest", NULL, NULL);
    fsmbot_builder_end(builder);
    fsmbot_builder_end(builder);
    enum { REACT = 5, REST };
    ASSERT_OK(fsmbot_builder_finish(builder, &behaviour, NULL));
    ASSERT_OK(fsmbot_tree_new(behaviour, NULL, NULL, &tree, NULL));
    ASSERT_OK(fsmbot_store_set(fsmbot_tree_store(tree), "alarm", fsmbot_bool(true)));
    ASSERT_OK(fsmbot_tree_tick(tree, 1000));
    ck_assert_int_eq(fsmbot_tree_node_outcome(tree, REST), FSMBOT_RUNNING);
    ck_assert_int_eq(fsmbot_tree_wake_time(tree), 1250);
    ASSERT_OK(fsmbot_tree_tick(tree, 1250));
    ck_assert_int_eq(fsmbot_tree_node_outcome(tree, REACT), FSMBOT_RUNNING);
    ck_assert_int_eq(fsmbot_tree_node_outcome(tree, REST), FSMBOT_IDLE);
    fsmbot_tree_free(tree);
    fsmbot_behaviour_free(behaviour);
}

TEST(loading_power_management_survives_a_failure_of_any_allocation) {
    spy host;
    fsmbot_status status = FSMBOT_E_MEMORY;
    for (long failing = 1; status != FSMBOT_OK; failing += stride(5)) {
        fsmbot_behaviour *behaviour;
        spy_init(&host);
        host.failing_allocation = failing;
        const fsmbot_load_options options = {.size = sizeof options, .env = &host.env};
        status =
            fsmbot_behaviour_load(example_path("power/explorer.yml"), &options, &behaviour, NULL);
        REQUIRE(status == FSMBOT_OK || status == FSMBOT_E_MEMORY, "%ld: %s", failing, host.log);
        fsmbot_behaviour_free(behaviour);
        REQUIRE(host.live_blocks == 0, "allocation %ld leaks", failing);
    }
    ck_assert_int_gt(host.failing_allocation, 100);
}
