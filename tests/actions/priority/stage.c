#include "stage.h"

#include <math.h>
#include <stdio.h>

stage on_stage;

static void note(const char *before, const char *name, const char *after) {
    const size_t length = strlen(on_stage.events);
    snprintf(on_stage.events + length, sizeof on_stage.events - length, "%s%s%s%s",
             length ? " " : "", before, name, after);
}

static const char *name_of(const fsmbot_context *context) {
    fsmbot_node_info node = FSMBOT_INIT(fsmbot_node_info);
    fsmbot_behaviour_node(on_stage.bench.behaviour, fsmbot_context_node(context), &node);
    return node.name;
}

static void enter(fsmbot_context *context, void *state) {
    (void)state;
    note("+", name_of(context), "");
}

static int32_t step(fsmbot_context *context, void *state) {
    if (++*(double *)state != fsmbot_context_number(context, 0))
        return FSMBOT_RUNNING;
    note("", name_of(context), ".");
    return fsmbot_context_get(context, 1).as.flag ? FSMBOT_FAILURE : FSMBOT_SUCCESS;
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    note("-", name_of(context), "");
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsmbot_archive_number(archive, "steps", state);
}

static const fsmbot_port ports[] = {{"steps", FSMBOT_NUMBER, FSMBOT_PORT_IN, "0", 0, 0},
                                    {"fails", FSMBOT_BOOL, FSMBOT_PORT_IN, "false", 0, 0}};

const fsmbot_action act_action = {.size = sizeof act_action,
                                  .name = "Act",
                                  .kind = FSMBOT_KIND_LEAF,
                                  .ports = ports,
                                  .port_count = COUNT(ports),
                                  .state_size = sizeof(double),
                                  .enter = enter,
                                  .step = step,
                                  .halt = halt,
                                  .persist = persist};

static fsmbot_status read_signal(void *host, const char *name, double *value) {
    (void)host;
    if (name[0] > 'd')
        return FSMBOT_NOT_FOUND;
    *value = (const double[]){on_stage.a, on_stage.b, on_stage.c, on_stage.d}[name[0] - 'a'];
    return isnan(*value) ? FSMBOT_PENDING : FSMBOT_OK;
}

static fsmbot_status cue(void *host, const char *name) {
    (void)host;
    note("!", name, "");
    return FSMBOT_OK;
}

void stage_start(const char *list) {
    static const fsmbot_radar_map_config map = {.size = sizeof map, .grid = {8, 8, 1, {-4, -4}}};
    on_stage = (stage){0};
    bench_init(&on_stage.bench);
    on_stage.bench.hal.read_range = NULL;
    on_stage.bench.hal.read_signal = read_signal;
    on_stage.bench.hal.cue = cue;
    on_stage.bench.config.map = &map;
    bench_start(&on_stage.bench, list, &act_action);
}

const char *stage_step(void) {
    on_stage.events[0] = '\0';
    REQUIRE(bench_try_step(&on_stage.bench) == FSMBOT_OK, "%s", on_stage.bench.spy.log);
    return on_stage.events;
}

void stage_free(void) {
    bench_free(&on_stage.bench);
}
