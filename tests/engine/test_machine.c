#include "test.h"

static fsmbot_behaviour *behaviour;
static fsmbot_fsm *fsm;

static void start(const char *agent, const fsmbot_action *own_action) {
    fsmbot_fsm_free(fsm);
    fsmbot_behaviour_free(behaviour);
    behaviour = must_load(agent, (const fsmbot_action *const[]){own_action, NULL});
    ASSERT_OK(fsmbot_fsm_new(behaviour, NULL, NULL, &fsm, NULL));
}

static fsmbot_status send(const char *signal, int64_t now_ms) {
    return fsmbot_fsm_send(fsm, fsmbot_fsm_signal(fsm, signal), now_ms);
}

static double number(const char *name) {
    const fsmbot_value value = fsmbot_store_get(fsmbot_fsm_store(fsm), name);
    ck_assert_msg(value.type == FSMBOT_NUMBER, "'%s' is no number", name);
    return value.as.number;
}

// Appends a digit to `log`, so that the number spells out the order.
#define LOG(digit) "log log get 10 mul " #digit " add put"

#define ORDERED(setting)                                                                           \
    "flow:\n  entry: a\n" setting "  onInit: log 1 put\n  states:\n"                               \
    "    b: {class: Passive, onInit: " LOG(2) ", onEntry: " LOG(                                   \
        7) "}\n"                                                                                   \
           "    a:\n      class: Passive\n      onInit: " LOG(3) "\n      onEntry: " LOG(          \
               4) "\n"                                                                             \
                  "      onExit: " LOG(6) "\n      transitions:\n"                                 \
                                          "        go: {to: b, onTransition: " LOG(                \
                                              5) "}\n"                                             \
                                                 "        again: {to: a, onTransition: " LOG(      \
                                                     5) "}\n"

TEST(programs_run_in_the_order_of_the_wiki) {
    start(ORDERED(""), NULL);
    ck_assert_str_eq(fsmbot_fsm_state(fsm), "a");
    ASSERT_OK(fsmbot_fsm_step(fsm, 10));
    ASSERT_OK(fsmbot_fsm_step(fsm, 20));
    ck_assert(number("log") == 1234 && number("a.entryTime") == 10);
    ASSERT_OK(send("again", 30));
    ck_assert(number("log") == 1234564 && number("a.entryTime") == 30);
    ASSERT_OK(send("go", 40));
    ck_assert(number("log") == 1234564567 && number("b.entryTime") == 40);
    ck_assert_str_eq(fsmbot_fsm_state(fsm), "b");
}

TEST(exit_first_gives_the_order_of_the_java_executor) {
    start(ORDERED("  exitFirst: true\n"), NULL);
    ASSERT_OK(send("go", 0));
    ck_assert(number("log") == 1234657);
}

TEST(the_first_pattern_that_matches_the_whole_signal_takes_it) {
    static const char agent[] =
        "flow:\n  entry: a\n  states:\n"
        "    a:\n      class: HaltState\n      transitions:\n"
        "        front: {to: wrong}\n        (?!rear).*Blocked: {to: first}\n"
        "        .*Blocked: {to: second}\n        frontBlocked: {to: wrong}\n"
        "    first: {class: Passive}\n    second: {class: Passive}\n    wrong: {class: Passive}\n";
    start(agent, NULL);
    ck_assert_int_eq(send("blocked", 0), FSMBOT_NOT_FOUND);
    ck_assert_int_eq(send("unheard of", 0), FSMBOT_E_ARGUMENT);
    ASSERT_OK(send("frontBlocked", 0));
    ck_assert_str_eq(fsmbot_fsm_state(fsm), "first");
    start(agent, NULL);
    ASSERT_OK(send("rearBlocked", 0));
    ck_assert_str_eq(fsmbot_fsm_state(fsm), "second");
}

TEST(a_timeout_is_a_variable_and_an_hour_where_only_a_transition_asks_for_one) {
    start("flow:\n  entry: a\n  states:\n"
          "    a: {class: Passive, timeout: 100, onEntry: a.timeout a.timeout get 2 mul put, "
          "transitions: {timeout: {to: b}}}\n"
          "    b: {class: Passive, transitions: {'.*': {to: c}}}\n"
          "    c: {class: Passive}\n",
          NULL);
    static const struct {
        int64_t time_ms;
        const char *state;
    } steps[] = {{0, "a"},       {199, "a"},     {200, "b"},
                 {3600199, "b"}, {3600200, "c"}, {INT64_C(1) << 40, "c"}};
    for (size_t i = 0; i < COUNT(steps); i++) {
        ASSERT_OK(fsmbot_fsm_step(fsm, steps[i].time_ms));
        ck_assert_str_eq(fsmbot_fsm_state(fsm), steps[i].state);
    }
}

// Gives `done` at its third step, and writes a letter for each call.
static char calls[64];
typedef struct counter {
    int entries, steps;
} counter;

static void note(char letter) {
    calls[strlen(calls)] = letter;
}

static void init_counter(fsmbot_context *context, void *state) {
    (void)context;
    (void)state;
    note('i');
}

static void enter_counter(fsmbot_context *context, void *state) {
    note('e');
    fsmbot_context_set(context, 0, fsmbot_number(++((counter *)state)->entries));
}

static int32_t step_counter(fsmbot_context *context, void *state) {
    note('s');
    if (fsmbot_context_now(context) == 666)
        ck_assert_int_eq(fsmbot_fsm_step(fsm, 667), FSMBOT_E_ARGUMENT);
    if (fsmbot_context_now(context) == 777)
        return 9;
    return ++((counter *)state)->steps >= 3 ? 0 : FSMBOT_RUNNING;
}

static void halt_counter(fsmbot_context *context, void *state) {
    (void)context;
    (void)state;
    note('h');
}

static const fsmbot_action counter_action = {
    .size = sizeof counter_action,
    .name = "Counter",
    .ports = &(const fsmbot_port){"entries", FSMBOT_NUMBER, FSMBOT_PORT_OUT, NULL, 0, 0},
    .port_count = 1,
    .signals = &(const fsmbot_signal){"done", 0},
    .signal_count = 1,
    .state_size = sizeof(counter),
    .kept_size = sizeof(int),
    .step = step_counter,
    .init = init_counter,
    .enter = enter_counter,
    .halt = halt_counter};

static const char counting[] = "flow: {entry: a, states: {a: {class: CounterState, timeout: 50, "
                               "transitions: {done|timeout: {to: a}}}}}";

TEST(an_action_is_halted_only_if_it_has_not_signalled) {
    start(counting, &counter_action);
    static const int64_t times[] = {0, 1, 2, 3, 60, 61};
    for (size_t i = 0; i < COUNT(times); i++)
        ASSERT_OK(fsmbot_fsm_step(fsm, times[i]));
    ck_assert(number("a.entries") == 3);
    fsmbot_fsm_free(fsm);
    ck_assert_str_eq(calls, "iessseshesh");
}

TEST(a_signal_that_nothing_takes_leaves_the_state_as_it_is) {
    start("flow: {entry: a, states: {a: {class: Counter}}}", &counter_action);
    for (int i = 0; i < 5; i++)
        ASSERT_OK(fsmbot_fsm_step(fsm, i));
    ck_assert_str_eq(calls, "iesssss");
}

TEST(a_hosts_mistakes_end_the_machine) {
    static const struct {
        int64_t time_ms;
        const char *message;
    } cases[] = {{666, "a callback began another step"},
                 {777, "returned 9"},
                 {599, "went from 600 ms to 599 ms"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        start("flow: {entry: a, states: {a: {class: Counter}}}", &counter_action);
        memset(calls, 0, sizeof calls);
        ASSERT_OK(fsmbot_fsm_step(fsm, 600));
        ck_assert_int_lt(fsmbot_fsm_step(fsm, cases[i].time_ms), 0);
        ck_assert_int_lt(fsmbot_fsm_step(fsm, 1000), 0);
        ASSERT_HAS(fsmbot_fsm_error(fsm)->text, cases[i].message);
        ck_assert_str_eq(strchr(calls, 'h'), "h");
    }
}

static const char ring[] =
    "flow:\n  entry: a\n  onInit: n 0 put\n  states:\n"
    "    a: {class: Passive, onEntry: n n get 1 add put, transitions: {stay: {to: a}, next: {to: "
    "b}}}\n"
    "    b: {class: Passive, timeout: 5, transitions: {next: {to: c}, timeout: {to: a}}}\n"
    "    c: {class: Passive, onEntry: n c.entryTime get n get sub put, transitions: {next: {to: "
    "a}}}\n";

TEST(a_sent_signal_runs_the_programs_and_sets_the_entry_time) {
    start(ring, NULL);
    ASSERT_OK(send("stay", 1));
    ASSERT_OK(send("next", 2));
    ck_assert_int_eq(send("stay", 3), FSMBOT_NOT_FOUND);
    ASSERT_OK(send("next", 4));
    ck_assert_str_eq(fsmbot_fsm_state(fsm), "c");
    ck_assert(number("n") == 4 - 2 && number("b.entryTime") == 2);
    ASSERT_OK(send("next", INT64_C(1) << 33));
    ASSERT_OK(send("next", (INT64_C(1) << 33) + 1));
    ASSERT_OK(fsmbot_fsm_step(fsm, (INT64_C(1) << 33) + 6));
    ck_assert_str_eq(fsmbot_fsm_state(fsm), "a");
    ck_assert(number("n") == 4);
    ck_assert_int_eq(send("next", 5), FSMBOT_E_ARGUMENT);
}

TEST(a_failing_program_names_its_place_and_ends_the_machine) {
    start(ring, NULL);
    ASSERT_OK(send("stay", 0));
    ASSERT_OK(fsmbot_store_set(fsmbot_fsm_store(fsm), "n", fsmbot_text("many")));
    ck_assert_int_eq(send("stay", 0), FSMBOT_E_BEHAVIOUR);
    ck_assert_int_eq(send("next", 0), FSMBOT_E_BEHAVIOUR);
    char line[768];
    ck_assert_str_eq(fsmbot_diagnostic_format(fsmbot_fsm_error(fsm), line, sizeof line),
                     "test.yml:5:34: error: 'add' needs a number, but 'n' is text [rpn-type]");
}

TEST(machines_that_share_a_behaviour_share_nothing_else) {
    start(ring, NULL);
    fsmbot_fsm *other;
    ASSERT_OK(fsmbot_fsm_new(behaviour, NULL, NULL, &other, NULL));
    ASSERT_OK(send("next", 0));
    ASSERT_OK(fsmbot_fsm_send(other, fsmbot_fsm_signal(other, "stay"), 0));
    ck_assert(number("n") == 1 && fsmbot_store_get(fsmbot_fsm_store(other), "n").as.number == 2);
    ck_assert_str_eq(fsmbot_fsm_state(other), "a");
    fsmbot_fsm_free(other);
}

TEST(the_builder_makes_a_machine_from_c) {
    fsmbot_builder *b;
    ASSERT_OK(fsmbot_builder_new(NULL, NULL, &b, NULL));
    fsmbot_builder_add_input(b, "price");
    fsmbot_builder_begin(b, "StateMachine", "");
    fsmbot_builder_set(b, "entry", fsmbot_text("locked"));
    fsmbot_builder_begin(b, "Passive", "locked");
    fsmbot_builder_signal(b, "coin50");
    fsmbot_builder_transition(b, "coin\\d+", "open");
    fsmbot_builder_program(b, FSMBOT_ON_TRANSITION, "change 50 price get sub put");
    fsmbot_builder_end(b);
    fsmbot_builder_begin(b, "Passive", "open");
    fsmbot_builder_end(b);
    fsmbot_builder_end(b);
    ASSERT_OK(fsmbot_builder_finish(b, &behaviour, NULL));
    ASSERT_OK(fsmbot_fsm_new(behaviour, NULL, NULL, &fsm, NULL));
    ASSERT_OK(fsmbot_store_set(fsmbot_fsm_store(fsm), "price", fsmbot_number(30)));
    ASSERT_OK(send("coin50", 0));
    ck_assert(number("change") == 20);

    fsmbot_transition_info transition = FSMBOT_INIT(fsmbot_transition_info);
    fsmbot_node_info node = FSMBOT_INIT(fsmbot_node_info);
    ck_assert(fsmbot_behaviour_transition(behaviour, 0, &transition) && transition.from == 1 &&
              transition.to == 2);
    ck_assert(fsmbot_behaviour_node(behaviour, 1, &node) && node.is_entry &&
              !fsmbot_behaviour_node(behaviour, 3, &node));
}

TEST(a_misused_builder_says_so_when_it_finishes) {
    for (int mistake = 0; mistake < 4; mistake++) {
        fsmbot_builder *b;
        fsmbot_diagnostic error;
        ASSERT_OK(fsmbot_builder_new(NULL, NULL, &b, NULL));
        if (mistake == 1)
            fsmbot_builder_transition(b, "x", "y");
        if (mistake >= 2)
            fsmbot_builder_begin(b, "StateMachine", mistake == 3 ? NULL : "");
        ck_assert_int_eq(fsmbot_builder_finish(b, &behaviour, &error), FSMBOT_E_INPUT);
        ck_assert_str_eq(error.code, "bad-argument");
        ck_assert_ptr_null(behaviour);
    }
}

TEST(a_passive_state_knows_each_word_of_a_choice) {
    start("flow: {entry: a, states: {a: {class: Passive, transitions: {coin|push: {to: b}}}, "
          "b: {class: Passive, transitions: {push: {to: a}}}}}",
          NULL);
    ASSERT_OK(send("coin", 0));
    ck_assert_int_eq(send("coin", 0), FSMBOT_NOT_FOUND);
    ASSERT_OK(send("push", 0));
    ASSERT_OK(send("push", 0));
    ck_assert_str_eq(fsmbot_fsm_state(fsm), "b");
}
