// Nav2's conditions about goals, paths, time, travel and the codes of errors.
//
// One that compares with an earlier tick keeps its state for the whole run, and notices a new goal
// or path by a hash of its value. Some begin afresh when their branch has been left. A reactive
// parent resets its conditions in every tick, so they tell that by a step in which they had no
// tick.
#include "actions/common/nodes.h"
#include "actions/nav2/paths.h"
#include "script/convert.h"

typedef struct memory {
    bool has_begun;
    int64_t ticked_ms, since_ms;
    uint64_t hash;
    fsmbot_point from;
} memory;

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    memory *m = state;
    (void)context;
    fsmbot_archive_flag(archive, "hasBegun", &m->has_begun);
    fsmbot_archive_time(archive, "tickedMs", &m->ticked_ms);
    fsmbot_archive_time(archive, "sinceMs", &m->since_ms);
    fsb_archive_word(archive, "print", &m->hash);
    fsmbot_archive_point(archive, "from", &m->from);
}

// Notes this tick. True if the node had none in the step before.
static bool begins_afresh(const fsmbot_context *context, memory *m) {
    const bool is_new = !m->has_begun || context->now_ms - m->ticked_ms > context->robot->step_ms;
    m->has_begun = true;
    m->ticked_ms = context->now_ms;
    return is_new;
}

// True in the run's first tick too.
static bool has_changed(memory *m, uint64_t hash) {
    const bool is_new = !m->has_begun || hash != m->hash;
    m->has_begun = true;
    m->hash = hash;
    return is_new;
}

static const fsmbot_port goal_ports[] = {FSB_WATCHED_GOALS};

static int32_t step_global_goal(fsmbot_context *context, void *state) {
    return fsb_status_for(has_changed(state, fsb_hash_goals(context)));
}

static int32_t step_goal_updated(fsmbot_context *context, void *state) {
    const bool is_fresh = begins_afresh(context, state);
    return fsb_status_for(has_changed(state, fsb_hash_goals(context)) && !is_fresh);
}

enum { AMOUNT, TIMED_PATH };

static const fsmbot_port time_ports[] = {
    FSB_QUANTITY("seconds", 0, "1", 0, 0, "s", "It is the length of the period."),
};
static const fsmbot_port path_timer_ports[] = {
    FSB_QUANTITY("seconds", 0, "1", 0, 0, "s", "A path expires after this time."),
    FSB_POSES_INPUT("path", "A new path starts the time again."),
};
static const fsmbot_port travel_ports[] = {
    FSB_QUANTITY("distance", 0, "1", 0, 0, "m", "It is measured in a straight line."),
    FSB_FRAME_PORTS,
};

static int32_t expire(fsmbot_context *context, memory *m, bool restarts) {
    const bool has_expired = !restarts && (double)(context->now_ms - m->since_ms) >=
                                              1000 * fsmbot_context_number(context, AMOUNT);
    if (restarts || has_expired)
        m->since_ms = context->now_ms;
    return fsb_status_for(has_expired);
}

static int32_t step_time_expired(fsmbot_context *context, void *state) {
    return expire(context, state, begins_afresh(context, state));
}

static int32_t step_path_expired(fsmbot_context *context, void *state) {
    return expire(context, state, has_changed(state, fsb_hash_port(context, TIMED_PATH, 0)));
}

static int32_t step_travelled(fsmbot_context *context, void *state) {
    memory *m = state;
    const bool is_fresh = begins_afresh(context, m);
    const bool is_far = !is_fresh && fsb_distance(m->from, fsb_here(context)) >=
                                         fsmbot_context_number(context, AMOUNT);
    if (is_fresh || is_far)
        m->from = fsb_here(context);
    return fsb_status_for(is_far);
}

enum { TOLERANCE, FIRST_POSE, SECOND_POSE };

static const fsmbot_port reached_ports[] = {
    FSB_QUANTITY("tolerance", 0, "0.25", 0, 0, "m",
                 "The robot must be this near. Nav2 has the parameter `goal_reached_tol` for it."),
    FSB_PORT("goal", FSMBOT_POSE, FSMBOT_PORT_IN, "{goal}", 0, 0, "m", "It is the goal."),
    FSB_FRAME_PORTS,
};
static const fsmbot_port near_ports[] = {
    FSB_QUANTITY("tolerance", 0, "0.5", 0, 0, "m", "They must be this near."),
    FSB_POSE_INPUT("ref_pose", FSMBOT_PORT_REQUIRED, "It is one pose."),
    FSB_POSE_INPUT("target_pose", FSMBOT_PORT_REQUIRED, "It is the other."),
    FSB_IGNORED("global_frame", FSMBOT_UNSET),
};

static int32_t is_near(fsmbot_context *context, fsmbot_point point) {
    fsmbot_pose pose;
    return fsb_status_for(fsb_read_pose(context, FIRST_POSE, &pose) &&
                          fsb_distance(fsb_position(pose), point) <=
                              fsmbot_context_number(context, TOLERANCE));
}

static int32_t step_goal_reached(fsmbot_context *context, void *state) {
    (void)state;
    return is_near(context, fsb_here(context));
}

static int32_t step_poses_near(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_pose other;
    return fsb_read_pose(context, SECOND_POSE, &other) ? is_near(context, fsb_position(other))
                                                       : FSMBOT_FAILURE;
}

enum { PATH, PROXIMITY, SEARCH_DISTANCE };

static const fsmbot_port nearby_ports[] = {
    FSB_POSES_INPUT("path", "It is the path to the goal."),
    FSB_QUANTITY("proximity_threshold", 0, "1", 0, 0, "m", "Less than this must be left of it."),
    FSB_SEARCH_DISTANCE_PORT,
    FSB_FRAME_PORTS,
};

static int32_t step_goal_nearby(fsmbot_context *context, void *state) {
    const double along = fsb_track_on_path(context, state, PATH, fsb_here(context),
                                           fsmbot_context_number(context, SEARCH_DISTANCE));
    const fsmbot_value path = fsb_read_poses(context, PATH);
    return fsb_status_for(path.count > 0 && fsb_path_length(path) - along <
                                                fsmbot_context_number(context, PROXIMITY));
}

static const fsmbot_port located_ports[] = {FSB_IGNORED("initial_pose_received", FSMBOT_UNSET)};

static int32_t step_located(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_status_for(fsb_is_located(context->robot));
}

enum { CODE, CODES };

#define CODE_PORT                                                                                  \
    FSB_QUANTITY("error_code", FSMBOT_PORT_INTEGER | FSMBOT_PORT_REQUIRED, NULL, 0, 0, "code",     \
                 "It is the code that a node has written to `error_code_id`.")

static const fsmbot_port codes_ports[] = {
    CODE_PORT,
    FSB_INPUT("error_codes_to_check", FSMBOT_TEXT, FSMBOT_PORT_REQUIRED, NULL,
              "It lists the codes, parted by `;`."),
};
static const fsmbot_port recovery_ports[] = {
    CODE_PORT,
    FSB_IGNORED("error_codes_to_check", FSMBOT_UNSET),
};

static int32_t is_listed(fsmbot_context *context, const char *list) {
    const fsmbot_value code = fsmbot_context_get(context, CODE);
    const char *word;
    for (size_t length; code.type == FSMBOT_NUMBER && fsb_next_word(&list, &word, &length);) {
        char digits[24] = "";
        fsmbot_value listed;
        if (length >= sizeof digits ||
            !fsb_parse_value(context->store.bytecode, FSB_INTEGER, memcpy(digits, word, length),
                             NULL, &listed))
            return fsmbot_context_fail(context, "'error_codes_to_check' must be whole numbers, "
                                                "such as 207;208");
        if (listed.as.number == code.as.number)
            return FSMBOT_SUCCESS;
    }
    return FSMBOT_FAILURE;
}

static int32_t step_codes_present(fsmbot_context *context, void *state) {
    (void)state;
    const fsmbot_value list = fsmbot_context_get(context, CODES);
    return list.type == FSMBOT_TEXT ? is_listed(context, list.as.text) : FSMBOT_FAILURE;
}

static int32_t step_recovery_helps(fsmbot_context *context, void *state) {
    (void)state;
    return is_listed(context, fsmbot_context_data(context));
}

#define REMEMBERS FSB_KEPT(memory), .persist = persist

const fsmbot_action fsb_goal_updated_action = {
    FSB_NAV2_CONDITION("GoalUpdated", goal_ports, step_goal_updated,
                       "It holds if the goal has changed since the step before, and the node was "
                       "ticked then too. So it ends a recovery when a new goal arrives."),
    REMEMBERS, .needs = FSMBOT_NEEDS_ROBOT};

const fsmbot_action fsb_global_updated_goal_action = {
    FSB_NAV2_CONDITION("GlobalUpdatedGoal", goal_ports, step_global_goal,
                       "It holds in its first tick, and if the goal has changed since its last "
                       "tick, however long ago that was."),
    REMEMBERS};

const fsmbot_action fsb_time_expired_action = {
    FSB_NAV2_CONDITION("TimeExpired", time_ports, step_time_expired,
                       "It holds for one tick in each period. The time starts again after a step "
                       "in which the node is not ticked."),
    REMEMBERS, .needs = FSMBOT_NEEDS_ROBOT};

const fsmbot_action fsb_path_expiring_timer_action = {
    FSB_NAV2_CONDITION("PathExpiringTimer", path_timer_ports, step_path_expired,
                       "It holds for one tick when a path has stayed the same for some time. The "
                       "time then starts again."),
    REMEMBERS};

const fsmbot_action fsb_distance_traveled_action = {
    FSB_NAV2_CONDITION("DistanceTraveled", travel_ports, step_travelled,
                       "It holds for one tick each time that the robot has moved some distance. "
                       "It measures anew after a step in which it is not ticked."),
    REMEMBERS, .needs = FSMBOT_NEEDS_ROBOT};

const fsmbot_action fsb_goal_reached_action = {
    FSB_NAV2_CONDITION("GoalReached", reached_ports, step_goal_reached,
                       "It holds if the robot is near the goal, whatever its heading."),
    .needs = FSMBOT_NEEDS_ROBOT};

const fsmbot_action fsb_are_poses_near_action = {
    FSB_NAV2_CONDITION("ArePosesNear", near_ports, step_poses_near,
                       "It holds if two poses are near each other, whatever their headings.")};

const fsmbot_action fsb_is_goal_nearby_action = {
    FSB_NAV2_CONDITION("IsGoalNearby", nearby_ports, step_goal_nearby,
                       "It holds if there is a path, and little of it lies ahead of the robot."),
    FSB_KEPT(fsb_path_tracker), .persist = fsb_persist_path_tracker, .needs = FSMBOT_NEEDS_ROBOT};

const fsmbot_action fsb_initial_pose_received_action = {
    FSB_NAV2_CONDITION("InitialPoseReceived", located_ports, step_located,
                       "It holds while the robot knows where it is. Nav2's reads a flag instead."),
    .needs = FSMBOT_NEEDS_ROBOT};

const fsmbot_action fsb_are_error_codes_present_action = {
    FSB_NAV2_CONDITION("AreErrorCodesPresent", codes_ports, step_codes_present,
                       "It holds if an error code is one of those listed.")};

#define RECOVERY_HELPS(name, codes, whose)                                                         \
    FSB_NAV2_CONDITION(name, recovery_ports, step_recovery_helps,                                  \
                       "It holds for the " whose " errors that a recovery may cure, whose codes "  \
                       "are `" codes "`."),                                                        \
        .data = (void *)(codes)

const fsmbot_action fsb_would_a_controller_recovery_help_action = {
    RECOVERY_HELPS("WouldAControllerRecoveryHelp", "100;104;105;106", "controller's")};
const fsmbot_action fsb_would_a_planner_recovery_help_action = {
    RECOVERY_HELPS("WouldAPlannerRecoveryHelp", "200;207;208;300;307;308", "planner's")};
const fsmbot_action fsb_would_a_route_recovery_help_action = {
    RECOVERY_HELPS("WouldARouteRecoveryHelp", "400;404;405", "router's")};
const fsmbot_action fsb_would_a_smoother_recovery_help_action = {
    RECOVERY_HELPS("WouldASmootherRecoveryHelp", "500;502;503;504", "smoother's")};
