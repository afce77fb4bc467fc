// The two ways to learn a route, without a robot.
#include "test.h"

#include "actions/maze/direction_sampling.h"
#include "actions/maze/maze_graph.h"

static const char letters[] = "NWSEnwse";

static void assert_route(const fsb_route_cells *route, const char *ways, unsigned quarters) {
    ck_assert_uint_eq(route->count, strlen(ways) + 1);
    for (uint32_t i = 1; i < route->count; i++) {
        const fsb_way way = (fsb_way)(strchr(letters, ways[i - 1]) - letters);
        const fsmbot_point step = fsb_sub(route->cells[i], route->cells[i - 1]);
        ck_assert_double_eq(fsb_distance(step, fsb_way_vector(fsb_turned(way, quarters))), 0);
    }
}

// A capital is a sample half a cell long, a small letter a tenth, and a dot has no direction.
static fsb_trail learn(const char *samples, unsigned quarters, fsb_route_cells *route) {
    fsb_trail trail = {0};
    *route = (fsb_route_cells){.count = 1};
    for (const char *c = samples; *c; c++) {
        const long index = *c == '.' ? -1 : strchr(letters, *c) - letters;
        fsb_trail_add(&trail, route,
                      index < 0 ? FSB_NO_WAY : fsb_turned((fsb_way)(index % 4), quarters),
                      index < 4 ? 0.5 : 0.1);
    }
    fsb_trail_close(&trail, route);
    return trail;
}

TEST(steps_are_classified_with_north_along_x) {
    ck_assert_int_eq(fsb_way_of((fsmbot_point){2, -1}), FSB_NORTH);
    ck_assert_int_eq(fsb_way_of((fsmbot_point){-2, 1}), FSB_SOUTH);
    ck_assert_int_eq(fsb_way_of((fsmbot_point){1, 2}), FSB_WEST);
    ck_assert_int_eq(fsb_way_of((fsmbot_point){-1, -2}), FSB_EAST);
    ck_assert_int_eq(fsb_way_of((fsmbot_point){1, -1}), FSB_NO_WAY);
    ck_assert_int_eq(fsb_way_of((fsmbot_point){0, 0}), FSB_NO_WAY);
}

TEST(trail_removes_u_turns_and_keeps_bends_in_every_orientation) {
    static const char *const cases[][2] = {
        {".NNWW.nEENN", "NN"},        // A dead end to the left.
        {"NNWWNNEENN", "NWNEN"},      // A real bend of the same shape.
        {"NNNNeSSEE", "NE"},          // A dead end ahead, then the branch that was passed.
        {"NNWWNNeSSWWnEEEENN", "NN"}, // Dead ends within a dead end.
        {"NNNwNNeNNN", "NNNN"},       // Stray samples.
    };
    fsb_route_cells route;
    for (size_t i = 0; i < COUNT(cases); i++)
        for (unsigned quarters = 0; quarters < 4; quarters++) {
            ck_assert(!learn(cases[i][0], quarters, &route).is_endless);
            assert_route(&route, cases[i][1], quarters);
        }
}

TEST(trail_cuts_out_a_loop_and_knows_when_it_repeats_itself) {
    fsb_route_cells route;
    ck_assert(!learn("NNNNWWSSEEEE", 0, &route).is_endless);
    assert_route(&route, "NE", 0);
    ck_assert(!learn("NNeSSEE", 0, &route).is_endless);
    ck_assert(learn("NNeSSEEsWWNN", 0, &route).is_endless);
}

enum { N = 1 << FSB_NORTH, W = 1 << FSB_WEST, S = 1 << FSB_SOUTH, E = 1 << FSB_EAST, GOAL = 16 };

TEST(chart_looks_on_after_the_first_goal) {
    // By x, then y. Straight on leads round to the goal; the short way begins to the left.
    static const unsigned cells[4][2] = {{N | W, N | E}, {N | S, GOAL}, {N | S | W, S | E}, {S, 0}};
    fsb_maze_graph graph = {0};
    fsb_leg leg = {FSB_NORTH, 0};
    int goals_seen = 0;
    do {
        fsb_maze_graph_move(&graph, leg);
        const unsigned cell = cells[graph.x][graph.y];
        goals_seen += cell == GOAL && !fsb_maze_graph_is_known(&graph);
        if (cell == GOAL)
            fsb_maze_graph_set_goal(&graph);
        else
            ck_assert(fsb_maze_graph_set_exits(&graph, cell));
        leg = fsb_maze_graph_next_leg(&graph, leg.way);
    } while (leg.cells > 0);
    fsb_route_cells route;
    ck_assert_int_eq(goals_seen, 1);
    ck_assert(fsb_maze_graph_route(&graph, &route));
    assert_route(&route, "WN", 0);
}

TEST(chart_refuses_exits_that_contradict_it) {
    fsb_maze_graph graph = {0};
    fsb_route_cells route;
    ck_assert(fsb_maze_graph_set_exits(&graph, N));
    ck_assert(!fsb_maze_graph_route(&graph, &route));
    for (int x = 1; x < 31; x++) {
        fsb_maze_graph_move(&graph, (fsb_leg){FSB_NORTH, 1});
        ck_assert(!fsb_maze_graph_set_exits(&graph, N));
        ck_assert(fsb_maze_graph_set_exits(&graph, N | S));
    }
    fsb_maze_graph_move(&graph, (fsb_leg){FSB_NORTH, 1});
    ck_assert(!fsb_maze_graph_set_exits(&graph, N | S));
}

// An archive with no fields leaves the graph as it is, and still checks it.
static size_t lack_field(fsmbot_archive *archive, const char *name, fsb_field_kind kind,
                         void *items, size_t count) {
    (void)archive, (void)name, (void)kind, (void)items, (void)count;
    return SIZE_MAX;
}

static void close_nothing(fsmbot_archive *archive) {
    (void)archive;
}

TEST(a_restored_graph_with_a_one_way_line_is_refused) {
    fsmbot_archive archive = {
        .transfer = lack_field, .close_group = close_nothing, .is_restoring = true};
    fsb_maze_graph graph = {0};
    ck_assert(fsb_maze_graph_set_exits(&graph, N | E));
    fsb_persist_maze_graph(&archive, "chart", &graph);
    ck_assert_ptr_null(archive.fault);
    graph.cells[1] = 0; // The cell to the north forgets the way back.
    fsb_persist_maze_graph(&archive, "chart", &graph);
    ck_assert_pstr_eq(archive.faulty_field, "cells");
}
