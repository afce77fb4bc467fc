// A robot of one's own with a state of its own, in a machine built from C. It wanders a simulated
// room, steering away from what its three sonars hear, and rests now and then.
#include <fsmbot/fsmbot.h>
#include <stdio.h>

enum { AHEAD, LEFT, RIGHT };

static const fsmbot_range_sensor sonars[] = {
    [AHEAD] = {.mount = {0.10, 0, 0}, .half_angle = 0.3, .reach = 2},
    [LEFT] = {.mount = {0.08, 0.06, 0.65}, .half_angle = 0.3, .reach = 2},
    [RIGHT] = {.mount = {0.08, -0.06, -0.65}, .half_angle = 0.3, .reach = 2},
};

static const fsmbot_robot robot = {.size = sizeof robot,
                                   .radius = 0.12,
                                   .track = 0.2,
                                   .max_speed = 0.3,
                                   .sensors = sonars,
                                   .sensor_count = 3};

enum { KEEP_AWAY, TURNS };
static const fsmbot_port wander_ports[] = {
    [KEEP_AWAY] = {"keepAway", FSMBOT_NUMBER, FSMBOT_PORT_IN, "0.4", 0.1, 2},
    [TURNS] = {"turns", FSMBOT_NUMBER, FSMBOT_PORT_OUT, "0", 0, 0},
};

enum { STUCK };
static const fsmbot_signal wander_signals[] = {[STUCK] = {"stuck", FSMBOT_SIGNAL_FAILURE}};

typedef struct wander_state {
    double spin; // Once it turns it keeps to one side, or a corner would hold it for ever.
} wander_state;

static double range(const fsmbot_senses *senses, int sonar) {
    const double distance = senses->echoes[sonar].beam.distance;
    return distance > 0 ? distance : sonars[sonar].reach;
}

static int32_t wander(fsmbot_context *context, void *state) {
    wander_state *self = state;
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const double limit = fsmbot_context_number(context, KEEP_AWAY);
    if (senses->contacts)
        return STUCK;
    if (range(senses, AHEAD) > limit && range(senses, LEFT) > limit &&
        range(senses, RIGHT) > limit) {
        self->spin = 0;
        fsmbot_context_drive_wheels(context, 0.25, 0.25);
        return FSMBOT_RUNNING;
    }
    if (self->spin == 0) {
        self->spin = range(senses, LEFT) > range(senses, RIGHT) ? 0.1 : -0.1;
        fsmbot_context_set(context, TURNS,
                           fsmbot_number(fsmbot_context_number(context, TURNS) + 1));
    }
    fsmbot_context_drive_wheels(context, -self->spin, self->spin);
    return FSMBOT_RUNNING;
}

static const fsmbot_action wander_action = {.size = sizeof wander_action,
                                            .name = "Wander",
                                            .ports = wander_ports,
                                            .port_count = 2,
                                            .signals = wander_signals,
                                            .signal_count = 1,
                                            .state_size = sizeof(wander_state),
                                            .needs = FSMBOT_NEEDS_RANGE,
                                            .step = wander};

// To use it from a file, as `class: Wander`, put the action in fsmbot_load_options instead.
static fsmbot_status build(fsmbot_behaviour **behaviour, fsmbot_diagnostic *error) {
    fsmbot_builder *b;
    if (fsmbot_builder_new(NULL, NULL, &b, NULL) != FSMBOT_OK)
        return FSMBOT_E_MEMORY;
    fsmbot_builder_add_actions(b, (const fsmbot_action *const[]){&wander_action, NULL});
    fsmbot_builder_add_actions(b, fsmbot_builtin_actions());
    fsmbot_builder_begin(b, "StateMachine", "");
    fsmbot_builder_set(b, "entry", fsmbot_text("wander"));

    fsmbot_builder_begin(b, "Wander", "wander");
    fsmbot_builder_set(b, "timeout", fsmbot_number(60000));
    fsmbot_builder_transition(b, "timeout", "rest");
    fsmbot_builder_transition(b, "stuck", "backOff");
    fsmbot_builder_end(b);

    fsmbot_builder_begin(b, "Halt", "rest");
    fsmbot_builder_program(b, FSMBOT_ON_ENTRY, "rest.timeout wander.turns get 100 mul put");
    fsmbot_builder_transition(b, "timeout", "wander");
    fsmbot_builder_transition(b, ".*[bB]locked", "backOff");
    fsmbot_builder_end(b);

    fsmbot_builder_begin(b, "Avoiding", "backOff");
    fsmbot_builder_transition(b, "completed|blocked", "wander");
    fsmbot_builder_end(b);

    fsmbot_builder_end(b);
    return fsmbot_builder_finish(b, behaviour, error);
}

static fsmbot_status wander_for_ten_minutes(fsmbot_run *run, const fsmbot_sim *sim,
                                            fsmbot_diagnostic *error) {
    for (int64_t now_ms = 0; now_ms <= 600000; now_ms += 100)
        if (fsmbot_run_step(run, now_ms) < 0) {
            *error = *fsmbot_run_error(run);
            return FSMBOT_E_BEHAVIOUR;
        }
    printf("Drove %.0f m, turned away %.0f times, bumped %d times.\n",
           fsmbot_sim_truth(sim)->distance,
           fsmbot_store_get(fsmbot_run_store(run), "wander.turns").as.number,
           (int)fsmbot_sim_truth(sim)->contacts);
    return FSMBOT_OK;
}

int main(void) {
    const fsmbot_sim_config room = {
        .size = sizeof room, .robot = &robot, .random_obstacles = 10, .range_noise = 0.02};
    fsmbot_diagnostic error = {.text = "out of memory"};
    fsmbot_behaviour *behaviour = NULL;
    fsmbot_sim *sim = NULL;
    fsmbot_run *run = NULL;
    fsmbot_status status = build(&behaviour, &error);
    if (status == FSMBOT_OK)
        status = fsmbot_sim_new(&room, NULL, &sim, &error);
    // On the real robot, your own vtable goes here.
    const fsmbot_run_config config = {
        .size = sizeof config, .robot = &robot, .hal = fsmbot_sim_hal(sim), .host = sim};
    if (status == FSMBOT_OK)
        status = fsmbot_run_new(behaviour, &config, NULL, &run, &error);
    if (status == FSMBOT_OK)
        status = wander_for_ten_minutes(run, sim, &error);
    if (status != FSMBOT_OK)
        fprintf(stderr, "%s\n", error.text);
    fsmbot_run_free(run);
    fsmbot_sim_free(sim);
    fsmbot_behaviour_free(behaviour);
    return status != FSMBOT_OK;
}
