// ComputePathToPose plans on the robot's map, one slice of the search in each tick.
//
// It uses the run's one planner, and waits while another node has that. Every failure writes an
// empty path, so that no later node drives an old one.
#include "actions/nav2/nodes.h"

#include "map/bits.h"

enum { GOAL = FSB_NAV2_PORT_COUNT, START, USE_START, VIAPOINTS, PATH, CLEARANCE };

static const fsmbot_port ports[] = {
    FSB_NAV2_PORTS,
    FSB_PORT("goal", FSMBOT_POINT, FSMBOT_PORT_IN | FSMBOT_PORT_REQUIRED, NULL, 0, 0, "m",
             "The path ends at this point. Unlike a pose in Nav2, it has no heading."),
    FSB_PORT("start", FSMBOT_POINT, FSMBOT_PORT_IN, NULL, 0, 0, "m",
             "The path starts at this point. Without it, the path starts at the robot."),
    FSB_INPUT("use_start", FSMBOT_BOOL, 0, "true", "If it is false, `start` is ignored."),
    FSB_INPUT("viapoints", FSMBOT_UNSET, 0, NULL,
              "It must be empty, or the run fails. Plan each leg with a node of its own."),
    FSB_OUTPUT("path", FSMBOT_PATH, "m", "It receives the path, which is empty after a failure."),
    FSB_QUANTITY("clearance", 0, "0.15", 0, 1e6, "m",
                 "The path keeps this distance between the robot's rim and every obstacle."),
    FSB_IGNORED("planner_id", FSMBOT_UNSET),
};

enum {
    NO_GOAL = 200,
    LOST = 202,
    START_OFF_MAP = 203,
    GOAL_OFF_MAP = 204,
    START_BLOCKED = 205,
    GOAL_BLOCKED = 206,
    GAVE_UP = 207,
    NO_PATH = 208
};

static int32_t give_up(fsmbot_context *context, int code, const char *message) {
    fsmbot_context_set(context, PATH, fsmbot_path(NULL, 0));
    return fsb_nav2_result(context, code, message);
}

// Its state counts the searches, so that each draws other numbers.
static int32_t step(fsmbot_context *context, void *state) {
    uint64_t *searches = state;
    const fsmbot_value goal = fsmbot_context_get(context, GOAL),
                       start = fsmbot_context_get(context, START);
    const fsmbot_value via = fsmbot_context_get(context, VIAPOINTS),
                       use_start = fsmbot_context_get(context, USE_START);
    if (via.type != FSMBOT_UNSET && !(via.type == FSMBOT_TEXT && via.as.text[0] == '\0'))
        return fsmbot_context_fail(context, "the planner takes no 'viapoints'; plan each leg");
    if (goal.type != FSMBOT_POINT)
        return give_up(context, NO_GOAL, "there is no goal");
    const bool has_start =
        start.type == FSMBOT_POINT && use_start.type == FSMBOT_BOOL && use_start.as.flag;
    const fsmbot_query query = {.size = sizeof query,
                                .start = has_start ? start.as.point : fsb_here(context),
                                .goal = goal.as.point,
                                .radius = fsmbot_context_senses(context)->robot->radius +
                                          fsmbot_context_number(context, CLEARANCE),
                                .seed = *searches};
    const fsmbot_plan *plan = fsmbot_context_plan(context, &query);
    if (!plan)
        return FSMBOT_RUNNING;
    ++*searches;
    const fsmbot_grid *grid = fsmbot_radar_map_grid(fsmbot_context_map(context));
    if (!fsb_grid_covers(grid, query.start))
        return give_up(context, START_OFF_MAP, "the start is off the map");
    if (!fsb_grid_covers(grid, query.goal))
        return give_up(context, GOAL_OFF_MAP, "the goal is off the map");
    switch (plan->outcome) {
    case FSMBOT_PLAN_FOUND:
        fsmbot_context_set(context, PATH, fsmbot_path(plan->path, plan->count));
        return fsb_nav2_result(context, 0, "");
    case FSMBOT_PLAN_BAD_START: return give_up(context, START_BLOCKED, "the start is blocked");
    case FSMBOT_PLAN_BAD_GOAL: return give_up(context, GOAL_BLOCKED, "the goal is blocked");
    case FSMBOT_PLAN_UNREACHABLE: return give_up(context, NO_PATH, "there is no path");
    default: return give_up(context, GAVE_UP, "the planner gave up");
    }
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    if (context->wait.has_given_up)
        give_up(context, LOST, FSB_NAV2_LOST);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsb_archive_word(archive, "searches", state);
}

const fsmbot_action fsb_compute_path_to_pose_action = {
    FSB_NAV2_ACTION("ComputePathToPose", ports, step,
                    "It plans a path to a point, on the robot's map. Unknown cells count as free. "
                    "The search may take several ticks.\n"
                    "success: It has found a path.\n"
                    "failure: There is no goal, the start or the goal is blocked or off the map, "
                    "no path was found, or the robot stays lost."),
    .state_size = sizeof(uint64_t),
    .kept_size = sizeof(uint64_t),
    .persist = persist,
    .halt = halt,
    .needs = FSMBOT_NEEDS_PLACE | FSMBOT_NEEDS_PLANNER};
