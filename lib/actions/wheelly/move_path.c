// MovePath: drives through the points of a path.
#include "actions/wheelly/wheelly.h"
#include "base/hash.h"

enum { PATH, SPEED, APPROACH_DISTANCE, STOP_DISTANCE, SAFETY_DISTANCE, TARGET, TARGET_INDEX };

static const fsmbot_port ports[] = {
    {"path", FSMBOT_PATH, FSMBOT_PORT_IN, NULL, 0, 0},
    FSB_SPEED("speed", "60"),
    FSB_DISTANCE("approachDistance", "0.5"),
    FSB_DISTANCE("stopDistance", NULL),
    FSB_DISTANCE("safetyDistance", NULL),
    FSB_RESULT("target", FSMBOT_POINT),
    FSB_RESULT("targetIndex", FSMBOT_NUMBER),
};

enum { COMPLETED = FSB_CONTACT_COUNT, NOT_FOUND };

static const fsmbot_signal signals[] = {
    FSB_CONTACT_SIGNALS(0),
    {"completed", 0},
    {"notFound", FSMBOT_SIGNAL_FAILURE | FSMBOT_SIGNAL_OPTIONAL}};

typedef struct move_path_state {
    // Kept between entries: the path that the state had when the run began.
    uint64_t own_path;
    fsb_path_follower follower;
    bool is_done;
} move_path_state;

static uint64_t fingerprint(fsmbot_value path) {
    return path.type == FSMBOT_PATH ? fsb_hash_points(fsb_sum_step, 1, path.as.path, path.count)
                                    : 0;
}

static void init(fsmbot_context *context, void *state) {
    ((move_path_state *)state)->own_path = fingerprint(fsmbot_context_get(context, PATH));
}

static double number_or(fsmbot_context *context, size_t port, double fallback) {
    const fsmbot_value value = fsmbot_context_get(context, port);
    return value.type == FSMBOT_NUMBER ? value.as.number : fallback;
}

static int32_t step(fsmbot_context *context, void *state) {
    move_path_state *move = state;
    const int32_t contact = fsb_contact_signal(context);
    if (contact != FSMBOT_RUNNING)
        return contact;
    if (move->is_done)
        return COMPLETED;
    const bool may_give_up = fsmbot_context_is_taken(context, NOT_FOUND);
    const fsmbot_value path = fsmbot_context_get(context, PATH);
    if (path.type == FSMBOT_UNSET)
        return may_give_up ? NOT_FOUND : COMPLETED;

    const fsb_pace pace = {fsb_speed_of(context, SPEED),
                           fsmbot_context_number(context, APPROACH_DISTANCE),
                           number_or(context, STOP_DISTANCE, -1)};
    const uint32_t previous = move->follower.has_begun ? move->follower.index : FSB_NONE;
    if (!fsb_follow_path(context, &move->follower, path, pace)) {
        // A path that a program handed over is used up. The file's own is a patrol route.
        if (fingerprint(path) != move->own_path)
            fsmbot_context_set(context, PATH, fsmbot_unset());
        move->is_done = true;
        return COMPLETED;
    }
    const fsmbot_point target = path.as.path[move->follower.index];
    if (move->follower.index != previous) {
        fsmbot_context_set(context, TARGET, fsmbot_point_value(target));
        fsmbot_context_set(context, TARGET_INDEX, fsmbot_number(move->follower.index));
    }
    const double clearance =
        number_or(context, SAFETY_DISTANCE, fsmbot_context_senses(context)->robot->radius);
    return may_give_up && !fsb_can_drive_to(context, target, clearance) ? NOT_FOUND
                                                                        : FSMBOT_RUNNING;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    move_path_state *move = state;
    (void)context;
    fsb_archive_word(archive, "ownPath", &move->own_path);
    fsb_persist_follower(archive, "follower", &move->follower);
    fsmbot_archive_flag(archive, "isDone", &move->is_done);
}

const fsmbot_action fsb_move_path_action = {FSB_ACTION("MovePath"),
                                            .state_size = sizeof(move_path_state),
                                            .persist = persist,
                                            .kept_size = sizeof(uint64_t),
                                            .needs = FSMBOT_NEEDS_ROBOT,
                                            .step = step,
                                            .init = init};
