// Queries that ask for clearance, on floors with cells of 0.05 m.
#include "base/maths.h"
#include "floor.h"

static const fsmbot_query across = {
    .start = {1, 1}, .goal = {5, 1}, .radius = 0.14, .clearance = 0.35};

// A wall at x = 3 on a floor of 6 m by 4 m.
static floor_plan divided(void) {
    floor_plan f = floor_new((fsmbot_grid){120, 80, 0.05, {0, 0}});
    for (int32_t y = 0; y < 80; y++)
        floor_set(&f, 60, y, true);
    return f;
}

static void open_door(floor_plan *f, int32_t first_row, int32_t rows) {
    for (int32_t y = first_row; y < first_row + rows; y++)
        floor_set(f, 60, y, false);
}

TEST(a_path_keeps_its_clearance_where_it_can_and_to_the_middle_of_a_door) {
    floor_plan f = divided();
    open_door(&f, 40, 12);
    ck_assert_double_ge(path_clearance(&f, floor_solve(&f, across, 0), 0), 0.26);
    open_door(&f, 40, 40);
    const fsmbot_plan *plan = floor_solve(&f, across, 0);
    ck_assert_double_ge(path_clearance(&f, plan, 0), 0.38);
    ck_assert(plan->count <= 6 && plan->length < 5.3);
    floor_free(&f);
}

TEST(a_squeeze_is_taken_only_if_there_is_no_wide_door_near) {
    floor_plan f = divided();
    open_door(&f, 17, 7);
    ck_assert_double_lt(floor_solve(&f, across, 0)->length, 4.05);
    open_door(&f, 45, 20);
    ck_assert_double_ge(path_clearance(&f, floor_solve(&f, across, 0), 0), 0.35);
    floor_free(&f);
}

TEST(a_goal_too_near_a_wall_is_met_within_its_tolerance_on_its_own_side) {
    floor_plan f = divided();
    open_door(&f, 60, 20);
    fsmbot_query query = across;
    query.goal = (fsmbot_point){3.06, 1};
    ck_assert_int_eq(floor_solve(&f, query, 0)->outcome, FSMBOT_PLAN_BAD_GOAL);
    query.goal_tolerance = 0.1;
    ck_assert_int_eq(floor_solve(&f, query, 0)->outcome, FSMBOT_PLAN_BAD_GOAL);
    query.goal_tolerance = 1e9;
    const fsmbot_plan *plan = floor_solve(&f, query, 0);
    ck_assert_int_eq(plan->outcome, FSMBOT_PLAN_FOUND);
    ck_assert_double_lt(fsb_distance(plan->path[plan->count - 1], (fsmbot_point){3.2, 1}), 0.05);
    floor_free(&f);
}

static bool is_in_column(void *data, int32_t column, int32_t row) {
    (void)row;
    return column == *(const int32_t *)data;
}

TEST(a_predicate_gets_the_nearest_cell_that_can_be_reached) {
    floor_plan f = divided();
    int32_t column = 30;
    fsmbot_query query = across;
    query.is_goal = is_in_column;
    query.data = &column;
    const fsmbot_plan *plan = floor_solve(&f, query, 0);
    ck_assert(plan->outcome == FSMBOT_PLAN_FOUND && plan->length < 0.55);
    column = 70;
    ck_assert_int_eq(floor_solve(&f, query, 0)->outcome, FSMBOT_PLAN_UNREACHABLE);
    floor_free(&f);
}

TEST(the_work_grows_with_the_path_and_not_with_the_map) {
    int64_t work[2];
    for (int32_t i = 0; i < 2; i++) {
        floor_plan f = floor_new((fsmbot_grid){512 << i, 512 << i, 0.05, {0, 0}});
        for (int32_t y = 0; y < 300; y++)
            floor_set(&f, 60, y, true);
        floor_solve(&f, across, 0); // It inflates the map.
        work[i] = floor_solve(&f, across, 0)->work;
        floor_free(&f);
    }
    ck_assert(work[1] < work[0] + work[0] / 10 && work[1] < 1000000);
}
