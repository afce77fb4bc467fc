// A run that is saved, freed and restored again and again must match one that is left alone.
#include "test.h"

#include "engine/run.h"
#include "scenario/model.h"

#include <glob.h>
#include <stdio.h>

typedef struct world {
    const fsmbot_behaviour *behaviour;
    fsmbot_sim_config sim;
    fsmbot_run_config run;
} world;

static fsmbot_snapshot_subject open_world(const world *w) {
    fsmbot_snapshot_subject subject = FSMBOT_INIT(fsmbot_snapshot_subject);
    fsmbot_diagnostic error;
    REQUIRE(fsmbot_sim_new(&w->sim, NULL, &subject.sim, &error) == FSMBOT_OK, "%s", error.text);
    fsmbot_run_config config = w->run;
    config.hal = fsmbot_sim_hal(subject.sim);
    config.host = subject.sim;
    config.start = w->sim.start;
    REQUIRE(fsmbot_run_new(w->behaviour, &config, NULL, &subject.run, &error) == FSMBOT_OK, "%s",
            error.text);
    return subject;
}

static void close_world(const fsmbot_snapshot_subject *subject) {
    fsmbot_run_free(subject->run);
    fsmbot_sim_free(subject->sim);
}

static void reincarnate(const world *w, fsmbot_snapshot_subject *subject, const char *name) {
    static char bytes[1 << 24];
    size_t length;
    fsmbot_diagnostic error;
    REQUIRE(fsmbot_snapshot_write(subject, bytes, sizeof bytes, &length, &error) == FSMBOT_OK,
            "%s: %s", name, error.text);
    close_world(subject);
    *subject = open_world(w);
    REQUIRE(fsmbot_snapshot_read(subject, bytes, length, &error) == FSMBOT_OK, "%s: %s", name,
            error.text);
}

typedef struct outcome {
    int transitions;
    int restores_in_a_search;
} outcome;

// It restores about every `gap` steps: more seldom on one seed, and at each step on a hundred. A
// search at the start is never passed over.
static outcome compare(const world *w, const char *name, int64_t steps, int64_t gap) {
    const fsmbot_snapshot_subject steady = open_world(w);
    fsmbot_snapshot_subject restless = open_world(w);
    const fsmbot_report *expected = fsmbot_run_report(steady.run);
    outcome seen = {0};
    gap = stride(9) * (gap - (gap - 1) * seeds(100) / 100);
    for (int64_t step = 0; step < steps; step++) {
        const int64_t now_ms = step * w->sim.interval_ms;
        if (step % gap == 0 || (step < 20 && steady.run->context.planner_owner)) {
            reincarnate(w, &restless, name);
            seen.restores_in_a_search += restless.run->context.planner_owner != NULL;
        }
        const fsmbot_status status = fsmbot_run_step(steady.run, now_ms);
        REQUIRE(status >= 0 && fsmbot_run_step(restless.run, now_ms) == status, "%s fails", name);
        REQUIRE(fsmbot_run_report(restless.run)->trace_hash == expected->trace_hash,
                "%s differs at %lld ms, in '%s'", name, (long long)now_ms, expected->state_name);
        seen.transitions += expected->entered;
    }
    close_world(&steady);
    close_world(&restless);
    return seen;
}

static outcome compare_agent(const char *agent, const char *robot, int64_t steps) {
    const fsmbot_setup_files files = {.size = sizeof files,
                                      .executor = example_path("executor.yml"),
                                      .robot = robot ? example_path(robot) : NULL};
    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    ASSERT_OK(fsmbot_setup_load(&files, NULL, &setup, NULL));
    ASSERT_OK(fsmbot_behaviour_load(example_path(agent), NULL, &behaviour, NULL));
    world w = {behaviour, *setup->sim, *setup->run};
    // A small map makes a restore cheap, and small slices make searches last for many steps.
    setup->map->grid = (fsmbot_grid){55, 55, 0.2, {-5.5, -5.5}};
    w.run.plan_slice = 300;
    w.run.reaction_ms = 300;
    w.sim.world_seed = w.sim.robot_seed = 7;
    w.sim.obstacle_period_ms = 100000;
    const outcome seen = compare(&w, agent, steps, 1);
    fsmbot_behaviour_free(behaviour);
    fsmbot_setup_free(setup);
    return seen;
}

TEST(a_label_hunt_goes_on_from_any_step) {
    const outcome seen = compare_agent("agents/label-hunt.yml", NULL, 3000);
    ck_assert_int_ge(seen.transitions, 5);
    ck_assert_int_ge(seen.restores_in_a_search, 3);
}

TEST(other_agents_and_robots_go_on_from_any_step) {
    ck_assert_int_ge(
        compare_agent("agents/explorer.yml", "robots/three-sonars.yml", 1500).transitions, 3);
    ck_assert_int_ge(compare_agent("agents/patrol.yml", NULL, 800).transitions, 1);
    ck_assert_int_ge(
        compare_agent("trees/navigate-with-recovery.xml", NULL, 400).restores_in_a_search, 1);
}

TEST(a_robot_with_a_lidar_goes_on_from_any_step) {
    ck_assert_int_ge(compare_agent("agents/explorer.yml", "robots/lidar.yml", 150).transitions, 2);
}

TEST(a_maze_run_goes_on_from_any_step) {
    static const fsmbot_robot robot = {
        .size = sizeof robot, .radius = 0.08, .track = 0.12, .max_speed = 0.5};
    static const fsmbot_radar_map_config map = {.size = sizeof map,
                                                .grid = {1, 1, 1, {-1e3, -1e3}}};
    static const fsmbot_floor_plan no_walls = {NULL, 0};
    static const char *const states[] = {
        "class: FollowLine, distance: 0.3", "class: ExploreMaze, strategy: graph",
        "class: ExploreMaze, strategy: sampling",
        "class: DriveRoute, strategy: graph, route: [[0, 0], [1, 0], [1, 1]]",
        "class: DriveRoute, strategy: sampling, route: [[0, 0], [1, 0], [1, 1]]"};
    fsmbot_maze *maze;
    ASSERT_OK(fsmbot_maze_load(example_path("maze/branches.txt"), 0, NULL, &maze, NULL));
    for (size_t i = 0; i < COUNT(states); i++) {
        char text[256];
        snprintf(
            text, sizeof text,
            "flow: {entry: a, states: {a: {%s, transitions: {.*: {to: b}}}, b: {class: Passive}}}",
            states[i]);
        fsmbot_behaviour *behaviour = must_load(text, NULL);
        const world w = {behaviour,
                         {.size = sizeof w.sim,
                          .robot = &robot,
                          .parts = FSMBOT_SIM_LINE_SENSOR,
                          .start = maze->start,
                          .acceleration = 4,
                          .floor_plans = &no_walls,
                          .floor_plan_count = 1,
                          .interval_ms = 10,
                          .floor_marks = maze->marks,
                          .floor_mark_count = maze->mark_count,
                          .line_sensor = {0.07, 0},
                          .line_noise = 0.02,
                          .wheel_slip = 0.02},
                         {.size = sizeof w.run, .robot = &robot, .map = &map}};
        ck_assert_msg(compare(&w, states[i], 12000, 7).transitions == 1, "%s", states[i]);
        fsmbot_behaviour_free(behaviour);
    }
    fsmbot_maze_free(maze);
}

// They hold the skills, the reflexes and the power behaviours, each in a world that puts it to
// work.
TEST(the_behaviour_of_each_scenario_goes_on_from_a_snapshot) {
    enum { MAX_STEPS = 1500, RESTORES = 14 };
    glob_t found;
    ck_assert_int_eq(glob(example_path("scenarios/*/*.scenario.yml"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        fsmbot_scenario *loaded;
        fsmbot_diagnostic error;
        REQUIRE(fsmbot_scenario_load(found.gl_pathv[i], NULL, &loaded, &error) == FSMBOT_OK, "%s",
                error.text);
        const fsb_scenario *scenario = (const fsb_scenario *)loaded;
        world w = {scenario->behaviour, *scenario->setup->sim, *scenario->setup->run};
        w.sim.home = &scenario->home;
        const int64_t all = scenario->shown.duration_ms / w.sim.interval_ms;
        const int64_t steps = all < MAX_STEPS ? all : MAX_STEPS;
        compare(&w, found.gl_pathv[i], steps, steps / RESTORES + 1);
        fsmbot_scenario_free(loaded);
    }
    globfree(&found);
}
