// FollowLine follows one edge of a line, to the goal marker or for a distance.
//
// The edge follower in line_robot.c does the steering, and the search for a lost line. This action
// adds only the choice of edge and the count of the distance.
#include "actions/maze/line_robot.h"

enum { EDGE = FSB_LINE_PORT_COUNT, DISTANCE, SEARCH_ANGLE };

static const fsmbot_port ports[] = {
    FSB_LINE_PORTS,
    FSB_INPUT("edge", FSMBOT_TEXT, 0, "left",
              "It is `left` or `right`. The robot follows that edge, and takes the branches on "
              "that side."),
    FSB_QUANTITY("distance", 0, NULL, 0, 1e6, "m",
                 "It completes after this distance. Without it, the robot drives until it finds "
                 "the goal marker."),
    FSB_QUANTITY("searchAngleDeg", 0, "120", 10, 360, "deg",
                 "The robot turns this far each way to look for a lost line. Above 180, it turns "
                 "back at the end of a line."),
};

enum { COMPLETED, LOST_LINE };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0, "The robot is on the goal marker, or has driven `distance`."),
    FSB_SIGNAL("lostLine", FSMBOT_SIGNAL_FAILURE,
               "The robot has lost the line, and has not found it by turning on the spot."),
};

typedef struct follow_line_state {
    fsb_line_robot robot;
    fsb_edge_follower follower;
    double distance_left;
} follow_line_state;

_Static_assert(offsetof(follow_line_state, robot) == 0, "the line robot must come first");

#define BAD_EDGE "'edge' must be left or right"

static bool is_bad_edge(fsmbot_value edge) {
    return edge.type == FSMBOT_TEXT && !fsb_is_word(edge, "left") && !fsb_is_word(edge, "right");
}

static void prepare(fsmbot_draft *draft) {
    fsb_check_line_ports(draft);
    if (is_bad_edge(fsmbot_draft_get(draft, EDGE)))
        fsmbot_draft_report(draft, FSMBOT_SEVERITY_ERROR, EDGE, "bad-value", BAD_EDGE);
}

static void enter(fsmbot_context *context, void *state) {
    follow_line_state *follow = state;
    const fsmbot_value edge = fsmbot_context_get(context, EDGE);
    const fsmbot_value distance = fsmbot_context_get(context, DISTANCE);
    if (is_bad_edge(edge))
        fsmbot_context_fail(context, BAD_EDGE);
    follow->follower.side = fsb_is_word(edge, "right") ? -1 : 1;
    follow->follower.search_angle = fsmbot_context_number(context, SEARCH_ANGLE) * FSB_DEGREE;
    follow->distance_left = distance.type == FSMBOT_NUMBER ? distance.as.number : HUGE_VAL;
    fsb_line_robot_begin(&follow->robot, context, fsb_read_line_ports(context));
}

static int32_t decide(fsmbot_context *context, void *state) {
    follow_line_state *follow = state;
    (void)context;
    follow->distance_left -= follow->robot.advance;
    const fsb_line_progress progress = fsb_follow_edge(&follow->follower, &follow->robot);
    if (progress == FSB_THERE || follow->distance_left <= 0)
        return COMPLETED;
    return progress == FSB_UNDER_WAY ? FSMBOT_RUNNING : LOST_LINE;
}

static int32_t step(fsmbot_context *context, void *state) {
    return fsb_line_robot_step(state, context, decide);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    follow_line_state *follow = state;
    (void)context;
    fsb_persist_line_robot(archive, "rig", &follow->robot);
    fsb_persist_edge_follower(archive, "follower", &follow->follower);
    fsmbot_archive_number(archive, "distanceLeft", &follow->distance_left);
}

const fsmbot_action fsb_follow_line_action = {
    FSB_NAMED(
        "FollowLine",
        "It follows one edge of a line of any shape, as far as a goal marker or for a distance."),
    FSB_PORTS(ports),
    FSB_SIGNALS(signals),
    .state_size = sizeof(follow_line_state),
    .needs = FSMBOT_NEEDS_LINE,
    .step = step,
    .prepare = prepare,
    .enter = enter,
    .resume = fsb_line_robot_resume,
    .move = fsb_line_robot_move,
    .persist = persist,
};
