// Seeded random maps and queries, judged by the independent checker.
#include "floor.h"
#include "map/bits.h"

#include <stdlib.h>

#define SLACK 1e-7

static int32_t pick(uint64_t *random, int32_t limit) {
    return (int32_t)random_between(random, 0, limit);
}

// Specks, and straight or diagonal walls one cell thick. Widths straddle the word boundary.
static void scatter(floor_plan *f, uint64_t *random, int things) {
    for (int i = 0; i < things; i++) {
        const int32_t dx = pick(random, 3) - 1, dy = pick(random, 3) - 1,
                      length = i % 3 ? 1 : pick(random, 25);
        int32_t x = pick(random, f->grid.width), y = pick(random, f->grid.height);
        for (int32_t n = 0; n < length && fsb_grid_has(&f->grid, x, y); n++, x += dx, y += dy)
            floor_set(f, x, y, true);
    }
}

static floor_plan random_floor(uint64_t *random) {
    static const int32_t sides[] = {1, 2, 9, 20, 33, 63, 64, 65, 130};
    static const double cell_sizes[] = {1, 0.1, 0.05};
    const int32_t long_side = sides[2 + pick(random, 7)], short_side = sides[pick(random, 5)];
    const bool is_wide = pick(random, 2);
    const fsmbot_grid grid = {is_wide ? long_side : short_side,
                              is_wide ? short_side : long_side,
                              cell_sizes[pick(random, 3)],
                              {-3.3, 7.1}};
    floor_plan f = floor_new(grid);
    scatter(&f, random, pick(random, 1 + long_side * short_side / 14));
    return f;
}

static double random_radius(const floor_plan *f, uint64_t *random) {
    static const double exact[] = {0, 0, 0.5, 1.5};
    const int32_t kind = pick(random, 7);
    return f->grid.cell_size * (kind < 4 ? exact[kind] : random_between(random, 0, 2.5));
}

static fsmbot_point random_point(const floor_plan *f, uint64_t *random) {
    const double x = random_between(random, 0, f->grid.width);
    return fsb_grid_to_world(&f->grid,
                             (fsmbot_point){x, random_between(random, 0, f->grid.height)});
}

static void require_sound(const floor_plan *f, const fsmbot_query *query, const fsmbot_plan *plan,
                          int round) {
    const double at_start = floor_clearance(f, query->start, query->start);
    const uint32_t free_legs = at_start < query->radius - SLACK;
    double length = 0;
    for (uint32_t i = 0; i < plan->count; i++) {
        const fsmbot_point cells = fsb_grid_to_cells(&f->grid, plan->path[i]);
        REQUIRE(cells.x > -SLACK && cells.y > -SLACK && cells.x < f->grid.width + SLACK &&
                    cells.y < f->grid.height + SLACK,
                "round %d leaves the map", round);
        length += i ? fsb_distance(plan->path[i - 1], plan->path[i]) : 0;
    }
    REQUIRE(fsb_distance(plan->path[0], query->start) == 0 &&
                fsb_distance(plan->path[plan->count - 1], query->goal) == 0,
            "round %d has other ends", round);
    REQUIRE(fabs(length - plan->length) < 1e-6, "round %d misreports its length", round);
    REQUIRE(path_clearance(f, plan, free_legs) >= query->radius - SLACK, "round %d comes too near",
            round);
    REQUIRE(path_clearance(f, plan, 0) >= fmin(at_start, query->radius) - SLACK &&
                path_clearance(f, plan, 0) > 0,
            "round %d touches, or its way out leads nearer", round);
}

enum { BATCHES = 4 };

static int rounds(void) {
    return 600 * seeds(BATCHES);
}

// How often a kind of case comes up is judged only over every batch.
static void require_often(int count, int bar, const char *kind) {
    REQUIRE(count > (seeds(BATCHES) == BATCHES ? bar : 0), "only %d %s", count, kind);
}

TEST(a_path_is_found_whenever_the_grid_has_one_and_it_keeps_the_radius) {
    uint64_t random = 1;
    int found = 0, refuted = 0;
    for (int round = 0; round < rounds();) {
        floor_plan f = random_floor(&random);
        for (int i = 0; i < 8; i++, round++) {
            const int32_t cells = f.grid.width * f.grid.height, from = pick(&random, cells),
                          to = pick(&random, cells);
            const fsmbot_query query = {.start = floor_centre(&f, from),
                                        .goal = floor_centre(&f, to),
                                        .radius = random_radius(&f, &random),
                                        .growth_distance =
                                            f.grid.cell_size * random_between(&random, 0.7, 12),
                                        .seed = (uint64_t)round};
            const fsmbot_plan *plan = floor_solve(&f, query, 0);
            REQUIRE(plan->outcome != FSMBOT_PLAN_GAVE_UP, "round %d gave up", round);
            if (plan->outcome == FSMBOT_PLAN_FOUND)
                require_sound(&f, &query, plan, round);
            else
                REQUIRE(!floor_connects(&f, from, to, query.radius), "round %d missed a path",
                        round);
            found += plan->count > 2;
            refuted += plan->outcome == FSMBOT_PLAN_UNREACHABLE;
        }
        floor_free(&f);
    }
    require_often(found, 400, "paths bend");
    require_often(refuted, 100, "goals are unreachable");
}

TEST(ends_may_lie_anywhere_and_a_start_in_the_band_gets_a_way_out) {
    uint64_t random = 2;
    int ways_out = 0;
    for (int round = 0; round < rounds();) {
        floor_plan f = random_floor(&random);
        for (int i = 0; i < 8; i++, round++) {
            const fsmbot_point start = random_point(&f, &random), goal = random_point(&f, &random);
            const fsmbot_query query = {.start = start,
                                        .goal = goal,
                                        .radius = random_radius(&f, &random),
                                        .growth_distance = 4 * f.grid.cell_size,
                                        .max_iterations = 3000,
                                        .unguided = i == 0};
            const fsmbot_plan *plan = floor_solve(&f, query, 0);
            if (plan->outcome != FSMBOT_PLAN_FOUND)
                continue;
            require_sound(&f, &query, plan, round);
            ways_out += floor_clearance(&f, start, start) < query.radius;
        }
        floor_free(&f);
    }
    require_often(ways_out, 50, "starts need a way out");
}

TEST(the_line_test_is_exact) {
    uint64_t random = 3;
    for (int round = 0; round < 60; round++) {
        floor_plan f = floor_new((fsmbot_grid){70, 24, 1, {0, 0}});
        const fsmbot_radar_map_config config = {.size = sizeof config, .grid = f.grid};
        fsmbot_radar_map *map;
        ASSERT_OK(fsmbot_radar_map_new(&config, NULL, &map, NULL));
        scatter(&f, &random, 6);
        for (int32_t cell = 0; cell < 70 * 24; cell++)
            fsmbot_radar_map_set_cell(map, cell % 70, cell / 70,
                                      f.blocked[cell] ? FSMBOT_CELL_HINDERED : FSMBOT_CELL_EMPTY);
        for (int i = 0; i < 200; i++) {
            const fsmbot_point a =
                fsb_along(random_point(&f, &random), (fsmbot_point){-1, 1}, i % 7);
            fsmbot_point b = random_point(&f, &random);
            b = i % 4 == 0   ? (fsmbot_point){b.x, a.y + (i % 8) * 1e-9}
                : i % 4 == 1 ? (fsmbot_point){a.x, b.y}
                             : b;
            const double clearance = floor_clearance(&f, a, b), at_a = floor_clearance(&f, a, a);
            REQUIRE(!fsmbot_radar_map_line_is_free(map, a, b, clearance + 1e-6),
                    "round %d.%d passes", round, i);
            REQUIRE(clearance < 1e-6 || fsmbot_radar_map_line_is_free(map, a, b, clearance - 1e-6),
                    "round %d.%d fails", round, i);
            REQUIRE(fabs(fsmbot_radar_map_clearance(map, a, 9) - fmin(at_a, 9)) < 1e-9,
                    "round %d.%d", round, i);
        }
        fsmbot_radar_map_free(map);
        floor_free(&f);
    }
}

static bool are_equal(const fsmbot_plan *a, const fsmbot_plan *b) {
    bool equal = a->outcome == b->outcome && a->count == b->count && a->iterations == b->iterations;
    for (uint32_t i = 0; equal && i < a->count; i++)
        equal = a->path[i].x == b->path[i].x && a->path[i].y == b->path[i].y;
    return equal;
}

// One planner lives through every change and runs in slices. The other is new and runs at once.
TEST(neither_slices_nor_incremental_inflation_change_the_path) {
    uint64_t random = 4;
    int found = 0;
    floor_plan kept = floor_new((fsmbot_grid){90, 70, 0.1, {0, 0}});
    for (int round = 0; round < 300; round++) {
        scatter(&kept, &random, 4);
        for (int i = 0; i < 400; i++)
            floor_set(&kept, pick(&random, 90), pick(&random, 70), false);
        floor_plan fresh = floor_new(kept.grid);
        for (int32_t cell = 0; cell < 90 * 70; cell++)
            floor_set(&fresh, cell % 90, cell / 90, kept.blocked[cell]);
        const fsmbot_point start = random_point(&kept, &random),
                           goal = random_point(&kept, &random);
        const fsmbot_query query = {.start = start,
                                    .goal = goal,
                                    .radius = round % 50 < 40 ? 0.16 : 0.07,
                                    .seed = 9,
                                    .max_iterations = 2000,
                                    .unguided = round % 10 == 0};
        const fsmbot_plan *sliced = floor_solve(&kept, query, 1 + round * round % 977);
        REQUIRE(are_equal(sliced, floor_solve(&fresh, query, 0)), "round %d differs", round);
        found += sliced->count > 2;
        floor_free(&fresh);
    }
    ck_assert_int_gt(found, 100);
    floor_free(&kept);
}

TEST(no_slice_runs_long_on_a_map_of_four_million_cells) {
    enum { SIDE = 2048, SLICE = 10000 };
    floor_plan f = floor_new((fsmbot_grid){SIDE, SIDE, 1, {0, 0}});
    for (int32_t y = 15; y < SIDE; y += 16)
        for (int32_t x = 0; x < SIDE - 12; x++)
            floor_set(&f, y / 16 % 2 ? x : SIDE - 1 - x, y, true);
    const fsmbot_query query = {.size = sizeof query,
                                .start = {4.5, 4.5},
                                .goal = {4.5, SIDE - 6.5},
                                .radius = 2,
                                .growth_distance = 30};
    ASSERT_OK(fsmbot_planner_start(f.planner, &query, NULL));
    const fsmbot_plan *plan = fsmbot_planner_plan(f.planner);
    int slices = 0;
    for (fsmbot_status status = FSMBOT_PENDING; status == FSMBOT_PENDING; slices++) {
        const int64_t before = plan->work;
        status = fsmbot_planner_step(f.planner, SLICE);
        REQUIRE(plan->work - before < 3 * SLICE, "slice %d did %ld units", slices,
                (long)(plan->work - before));
    }
    ck_assert_int_eq(plan->outcome, FSMBOT_PLAN_FOUND);
    ck_assert_double_gt(plan->length, 120.0 * SIDE);
    ck_assert_int_gt(slices, 100);
    floor_free(&f);
}

TEST(asking_for_clearance_loses_no_path_and_slices_do_not_change_it) {
    uint64_t random = 77;
    for (int round = 0; round < 400; round++) {
        floor_plan f = random_floor(&random);
        fsmbot_query query = {.start = random_point(&f, &random)};
        query.goal = random_point(&f, &random);
        query.radius = random_radius(&f, &random);
        const int32_t plain = floor_solve(&f, query, 0)->outcome;
        query.clearance = f.grid.cell_size * random_between(&random, 0.1, 9);
        const double length = floor_solve(&f, query, 0)->length;
        const fsmbot_plan *plan = floor_solve(&f, query, 1 + pick(&random, 50));
        REQUIRE(plan->outcome == plain, "round %d ends with %d, not %d", round, plan->outcome,
                plain);
        REQUIRE(plan->length == length, "round %d depends on its slices", round);
        if (plan->outcome == FSMBOT_PLAN_FOUND)
            require_sound(&f, &query, plan, round);
        floor_free(&f);
    }
}
