// The rules of base.h, and the small promises of other headers.
#include "bench_robot.h"

#include <stdio.h>

#define WITH_OWN(more)                                                                             \
    "flow: {entry: a, states: {a: {class: Own, " more "transitions: {.*: {to: b}}}, "              \
    "b: {class: Success}}}"

static const fsmbot_port count_port = {
    "count", FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER, "1", 0, 1000};

// Takes one step of a machine whose first state has this `step`.
static fsmbot_status step_once(const char *text, int32_t (*step)(fsmbot_context *, void *),
                               void *data, int32_t *outcome) {
    const fsmbot_action own = {.size = sizeof own,
                               .name = "Own",
                               .ports = &count_port,
                               .port_count = 1,
                               .data = data,
                               .step = step,
                               .kind = FSMBOT_KIND_LEAF};
    fsmbot_behaviour *behaviour = must_load(text, (const fsmbot_action *const[]){&own, NULL});
    fsmbot_fsm *fsm;
    ASSERT_OK(fsmbot_fsm_new(behaviour, NULL, NULL, &fsm, NULL));
    ck_assert_int_eq(fsmbot_fsm_outcome(fsm), FSMBOT_RUNNING);
    const fsmbot_status status = fsmbot_fsm_step(fsm, 0);
    *outcome = fsmbot_fsm_outcome(fsm);
    fsmbot_fsm_free(fsm);
    fsmbot_behaviour_free(behaviour);
    return status;
}

static int32_t give_data(fsmbot_context *context, void *state) {
    (void)state;
    return *(int32_t *)fsmbot_context_data(context);
}

TEST(a_step_that_returns_a_failing_status_fails_its_run) {
    int32_t outcome, result = FSMBOT_SUCCESS;
    ASSERT_OK(step_once(WITH_OWN(""), give_data, &result, &outcome));
    ck_assert_int_eq(outcome, FSMBOT_SUCCESS);
    for (result = FSMBOT_E_LIMIT; result <= FSMBOT_E_ARGUMENT; result++)
        ck_assert_int_eq(step_once(WITH_OWN(""), give_data, &result, &outcome), FSMBOT_E_BEHAVIOUR);
}

static int32_t read_count(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_number(context, 0);
    *(bool *)fsmbot_context_data(context) = fsmbot_context_has_failed(context);
    return FSMBOT_RUNNING;
}

TEST(an_action_can_tell_that_a_port_has_failed_the_run) {
    bool has_failed = true;
    int32_t outcome;
    ASSERT_OK(step_once(WITH_OWN(""), read_count, &has_failed, &outcome));
    ck_assert(!has_failed);
    ck_assert_int_eq(step_once(WITH_OWN("onEntry: [a.count, 5, 2, div, put], "), read_count,
                               &has_failed, &outcome),
                     FSMBOT_E_BEHAVIOUR);
    ck_assert(has_failed);
}

static int32_t set_count(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_set_number(context, 0, 200);
    return FSMBOT_SUCCESS;
}

TEST(a_whole_number_from_a_port_serves_as_a_timeout) {
    const fsmbot_action own = {.size = sizeof own,
                               .name = "Own",
                               .ports = &count_port,
                               .port_count = 1,
                               .step = set_count,
                               .kind = FSMBOT_KIND_LEAF};
    bench_robot b;
    bench_init(&b);
    bench_start(&b,
                "flow: {entry: a, states: {a: {class: Own, transitions: {.*: {to: b}}}, "
                "b: {class: Passive, onEntry: [b.timeout, a.count, get, put], "
                "transitions: {timeout: {to: a}}}}}",
                &own);
    ck_assert_str_eq(bench_step(&b), "success");
    ck_assert_str_eq(bench_step(&b), "none");
    ck_assert_str_eq(bench_step(&b), "timeout");
    bench_free(&b);
}

TEST(a_setting_can_be_nothing_although_it_has_a_default) {
    for (int is_nothing = 0; is_nothing < 2; is_nothing++) {
        bench_robot b;
        bench_init(&b);
        b.robot.odometry_drift = is_nothing ? FSMBOT_ZERO : 0;
        bench_start(&b, "flow: {entry: a, states: {a: {class: Passive}}}", NULL);
        bench_step(&b);
        b.odometry.pose.x = 1;
        bench_step(&b);
        ck_assert_int_eq(b.report->senses->uncertainty < 1e-20, is_nothing);
        bench_free(&b);
    }
}

static void count_call(void *calls, const fsmbot_diagnostic *diagnostic) {
    (void)diagnostic;
    ++*(int *)calls;
}

TEST(an_arena_and_a_log_each_get_their_own_data) {
    static max_align_t block[1024];
    fsmbot_arena arena = {block, sizeof block, 0, 0};
    int calls = 0;
    fsmbot_env env = fsmbot_arena_env(&arena);
    env.log = count_call;
    env.log_data = &calls;
    const fsmbot_rpn_config config = {.size = sizeof config, .heap_bytes = 256, .spare_names = 1};
    fsmbot_rpn *rpn;
    ASSERT_OK(fsmbot_rpn_new(&config, &env, &rpn, NULL));
    ASSERT_OK(fsmbot_store_set(fsmbot_rpn_store(rpn), "one", fsmbot_number(1)));
    ck_assert_int_eq(fsmbot_store_set(fsmbot_rpn_store(rpn), "two", fsmbot_number(2)),
                     FSMBOT_E_LIMIT);
    ck_assert_int_eq(fsmbot_rpn_compile(rpn, (const char *const[]){"add"}, 1, NULL),
                     FSMBOT_E_INPUT);
    ck_assert_int_eq(calls, 1);
    fsmbot_rpn_free(rpn);
}

TEST(a_struct_of_an_earlier_release_serves_and_one_of_a_later_only_if_it_asks_nothing_new) {
    struct {
        fsmbot_rpn_config config;
        int64_t added;
    } later = {{.size = sizeof later}, 1};
    const size_t earlier = sizeof earlier;
    fsmbot_diagnostic error;
    fsmbot_rpn *rpn;
    ck_assert_int_eq(fsmbot_rpn_new(&later.config, NULL, &rpn, &error), FSMBOT_E_ARGUMENT);
    ASSERT_HAS(error.text, "a later release's field");
    later.added = 0;
    ASSERT_OK(fsmbot_rpn_new(&later.config, NULL, &rpn, &error));
    fsmbot_rpn_free(rpn);
    ASSERT_OK(fsmbot_rpn_new((const void *)&earlier, NULL, &rpn, &error));
    fsmbot_rpn_free(rpn);
}

TEST(half_a_grid_is_refused) {
    const fsmbot_radar_map_config config = {.size = sizeof config, .grid = {.origin = {1, 2}}};
    fsmbot_radar_map *map;
    ck_assert_int_eq(fsmbot_radar_map_new(&config, NULL, &map, NULL), FSMBOT_E_ARGUMENT);
}

TEST(the_headers_and_the_library_have_one_version) {
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", FSMBOT_VERSION_MAJOR, FSMBOT_VERSION_MINOR,
             FSMBOT_VERSION_PATCH);
    ck_assert_str_eq(fsmbot_version(), version);
}
