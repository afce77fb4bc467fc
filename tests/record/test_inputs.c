// Whatever the robot or the host gives a run, a replay gives it again.
#include "bench_robot.h"
#include "engine/behaviour.h"
#include "record/stubs.h"
#include "rig.h"

#include <math.h>

// Drives as variables, the map and the robot's senses say.
static const char follower[] = "flow:\n"
                               "  entry: plan\n"
                               "  states:\n"
                               "    plan:\n"
                               "      class: SearchLabelState\n"
                               "      drive: true\n"
                               "      distance: 0.8\n"
                               "      timeout: 3000\n"
                               "      onEntry: [plan.speed, wanted.name, get, get, put]\n"
                               "      transitions: {'.*': {to: plan}}\n";

static fsmbot_radar_map *furnish(fsmbot_run *run, int64_t time_ms) {
    fsmbot_radar_map *map = fsmbot_run_map(run);
    const fsmbot_beam beam = {{0, 0, 1}, 0.2, 3, 1};
    for (int32_t column = 55; column < 70; column++)
        fsmbot_radar_map_set_cell(map, column, 76, FSMBOT_CELL_HINDERED);
    ASSERT_OK(fsmbot_radar_map_add_label(map, "Z", (fsmbot_point){0.1, 2.9}, time_ms));
    ASSERT_OK(fsmbot_radar_map_add_beam(map, &beam, time_ms));
    ASSERT_OK(fsmbot_radar_map_add_contact(map, (fsmbot_pose){-0.8, 0.8, 2}, 0.1, 0.4, time_ms));
    ASSERT_OK(fsmbot_radar_map_add_footprint(map, (fsmbot_point){-0.5, 1.4}, 0.25, time_ms));
    fsmbot_radar_map_miss_labels(map, &(fsmbot_beam){{0.1, 2, PI / 2}, 0.2, 3, 0}, time_ms + 1);
    fsmbot_radar_map_age(map, time_ms);
    return map;
}

static void choose_speed(fsmbot_run *run, const char *name, double speed) {
    fsmbot_store *store = fsmbot_run_store(run);
    const fsmbot_value before = fsmbot_store_get(store, "wanted.name");
    if (before.type == FSMBOT_TEXT)
        ASSERT_OK(fsmbot_store_set(store, before.as.text, fsmbot_unset()));
    ASSERT_OK(fsmbot_store_set(store, name, fsmbot_number(speed)));
    ASSERT_OK(fsmbot_store_set(store, "wanted.name", fsmbot_text(name)));
}

static void open_follower(rig *r) {
    rig_open(r, write_scratch_text("follower.yml", follower), NULL);
    choose_speed(r->run, "slow", 10);
    furnish(r->run, 0);
}

TEST(the_map_and_the_variables_that_a_run_begins_with) {
    rig r;
    open_follower(&r);
    fsmbot_radar_map_clear(fsmbot_run_map(r.run), false);
    rig_step(&r, 200);
    const uint64_t without_cells = rig_close(&r);
    open_follower(&r);
    rig_record(&r);
    rig_step(&r, 200);
    ck_assert_uint_ne(r.report->trace_hash, without_cells);
    assert_replays_to(r.path, rig_close(&r));
}

TEST(what_the_host_does_between_steps) {
    rig r;
    open_follower(&r);
    rig_record(&r);
    for (int round = 0; round < 8; round++) {
        rig_step(&r, 33);
        choose_speed(r.run, round % 2 ? "slow" : "fast", 10 + 5 * round);
        fsmbot_radar_map_clear(fsmbot_run_map(r.run), round % 2);
        furnish(r.run, r.now_ms);
        fsmbot_run_stop(r.run);
    }
    const uint64_t trace_hash = rig_close(&r);
    assert_replays_to(r.path, trace_hash);
    ck_assert_uint_eq(replay_edited(r.path, "copy.yml", follower).trace_hash, trace_hash);
}

#ifdef HAS_XML
TEST(an_integer_that_no_double_holds) {
    rig r;
    rig_open(
        &r,
        write_scratch_text("count.xml",
                           "<root BTCPP_format='4'><BehaviorTree ID='Count'>"
                           "<ScriptCondition code='(count &amp; 1) == 1'/></BehaviorTree></root>"),
        NULL);
    rig_record(&r);
    ASSERT_OK(fsmbot_store_parse(fsmbot_run_store(r.run), NULL, "count", "9007199254740993", NULL));
    rig_step(&r, 3);
    ck_assert_int_eq(r.report->outcome, FSMBOT_SUCCESS);
    assert_replays_to(r.path, rig_close(&r));
}
#endif

TEST(a_recording_may_begin_and_end_in_the_middle_of_a_run) {
    rig whole, r;
    open_follower(&whole);
    rig_step(&whole, 200);
    const uint64_t unrecorded = rig_close(&whole);
    for (int before = 1; before < 60; before += 7) {
        open_follower(&r);
        rig_step(&r, before);
        rig_record(&r);
        rig_step(&r, 100);
        ASSERT_OK(fsmbot_recorder_close(r.recorder, NULL));
        r.recorder = NULL;
        assert_replays_to(r.path, r.report->trace_hash);
        rig_step(&r, 100 - before);
        ck_assert_uint_eq(rig_close(&r), unrecorded);
    }
}

TEST(a_snapshot_restored_under_a_recorder_ends_the_recording) {
    rig first, r;
    open_follower(&first);
    rig_step(&first, 5);
    fsmbot_snapshot_subject subject = {.size = sizeof subject, .run = first.run};
    ASSERT_OK(fsmbot_snapshot_save(&subject, scratch_path("saved"), NULL));
    rig_close(&first);
    open_follower(&r);
    rig_record(&r);
    subject.run = r.run;
    ASSERT_OK(fsmbot_snapshot_load(&subject, scratch_path("saved"), NULL));
    ck_assert_int_ge(fsmbot_run_step(r.run, 500), FSMBOT_OK);
    ASSERT_HAS(r.spy.log, "restore first, then record");
    ck_assert_int_eq(fsmbot_recorder_close(r.recorder, NULL), FSMBOT_E_ARGUMENT);
    r.recorder = NULL;
    rig_close(&r);
}

static const char wanderer[] =
    "flow:\n"
    "  entry: go\n"
    "  states:\n"
    "    go: {class: MoveTo, x: 3, y: 1, transitions: {'.*': {to: back}}}\n"
    "    back: {class: Avoiding, timeout: 500, transitions: {'.*': {to: go}}}\n";

// The behaviour came from text, so the replay is given it.
static void replay_on_the_bench(bench_robot *b, void (*upset)(bench_robot *b), fsmbot_status last) {
    const fsmbot_recorder_config config = {
        .size = sizeof config, .path = scratch_path("bench.mcap"), .overwrite = true};
    fsmbot_recorder *recorder;
    bench_start(b, wanderer, NULL);
    ASSERT_OK(fsmbot_recorder_new(b->run, &config, NULL, &recorder, NULL));
    for (int i = 0; i < 60; i++) {
        b->odometry.pose = (fsmbot_pose){0.01 * i, 0.003 * i, 0.01 * i};
        b->odometry.left = 0.01 * i;
        b->odometry.right = 0.011 * i;
        b->odometry.epoch = i > 40;
        b->range = i % 20 < 15 ? 1.5 : 0.16;
        b->contacts = i % 25 == 24 ? FSMBOT_FRONT_BUMPER : 0;
        b->sighting = (fsmbot_sighting){.name = "A", .bearing = 0.01};
        b->has_range = b->has_sighting = true;
        b->poll_status = i % 17 == 16 ? FSMBOT_PENDING : FSMBOT_OK;
        REQUIRE(bench_try_step(b) == b->poll_status, "%s", b->spy.log);
    }
    b->has_range = true;
    upset(b);
    ck_assert_int_eq(bench_try_step(b), last);
    ck_assert_int_eq(bench_try_step(b), last);
    ASSERT_OK(fsmbot_recorder_close(recorder, NULL));

    const fsmbot_replay_result result =
        must_replay(config.path, &(fsmbot_replay_config){.size = sizeof(fsmbot_replay_config),
                                                         .behaviour = b->behaviour});
    REQUIRE(!result.differs, "%s\n%s", result.recorded, result.replayed);
    ck_assert_uint_eq(result.trace_hash, b->report->trace_hash);
    ck_assert_int_eq(result.steps, b->report->steps);

    fsmbot_recording *recording = must_open(config.path);
    const fsmbot_frame *frame;
    ASSERT_OK(fsmbot_recording_seek(recording, INT64_MAX, &frame, NULL));
    ck_assert_int_eq(frame->status, last);
    ASSERT_HAS(frame->error, fsmbot_run_error(b->run)->text);
    fsmbot_diagnostic error;
    fsmbot_replay_result unused = FSMBOT_INIT(fsmbot_replay_result);
    ck_assert_int_eq(fsmbot_recording_replay(recording, NULL, &unused, &error), FSMBOT_E_INPUT);
    ck_assert_str_eq(error.code, "no-behaviour");
    fsmbot_recording_free(recording);
    bench_free(b);
}

static void break_motors(bench_robot *b) {
    b->drive_status = FSMBOT_E_ROBOT;
}

static void break_odometry(bench_robot *b) {
    b->odometry_status = FSMBOT_E_FILE;
}

static void give_nonsense(bench_robot *b) {
    b->range = NAN;
}

static void turn_the_clock_back(bench_robot *b) {
    b->now_ms -= 1000;
}

TEST(a_robot_that_falls_silent_reboots_and_fails) {
    void (*const upsets[])(bench_robot *) = {break_motors, break_odometry, give_nonsense,
                                             turn_the_clock_back};
    for (size_t i = 0; i < 2 * COUNT(upsets); i++) {
        bench_robot b;
        bench_init(&b);
        if (i % 2)
            bench_strip(&b);
        replay_on_the_bench(&b, upsets[i / 2],
                            upsets[i / 2] == turn_the_clock_back ? FSMBOT_E_ARGUMENT
                                                                 : FSMBOT_E_ROBOT);
    }
}

#define ENDS_WITH(type, field) (sizeof(type) - offsetof(type, field) <= 8)

// A new field needs a place in lib/record: hardware.c or run_hooks.c.
TEST(no_input_has_been_added_that_a_recording_lacks) {
    ck_assert(ENDS_WITH(fsmbot_hal, read_scan));
    ck_assert(ENDS_WITH(fsmbot_scan, scanner));
    ck_assert(ENDS_WITH(fsmbot_odometry, epoch));
    ck_assert(ENDS_WITH(fsmbot_range_reading, distance));
    ck_assert(ENDS_WITH(fsmbot_sighting, distance));
    ck_assert(ENDS_WITH(fsmbot_action, move));
}

// Otherwise a replay would repeat what the action did, and not find out what it would do.
TEST(none_of_the_librarys_actions_is_taken_for_the_hosts) {
    const char *paths[] = {
        "power/explorer.yml",
        "reflexes/pet.yml",
        "maze/solver.yml",
#ifdef HAS_XML
        "trees/navigate-with-recovery.xml",

#endif
    };
    for (size_t i = 0; i < COUNT(paths); i++) {
        fsmbot_behaviour *behaviour;
        ASSERT_OK(fsmbot_behaviour_load(example_path(paths[i]), NULL, &behaviour, NULL));
        for (uint32_t node = 0; node < behaviour->nodes.count; node++)
            REQUIRE(!fsb_is_hosts(behaviour->nodes.items[node].action), "%s",
                    behaviour->nodes.items[node].action->name);
        fsmbot_behaviour_free(behaviour);
    }
}
