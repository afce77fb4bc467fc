#include "probe.h"

#include <stdio.h>

bench_robot bench;

static char events[256];
static const char *present_pulses = "";

static const char *name_of(size_t node) {
    fsmbot_node_info info = FSMBOT_INIT(fsmbot_node_info);
    return fsmbot_behaviour_node(bench.behaviour, node, &info) ? info.name : NULL;
}

static void note(const fsmbot_context *context, const char *mark) {
    const size_t used = strlen(events);
    snprintf(events + used, sizeof events - used, "%s%s%s", used ? " " : "", mark,
             name_of(fsmbot_context_node(context)));
}

enum { STEPS, FAILS, SPEED, HEAD };

static const fsmbot_port ports[] = {{"steps", FSMBOT_NUMBER, FSMBOT_PORT_IN, "1e9", 0, 0},
                                    {"fails", FSMBOT_BOOL, FSMBOT_PORT_IN, "false", 0, 0},
                                    {"speed", FSMBOT_NUMBER, FSMBOT_PORT_IN, NULL, 0, 0},
                                    {"head", FSMBOT_NUMBER, FSMBOT_PORT_IN, NULL, 0, 0}};

static void enter(fsmbot_context *context, void *state) {
    (void)state;
    note(context, "+");
    if (fsmbot_context_get(context, SPEED).type == FSMBOT_NUMBER)
        fsmbot_context_drive(context, 0, fsmbot_context_number(context, SPEED));
    if (fsmbot_context_get(context, HEAD).type == FSMBOT_NUMBER)
        fsmbot_context_aim(context, fsmbot_context_number(context, HEAD));
}

static int32_t step(fsmbot_context *context, void *state) {
    note(context, "");
    if (++*(int *)state < fsmbot_context_number(context, STEPS))
        return FSMBOT_RUNNING;
    return fsmbot_context_get(context, FAILS).as.flag ? FSMBOT_FAILURE : FSMBOT_SUCCESS;
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    note(context, "!");
    fsmbot_context_stop(context);
}

static void suspend(fsmbot_context *context, void *state) {
    (void)state;
    note(context, "<");
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)state;
    (void)away_ms;
    note(context, ">");
}

static int32_t step_pulse(fsmbot_context *context, void *state) {
    (void)state;
    return strstr(present_pulses, name_of(fsmbot_context_node(context))) ? FSMBOT_SUCCESS
                                                                         : FSMBOT_FAILURE;
}

static const fsmbot_action probe = {.size = sizeof probe,
                                    .name = "Probe",
                                    .kind = FSMBOT_KIND_LEAF,
                                    .ports = ports,
                                    .port_count = COUNT(ports),
                                    .state_size = sizeof(int),
                                    .needs = FSMBOT_NEEDS_ROBOT,
                                    .enter = enter,
                                    .step = step,
                                    .halt = halt,
                                    .suspend = suspend,
                                    .resume = resume};
static const fsmbot_action pulse = {
    .size = sizeof pulse, .name = "Pulse", .kind = FSMBOT_KIND_CONDITION, .step = step_pulse};
static const fsmbot_action *const actions[] = {&probe, &pulse, NULL};

static const char *document(const char *body) {
    static char text[4096];
    snprintf(text, sizeof text,
             "<root BTCPP_format='4'><BehaviorTree ID='Main'>%s</BehaviorTree></root>", body);
    return text;
}

fsmbot_behaviour *load_tree(const char *body) {
    return must_load(document(body), actions);
}

void start_tree(const char *body) {
    if (!bench.config.size)
        bench_init(&bench);
    bench.behaviour = load_tree(body);
    bench.now_ms = 0;
    ASSERT_OK(fsmbot_run_new(bench.behaviour, &bench.config, &bench.spy.env, &bench.run, NULL));
    bench.report = fsmbot_run_report(bench.run);
}

const char *error_of(const char *body) {
    static char line[768];
    const fsmbot_load_options options = {.size = sizeof options, .actions = actions};
    const char *text = document(body);
    fsmbot_behaviour *behaviour;
    fsmbot_diagnostic error;
    ck_assert_int_eq(
        fsmbot_behaviour_load_text(text, strlen(text), "test.xml", &options, &behaviour, &error),
        FSMBOT_E_INPUT);
    return fsmbot_diagnostic_format(&error, line, sizeof line);
}

const char *events_with(const char *pulses) {
    events[0] = '\0';
    present_pulses = pulses;
    bench_step(&bench);
    return events;
}

void take_steps(int count) {
    for (int i = 0; i < count; i++)
        events_with("");
}

void set_variable(const char *name, fsmbot_value value) {
    REQUIRE(fsmbot_store_set(fsmbot_run_store(bench.run), name, value) == FSMBOT_OK, "no room");
}

double number_of(const char *name) {
    REQUIRE(bench_value(&bench, name).type == FSMBOT_NUMBER, "'%s' is no number", name);
    return bench_value(&bench, name).as.number;
}

bool is_active(const char *name) {
    for (size_t node = 0; name_of(node); node++)
        if (strcmp(name_of(node), name) == 0)
            return fsmbot_run_is_active(bench.run, node);
    ck_abort_msg("there is no node '%s'", name);
}
