#include "actions/motion/retreat.h"

#define RETREAT_SPEED 0.12

// Time enough to turn right round, besides that of the drive.
enum { TURNING_MS = 20000 };

bool fsb_is_blocked_ahead(fsmbot_context *context) {
    return fsmbot_context_senses(context)->contacts & FSMBOT_FRONT_BLOCKED ||
           fsb_signal_is_on(context, "cliff");
}

static bool is_blocked_behind(fsmbot_context *context) {
    return fsmbot_context_senses(context)->contacts & FSMBOT_REAR_BLOCKED ||
           fsb_signal_is_on(context, "rearCliff");
}

// No range sensor sees a cliff, so it goes on the map as a contact, which readings do not erase.
// The mark is no wider than the robot, or a few of them would shut the way past.
static void mark_cliff(fsmbot_context *context, bool is_ahead) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const double radius = senses->robot->radius;
    const fsmbot_pose rim = {is_ahead ? radius : -radius, 0, is_ahead ? 0 : FSB_PI};
    if (!fsb_signal_is_on(context, is_ahead ? "cliff" : "rearCliff") ||
        !fsb_may_draw(context->robot))
        return;
    const fsmbot_status status =
        fsmbot_radar_map_add_contact(fsmbot_context_map(context), fsb_compose(senses->pose, rim), 0,
                                     radius, fsmbot_context_now(context));
    fsb_robot_succeeded(context, fsb_hal_check(context->robot, status == FSMBOT_OK, "odometry"));
}

fsb_retreat_result fsb_retreat_step(fsb_retreat *retreat, fsmbot_context *context,
                                    double distance) {
    const fsmbot_pose pose = fsmbot_context_senses(context)->pose;
    const int64_t now_ms = fsmbot_context_now(context);
    const bool is_ahead = fsb_is_blocked_ahead(context), is_behind = is_blocked_behind(context);
    if (!retreat->has_begun)
        *retreat = (fsb_retreat){.began_ms = now_ms, .has_begun = true};
    if ((double)(now_ms - retreat->began_ms) > TURNING_MS + 1000 * distance / RETREAT_SPEED)
        return FSB_TRAPPED;
    if (is_ahead && is_behind) {
        retreat->way = 0;
        if (fsb_signal_is_on(context, "pickedUp"))
            fsmbot_context_stop(context);
        else
            fsmbot_context_drive(context, pose.yaw + 30 * FSB_DEGREE, 0);
        return FSB_RETREATING;
    }
    if (retreat->way == 0) {
        if (!is_ahead && !is_behind)
            return FSB_RETREATED;
        retreat->from = pose;
        retreat->way = is_ahead ? -1 : 1;
        mark_cliff(context, is_ahead);
    }
    const bool is_far_enough =
        fsb_distance(fsb_position(pose), fsb_position(retreat->from)) >= distance;
    if (retreat->way < 0 ? is_behind : is_ahead) {
        mark_cliff(context, is_ahead);
        return FSB_RETREATED;
    }
    if (is_far_enough && !is_ahead && !is_behind)
        return FSB_RETREATED;
    fsmbot_context_drive(context, retreat->from.yaw, retreat->way * RETREAT_SPEED);
    return FSB_RETREATING;
}

void fsb_move_retreat(void *retreat, fsmbot_pose motion) {
    fsb_retreat *moved = retreat;
    moved->from = fsb_compose(motion, moved->from);
}

void fsb_persist_retreat(fsb_retreat *retreat, fsmbot_archive *archive) {
    fsmbot_archive_begin(archive, "retreat");
    fsmbot_archive_pose(archive, "from", &retreat->from);
    fsmbot_archive_time(archive, "began", &retreat->began_ms);
    FSB_ARCHIVE_INTEGER(archive, "way", retreat->way, -1, 1);
    fsmbot_archive_flag(archive, "hasBegun", &retreat->has_begun);
    fsmbot_archive_end(archive);
}

enum { DISTANCE };

static const fsmbot_port ports[] = {
    FSB_QUANTITY("distance", 0, "0.2", 0, 1e6, "m", "The robot moves this far."),
};

enum { COMPLETED, BLOCKED };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0,
               "The robot has moved that far, or has met something at its other end. This comes at "
               "once if neither end is blocked."),
    FSB_SIGNAL("blocked", FSMBOT_SIGNAL_FAILURE,
               "The robot is not clear after 20 s more than the drive should take."),
};

static int32_t step(fsmbot_context *context, void *state) {
    const fsb_retreat_result result =
        fsb_retreat_step(state, context, fsmbot_context_number(context, DISTANCE));
    return result == FSB_RETREATING ? FSMBOT_RUNNING : result == FSB_TRAPPED ? BLOCKED : COMPLETED;
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)context;
    (void)away_ms;
    *(fsb_retreat *)state = (fsb_retreat){0};
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsb_persist_retreat(state, archive);
}

const fsmbot_action fsb_back_off_action = {
    FSB_NAMED("BackOff", "It moves the robot away from a cliff or a contact at either end, at 0.12 "
                         "m/s. It also marks a cliff on the map.\n"
                         "While both ends are blocked, the robot turns on the spot, unless it has "
                         "been picked up. The action reads the robot's signals `cliff`, "
                         "`rearCliff` and `pickedUp`. A signal that the robot lacks counts as 0."),
    FSB_PORTS(ports),
    FSB_SIGNALS(signals),
    .state_size = sizeof(fsb_retreat),
    .needs = FSMBOT_NEEDS_SIGNALS,
    .step = step,
    .resume = resume,
    .move = fsb_move_retreat,
    .persist = persist,
};
