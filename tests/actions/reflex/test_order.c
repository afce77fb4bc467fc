// Who runs in each step, and what each is told.
#include "probe.h"

#define REFLEX(name, attributes, response)                                                         \
    "<Reflex name='" name "Reflex' " attributes "><Pulse name='" name "'/>" response "</Reflex>"
#define PROBE(name, attributes) "<Probe name='" name "' " attributes "/>"

#define LOW REFLEX("low", "priority='1'", PROBE("low", "steps='3'"))
#define HIGH REFLEX("high", "priority='2'", PROBE("high", "steps='2'"))
#define PLAN PROBE("plan", "")

TEST(reflexes_come_before_the_task_and_the_task_before_the_plan) {
    start_tree("<Arbiter>" LOW HIGH "<Task name='t'>" PROBE("task", "steps='2'") "</Task>" PLAN
                                                                                 "</Arbiter>");
    ASSERT_STEP("", "+plan plan");
    set_variable("task", fsmbot_text("t"));
    ASSERT_STEP("", "<plan +task task");
    ASSERT_STEP("low", "<task +low low");
    ASSERT_STEP("high", "<low +high high");
    ck_assert(is_active("highReflex") && !is_active("lowReflex") && !is_active("t"));
    ck_assert(!is_active("plan") && !is_active("task"));
    ASSERT_STEP("", "high");
    ck_assert_str_eq(bench.report->state_name, "high");
    ASSERT_STEP("", ">low low");
    ASSERT_STEP("", "low");
    ASSERT_STEP("", ">task task");
    ck_assert_str_eq(bench_value(&bench, "task").as.text, "");
    ASSERT_STEP("", ">plan plan");
    ck_assert(is_active("plan"));
    bench_free(&bench);
}

TEST(a_lower_reflex_waits_for_a_higher_one) {
    start_tree("<Arbiter>" LOW HIGH "</Arbiter>");
    ASSERT_STEP("", "");
    ASSERT_STEP("low high", "+high high");
    ASSERT_STEP("", "high");
    ASSERT_STEP("", "+low low");
    bench_free(&bench);
}

TEST(ties_go_to_the_running_reflex_and_then_to_the_first) {
    start_tree("<Arbiter>" REFLEX("a", "", PROBE("a", "steps='1'"))
                   REFLEX("b", "", PROBE("b", "steps='2'")) "</Arbiter>");
    ASSERT_STEP("a b", "+a a");
    ASSERT_STEP("", "+b b");
    ASSERT_STEP("a", "b");
    ASSERT_STEP("", "+a a");
    bench_free(&bench);
}

TEST(a_trigger_stores_its_data_once_and_the_end_clears_it) {
    start_tree("<Arbiter>" REFLEX("r", "keep='{side}' onTrigger='comfort -= 0.125'",
                                  PROBE("r", "steps='3'")) "</Arbiter>");
    take_steps(2);
    bench.odometry.pose = (fsmbot_pose){1, 2, PI / 2};
    set_variable("side", fsmbot_text("left"));
    ASSERT_STEP("r", "+r r");
    bench.odometry.pose = (fsmbot_pose){3, 4, 0};
    set_variable("side", fsmbot_text("right"));
    ASSERT_STEP("r", "r");
    ck_assert_double_eq(number_of("rReflex.time"), 200);
    ASSERT_NEAR(number_of("rReflex.yawDeg"), 90, 1e-9);
    ck_assert_double_eq(bench_value(&bench, "rReflex.position").as.point.y, 2);
    ck_assert_str_eq(bench_value(&bench, "rReflex.data").as.text, "left");
    ck_assert_double_eq(number_of("comfort"), 0.375);
    ASSERT_STEP("", "r");
    static const char *const cleared[] = {"rReflex.time", "rReflex.yawDeg", "rReflex.position",
                                          "rReflex.data"};
    for (size_t i = 0; i < COUNT(cleared); i++)
        ck_assert_int_eq(bench_value(&bench, cleared[i]).type, FSMBOT_UNSET);
    ASSERT_STEP("", "");
    bench_free(&bench);
}

#define BRIEF REFLEX("brief", "timeout_ms='200' onTrigger='comfort = 0'", PROBE("brief", ""))
#define LONG REFLEX("long", "priority='1'", PROBE("long", "steps='4' speed='0.25'"))

TEST(a_flag_that_expires_while_it_waits_never_runs_but_still_costs_comfort) {
    start_tree("<Arbiter>" BRIEF LONG PLAN "</Arbiter>");
    ASSERT_STEP("long brief", "+long long");
    take_steps(3);
    ASSERT_STEP("", "+plan plan");
    ck_assert_double_eq(number_of("comfort"), 0);
    bench_free(&bench);
}

TEST(a_timeout_counts_from_the_first_trigger_and_through_preemption) {
    start_tree("<Arbiter>" BRIEF LONG "</Arbiter>");
    ASSERT_STEP("brief", "+brief brief");
    ASSERT_STEP("brief long", "<brief +long long");
    ASSERT_STEP("brief", "long");
    ASSERT_STEP("", "!brief long");
    ck_assert_msg(!bench.is_stopped, "halting the suspended reflex stopped the running one");
    take_steps(1);
    ASSERT_STEP("brief", "+brief brief");
    take_steps(2);
    ASSERT_STEP("", "!brief");
    bench_free(&bench);
}

TEST(a_priority_that_changes_takes_effect_at_once) {
    start_tree("<Arbiter>" LOW HIGH "</Arbiter>");
    ASSERT_STEP("low high", "+high high");
    set_variable("lowReflex.priority", fsmbot_number(3));
    ASSERT_STEP("", "<high +low low");
    bench_free(&bench);
}

static void give_feedback(double feedback) {
    set_variable("feedback", fsmbot_number(feedback));
    take_steps(1);
}

TEST(feedback_moves_the_priority_of_the_reflex_that_has_just_run) {
    start_tree("<Arbiter feedbackWindow_ms='1000'>" REFLEX(
        "a", "priority='10' feedbackStep='4' minPriority='5' maxPriority='15'",
        PROBE("a", "steps='1'")) REFLEX("b", "priority='7'", PROBE("b", "steps='1'")) "</Arbiter>");
    give_feedback(1);
    ck_assert_double_eq(number_of("aReflex.priority"), 10);
    ASSERT_NEAR(number_of("comfort"), 0.6, 1e-12);
    ASSERT_STEP("a b", "+a a");
    ASSERT_STEP("", "+b b");
    give_feedback(-0.5);
    ck_assert_double_eq(number_of("aReflex.priority"), 8);
    ck_assert_double_eq(number_of("feedback"), 0);
    give_feedback(-7);
    ck_assert_double_eq(number_of("aReflex.priority"), 5);
    ck_assert_double_eq(number_of("bReflex.priority"), 7);
    take_steps(7);
    give_feedback(1);
    ck_assert_double_eq(number_of("aReflex.priority"), 5);
    ASSERT_STEP("a b", "+b b");
    bench_free(&bench);
}

TEST(halting_the_arbiter_halts_what_is_suspended_and_drops_the_flags) {
    start_tree("<ReactiveFallback><Sequence><Pulse name='over'/>" PROBE(
        "other", "steps='2'") "</Sequence><Arbiter>" LOW HIGH PLAN "</Arbiter></ReactiveFallback>");
    take_steps(1);
    events_with("low");
    events_with("high");
    ASSERT_STEP("over", "+other other !low !high !plan");
    ck_assert_int_eq(bench_value(&bench, "lowReflex.time").type, FSMBOT_UNSET);
    bench_free(&bench);
}

TEST(an_arbiter_ends_as_its_plan_does) {
    start_tree("<Arbiter>" HIGH PROBE("plan", "steps='2' fails='true'") "</Arbiter>");
    take_steps(1);
    events_with("high");
    take_steps(1);
    ck_assert_int_eq(bench.report->outcome, FSMBOT_RUNNING);
    take_steps(1);
    ck_assert_int_eq(bench.report->outcome, FSMBOT_FAILURE);
    bench_free(&bench);
}

TEST(an_inner_arbiter_keeps_its_own_suspensions) {
    start_tree("<Arbiter>" HIGH "<Arbiter>" LOW PLAN "</Arbiter></Arbiter>");
    take_steps(1);
    ASSERT_STEP("low", "<plan +low low");
    ASSERT_STEP("high", "<low +high high");
    take_steps(1);
    ASSERT_STEP("", ">low low");
    take_steps(1);
    ASSERT_STEP("", ">plan plan");
    bench_free(&bench);
}

TEST(a_task_repeats_its_action_until_its_condition_holds) {
    start_tree("<Arbiter><Task name='t'><Pulse name='done'/>" PROBE(
        "work", "steps='2'") "</Task>" PLAN "</Arbiter>");
    set_variable("task", fsmbot_text("t"));
    take_steps(2);
    ASSERT_STEP("", "+work work");
    ASSERT_STEP("done", "!work");
    ASSERT_STEP("", "+plan plan");
    bench_free(&bench);
}

#define TASKS                                                                                      \
    "<Task name='good'>" PROBE("good", "steps='2'") "</Task><Task name='bad'>" PROBE(              \
        "bad", "steps='1' fails='true'") "</Task>"

TEST(a_plan_waits_for_its_tasks_and_branches_on_them) {
    start_tree("<Arbiter>" TASKS "<Sequence><RunTask task='good'/><RunTask task='good'/><Fallback>"
               "<RunTask task='bad'/>" PROBE("remedy", "") "</Fallback></Sequence></Arbiter>");
    static const char *const expected[] = {
        "", "+good good", "good", "", "+good good", "good", "", "+bad bad", "+remedy remedy"};
    for (size_t i = 0; i < COUNT(expected); i++)
        ASSERT_STEP("", expected[i]);
    bench_free(&bench);
}

TEST(a_new_task_replaces_the_old_which_has_then_failed) {
    start_tree("<Arbiter>" TASKS
               "<Fallback><RunTask task='good'/>" PROBE("remedy", "") "</Fallback></Arbiter>");
    take_steps(2);
    set_variable("task", fsmbot_text("bad"));
    ASSERT_STEP("", "!good +bad bad");
    ASSERT_STEP("", "+remedy remedy");
    set_variable("task", fsmbot_text("god"));
    ck_assert_int_eq(bench_try_step(&bench), FSMBOT_E_BEHAVIOUR);
    ASSERT_HAS(bench.spy.log, "it has no task 'god'; did you mean 'good'? [unknown-task]");
    bench_free(&bench);
}

TEST(faults_are_found_at_load) {
    static const char *const cases[][2] = {
        {LOW, "a Reflex must be a child of Arbiter, not of BehaviorTree [bad-parent]"},
        {"<Arbiter>" LOW LOW "</Arbiter>", "give this Reflex a name of its own [duplicate-name]"},
        {"<Arbiter>" PLAN LOW "</Arbiter>", "only the last child of an Arbiter may be"},
        {"<Arbiter><Reflex>" PLAN "</Reflex></Arbiter>", "Reflex needs exactly 2 children"},
        {"<Arbiter>" REFLEX("r", "priority='3' maxPriority='2'", PLAN) "</Arbiter>",
         "'priority' must lie between"},
        {"<Arbiter>" TASKS TASKS "</Arbiter>", "another task named 'good'"},
        {"<Arbiter>" TASKS "<RunTask task='god'/></Arbiter>", "no task 'god'; did you mean 'good'"},
        {"<Arbiter>" TASKS REFLEX("r", "", "<RunTask task='good'/>") "</Arbiter>",
         "only a plan can wait for a task"},
        {"<Plan>" PLAN "</Plan>", "a Plan must be a child of ChoosePlan"},
        {"<ChoosePlan>" PLAN "</ChoosePlan>", "put this Probe inside one"},
        {"<SignalChanged signal='light'/>", "SignalChanged needs 'rise' or 'fall'"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *error = error_of(cases[i][0]);
        ASSERT_HAS(error, cases[i][1]);
    }
}
