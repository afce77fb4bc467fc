// The line and maze actions, each as the one working state of a machine, in the simulator.
#include "line_robot.h"

#include <fsmbot/maze.h>
#include <math.h>
#include <stdio.h>

#define TAPE 0.019, 0.1
#define MARKER 0.056, 1
#define BRANCHES_ROUTE                                                                             \
    "route: [[0, 0], [0, -1], [1, -1], [1, 1], [2, 1], [2, 2], [4, 2], [4, 1], [3, 1], [3, 0], "   \
    "[4, 0], [4, -3]]"

typedef struct outcome {
    char signal[32];
    fsmbot_pose pose;
    double seconds;
    double leftmost, rightmost; // Of the true yaw.
} outcome;

static const char *machine_with(const char *keys) {
    static char text[512];
    snprintf(text, sizeof text,
             "flow:\n  entry: a\n  states:\n    a: {%s, transitions: {.*: {to: b}}}\n"
             "    b: {class: Passive}\n",
             keys);
    return text;
}

static fsmbot_run_config config_for(const fsmbot_sim_config *world, fsmbot_sim *sim) {
    return (fsmbot_run_config){.size = sizeof(fsmbot_run_config),
                               .robot = world->robot,
                               .hal = fsmbot_sim_hal(sim),
                               .host = sim};
}

// Runs, with noise, until the state signals. It must not allocate, and must leave the motors still.
static outcome perform(const char *keys, fsmbot_sim_config world) {
    world.line_noise = 0.05;
    world.wheel_slip = 0.02;
    world.right_wheel_error = 0.01;
    fsmbot_behaviour *behaviour = must_load(machine_with(keys), NULL);
    spy s;
    spy_init(&s);
    fsmbot_sim *sim;
    fsmbot_run *run;
    ASSERT_OK(fsmbot_sim_new(&world, &s.env, &sim, NULL));
    const fsmbot_run_config config = config_for(&world, sim);
    ASSERT_OK(fsmbot_run_new(behaviour, &config, &s.env, &run, NULL));
    const long allocations = s.allocations;
    const fsmbot_report *report = fsmbot_run_report(run);
    outcome result = {.signal = ""};
    for (int64_t now_ms = 0; !report->signal; now_ms += world.interval_ms) {
        REQUIRE(now_ms < 600000 && fsmbot_run_step(run, now_ms) == FSMBOT_OK, "%s: %s", keys,
                s.log);
        result.pose = fsmbot_sim_truth(sim)->pose;
        result.seconds = (double)now_ms / 1000;
        result.leftmost = fmax(result.leftmost, result.pose.yaw);
        result.rightmost = fmin(result.rightmost, result.pose.yaw);
    }
    snprintf(result.signal, sizeof result.signal, "%s", report->signal);
    ck_assert_int_eq(report->command->drive, FSMBOT_DRIVE_STOP);
    ck_assert_int_eq(s.allocations, allocations);
    fsmbot_run_free(run);
    fsmbot_sim_free(sim);
    fsmbot_behaviour_free(behaviour);
    return result;
}

static void assert_outcome(outcome result, const char *signal, double x, double y) {
    ck_assert_msg(strcmp(result.signal, signal) == 0 &&
                      hypot(result.pose.x - x, result.pose.y - y) < 0.08,
                  "%s at (%g, %g), not %s at (%g, %g)", result.signal, result.pose.x, result.pose.y,
                  signal, x, y);
}

TEST(follow_line_keeps_to_a_winding_line) {
    fsmbot_floor_mark marks[101];
    fsmbot_point at = {0, 0};
    for (int i = 0; i < 100; i++) {
        const fsmbot_point next = {0.02 * (i + 1), 0.15 * (1 - cos(0.02 * (i + 1) * 2 * PI))};
        marks[i] = (fsmbot_floor_mark){at, next, TAPE};
        at = next;
    }
    marks[100] = (fsmbot_floor_mark){at, at, MARKER};
    static const char *const keys[] = {"class: FollowLine", "class: FollowLine, edge: right",
                                       "class: FollowLine, kp: 120, ki: 300, kd: 1, speed: 0.2"};
    for (size_t i = 0; i < COUNT(keys); i++)
        assert_outcome(perform(keys[i], floor_with(marks, COUNT(marks))), "completed", 2, 0);
}

TEST(follow_line_takes_the_branch_on_its_side) {
    static const fsmbot_floor_mark marks[] = {{{0, 0}, {0.5, 0}, TAPE},
                                              {{0.5, -1}, {0.5, 1}, TAPE}};
    const fsmbot_sim_config world = floor_with(marks, COUNT(marks));
    assert_outcome(perform("class: FollowLine, distance: 1", world), "completed", 0.5, 0.55);
    assert_outcome(perform("class: FollowLine, distance: 1, edge: right", world), "completed", 0.5,
                   -0.55);
}

TEST(follow_line_follows_white_on_black) {
    static const fsmbot_floor_mark line = {{0, 0}, {2, 0.5}, 0.019, 0.9};
    fsmbot_sim_config world = floor_with(&line, 1);
    world.floor_reflectance = 0.2;
    assert_outcome(
        perform("class: FollowLine, lineLevel: 0.9, floorLevel: 0.2, goalLevel: 1, distance: 1.03",
                world),
        "completed", 1, 0.25);
}

TEST(follow_line_looks_both_ways_and_then_gives_up) {
    static const fsmbot_floor_mark line = {{0, 0}, {0.5, 0}, TAPE};
    const outcome result = perform("class: FollowLine", floor_with(&line, 1));
    assert_outcome(result, "lostLine", 0.48, 0);
    ck_assert(result.leftmost > 1.5 && result.rightmost < -1.5 && result.seconds < 8);
}

TEST(follow_line_finds_a_line_on_its_other_side) {
    static const fsmbot_floor_mark line = {{0, 0.05}, {2, 0.05}, TAPE};
    assert_outcome(perform("class: FollowLine, distance: 1", floor_with(&line, 1)), "completed",
                   0.96, 0.05);
}

TEST(actions_give_up_on_a_floor_of_one_shade) {
    static const char *const cases[][2] = {
        {"class: FollowLine", "lostLine"},
        {"class: ExploreMaze", "noRoute"},
        {"class: ExploreMaze, strategy: sampling", "lostLine"},
        {"class: DriveRoute, route: [[0, 0], [9, 0]]", "lostLine"},
        {"class: DriveRoute, route: [[0, 0], [0, 9]]", "lostLine"},
        {"class: DriveRoute, route: [[0, 0], [9, 0]], strategy: sampling", "lostLine"},
        {"class: DriveRoute", "noRoute"}};
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        fsmbot_sim_config world = floor_with(NULL, 0);
        world.floor_reflectance = i % 2 ? 0.1 : 0.75;
        const outcome result = perform(cases[i / 2][0], world);
        assert_outcome(result, cases[i / 2][1], 0, 0);
        ck_assert_double_lt(result.seconds, 6);
    }
}

TEST(drive_route_searches_for_a_line_that_is_not_where_it_should_be) {
    static const fsmbot_floor_mark marks[] = {{{0, 0}, {0.9, 0}, TAPE},
                                              {{0.9, 0}, {0.9, 0}, MARKER}};
    for (int side = -1; side <= 1; side += 2) {
        fsmbot_sim_config world = floor_with(marks, COUNT(marks));
        world.start = (fsmbot_pose){0, 0.02 * side, 0.3 * side};
        assert_outcome(perform("class: DriveRoute, route: [[0, 0], [5, 0]]", world), "completed",
                       0.9, 0);
    }
}

TEST(drive_route_says_why_a_route_does_not_fit) {
    static const fsmbot_floor_mark line = {{0, 0}, {0.9, 0}, TAPE};
    static const char *const cases[][2] = {{"[3, 0]", "missedGoal"},
                                           {"[9, 0]", "lostLine"},
                                           {"[2, 0], [2, 2]", "lostLine"},
                                           {"[2, 0], [2, -2]", "lostLine"}};
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        char keys[128];
        snprintf(keys, sizeof keys, "class: DriveRoute, strategy: %s, route: [[0, 0], %s]",
                 i % 2 ? "graph" : "sampling", cases[i / 2][0]);
        const outcome result = perform(keys, floor_with(&line, 1));
        ck_assert_msg(strcmp(result.signal, cases[i / 2][1]) == 0, "%s: %s", keys, result.signal);
    }
}

TEST(maze_actions_suit_another_robot_floor_and_step) {
    fsmbot_maze *maze;
    ASSERT_OK(fsmbot_maze_load(example_path("maze/branches.txt"), 0.3, NULL, &maze, NULL));
    fsmbot_sim_config world = floor_with(maze->marks, maze->mark_count);
    world.start = maze->start;
    world.line_sensor.x = 0.1;
    world.interval_ms = 20;
    static const char *const tasks[] = {"ExploreMaze, strategy: sampling",
                                        "DriveRoute, strategy: sampling, " BRANCHES_ROUTE,
                                        "DriveRoute, " BRANCHES_ROUTE};
    for (size_t i = 0; i < COUNT(tasks); i++) {
        char keys[256];
        snprintf(keys, sizeof keys,
                 "cellSize: 0.3, sensorOffset: 0.1, speed: 0.12, readingsPerSample: 6, class: %s",
                 tasks[i]);
        assert_outcome(perform(keys, world), "completed", 1.5, 1.2);
    }
    fsmbot_maze_free(maze);
}

TEST(contradictory_parameters_are_refused_at_load) {
    static const char *const cases[][2] = {
        {"class: FollowLine, edge: middle", "'edge' must be"},
        {"class: FollowLine, lineLevel: 0.75", "must differ"},
        {"class: FollowLine, floorLevel: 0.95", "'goalLevel' must be"},
        {"class: ExploreMaze, strategy: flood", "graph or sampling"},
        {"class: ExploreMaze, cellSize: 0.1", "'sensorOffset' must be"},
        {"class: DriveRoute, route: [[0, 0], [1, 1]]", "along x or y"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *text = machine_with(cases[i][0]);
        fsmbot_behaviour *behaviour;
        fsmbot_diagnostic error;
        ck_assert_int_eq(
            fsmbot_behaviour_load_text(text, strlen(text), "t.yml", NULL, &behaviour, &error),
            FSMBOT_E_INPUT);
        ASSERT_HAS(error.text, cases[i][1]);
        ck_assert_int_eq(error.line, 4);
    }
}

TEST(a_bad_route_or_a_missing_sensor_keeps_the_robot_still) {
    static const fsmbot_point slanting[] = {{0, 0}, {1, 1}};
    fsmbot_behaviour *behaviour = must_load(machine_with("class: DriveRoute"), NULL);
    for (int has_sensor = 0; has_sensor < 2; has_sensor++) {
        fsmbot_sim_config world = floor_with(NULL, 0);
        world.parts = has_sensor ? FSMBOT_SIM_LINE_SENSOR : 0;
        fsmbot_sim *sim;
        fsmbot_run *run;
        fsmbot_diagnostic error;
        ASSERT_OK(fsmbot_sim_new(&world, NULL, &sim, NULL));
        const fsmbot_run_config config = config_for(&world, sim);
        ck_assert((fsmbot_run_new(behaviour, &config, NULL, &run, &error) == FSMBOT_OK) ==
                  has_sensor);
        if (has_sensor) {
            ASSERT_OK(fsmbot_store_set(fsmbot_run_store(run), "a.route", fsmbot_path(slanting, 2)));
            ck_assert_int_eq(fsmbot_run_step(run, 0), FSMBOT_E_BEHAVIOUR);
            ck_assert_int_eq(fsmbot_run_report(run)->command->drive, FSMBOT_DRIVE_STOP);
            error = *fsmbot_run_error(run);
        }
        ASSERT_HAS(error.text, has_sensor ? "along x or y" : "line sensor");
        fsmbot_run_free(run);
        fsmbot_sim_free(sim);
    }
    fsmbot_behaviour_free(behaviour);
}
