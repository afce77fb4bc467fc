// FollowPath drives along a path, which a planner may replace while it does.
//
// It notices a new path by a hash of its points, and joins that at the nearest leg. The local
// controller steers round small obstacles. Where it cannot, the recovery is left to the tree.
#include "actions/nav2/nodes.h"
#include "base/hash.h"

enum { PATH = FSB_NAV2_PORT_COUNT, FEEDBACK, SPEED, TOLERANCE };

static const fsmbot_port ports[] = {
    FSB_NAV2_PORTS,
    FSB_PORT("path", FSMBOT_PATH, FSMBOT_PORT_IN | FSMBOT_PORT_REQUIRED, NULL, 0, 0, "m",
             "The robot drives through these points."),
    FSB_OUTPUT("tracking_feedback", FSMBOT_UNSET, "m",
               "It receives the length of the path that is left."),
    FSB_QUANTITY("speed", 0, "0.3", 0.01, 100, "m/s", "The robot drives at up to this speed."),
    FSB_QUANTITY("goal_tolerance", 0, "0.1", 0, 1e6, "m",
                 "The node succeeds when the robot is this near to the last point."),
    FSB_IGNORED("controller_id", FSMBOT_UNSET),
    FSB_IGNORED("goal_checker_id", FSMBOT_UNSET),
    FSB_IGNORED("progress_checker_id", FSMBOT_UNSET),
    FSB_IGNORED("path_handler_id", FSMBOT_UNSET),
};

enum { LOST = 102, NO_PATH = 103, NO_PROGRESS = 105, BLOCKED = 106 };

typedef struct follow_state {
    fsb_controller controller;
    uint64_t path_hash;
} follow_state;

static int32_t step(fsmbot_context *context, void *state) {
    follow_state *follow = state;
    const fsmbot_value path = fsmbot_context_get(context, PATH);
    if (path.type != FSMBOT_PATH || path.count == 0)
        return fsb_nav2_result(context, NO_PATH, "there is no path");
    const fsb_route route = {.points = path.as.path,
                             .count = path.count,
                             .max_speed = fsmbot_context_number(context, SPEED),
                             .tolerance = fsmbot_context_number(context, TOLERANCE)};
    const uint64_t hash = fsb_hash_points(fsb_xor_step, 1, route.points, route.count);
    if (hash != follow->path_hash) {
        follow->path_hash = hash;
        fsb_join_path(&follow->controller, &route, fsb_here(context));
    }
    const fsb_progress progress = fsb_drive_route(context, &follow->controller, &route);
    if (progress != FSB_ON_COURSE)
        return fsb_nav2_result(context,
                               progress == FSB_AT_END        ? 0
                               : progress == FSB_WAY_BLOCKED ? BLOCKED
                                                             : NO_PROGRESS,
                               fsb_progress_text(progress));
    fsmbot_context_set_number(context, FEEDBACK,
                              fsb_length_left(&follow->controller, &route, fsb_here(context)));
    return FSMBOT_RUNNING;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    follow_state *follow = state;
    (void)context;
    fsb_persist_controller(archive, "follower", &follow->controller);
    fsb_archive_word(archive, "pathPrint", &follow->path_hash);
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    if (context->wait.has_given_up)
        fsb_nav2_result(context, LOST, FSB_NAV2_LOST);
}

static void prepare(fsmbot_draft *draft) {
    fsb_check_speed(draft, SPEED);
}

const fsmbot_action fsb_follow_path_action = {
    FSB_NAV2_ACTION(
        "FollowPath", ports, step,
        "It drives along a path. If the path is replaced on the way, the robot joins the new one. "
        "It steers round an obstacle that leaves a way within about 0.7 m of the path. For larger "
        "ones, put a planner and a recovery beside it in the tree.\n"
        "success: The robot has reached the end of the path.\n"
        "failure: There is no path, the robot has stood for a second before something that it "
        "cannot get round, it has gained less than 0.1 m in about 10 s, or it stays lost."),
    .state_size = sizeof(follow_state),
    .persist = persist,
    .halt = halt,
    .needs = FSMBOT_NEEDS_PLACE,
    .prepare = prepare};
