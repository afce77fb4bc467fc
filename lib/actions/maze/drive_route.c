// DriveRoute drives a learned route from where the robot stands to the goal marker.
//
// The route is checked and cut into straight legs on entry, so a later change of the port has no
// effect. The navigator or the route follower then drives the legs. The strategy says which of the
// two the state's union holds.
#include "actions/maze/direction_sampling.h"
#include "actions/maze/navigator.h"

enum { AGREEING_SAMPLES = FSB_MAZE_PORT_COUNT, SETTLING_SAMPLES, ROUTE };

static const fsmbot_port ports[] = {
    FSB_MAZE_PORTS,
    FSB_QUANTITY("agreeingSamples", FSMBOT_PORT_TRUNCATED, "3", 1, 1e6, "count",
                 "A direction is accepted when this many samples in a row agree on it. Only "
                 "`sampling` uses it."),
    FSB_QUANTITY("settlingSamples", FSMBOT_PORT_TRUNCATED, "1", 0, 1e6, "count",
                 "This many samples are ignored after a turn. Only `sampling` uses it."),
    FSB_PORT("route", FSMBOT_PATH, FSMBOT_PORT_IN, NULL, 0, 0, "cells",
             "It is the route to drive."),
};

enum { COMPLETED, NO_ROUTE, LOST_LINE, MISSED_GOAL };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0,
               "The robot is on the goal marker. This comes at once if the route has only its "
               "first point."),
    FSB_SIGNAL("noRoute", FSMBOT_SIGNAL_FAILURE, "`route` has no value."),
    FSB_SIGNAL("lostLine", FSMBOT_SIGNAL_FAILURE,
               "The robot has lost the line, or a line of the route is missing."),
    FSB_SIGNAL("missedGoal", FSMBOT_SIGNAL_FAILURE,
               "The robot has reached the end of the route, and has seen no marker there."),
};

typedef struct drive_route_state {
    fsb_line_robot robot;
    fsb_legs legs;
    uint32_t legs_begun; // By the navigator.
    union {
        fsb_navigator navigator;
        fsb_route_follower route_follower;
    };
} drive_route_state;

_Static_assert(offsetof(drive_route_state, robot) == 0, "the line robot must come first");

static const char *fault_in(fsmbot_value route) {
    uint32_t index;
    return route.type == FSMBOT_PATH ? fsb_route_fault(route, &index) : NULL;
}

static void prepare(fsmbot_draft *draft) {
    fsb_check_maze_ports(draft);
    const char *fault = fault_in(fsmbot_draft_get(draft, ROUTE));
    if (fault)
        fsmbot_draft_report(draft, FSMBOT_SEVERITY_ERROR, ROUTE, "bad-value", fault);
}

static void enter(fsmbot_context *context, void *state) {
    drive_route_state *drive = state;
    fsb_line_robot_begin(&drive->robot, context, fsb_read_maze_ports(context));
    const fsmbot_value route = fsmbot_context_get(context, ROUTE);
    if (fault_in(route)) {
        fsmbot_context_fail(context, fault_in(route));
        return;
    }
    if (route.type != FSMBOT_PATH || route.count == 1) {
        drive->robot.signal = route.type == FSMBOT_PATH ? COMPLETED : NO_ROUTE;
        return;
    }
    fsb_route_to_legs(route, &drive->legs);
    if (drive->robot.settings.samples_directions)
        fsb_route_follower_begin(&drive->route_follower, &drive->legs,
                                 (uint32_t)fsmbot_context_number(context, AGREEING_SAMPLES),
                                 (uint32_t)fsmbot_context_number(context, SETTLING_SAMPLES));
    else
        fsb_navigator_begin(&drive->navigator);
}

static fsb_line_progress navigate(drive_route_state *drive) {
    const fsb_line_progress progress = fsb_navigator_step(&drive->navigator, &drive->robot);
    if (progress != FSB_THERE)
        return progress;
    if (drive->legs_begun == drive->legs.count)
        return drive->navigator.has_seen_goal ? FSB_THERE : FSB_NO_GOAL;
    fsb_navigator_drive(&drive->navigator, &drive->robot, drive->legs.items[drive->legs_begun++]);
    return FSB_UNDER_WAY;
}

static int32_t decide(fsmbot_context *context, void *state) {
    static const int32_t by_progress[] = {[FSB_UNDER_WAY] = FSMBOT_RUNNING,
                                          [FSB_THERE] = COMPLETED,
                                          [FSB_LINE_LOST] = LOST_LINE,
                                          [FSB_NO_GOAL] = MISSED_GOAL};
    drive_route_state *drive = state;
    (void)context;
    return by_progress[drive->robot.settings.samples_directions
                           ? fsb_route_follower_step(&drive->route_follower, &drive->robot,
                                                     &drive->legs)
                           : navigate(drive)];
}

static int32_t step(fsmbot_context *context, void *state) {
    return fsb_line_robot_step(state, context, decide);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    drive_route_state *drive = state;
    (void)context;
    fsb_persist_line_robot(archive, "rig", &drive->robot);
    fsb_persist_legs(archive, "legs", &drive->legs);
    FSB_ARCHIVE_INTEGER(archive, "legsBegun", drive->legs_begun, 0, drive->legs.count);
    if (drive->robot.settings.samples_directions)
        fsb_persist_route_follower(archive, "replay", &drive->route_follower);
    else
        fsb_persist_navigator(archive, "navigator", &drive->navigator);
}

const fsmbot_action fsb_drive_route_action = {
    FSB_NAMED("DriveRoute",
              "It drives a route through a line maze, and stops on the goal marker.\n"
              "A route is a path in cells, with x ahead of the robot at the start and y to its "
              "left. It begins at `[0, 0]`. Each point lies a whole number of cells along x or y "
              "from the one before, so the corners are enough. A route has at most 1,024 cells, "
              "and does not turn back on itself.\n"
              "With the strategy `sampling`, the settling and agreeing samples together must span "
              "less than `cellSize` minus `sensorOffset`. The robot must also be slow enough to "
              "stop within the width of a line."),
    FSB_PORTS(ports),
    FSB_SIGNALS(signals),
    .state_size = sizeof(drive_route_state),
    .needs = FSMBOT_NEEDS_LINE,
    .step = step,
    .prepare = prepare,
    .enter = enter,
    .resume = fsb_line_robot_resume,
    .move = fsb_line_robot_move,
    .persist = persist,
};
