// DriveRoute: drives a learned route from where the robot stands to the goal marker.
#include "actions/maze/direction_sampling.h"
#include "actions/maze/navigator.h"

enum { AGREEING_SAMPLES = FSB_MAZE_PORT_COUNT, SETTLING_SAMPLES, ROUTE };

static const fsmbot_port ports[] = {
    FSB_MAZE_PORTS,
    FSB_WHOLE("agreeingSamples", "3", 1, 1e6),
    FSB_WHOLE("settlingSamples", "1", 0, 1e6),
    {"route", FSMBOT_PATH, FSMBOT_PORT_IN, NULL, 0, 0},
};

enum { COMPLETED, NO_ROUTE, LOST_LINE, MISSED_GOAL };

static const fsmbot_signal signals[] = {{"completed", 0},
                                        {"noRoute", FSMBOT_SIGNAL_FAILURE},
                                        {"lostLine", FSMBOT_SIGNAL_FAILURE},
                                        {"missedGoal", FSMBOT_SIGNAL_FAILURE}};

typedef struct drive_route_state {
    fsb_line_robot robot;
    fsb_legs legs;
    uint32_t legs_begun; // By the navigator.
    union {
        fsb_navigator navigator;
        fsb_route_follower route_follower;
    };
} drive_route_state;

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

static fsb_progress navigate(drive_route_state *drive) {
    const fsb_progress progress = fsb_navigator_step(&drive->navigator, &drive->robot);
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

const fsmbot_action fsb_drive_route_action = {FSB_ACTION("DriveRoute"),
                                              .state_size = sizeof(drive_route_state),
                                              .persist = persist,
                                              .needs = FSMBOT_NEEDS_LINE,
                                              .step = step,
                                              .prepare = prepare,
                                              .enter = enter,
                                              .resume = fsb_line_robot_resume};
