#include "test.h"

#include <stdio.h>

// Loads a machine whose entry is `a`. Its states begin on line 4.
static fsmbot_status check(const char *states, spy *s, bool strict) {
    char agent[2048];
    snprintf(agent, sizeof agent, "flow:\n  entry: a\n  states:\n%s\n", states);
    spy_init(s);
    const fsmbot_load_options options = {.size = sizeof options, .env = &s->env, .strict = strict};
    fsmbot_behaviour *behaviour;
    const fsmbot_status status =
        fsmbot_behaviour_load_text(agent, strlen(agent), "f", &options, &behaviour, NULL);
    fsmbot_behaviour_free(behaviour);
    ck_assert_int_eq(s->live_blocks, 0);
    return status;
}

typedef struct finding {
    const char *states, *log;
} finding;

#define ANY "transitions: {'.*': {to: a}}"

static void expect_all(const finding *findings, size_t count, fsmbot_status status) {
    for (size_t i = 0; i < count; i++) {
        spy s;
        ck_assert_msg(check(findings[i].states, &s, false) == status, "%s\n%s", findings[i].states,
                      s.log);
        ASSERT_HAS(s.log, findings[i].log);
        ck_assert_msg(strchr(s.log, '\n')[1] == '\0', "more than one finding:\n%s", s.log);
        ck_assert_int_eq(check(findings[i].states, &s, true), FSMBOT_E_INPUT);
    }
}

TEST(what_would_fail_when_run_is_an_error) {
    static const finding findings[] = {
        {"    a: {class: x.HlatState, foo: 1}",
         "f:4:16: error: unknown class 'HlatState'; did you mean 'HaltState'? [unknown-class]"},
        {"    a: {class: haltState}", "did you mean 'HaltState'?"},
        {"    a: {speed: 1}", "f:4:5: error: 'a' needs 'class'"},
        {"    b: {class: Passive}", "f:2:10: error: there is no state 'a'"},
        {"    a: {class: Passive, transitions: {x: {to: A}}}",
         "f:4:47: error: there is no state 'A'; did you mean 'a'? [unknown-state]"},
        {"    a: {class: Passive, transitions: {x: }}", "'x' needs 'to'"},
        {"    a: {class: Passive, transitions: {'(': {to: a}}}",
         "f:4:39: error: bad pattern '(': missing closing parenthesis"},
        {"    a: {class: Halt, minSensorDir: -91, " ANY "}",
         "f:4:36: error: 'minSensorDir' is -91, and must be from -90 to 90"},
        {"    a: {class: Passive, timeout: -1, " ANY "}",
         "'timeout' is -1, and must be at least 0"},
        {"    a: {class: Avoiding, safeDistance: '0,5', " ANY "}", "write a decimal point"},
        {"    a: {class: Avoiding, safeDistance: 30cm, " ANY "}", "leave out the unit"},
        {"    a: {class: Avoiding, speed: [1], " ANY "}", "'speed' must be a number"},
        {"    a: {class: MovePath, path: [[0, 1], [2]], " ANY "}",
         "f:4:41: error: 'path' needs a list of 2 numbers"},
        {"    a: {class: SearchLabel, " ANY "}", "state 'a' needs 'distance'"},
        {"    a: {class: LabelStuck, minDistance: 2, " ANY "}",
         "'minDistance' is greater than 'maxDistance'"},
        {"    a: {class: LabelStuck, pattern: '(A)', " ANY "}", "bad 'pattern'"},
        {"    a: {class: Passive, onEntry: [1, add]}",
         "f:4:38: error: 'add' needs two values on the stack, and finds one"},
        {"    a: {class: Passive, onExit: [x, 1]}", "leaves 2 values on the stack"},
        {"    a: {class: Passive, onExit: [x, 1, Put]}", "did you mean 'put'?"},
        {"    a: {class: Passive, onInit: [x, y, neg, put]}",
         "'neg' needs a number, but 'y' is text"},
        {"    a: {class: Passive, onInit: [a.timeout, a.entrytime, get, put], " ANY "}",
         "f:4:45: error: variable 'a.entrytime' is read but never written; did you mean "
         "'a.entryTime'?"},
        {"    a: {class: MovePath, onInit: a.speed a.target get 1 add put, " ANY "}",
         "'a.target' is a point, and is used as a number"},
        {"    a: {class: MovePath, onInit: a.path a.target get put, " ANY "}",
         "'a.path' must be a path, and is given a point"},
        {"    a: {class: MovePath, onInit: a.path b.path put, " ANY "}", "is a 'get' missing?"},
        {"    a: {class: MovePath, onInit: a.speed 0 put, " ANY "}",
         "'a.speed' is 0, and must be from 1 to 1000"},
        {"    a: {class: Passive, onInit: x word put x2 x get neg put x2 get x2 swap put}",
         "'x' is text, and is used as a number"},
    };
    expect_all(findings, COUNT(findings), FSMBOT_E_INPUT);
}

TEST(a_slip_is_an_error) {
    static const finding findings[] = {
        {"    a: {class: Avoiding, safeDistanse: 1, " ANY "}",
         "f:4:26: error: Avoiding has no key 'safeDistanse'; did you mean 'safeDistance'? "
         "[unknown-key]"},
        {"    a: {class: Passive, onentry: []}", "did you mean 'onEntry'?"},
        {"    a: {class: Passive, transitions: {x: {to: a, onTransit: []}}}",
         "did you mean 'onTransition'?"},
        {"    a: {class: ClearMap, transitions: {Completed: {to: a}, c.*: {to: a}}}",
         "f:4:40: error: 'Completed' matches none of the signals of 'a'; did you mean "
         "'completed'?"},
    };
    expect_all(findings, COUNT(findings), FSMBOT_E_INPUT);
}

TEST(what_is_only_suspect_is_a_warning) {
    static const finding findings[] = {
        {"    a: {class: Avoiding, colour: red, " ANY "}",
         "f:4:26: warning: Avoiding has no key 'colour', so it is ignored [unknown-key]"},
        {"    a: {class: ExploringPoint, distance: 1, safeDistance: 1, maxDistance: 2, " ANY "}",
         "has no key 'distance', so it is ignored"},
        {"    a: {class: Passive}\n    b: {class: Passive}",
         "f:5:5: warning: state 'b' is unreachable"},
        {"    a: {class: Halt, transitions: {'.*Blocked': {to: a}}}",
         "f:4:5: warning: state 'a' has no transition for 'blocked';"},
        {"    a: {class: Passive, timeout: 5}", "has no transition for 'timeout'"},
        {"    a: {class: Avoiding, transitions: {none: {to: a}, '.*': {to: a}}}",
         "which are completed, blocked, timeout"},
        {"    a: {class: Avoiding, transitions: {'.*': {to: a}, blocked: {to: a}}}",
         "f:4:55: warning: 'blocked' never fires"},
        {"    a: {class: Passive, onInit: [aKey, 1, 2, add, put]}",
         "f:4:34: warning: variable 'aKey' is written but never read"},
        {"    a: {class: Passive, onExit: n 1 put, transitions: {x: {to: a, onTransition: n n get "
         "put}}}",
         "[order-matters]"},
        {"    a: {class: Passive, onInit: k j put k get 1 put a.timeout j get put, " ANY "}",
         "variable 'j' is read but never written"},
    };
    expect_all(findings, COUNT(findings), FSMBOT_OK);
}

TEST(driving_is_inferred_only_where_nothing_else_would_use_the_path) {
    static const struct {
        const char *state;
        bool is_inferred;
    } cases[] = {
        {"SearchUnknown, transitions: {'.*locked': {to: a}, '.*': {to: a}}", true},
        {"SearchUnknown, transitions: {'.*': {to: a}}", false},
        {"SearchUnknown, transitions: {blocked|notFound: {to: a}, '.*': {to: a}}", false},
        {"SearchUnknown, drive: true, transitions: {blocked: {to: a}, '.*': {to: a}}", false},
        {"SearchUnknown, onExit: a.path a.path get put, transitions: {blocked: {to: a}, '.*': {to: "
         "a}}",
         false},
        {"FindUnknown, transitions: {blocked: {to: a}, '.*': {to: a}}", false}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char states[256];
        spy s;
        snprintf(states, sizeof states, "    a: {class: %s}", cases[i].state);
        ASSERT_OK(check(states, &s, true));
        ck_assert_msg((strstr(s.log, "note: state 'a': it drives its path") != NULL) ==
                          cases[i].is_inferred,
                      "%s", states);
    }
}
