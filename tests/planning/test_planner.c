#include "base/maths.h"
#include "floor.h"

// Two rooms, joined at the top by a door three cells wide.
static const char *const two_rooms[] = {"..........#..........",
                                        "..........#..........",
                                        "..........#..........",
                                        "..........#..........",
                                        "..........#..........",
                                        "..........#..........",
                                        ".....................",
                                        ".....................",
                                        ".....................",
                                        "..........#..........",
                                        NULL};

static const fsmbot_query across = {.start = {2.5, 2.5}, .goal = {18.5, 2.5}, .growth_distance = 1};

static int32_t outcome_of(const char *const *rows, fsmbot_query query) {
    floor_plan f = floor_drawn(rows);
    const int32_t outcome = floor_solve(&f, query, 0)->outcome;
    floor_free(&f);
    return outcome;
}

static double longest_edge(const floor_plan *f) {
    double longest = 0;
    fsmbot_point from, to;
    for (uint32_t i = 0; fsmbot_planner_tree_edge(f->planner, i, &from, &to); i++) {
        longest = fmax(longest, fsb_distance(from, to));
        REQUIRE(floor_clearance(f, from, to) > 0, "edge %u crosses a wall", i);
    }
    return longest;
}

TEST(the_growth_distance_bounds_every_edge_of_the_tree) {
    floor_plan f = floor_drawn(two_rooms);
    for (int unguided = 0; unguided < 2; unguided++) {
        fsmbot_query query = across;
        query.unguided = unguided;
        query.growth_distance = 0.4;
        const uint32_t fine = floor_solve(&f, query, 0)->tree_size;
        ck_assert_double_le(longest_edge(&f), 0.4 + 1e-9);
        query.growth_distance = 3;
        ck_assert_uint_lt(floor_solve(&f, query, 0)->tree_size, fine / 3);
        ck_assert(longest_edge(&f) > 2 && longest_edge(&f) <= 3 + 1e-9);
    }
    floor_free(&f);
}

TEST(the_seed_decides_the_path) {
    floor_plan f = floor_drawn(two_rooms);
    fsmbot_query query = across;
    const double first = floor_solve(&f, query, 0)->length;
    query.seed = 1;
    const double other = floor_solve(&f, query, 0)->length;
    query.seed = 0;
    ck_assert(floor_solve(&f, query, 0)->length == first && other != first);
    // The shortest way touches the door's two lower corners.
    const double shortest = 2 * hypot(7.5, 3.5) + 1;
    ck_assert(first > shortest && first < 1.02 * shortest && other < 1.02 * shortest);
    floor_free(&f);
}

TEST(the_iterations_can_run_out) {
    floor_plan f = floor_drawn(two_rooms);
    fsmbot_query query = across;
    query.max_iterations = floor_solve(&f, query, 0)->iterations;
    ck_assert_int_eq(floor_solve(&f, query, 0)->outcome, FSMBOT_PLAN_FOUND);
    query.max_iterations--;
    const fsmbot_plan *plan = floor_solve(&f, query, 0);
    ck_assert(plan->outcome == FSMBOT_PLAN_GAVE_UP && plan->iterations == query.max_iterations);
    floor_free(&f);
}

TEST(the_search_time_is_counted_in_work_whatever_the_slice) {
    floor_plan f = floor_drawn(two_rooms);
    for (int32_t y = 6; y < 9; y++)
        floor_set(&f, 10, y, true);
    fsmbot_query query = across;
    ck_assert_int_eq(floor_solve(&f, query, 0)->outcome, FSMBOT_PLAN_UNREACHABLE);
    ck_assert_int_lt(fsmbot_planner_plan(f.planner)->work, 1000);
    query.unguided = true;
    query.growth_distance = 50;
    query.max_search_ms = 1;
    const fsmbot_plan whole = *floor_solve(&f, query, 0);
    ck_assert_int_eq(whole.outcome, FSMBOT_PLAN_GAVE_UP);
    ck_assert(whole.work < FSMBOT_PLANNER_WORK_PER_MS + 500);
    ck_assert_int_eq(floor_solve(&f, query, 7)->iterations, whole.iterations);
    floor_free(&f);
}

TEST(a_search_time_too_short_for_the_guide_gives_up) {
    floor_plan f = floor_new((fsmbot_grid){900, 900, 1, {0, 0}});
    uint64_t random = 5;
    for (int i = 0; i < 80000; i++) {
        const int32_t x = (int32_t)random_between(&random, 5, 895);
        floor_set(&f, x, (int32_t)random_between(&random, 0, 900), true);
    }
    // A wall with a door at its far end makes the guide look everywhere.
    for (int32_t y = 0; y < 895; y++)
        floor_set(&f, 896, y, true);
    fsmbot_query query = {.start = {1.5, 100.5}, .goal = {898.5, 1.5}, .growth_distance = 10};
    ck_assert_int_eq(floor_solve(&f, query, 0)->outcome, FSMBOT_PLAN_FOUND);
    query.max_search_ms = 1;
    const fsmbot_plan *plan = floor_solve(&f, query, 0);
    ck_assert(plan->outcome == FSMBOT_PLAN_GAVE_UP && plan->work >= FSMBOT_PLANNER_WORK_PER_MS);
    floor_free(&f);
}

// On the grid the goal straight ahead is nearer, 13 against 13.66; as the crow flies it is further.
TEST(more_goals_give_the_cheapest_of_those_reached) {
    floor_plan f = floor_new((fsmbot_grid){20, 20, 1, {0, 0}});
    const fsmbot_point goals[] = {{0.5, 13.5}, {12.5, 4.5}, {19.5, 19.5}, {-5, 3}};
    fsmbot_query query = {.start = {0.5, 0.5},
                          .goal_cells = goals,
                          .goal_cell_count = COUNT(goals),
                          .growth_distance = 3};
    const fsmbot_plan *plan = floor_solve(&f, query, 0);
    ck_assert_int_eq(plan->goals, 1);
    ASSERT_NEAR(plan->length, 13, 1e-6);
    query.min_goals = 2;
    ck_assert_int_eq(floor_solve(&f, query, 0)->goals, 2);
    ASSERT_NEAR(plan->length, hypot(12, 4), 1e-6);
    query.min_goals = 50;
    ck_assert(floor_solve(&f, query, 0)->goals == 3 && plan->outcome == FSMBOT_PLAN_FOUND);
    floor_free(&f);
}

static bool is_in_right_room(void *calls, int32_t column, int32_t row) {
    ++*(int *)calls;
    return column > 14 && row < 3;
}

TEST(a_predicate_can_name_the_goals) {
    floor_plan f = floor_drawn(two_rooms);
    for (int unguided = 0; unguided < 2; unguided++) {
        int calls = 0;
        const fsmbot_query query = {.start = {2.5, 2.5},
                                    .is_goal = is_in_right_room,
                                    .data = &calls,
                                    .growth_distance = 2,
                                    .unguided = unguided};
        const fsmbot_plan *plan = floor_solve(&f, query, 50);
        ck_assert_int_eq(plan->outcome, FSMBOT_PLAN_FOUND);
        ck_assert(plan->path[plan->count - 1].x > 15 && plan->path[plan->count - 1].y < 3);
        ck_assert_int_eq(calls, 21 * 10 - 7);
    }
    floor_free(&f);
}

TEST(goal_cells_that_the_robot_does_not_fit_in_do_not_count) {
    const fsmbot_point goals[] = {{10.5, 1.5}, {11.5, 1.5}};
    fsmbot_query query = {
        .start = {2.5, 2.5}, .goal_cells = goals, .goal_cell_count = 2, .radius = 1};
    ck_assert_int_eq(outcome_of(two_rooms, query), FSMBOT_PLAN_BAD_GOAL);
    query.radius = 0.4;
    ck_assert_int_eq(outcome_of(two_rooms, query), FSMBOT_PLAN_FOUND);
}

TEST(a_gap_lets_through_only_a_robot_that_fits) {
    fsmbot_query query = across;
    query.radius = 1.5;
    ck_assert_int_eq(outcome_of(two_rooms, query), FSMBOT_PLAN_FOUND);
    query.radius = 1.501;
    ck_assert_int_eq(outcome_of(two_rooms, query), FSMBOT_PLAN_UNREACHABLE);
    query.start = (fsmbot_point){9.2, 2.5};
    ck_assert_int_eq(outcome_of(two_rooms, query), FSMBOT_PLAN_UNREACHABLE);
}

TEST(a_diagonal_wall_has_no_gaps) {
    static const char *const rows[] = {"...#", "..#.", ".#..", "#...", NULL};
    ck_assert_int_eq(outcome_of(rows, (fsmbot_query){.start = {0.5, 0.5}, .goal = {3.5, 3.5}}),
                     FSMBOT_PLAN_UNREACHABLE);
    ck_assert_int_eq(outcome_of(rows, (fsmbot_query){.start = {1.9, 1.9}, .goal = {2.1, 2.1}}),
                     FSMBOT_PLAN_UNREACHABLE);
}

TEST(a_goal_just_behind_a_wall_is_reached_the_long_way) {
    floor_plan f = floor_drawn(two_rooms);
    const fsmbot_plan *plan =
        floor_solve(&f, (fsmbot_query){.start = {9.9, 0.5}, .goal = {11.1, 0.5}}, 0);
    ck_assert(plan->length > 12 && path_clearance(&f, plan, 0) > 0);
    floor_free(&f);
}

TEST(the_way_out_of_the_band_stays_on_its_side_of_the_wall) {
    floor_plan f = floor_drawn(two_rooms);
    const fsmbot_plan *plan =
        floor_solve(&f, (fsmbot_query){.start = {9.95, 1.5}, .goal = {13, 1.5}, .radius = 1.2}, 0);
    ck_assert_int_eq(plan->outcome, FSMBOT_PLAN_FOUND);
    ck_assert(plan->path[1].x < 8.8 && path_clearance(&f, plan, 1) > 1.2 - 1e-7);
    floor_free(&f);
}

TEST(the_start_may_be_the_goal) {
    floor_plan f = floor_drawn(two_rooms);
    for (int radius = 0; radius < 3; radius++) {
        const fsmbot_plan *plan = floor_solve(
            &f, (fsmbot_query){.start = {9.5, 1}, .goal = {9.5, 1}, .radius = radius}, 0);
        ck_assert(plan->outcome == FSMBOT_PLAN_FOUND && plan->length == 0 &&
                  plan->path[0].x == 9.5);
    }
    floor_free(&f);
}

TEST(ends_may_be_on_the_border_but_not_beyond_it) {
    ck_assert_int_eq(
        outcome_of(two_rooms, (fsmbot_query){.start = {0, 0}, .goal = {21, 10}, .radius = 1}),
        FSMBOT_PLAN_FOUND);
    ck_assert_int_eq(outcome_of(two_rooms, (fsmbot_query){.start = {-0.01, 0}, .goal = {2, 2}}),
                     FSMBOT_PLAN_BAD_START);
    ck_assert_int_eq(outcome_of(two_rooms, (fsmbot_query){.start = {10.5, 1}, .goal = {2, 2}}),
                     FSMBOT_PLAN_BAD_START);
    ck_assert_int_eq(outcome_of(two_rooms, (fsmbot_query){.start = {2, 2}, .goal = {2, 10.01}}),
                     FSMBOT_PLAN_BAD_GOAL);
    ck_assert_int_eq(outcome_of(two_rooms, (fsmbot_query){.start = {2, 2}, .goal = {10.5, 1}}),
                     FSMBOT_PLAN_BAD_GOAL);
}

TEST(unknown_cells_are_free_or_blocked_by_choice_and_the_map_is_a_snapshot) {
    floor_plan f = floor_new((fsmbot_grid){9, 1, 1, {0, 0}});
    const fsmbot_radar_map_config config = {.size = sizeof config, .grid = f.grid};
    const fsmbot_query query = {.start = {0.5, 0.5}, .goal = {8.5, 0.5}};
    fsmbot_radar_map *map;
    ASSERT_OK(fsmbot_radar_map_new(&config, NULL, &map, NULL));
    for (int32_t x = 0; x < 9; x++)
        fsmbot_radar_map_set_cell(map, x, 0, x == 4 ? FSMBOT_CELL_UNKNOWN : FSMBOT_CELL_EMPTY);
    ASSERT_OK(fsmbot_planner_set_map(f.planner, map, true));
    ck_assert_int_eq(floor_solve(&f, query, 0)->outcome, FSMBOT_PLAN_UNREACHABLE);
    ASSERT_OK(fsmbot_planner_set_map(f.planner, map, false));
    fsmbot_radar_map_set_cell(map, 4, 0, FSMBOT_CELL_HINDERED);
    ck_assert_int_eq(floor_solve(&f, query, 0)->outcome, FSMBOT_PLAN_FOUND);
    fsmbot_radar_map_free(map);
    floor_free(&f);
}

TEST(a_tiny_growth_distance_still_ends_with_a_path) {
    fsmbot_query query = across;
    query.growth_distance = 1e-6;
    ck_assert_int_eq(outcome_of(two_rooms, query), FSMBOT_PLAN_FOUND);
}

TEST(a_query_that_makes_no_sense_is_refused) {
    floor_plan f = floor_drawn(two_rooms);
    const fsmbot_query queries[] = {{.size = sizeof across, .start = {NAN, 0}},
                                    {.size = sizeof across, .radius = -1},
                                    {.size = sizeof across, .growth_distance = NAN},
                                    {.size = 0}};
    ck_assert_int_eq(fsmbot_planner_step(f.planner, INT64_MAX), FSMBOT_E_ARGUMENT);
    for (size_t i = 0; i < COUNT(queries); i++)
        ck_assert_int_eq(fsmbot_planner_start(f.planner, &queries[i], NULL), FSMBOT_E_ARGUMENT);
    floor_free(&f);
}
