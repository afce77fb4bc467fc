// NavigateToPose is a journey to the goal in its port. A new goal on the way begins a new journey.
#include "actions/nav2/nodes.h"
#include "actions/navigation/journey.h"

enum { GOAL = FSB_NAV2_PORT_COUNT, SPEED, TOLERANCE, PATIENCE, DISTANCE_LEFT };

static const fsmbot_port ports[] = {
    FSB_NAV2_PORTS,
    FSB_PORT("goal", FSMBOT_POINT, FSMBOT_PORT_IN | FSMBOT_PORT_REQUIRED, NULL, 0, 0, "m",
             "The robot drives to this point."),
    FSB_QUANTITY("speed", 0, NULL, 0.01, 100, "m/s",
                 "The robot drives at up to this speed. Without it, the robot's own limit holds."),
    FSB_QUANTITY("goal_tolerance", 0, "0.25", 0.01, 1e6, "m",
                 "If the robot does not fit at the goal, it may end this far from it."),
    FSB_DURATION("patience_ms", 0, "60000", 1,
                 "It gives up after getting no nearer to the goal for this long."),
    FSB_OUTPUT("distance_remaining", FSMBOT_NUMBER, "m",
               "It receives the length of the path that is left."),
    FSB_IGNORED("behavior_tree", FSMBOT_UNSET),
};

// Nav2's navigator passes on the codes of its controller and its planner.
enum { LOST = 102, NO_GOAL = 200 };
static const int16_t codes[] = {
    [FSB_START_OFF_MAP] = 203, [FSB_GOAL_OFF_MAP] = 204, [FSB_START_BLOCKED] = 205,
    [FSB_GOAL_BLOCKED] = 206,  [FSB_NO_WAY] = 208,       [FSB_STUCK] = 105};

// The robot comes this near to where it is going, so that the rest of the tolerance is left for
// the error of its pose.
#define ARRIVED 0.05

typedef struct errand {
    bool has_begun;
    fsb_journey journey;
} errand;

static bool read_goal(fsmbot_context *context, fsb_destination *to) {
    const fsmbot_value goal = fsmbot_context_get(context, GOAL);
    if (goal.type != FSMBOT_POINT)
        return false;
    to->goal = (fsmbot_pose){goal.as.point.x, goal.as.point.y, 0};
    return true;
}

static bool is_same_goal(const fsb_destination *a, const fsb_destination *b) {
    return a->goal.x == b->goal.x && a->goal.y == b->goal.y && a->goal.yaw == b->goal.yaw &&
           a->has_yaw == b->has_yaw;
}

static int32_t step(fsmbot_context *context, void *state) {
    errand *e = state;
    fsb_destination to = {0};
    if (!read_goal(context, &to))
        return fsb_nav2_result(context, NO_GOAL, "there is no goal");
    if (!e->has_begun || !is_same_goal(&to, &e->journey.to)) {
        const fsmbot_value speed = fsmbot_context_get(context, SPEED);
        to.speed = speed.type == FSMBOT_NUMBER ? speed.as.number : 0;
        to.leeway = fsmbot_context_number(context, TOLERANCE);
        to.tolerance = fsb_min(to.leeway, ARRIVED);
        to.patience_ms = (int64_t)fsmbot_context_number(context, PATIENCE);
        fsb_journey_begin(context, &e->journey, to);
    }
    const fsb_journey_outcome outcome = fsb_journey_step(context, &e->journey, NULL);
    if (e->journey.route.count > 0)
        fsmbot_context_set_number(context, DISTANCE_LEFT,
                                  fsb_itinerary_advance(&e->journey.route, fsb_here(context)));
    e->has_begun = outcome == FSB_UNDER_WAY;
    return e->has_begun ? FSMBOT_RUNNING
                        : fsb_nav2_result(context, codes[outcome], fsb_journey_reason(outcome));
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    if (context->wait.has_given_up)
        fsb_nav2_result(context, LOST, FSB_NAV2_LOST);
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    fsb_journey_resume(context, &((errand *)state)->journey, away_ms);
}

static void move(void *state, fsmbot_pose motion) {
    fsb_journey_move(&((errand *)state)->journey, motion);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    errand *e = state;
    (void)context;
    fsmbot_archive_flag(archive, "hasBegun", &e->has_begun);
    fsb_persist_journey(archive, "journey", &e->journey);
}

const fsmbot_action fsb_navigate_to_pose_action = {
    FSB_NAV2_ACTION(
        "NavigateToPose", ports, step,
        "It takes the robot to a goal. It plans, drives, plans again as the map changes, and "
        "recovers by itself. See [Navigation](../robot/navigation.md).\n"
        "success: The robot is at the goal.\n"
        "failure: There is no goal, the robot does not fit there, no way leads there, the robot "
        "gets no nearer, or it stays lost. `error_msg` says which."),
    .state_size = sizeof(errand),
    .persist = persist,
    .halt = halt,
    .resume = resume,
    .move = move,
    .needs = FSB_JOURNEY_NEEDS};
