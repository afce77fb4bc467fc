#include "test.h"

#include <fsmbot/objective.h>
#include <fsmbot/record.h>
#include <stdio.h>

enum { STEP_MS = 100 };

static int halts;

static int32_t step_roll(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_drive_wheels(context, 0.2, 0.2);
    return fsmbot_context_number(context, 0) < 0 ? fsmbot_context_fail(context, "it was told to")
                                                 : FSMBOT_RUNNING;
}

static void halt_roll(fsmbot_context *context, void *state) {
    (void)context, (void)state;
    halts++;
}

static const fsmbot_port mood = {"mood", FSMBOT_NUMBER, FSMBOT_PORT_IN, NULL, 0, 0};
static const fsmbot_action roll = {.size = sizeof roll,
                                   .name = "Roll",
                                   .kind = FSMBOT_KIND_LEAF,
                                   .ports = &mood,
                                   .port_count = 1,
                                   .needs = FSMBOT_NEEDS_ROBOT,
                                   .state_size = 1, // With no `persist`.
                                   .step = step_roll,
                                   .halt = halt_roll};

static const fsmbot_action *const actions[] = {&roll, NULL};

// A robot that knows its place only by its wheels.
typedef struct rig {
    spy spy;
    double speed, travel;
    uint32_t epoch;
    bool is_deaf, is_silent;
    int64_t now_ms;
    char folder[256];
    const char *libraries[2];
    fsmbot_executive *executive;
    const fsmbot_objective *objective;
    fsmbot_diagnostic error;
} rig;

static fsmbot_status drive_wheels(void *host, double left, double right) {
    if (((rig *)host)->is_deaf)
        return FSMBOT_E_ROBOT;
    ((rig *)host)->speed = (left + right) / 2;
    return FSMBOT_OK;
}

static fsmbot_status read_wheels(void *host, fsmbot_odometry *odometry) {
    odometry->left = odometry->right = ((rig *)host)->travel;
    odometry->epoch = ((rig *)host)->epoch;
    return ((rig *)host)->is_silent ? FSMBOT_PENDING : FSMBOT_OK;
}

static fsmbot_status open_rig(rig *r, long failing_allocation) {
    static const fsmbot_robot robot = {
        .size = sizeof robot, .radius = 0.1, .track = 0.15, .max_speed = 0.3};
    static const fsmbot_hal hal = {
        .size = sizeof hal, .drive_wheels = drive_wheels, .read_wheels = read_wheels};
    *r = (rig){.libraries = {r->folder}};
    halts = 0;
    spy_init(&r->spy);
    r->spy.failing_allocation = failing_allocation;
    snprintf(r->folder, sizeof r->folder, "%s", scratch_path(""));
    write_scratch_text("go.xml", "<root BTCPP_format='4' main_tree_to_execute='Go On'>"
                                 "<BehaviorTree ID='Go On'><Roll mood='{mood}'/></BehaviorTree>"
                                 "<BehaviorTree ID='Part'><AlwaysSuccess/></BehaviorTree></root>");
    write_scratch_text("rest.xml", "<root BTCPP_format='4'><BehaviorTree ID='Rest'>"
                                   "<Sleep msec='300'/></BehaviorTree></root>");
    const fsmbot_load_options options = {
        .size = sizeof options, .env = &r->spy.env, .actions = actions, .libraries = r->libraries};
    const fsmbot_run_config config = {
        .size = sizeof config, .robot = &robot, .hal = &hal, .host = r};
    const fsmbot_status status = fsmbot_executive_new(&options, &config, &r->executive, &r->error);
    r->objective = fsmbot_executive_objective(r->executive);
    return status;
}

static void close_rig(rig *r) {
    fsmbot_executive_free(r->executive);
    ck_assert_int_eq(r->spy.live_blocks, 0);
    ck_assert_double_eq(r->speed, 0);
}

static fsmbot_status go(rig *r, const char *mood_text) {
    return fsmbot_executive_load(r->executive, "Go On", &(fsmbot_override){NULL, "mood", mood_text},
                                 1, &r->error);
}

static fsmbot_status load(rig *r, const char *name) {
    return fsmbot_executive_load(r->executive, name, NULL, 0, &r->error);
}

static void step(rig *r, int count) {
    for (int i = 0; i < count; i++, r->now_ms += STEP_MS) {
        r->travel += r->speed * STEP_MS / 1000;
        fsmbot_executive_step(r->executive, r->now_ms);
    }
}

static void roll_20_cm(rig *r) {
    ASSERT_OK(go(r, "1"));
    step(r, 11);
}

TEST(an_objective_is_timed_from_its_own_first_step) {
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    step(&r, 50);
    ck_assert_int_eq(r.objective->outcome, FSMBOT_IDLE);
    ASSERT_OK(load(&r, "Rest"));
    step(&r, 3);
    ck_assert_int_eq(r.objective->outcome, FSMBOT_RUNNING);
    step(&r, 10);
    ck_assert_int_eq(r.objective->outcome, FSMBOT_SUCCESS);
    ck_assert_int_eq(r.objective->elapsed_ms, 300);
    ck_assert_int_eq(fsmbot_executive_cancel(r.executive), FSMBOT_NOT_FOUND);
    close_rig(&r);
}

TEST(cancelling_halts_once_and_stops_the_motors_without_allocating) {
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    ASSERT_OK(go(&r, "1"));
    const long allocations = r.spy.allocations;
    step(&r, 3);
    ck_assert_int_eq(load(&r, "Rest"), FSMBOT_PENDING);
    ck_assert_double_gt(r.speed, 0);
    ASSERT_OK(fsmbot_executive_cancel(r.executive));
    ck_assert_double_eq(r.speed, 0);
    step(&r, 3);
    ck_assert_int_eq(r.objective->outcome, FSMBOT_CANCELLED);
    ck_assert_int_eq(r.spy.allocations, allocations);
    close_rig(&r);
    ck_assert_int_eq(halts, 1);
}

TEST(the_pose_and_the_map_pass_to_the_next_objective) {
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    roll_20_cm(&r);
    fsmbot_radar_map_set_cell(fsmbot_run_map(r.objective->run), 3, 4, FSMBOT_CELL_HINDERED);
    ASSERT_OK(fsmbot_executive_cancel(r.executive));
    for (int64_t id = 2; id <= 3; id++) {
        ASSERT_OK(load(&r, "Rest"));
        step(&r, 5);
        ck_assert_int_eq(r.objective->id, id);
        ASSERT_NEAR(fsmbot_run_report(r.objective->run)->senses->pose.x, 0.2, 1e-9);
        ck_assert_int_eq(fsmbot_radar_map_cell(fsmbot_run_map(r.objective->run), 3, 4),
                         FSMBOT_CELL_HINDERED);
    }
    close_rig(&r);
}

TEST(what_befalls_the_robot_between_objectives_is_noticed) {
    for (uint32_t reboots = 0; reboots <= 1; reboots++) {
        rig r;
        ASSERT_OK(open_rig(&r, 0));
        roll_20_cm(&r);
        fsmbot_radar_map *map = fsmbot_run_map(r.objective->run);
        const fsmbot_point corner = fsmbot_radar_map_grid(map)->origin;
        ASSERT_OK(fsmbot_radar_map_add_footprint(map, corner, 1, 0));
        ASSERT_OK(fsmbot_executive_cancel(r.executive));
        r.travel += 0.05;
        r.epoch += reboots;
        ASSERT_OK(load(&r, "Rest"));
        step(&r, 1);
        ASSERT_NEAR(fsmbot_run_report(r.objective->run)->senses->pose.x, reboots ? 0 : 0.25, 1e-9);
        ck_assert_int_eq(fsmbot_radar_map_cell(fsmbot_run_map(r.objective->run), 3, 4),
                         reboots ? FSMBOT_CELL_UNKNOWN : FSMBOT_CELL_EMPTY);
        close_rig(&r);
    }
}

TEST(a_robot_that_has_never_given_a_pose_may_begin_with_a_new_clock) {
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    r.is_silent = true;
    ASSERT_OK(load(&r, "Rest"));
    ck_assert_int_eq(fsmbot_executive_step(r.executive, 5000), FSMBOT_PENDING);
    ASSERT_OK(fsmbot_executive_cancel(r.executive));
    r.is_silent = false;
    ASSERT_OK(load(&r, "Rest"));
    step(&r, 5);
    ck_assert_int_eq(r.objective->outcome, FSMBOT_SUCCESS);
    close_rig(&r);
}

TEST(a_clock_that_begins_again_ends_only_one_objective) {
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    roll_20_cm(&r);
    r.now_ms = 0;
    step(&r, 1);
    ck_assert_str_eq(r.objective->error.code, "bad-time");
    ASSERT_OK(load(&r, "Rest"));
    step(&r, 5);
    ck_assert_int_eq(r.objective->outcome, FSMBOT_SUCCESS);
    ASSERT_NEAR(fsmbot_run_report(r.objective->run)->senses->pose.x, r.travel, 1e-9);
    close_rig(&r);
}

TEST(a_later_objective_replays) {
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    const fsmbot_recorder_config config = {
        .size = sizeof config,
        .path = scratch_path("later.mcap"),
        .agent = write_scratch_text(
            "away.xml",
            "<root BTCPP_format='4'><BehaviorTree ID='Away'>"
            "<Sequence><MoveTo x='1' y='1'/><Roll mood='1'/></Sequence></BehaviorTree></root>"),
        .load = &(fsmbot_load_options){.size = sizeof(fsmbot_load_options), .actions = actions}};
    fsmbot_replay_result result = FSMBOT_INIT(fsmbot_replay_result);
    fsmbot_recorder *recorder;
    fsmbot_recording *recording;
    roll_20_cm(&r);
    ASSERT_OK(fsmbot_executive_cancel(r.executive));
    ASSERT_OK(load(&r, "Away"));
    ASSERT_OK(fsmbot_recorder_new(r.objective->run, &config, NULL, &recorder, NULL));
    step(&r, 5);
    ASSERT_OK(fsmbot_recorder_close(recorder, NULL));
    ASSERT_OK(fsmbot_recording_load(config.path, NULL, &recording, NULL));
    ASSERT_OK(fsmbot_recording_replay(recording, NULL, &result, NULL));
    ck_assert(!result.differs &&
              result.trace_hash == fsmbot_run_report(r.objective->run)->trace_hash);
    fsmbot_recording_free(recording);
    close_rig(&r);
}

TEST(a_stop_that_is_lost_in_a_cancel_is_told_and_repeated) {
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    ASSERT_OK(go(&r, "1"));
    step(&r, 3);
    r.is_deaf = true;
    ck_assert_int_eq(fsmbot_executive_cancel(r.executive), FSMBOT_E_ROBOT);
    ck_assert_double_gt(r.speed, 0);
    r.is_deaf = false;
    step(&r, 1);
    ck_assert_double_eq(r.speed, 0);
    close_rig(&r);
}

TEST(a_refused_request_starts_nothing_and_keeps_the_latest) {
    const fsmbot_override overrides[] = {{NULL, "mood", "1"}, {NULL, "mode", "1"}};
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    ASSERT_OK(load(&r, "Rest"));
    step(&r, 5);
    ck_assert_int_eq(fsmbot_executive_load(r.executive, "Go On", overrides, 2, &r.error),
                     FSMBOT_E_INPUT);
    ASSERT_HAS(r.error.text, "'mode'");
    ck_assert_int_eq(go(&r, "glad"), FSMBOT_E_INPUT);
    ck_assert_int_eq(load(&r, "Go Om"), FSMBOT_NOT_FOUND);
    ASSERT_HAS(r.error.text, "did you mean 'Go On'?");
    ck_assert_int_eq(load(&r, "Part"), FSMBOT_NOT_FOUND);
    ck_assert_str_eq(r.error.code, "not-runnable");
    ck_assert_int_eq(load(&r, NULL), FSMBOT_E_ARGUMENT);
    step(&r, 5);
    ck_assert_str_eq(r.objective->name, "Rest");
    ck_assert_int_eq(r.objective->outcome, FSMBOT_SUCCESS);
    ck_assert_double_eq(r.travel, 0);
    close_rig(&r);
}

TEST(a_fault_ends_only_its_objective) {
    rig r;
    ASSERT_OK(open_rig(&r, 0));
    ASSERT_OK(go(&r, "-1"));
    step(&r, 2);
    ck_assert_int_eq(r.objective->outcome, FSMBOT_FAULTED);
    ASSERT_HAS(r.objective->error.text, "it was told to");
    ck_assert_double_eq(r.speed, 0);
    ASSERT_OK(go(&r, "1"));
    step(&r, 2);
    ck_assert_double_gt(r.speed, 0);
    close_rig(&r);
}

TEST(no_failed_allocation_leaks) {
    for (long failing = 1, made = 1; failing <= made; failing++) {
        rig r;
        fsmbot_status status = open_rig(&r, failing);
        status = status == FSMBOT_OK ? go(&r, "1") : status;
        REQUIRE(status == FSMBOT_OK || status == FSMBOT_E_MEMORY, "%ld: %s", failing, r.error.text);
        made = r.spy.allocations + (status != FSMBOT_OK);
        close_rig(&r);
    }
}
