// ExploreMaze learns a route from where the robot stands to the goal marker.
//
// With the graph strategy, the navigator drives and scans, and the maze graph decides where to go
// next. With the sampling strategy, the edge follower drives, and the trail makes the route from
// its samples. The strategy is fixed on entry, and says which member of the state's union is in
// use.
#include "actions/maze/direction_sampling.h"
#include "actions/maze/line_robot.h"
#include "actions/maze/maze_graph.h"
#include "actions/maze/navigator.h"

enum { ROUTE = FSB_MAZE_PORT_COUNT };

static const fsmbot_port ports[] = {
    FSB_MAZE_PORTS,
    FSB_OUTPUT("route", FSMBOT_PATH, "cells",
               "It receives the route, in the form that [DriveRoute](#driveroute) takes."),
};

enum { COMPLETED, NO_ROUTE, LOST_LINE };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0, "It has learned a route."),
    FSB_SIGNAL(
        "noRoute", FSMBOT_SIGNAL_FAILURE,
        "No goal can be reached or, with `sampling`, the robot has begun to repeat its path."),
    FSB_SIGNAL("lostLine", FSMBOT_SIGNAL_FAILURE,
               "The robot has lost the line, or a junction contradicts what it has learned."),
};

typedef struct by_graph {
    fsb_navigator navigator;
    fsb_maze_graph graph;
} by_graph;

typedef struct by_sampling {
    fsb_edge_follower follower;
    fsb_sampler sampler;
    fsb_trail trail;
} by_sampling;

typedef struct explore_state {
    fsb_line_robot robot;
    fsb_route_cells route;
    union {
        by_graph graph;
        by_sampling sampling;
    };
} explore_state;

_Static_assert(offsetof(explore_state, robot) == 0, "the line robot must come first");

static void enter(fsmbot_context *context, void *state) {
    explore_state *explore = state;
    fsb_line_robot_begin(&explore->robot, context, fsb_read_maze_ports(context));
    fsmbot_context_set(context, ROUTE, fsmbot_unset());
    explore->route.count = 1;
    if (explore->robot.settings.samples_directions)
        explore->sampling.follower = fsb_left_hand_follower();
    else
        fsb_navigator_begin(&explore->graph.navigator);
}

static int32_t complete(fsmbot_context *context, const fsb_route_cells *route) {
    fsmbot_context_set(context, ROUTE, fsmbot_path(route->cells, route->count));
    return COMPLETED;
}

static int32_t decide_by_graph(fsmbot_context *context, void *state) {
    explore_state *explore = state;
    fsb_navigator *navigator = &explore->graph.navigator;
    fsb_maze_graph *graph = &explore->graph.graph;
    const fsb_line_progress progress = fsb_navigator_step(navigator, &explore->robot);
    if (progress != FSB_THERE)
        return progress == FSB_UNDER_WAY ? FSMBOT_RUNNING : LOST_LINE;
    // No shortest route goes through a goal, so its other exits do not matter.
    if (navigator->has_seen_goal)
        fsb_maze_graph_set_goal(graph);
    else if (navigator->has_scanned && !fsb_maze_graph_set_exits(graph, navigator->exits))
        return LOST_LINE;
    if (!fsb_maze_graph_is_known(graph)) {
        fsb_navigator_scan(navigator, &explore->robot);
        return FSMBOT_RUNNING;
    }
    const fsb_leg leg = fsb_maze_graph_next_leg(graph, navigator->way);
    if (leg.cells == 0)
        return fsb_maze_graph_route(graph, &explore->route) ? complete(context, &explore->route)
                                                            : NO_ROUTE;
    fsb_maze_graph_move(graph, leg);
    fsb_navigator_drive(navigator, &explore->robot, leg);
    return FSMBOT_RUNNING;
}

static int32_t decide_by_sampling(fsmbot_context *context, void *state) {
    explore_state *explore = state;
    fsb_sampler *sampler = &explore->sampling.sampler;
    fsb_trail *trail = &explore->sampling.trail;
    const fsb_line_progress progress =
        fsb_follow_edge(&explore->sampling.follower, &explore->robot);
    if (progress == FSB_LINE_LOST)
        return LOST_LINE;
    if (progress == FSB_THERE) {
        fsb_trail_close(trail, &explore->route);
        return complete(context, &explore->route);
    }
    if (fsb_is_at_line(&explore->sampling.follower, &explore->robot) &&
        fsb_sampler_read(sampler, &explore->robot))
        fsb_trail_add(trail, &explore->route, sampler->way,
                      fsb_dot(sampler->step, fsb_way_vector(sampler->way)) /
                          explore->robot.settings.cell_size);
    return trail->is_endless ? NO_ROUTE : FSMBOT_RUNNING;
}

static int32_t step(fsmbot_context *context, void *state) {
    fsb_line_robot *robot = state;
    return fsb_line_robot_step(
        robot, context, robot->settings.samples_directions ? decide_by_sampling : decide_by_graph);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    explore_state *explore = state;
    (void)context;
    fsb_persist_line_robot(archive, "rig", &explore->robot);
    fsb_persist_route(archive, "route", &explore->route);
    if (explore->robot.settings.samples_directions) {
        fsb_archive_check(archive, "route", explore->route.count > 0);
        fsb_persist_edge_follower(archive, "follower", &explore->sampling.follower);
        fsb_persist_sampler(archive, "sampler", &explore->sampling.sampler);
        fsb_persist_trail(archive, "trail", &explore->sampling.trail);
    } else {
        fsb_persist_navigator(archive, "navigator", &explore->graph.navigator);
        fsb_persist_maze_graph(archive, "chart", &explore->graph.graph);
    }
}

const fsmbot_action fsb_explore_maze_action = {
    FSB_NAMED("ExploreMaze",
              "It explores a line maze, and learns a route from the start to the goal marker. The "
              "robot ends wherever its last move took it.\n"
              "With the strategy `graph`, the robot turns once round in each new cell to find the "
              "lines that leave it. It explores until it has proved its route to be the shortest. "
              "The maze may have loops, and at most 32 by 32 cells.\n"
              "With the strategy `sampling`, the robot follows the left edge of the lines without "
              "stopping, and ends at the first marker. The route is the shortest if the maze has "
              "no loops and one goal. In a maze with loops, the robot may never pass the goal."),
    FSB_PORTS(ports),
    FSB_SIGNALS(signals),
    .state_size = sizeof(explore_state),
    .needs = FSMBOT_NEEDS_LINE,
    .step = step,
    .prepare = fsb_check_maze_ports,
    .enter = enter,
    .resume = fsb_line_robot_resume,
    .move = fsb_line_robot_move,
    .persist = persist,
};
