// A recording stands in for the host's actions, whose code a replay never calls.
#include "rig.h"

#include <stdio.h>

// What they do depends on this, which a replay cannot know.
static uint64_t whim;
static int calls, live_handles;

static double fancy(double low, double high) {
    calls++;
    return random_between(&whim, low, high);
}

static void retain(void *data, const void *item) {
    (void)data;
    (void)item;
    calls++;
    live_handles++;
}

static void release(void *data, const void *item) {
    (void)data;
    (void)item;
    calls++;
    live_handles--;
}

static const fsmbot_type handle_type = {sizeof handle_type, FSMBOT_FIRST_HOST_TYPE,
                                        "handle",           sizeof(void *),
                                        .retain = retain,   .release = release};

enum { LIMIT, GOAL, PAUSE, HANDLE, BIAS };

static const fsmbot_port meddle_ports[] = {
    [LIMIT] = {"limit", FSMBOT_NUMBER, FSMBOT_PORT_IN, "0.3", 0, 0},
    [GOAL] = {"goal", FSMBOT_POINT, FSMBOT_PORT_OUT, NULL, 0, 0},
    [PAUSE] = {"pause", FSMBOT_NUMBER, FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER, NULL, 0, 0},
    [HANDLE] = {"handle", FSMBOT_FIRST_HOST_TYPE, FSMBOT_PORT_OUT, NULL, 0, 0},
    [BIAS] = {"bias", FSMBOT_NUMBER, FSMBOT_PORT_IN, NULL, 0, 0}};

static int32_t meddle(fsmbot_context *context, void *state) {
    const fsmbot_point near = {fancy(-1.5, 1.5), fancy(-1.5, 1.5)};
    double battery;
    switch ((int)fancy(0, 9)) {
    case 0: fsmbot_context_drive(context, fancy(-3, 3), 0.2); break;
    case 1: fsmbot_context_drive_wheels(context, fancy(0, 0.3), fancy(0, 0.3)); break;
    case 2: fsmbot_context_stop(context); break;
    case 3: fsmbot_context_aim(context, fancy(-1, 1)); break;
    case 4:
        fsmbot_context_limit_speed(context, fancy(0, fsmbot_context_number(context, LIMIT)));
        break;
    case 5:
        fsmbot_context_correct_pose(context, (fsmbot_pose){0, 0, 1}, fancy(-0.1, 0.1), 0);
        break;
    case 6:
        ASSERT_OK(fsmbot_radar_map_add_label(fsmbot_context_map(context), "M", near,
                                             fsmbot_context_now(context)));
        break;
    case 7:
        if (fsmbot_context_read_signal(context, "battery", &battery))
            fsmbot_context_cue(context, "beep");
        break;
    default:
        fsmbot_context_plan(
            context, &(fsmbot_query){.size = sizeof(fsmbot_query), .goal = near, .radius = 0.3});
    }
    fsmbot_context_set(context, GOAL, fsmbot_point_value(near));
    fsmbot_context_set_number(context, PAUSE, (int)fancy(100, 900));
    fsmbot_context_set(context, HANDLE,
                       fsmbot_host_value(handle_type.id, (void *)&state, sizeof state));
    return fancy(0, 1) < 0.9 ? FSMBOT_RUNNING : FSMBOT_SUCCESS;
}

static void swerve(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_aim(context, fancy(-1, 1));
}

static void dispose(void *state) {
    (void)state;
    calls++;
}

static void derive_bias(fsmbot_draft *draft) {
    fsmbot_draft_set(draft, BIAS,
                     fsmbot_number(20 + 10 * fsmbot_draft_get(draft, LIMIT).as.number));
}

#define MEDDLER(action_name)                                                                       \
    .size = sizeof(fsmbot_action), .name = (action_name), .kind = FSMBOT_KIND_LEAF,                \
    .ports = meddle_ports, .port_count = COUNT(meddle_ports), .types = types, .step = meddle,      \
    .init = swerve, .enter = swerve, .halt = swerve, .dispose = dispose,                           \
    .needs = FSMBOT_NEEDS_PLANNER | FSMBOT_NEEDS_SIGNALS | FSMBOT_NEEDS_CUES

static const fsmbot_type *const types[] = {&handle_type, NULL};
static const fsmbot_action meddler = {MEDDLER("Meddle")};
static const fsmbot_action prepared = {MEDDLER("Prepared"), .prepare = derive_bias};

// Mostly stays with one child, and sometimes drops it for another.
static int32_t dither(fsmbot_context *context, void *state) {
    size_t *child = state;
    if (fancy(0, 1) < 0.05) {
        fsmbot_context_reset_child(context, *child);
        *child = (*child + 1) % fsmbot_context_child_count(context);
    }
    fsmbot_context_set_number(context, 0, (int)fancy(100, 900));
    if (fsmbot_context_tick_child(context, *child) != FSMBOT_RUNNING)
        *child = (*child + 1) % fsmbot_context_child_count(context);
    return FSMBOT_RUNNING;
}

static const fsmbot_action ditherer = {.size = sizeof ditherer,
                                       .name = "Dither",
                                       .kind = FSMBOT_KIND_CONTROL,
                                       .ports = &meddle_ports[PAUSE],
                                       .port_count = 1,
                                       .state_size = sizeof(size_t),
                                       .step = dither};

static int32_t give_up(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_power_off(context);
    return fsmbot_context_fail(context, "the gripper is jammed");
}

static const fsmbot_action quitter = {
    .size = sizeof quitter, .name = "GiveUp", .needs = FSMBOT_NEEDS_POWER_OFF, .step = give_up};

static const fsmbot_action *const actions[] = {&meddler, &prepared, &ditherer, &quitter, NULL};

static uint64_t record(rig *r, const char *name, const char *text, int steps) {
    rig_open(r, write_scratch_text(name, text), actions);
    rig_record(r);
    const long allocations = r->spy.allocations;
    rig_step(r, steps);
    ck_assert_int_eq(r->spy.allocations, allocations);
    const uint64_t trace_hash = rig_close(r);
    ck_assert_int_eq(live_handles, 0);
    calls = 0;
    return trace_hash;
}

static const char *machine(const char *class, const char *more) {
    static char text[1024];
    snprintf(
        text, sizeof text,
        "flow:\n"
        "  entry: own\n"
        "  states:\n"
        "    own: {class: %s, timeout: 1500, %s transitions: {'.*': {to: go}}}\n"
        "    go:\n"
        "      class: MoveTo\n"
        "      onEntry: [go.target, own.goal, get, put, go.timeout, own.pause, get, 1, mul, put, "
        "go.speed, own.bias, get, put]\n"
        "      transitions: {'.*': {to: seek}}\n"
        "    seek: {class: SearchLabel, distance: 0.8, drive: true, timeout: 9000, "
        "transitions: {'.*': {to: "
        "own}}}\n",
        class, more);
    return text;
}

TEST(all_that_a_state_does_through_its_context) {
    for (int seed = 1; seed <= 4; seed++) {
        rig r;
        whim = (uint64_t)seed;
        const uint64_t trace_hash = record(&r, "own.yml", machine("Prepared", ""), 1000);
        assert_replays_to(r.path, trace_hash);
        ck_assert_int_eq(calls, 0);
    }
}

TEST(a_behaviour_that_the_host_gives_has_none_of_its_code_called) {
    rig r;
    const char *text = machine("Meddle", "bias: 20,");
    const uint64_t trace_hash = record(&r, "own.yml", text, 400);
    fsmbot_behaviour *behaviour = must_load(text, actions);
    const fsmbot_replay_config config = {.size = sizeof config, .behaviour = behaviour};
    ck_assert_uint_eq(must_replay(r.path, &config).trace_hash, trace_hash);
    ck_assert_int_eq(calls, 0);
    fsmbot_behaviour_free(behaviour);
}

TEST(an_edit_that_asks_the_host_something_else_is_a_difference) {
    rig r;
    record(&r, "own.yml", machine("Meddle", "bias: 20,"), 50);
    fsmbot_replay_result result =
        replay_edited(r.path, "edit.yml", machine("Meddle", "bias: 20, limit: 0.2,"));
    ck_assert(result.differs);
    ASSERT_HAS(result.recorded, "enters 'own'");
    ASSERT_HAS(result.replayed, "enters 'own' with other values in its ports");
    ck_assert(
        !replay_edited(r.path, "edit.yml", machine("Meddle", "bias: 20, limit: 0.3,")).differs);

    // The recording knows also the actions that its behaviour did not use.
    result = replay_edited(r.path, "edit.yml", machine("Prepared", "bias: 20,"));
    ck_assert(result.differs);
    ck_assert_int_le(result.steps, 2);
}

TEST(an_action_that_fails_the_run) {
    rig r;
    rig_open(&r, write_scratch_text("quit.yml", "flow: {entry: a, states: {a: {class: GiveUp}}}"),
             actions);
    rig_record(&r);
    while (fsmbot_run_step(r.run, r.now_ms) >= 0)
        r.now_ms += 100;
    assert_replays_to(r.path, rig_close(&r));
    const fsmbot_replay_result result =
        replay_edited(r.path, "edit.yml", "flow: {entry: a, states: {a: {class: Passive}}}");
    ASSERT_HAS(result.recorded, "steps 'a'; stands still; fails");
    ck_assert_str_eq(result.replayed, "in 'a'; stands still");
}

#ifdef HAS_XML
static const char *tree(const char *last_child) {
    static char text[1024];
    snprintf(text, sizeof text,
             "<root BTCPP_format='4'><BehaviorTree ID='Own'><Dither pause='{outer}'>"
             "<Sequence><Meddle pause='{pause}' handle='{held}'/><Sleep msec='{pause}'/></Sequence>"
             "<Dither name='inner'><Meddle name='second'/><Sleep msec='{outer}'/></Dither>"
             "%s</Dither></BehaviorTree></root>",
             last_child);
    return text;
}

TEST(controls_of_the_hosts_with_children_of_both_kinds) {
    rig r;
    whim = 7;
    const uint64_t trace_hash = record(&r, "own.xml", tree("<AlwaysSuccess/>"), 1500);
    assert_replays_to(r.path, trace_hash);
    const fsmbot_replay_result result = replay_edited(r.path, "edit.xml", tree("<AlwaysFailure/>"));
    ASSERT_HAS(result.recorded, "that child gives success");
    ASSERT_HAS(result.replayed, "a child of 'Dither' gives failure");
    ck_assert_int_eq(calls, 0);
}
#endif
