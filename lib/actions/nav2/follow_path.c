// FollowPath drives along a path, which a planner may replace while it does.
//
// It notices a new path by a hash of its points, and joins that at the nearest leg. It does not go
// round obstacles: it fails, and leaves the recovery to the tree.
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

// The robot must get this far in this time.
#define PROGRESS 0.1
enum { PROGRESS_MS = 10000 };

#define CORNER_REACH 0.2

typedef struct follow_state {
    fsb_path_follower follower;
    uint64_t path_hash;
    fsmbot_point last_progress;
    int64_t last_progress_ms;
} follow_state;

static uint64_t hash_of(fsmbot_value path) {
    return fsb_hash_points(fsb_xor_step, 1, path.as.path, path.count);
}

static double distance_to_leg(fsmbot_point point, fsmbot_point from, fsmbot_point to) {
    const double squared = fsb_distance_squared(from, to);
    const double share =
        squared > 0 ? fsb_dot(fsb_sub(point, from), fsb_sub(to, from)) / squared : 0;
    return fsb_distance(point, fsb_lerp(from, to, fsb_clamp(share, 0, 1)));
}

// The robot has moved since the path was planned, so it joins at the first leg that is about as
// near as any.
static fsb_path_follower join_path(fsmbot_value path, fsmbot_point here) {
    fsb_path_follower follower = {.has_begun = true, .leg_start = here};
    double least = HUGE_VAL;
    for (uint32_t i = 1; i < path.count; i++) {
        const double distance = distance_to_leg(here, path.as.path[i - 1], path.as.path[i]);
        if (distance < least - CORNER_REACH) {
            least = distance;
            follower.index = i;
        }
    }
    // A path that begins elsewhere is driven from its start.
    follower.index = least <= CORNER_REACH ? follower.index : 0;
    return follower;
}

static void note_progress(fsmbot_context *context, void *state) {
    follow_state *follow = state;
    follow->last_progress = fsb_here(context);
    follow->last_progress_ms = fsmbot_context_now(context);
}

static int32_t step(fsmbot_context *context, void *state) {
    follow_state *follow = state;
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const fsmbot_value path = fsmbot_context_get(context, PATH);
    const fsmbot_point here = fsb_here(context);
    if (path.type != FSMBOT_PATH || path.count == 0)
        return fsb_nav2_result(context, NO_PATH, "there is no path");
    if (hash_of(path) != follow->path_hash) {
        follow->path_hash = hash_of(path);
        follow->follower = join_path(path, here);
    }
    const fsb_pace pace = {fsmbot_context_number(context, SPEED), CORNER_REACH,
                           fsmbot_context_number(context, TOLERANCE)};
    if (!fsb_follow_path(context, &follow->follower, path, pace))
        return fsb_nav2_result(context, 0, "");
    if (senses->contacts & FSMBOT_FRONT_BLOCKED ||
        !fsb_can_drive_to(context, path.as.path[follow->follower.index], senses->robot->radius))
        return fsb_nav2_result(context, BLOCKED, "the way is blocked");
    if (fsb_distance(here, follow->last_progress) >= PROGRESS)
        note_progress(context, follow);
    if (fsmbot_context_now(context) - follow->last_progress_ms > PROGRESS_MS)
        return fsb_nav2_result(context, NO_PROGRESS, "the robot makes no progress");
    double left = fsb_distance(here, path.as.path[follow->follower.index]);
    for (uint32_t i = follow->follower.index + 1; i < path.count; i++)
        left += fsb_distance(path.as.path[i - 1], path.as.path[i]);
    fsmbot_context_set(context, FEEDBACK, fsmbot_number(left));
    return FSMBOT_RUNNING;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    follow_state *follow = state;
    (void)context;
    fsb_persist_follower(archive, "follower", &follow->follower);
    fsb_archive_word(archive, "pathPrint", &follow->path_hash);
    fsmbot_archive_point(archive, "lastProgress", &follow->last_progress);
    fsmbot_archive_time(archive, "lastProgressMs", &follow->last_progress_ms);
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)away_ms;
    note_progress(context, state);
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    if (context->wait.has_given_up)
        fsb_nav2_result(context, LOST, FSB_NAV2_LOST);
}

// A correction is no progress.
static void move(void *state, fsmbot_pose motion) {
    follow_state *follow = state;
    follow->last_progress = fsb_compose_point(motion, follow->last_progress);
}

static void prepare(fsmbot_draft *draft) {
    fsb_check_speed(draft, SPEED);
}

const fsmbot_action fsb_follow_path_action = {
    FSB_NAV2_ACTION(
        "FollowPath", ports, step,
        "It drives along a path. If the path is replaced on the way, the robot joins the new one. "
        "It does not go round obstacles, so put a planner and a recovery beside it in the tree.\n"
        "success: The robot has reached the end of the path.\n"
        "failure: There is no path, a contact or the map shows that the way is blocked, the "
        "robot has moved less than 0.1 m in 10 s, or it stays lost."),
    .state_size = sizeof(follow_state),
    .persist = persist,
    .halt = halt,
    .move = move,
    .needs = FSMBOT_NEEDS_PLACE,
    .prepare = prepare,
    .enter = note_progress,
    .resume = resume};
