// Load, then run: with no robot, and on a simulated one. An input is a bundle.
#include "base/pattern.h"
#include "fuzz.h"

#include <fsmbot/tree.h>

enum { STEPS = 24 };

static const fsmbot_range_sensor sonar = {.half_angle = 0.26, .reach = 2, .on_head = true};

#define BODY                                                                                       \
    .size = sizeof(fsmbot_robot), .radius = 0.1, .track = 0.15, .max_speed = 0.4,                  \
    .sensors = &sonar, .sensor_count = 1, .head_limit = 1.5

static testbed open_testbed_for(const fsmbot_robot *robot) {
    static const fsmbot_obstacle obstacles[] = {{.centre = {0.6, 0}, .radius = 0.1, .label = "A"},
                                                {{0, 0.4}, .half_width = 1, .half_height = 0.1}};
    static const fsmbot_floor_plan room = {obstacles, 2};
    static const fsmbot_floor_mark tape = {{-1, 0}, {0.3, 0}, 0.019, 0.1};
    static const fsmbot_home home = {
        .size = sizeof home, .idle_life_ms = 60000, .has_charger = true, .charger = {-0.4, 0}};
    static const fsmbot_radar_map_config map = {.size = sizeof map,
                                                .grid = {24, 24, 0.1, {-1.2, -1.2}}};
    const fsmbot_sim_config world = {.size = sizeof world,
                                     .robot = robot,
                                     .parts = FSMBOT_SIM_BUMPERS | FSMBOT_SIM_CAMERA |
                                              FSMBOT_SIM_LINE_SENSOR,
                                     .floor_plans = &room,
                                     .floor_plan_count = 1,
                                     .floor_marks = &tape,
                                     .floor_mark_count = 1,
                                     .interval_ms = 250,
                                     .home = &home};
    fsmbot_sim *sim;
    PROMISE(fsmbot_sim_new(&world, NULL, &sim, NULL) == FSMBOT_OK);
    return (testbed){sim,
                     {.size = sizeof(fsmbot_run_config),
                      .robot = robot,
                      .hal = fsmbot_sim_hal(sim),
                      .host = sim,
                      .map = &map,
                      .plan_slice = 2000,
                      .plan_nodes = 256,
                      .heap_bytes = 2048}};
}

testbed open_testbed(void) {
    static const fsmbot_robot robot = {BODY};
    return open_testbed_for(&robot);
}

// By default SLAM takes more memory than the fuzzer gives.
testbed open_testbed_with_lidar(void) {
    static const fsmbot_scanner scanner = {.field_of_view = 6, .reach = 2, .rate = 4, .beams = 40};
    static const fsmbot_robot robot = {BODY, .scanners = &scanner, .scanner_count = 1};
    testbed bed = open_testbed_for(&robot);
    bed.config.slam_bytes = 256 << 10;
    return bed;
}

void step_run(fsmbot_run *run, int64_t from_ms, int steps) {
    const fsmbot_command *command = fsmbot_run_report(run)->command;
    const long allocations = fuzz_allocations;
    for (int64_t step = 0; step < steps && !fsmbot_run_error(run); step++) {
        const fsmbot_status status = fsmbot_run_step(run, from_ms + step * 250);
        const double sum = command->heading + command->speed + command->left + command->right +
                           command->head_angle;
        PROMISE(sum > -1e9 && sum < 1e9);
        PROMISE(status == FSMBOT_OK || command->drive == FSMBOT_DRIVE_STOP);
        if (status < 0)
            succeeded(status, fsmbot_run_error(run));
    }
    PROMISE(fuzz_allocations == allocations);
}

void drive(const fsmbot_behaviour *behaviour, const fsmbot_run_config *config, int steps) {
    fsmbot_diagnostic error;
    fsmbot_run *run;
    if (!succeeded(fsmbot_run_new(behaviour, config, &fuzz_env, &run, &error), &error))
        return;
    step_run(run, 0, steps);
    fsmbot_run_free(run);
}

static void send_signals(const fsmbot_behaviour *behaviour) {
    fsmbot_transition_info transition = FSMBOT_INIT(fsmbot_transition_info);
    fsmbot_fsm *fsm;
    if (fsmbot_fsm_new(behaviour, NULL, &fuzz_env, &fsm, NULL) != FSMBOT_OK)
        return;
    for (size_t i = 0; i < STEPS && fsmbot_behaviour_transition(behaviour, i / 2, &transition);
         i++) {
        const int32_t signal = fsmbot_fsm_signal(fsm, transition.pattern);
        const int64_t now_ms = (int64_t)(i * i * i) * 1000;
        const fsmbot_status status = i % 3 && signal >= 0 ? fsmbot_fsm_send(fsm, signal, now_ms)
                                                          : fsmbot_fsm_step(fsm, now_ms);
        PROMISE((status < 0) == (fsmbot_fsm_error(fsm) != NULL) && fsmbot_fsm_state(fsm));
    }
    fsmbot_fsm_free(fsm);
}

static void tick(const fsmbot_behaviour *behaviour) {
    fsmbot_tree *tree;
    if (fsmbot_tree_new(behaviour, NULL, &fuzz_env, &tree, NULL) != FSMBOT_OK)
        return;
    for (int64_t i = 0; i < 8; i++) {
        const fsmbot_status status =
            i == 5 ? fsmbot_tree_halt(tree) : fsmbot_tree_tick(tree, i * i * i * 100);
        PROMISE((status < 0) == (fsmbot_tree_error(tree) != NULL));
    }
    fsmbot_tree_free(tree);
}

static void load_then_run(const char *data, size_t size) {
    bundle b;
    if (!bundle_parse(&b, data, size))
        return;
    fsmbot_load_options options = bundle_options(&b, &fuzz_env);
    fsmbot_diagnostic error;
    fsmbot_behaviour *behaviour;
    options.stub_unknown = data[0] != '=';
    if (!succeeded(fsmbot_behaviour_load(b.files[0].name, &options, &behaviour, &error), &error))
        return;
    send_signals(behaviour);
    tick(behaviour);
    const testbed bed = open_testbed();
    drive(behaviour, &bed.config, STEPS);
    fsmbot_sim_free(bed.sim);
    fsmbot_behaviour_free(behaviour);
}

void fuzz_machines(const char *data, size_t size) {
    if (data[0] == '=')
        load_then_run(data, size);
    else if (fsb_pattern_match(data, "frontBlocked", true) == FSMBOT_OK)
        PROMISE(fsb_pattern_match(data, "frontBlocked", false) == FSMBOT_OK);
}

// The same code, from other seeds.
void fuzz_trees(const char *data, size_t size) {
    load_then_run(data, size);
}
