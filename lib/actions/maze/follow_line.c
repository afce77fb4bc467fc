// FollowLine: follows one edge of a line, to the goal marker or for a distance.
#include "actions/maze/line_robot.h"

enum { EDGE = FSB_LINE_PORT_COUNT, DISTANCE, SEARCH_ANGLE };

static const fsmbot_port ports[] = {
    FSB_LINE_PORTS,
    {"edge", FSMBOT_TEXT, FSMBOT_PORT_IN, "left", 0, 0},
    FSB_DISTANCE("distance", NULL),
    FSB_SETTING("searchAngleDeg", "120", 10, 360),
};

enum { COMPLETED, LOST_LINE };

static const fsmbot_signal signals[] = {{"completed", 0}, {"lostLine", FSMBOT_SIGNAL_FAILURE}};

typedef struct follow_line_state {
    fsb_line_robot robot;
    fsb_edge_follower follower;
    double distance_left;
} follow_line_state;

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
    const fsb_progress progress = fsb_follow_edge(&follow->follower, &follow->robot);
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

const fsmbot_action fsb_follow_line_action = {FSB_ACTION("FollowLine"),
                                              .state_size = sizeof(follow_line_state),
                                              .persist = persist,
                                              .needs = FSMBOT_NEEDS_LINE,
                                              .step = step,
                                              .prepare = prepare,
                                              .enter = enter,
                                              .resume = fsb_line_robot_resume};
