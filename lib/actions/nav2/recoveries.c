// Nav2's recoveries: Spin, BackUp, DriveOnHeading and Wait.
//
// Each measures its progress from where and when it was entered, by the robot's own pose and the
// step's time. Time for which it is suspended does not count.
#include "actions/nav2/nodes.h"

enum { AMOUNT = FSB_NAV2_PORT_COUNT, TIME_ALLOWANCE, IGNORES_COLLISIONS, SPEED };
enum { SPIN_TIMEOUT = 701, SPIN_BLOCKED = 703, BACKUP_TIMEOUT = 711, BACKUP_BLOCKED = 714 };
enum { DRIVE_TIMEOUT = 721, DRIVE_BLOCKED = 723, DRIVE_INVALID = 724 };

#define MOVE_PORTS                                                                                 \
    FSB_QUANTITY("time_allowance", 0, "10", 0, 0, "s",                                             \
                 "The node fails when it has taken longer than this. 0 or less means no limit."),  \
        FSB_INPUT("disable_collision_checks", FSMBOT_BOOL, 0, "false",                             \
                  "If it is true, a contact or an obstacle does not make the node fail.")

static const fsmbot_port spin_ports[] = {
    FSB_NAV2_PORTS,
    FSB_QUANTITY("spin_dist", 0, "1.57", 0, 0, "rad",
                 "The robot turns by this angle, counter-clockwise if it is positive."),
    MOVE_PORTS,
    FSB_IGNORED("is_recovery", FSMBOT_UNSET),
};
static const fsmbot_port back_up_ports[] = {
    FSB_NAV2_PORTS,
    FSB_QUANTITY("backup_dist", 0, "0.15", 0, 0, "m",
                 "The robot reverses this far. The sign is ignored."),
    MOVE_PORTS,
    FSB_QUANTITY("backup_speed", 0, "0.025", 0, 0, "m/s",
                 "The robot reverses at this speed. The sign is ignored."),
};
static const fsmbot_port drive_ports[] = {
    FSB_NAV2_PORTS,
    FSB_QUANTITY("dist_to_travel", 0, "0.15", 0, 0, "m",
                 "The robot drives this far, and backwards if it is negative."),
    MOVE_PORTS,
    FSB_QUANTITY("speed", 0, "0.025", 0, 0, "m/s",
                 "The robot drives at this speed, which must have the sign of the distance."),
};
static const fsmbot_port wait_ports[] = {
    FSB_NAV2_PORTS,
    FSB_QUANTITY("wait_duration", 0, "1", 0, 0, "s",
                 "The node waits this long. The sign is ignored."),
};

// A turn aims this far beyond its end, so that it does not die away just short of it.
#define OVERSHOOT (3 * FSB_DEGREE)

typedef struct move_state {
    bool is_cancelled;
    int64_t began_ms;
    fsmbot_pose from;
    double turned;
    double driven; // Before the latest suspension.
} move_state;

static void enter(fsmbot_context *context, void *state) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    *(move_state *)state = (move_state){.began_ms = fsmbot_context_now(context),
                                        .from = senses ? senses->pose : (fsmbot_pose){0, 0, 0}};
}

static double seconds_spent(const fsmbot_context *context, const move_state *move) {
    return (double)(fsmbot_context_now(context) - move->began_ms) / 1000;
}

static bool is_out_of_time(fsmbot_context *context, const move_state *move) {
    const double allowance = fsmbot_context_number(context, TIME_ALLOWANCE);
    return allowance > 0 && seconds_spent(context, move) > allowance;
}

static bool is_blocked(fsmbot_context *context, uint32_t sides) {
    return (fsmbot_context_senses(context)->contacts & sides) == sides &&
           !fsb_is_true(context, IGNORES_COLLISIONS);
}

static int32_t step_spin(fsmbot_context *context, void *state) {
    move_state *move = state;
    const double yaw = fsmbot_context_senses(context)->pose.yaw;
    const double latest = fsb_wrap(yaw - move->from.yaw);
    move->turned += latest;
    move->from.yaw = yaw;
    const double wanted = fsmbot_context_number(context, AMOUNT), left = wanted - move->turned;
    const double way = wanted < 0 ? -1 : 1;
    // It ends in the step that is nearest to the angle, so that many turns add up to no bias.
    if (move->is_cancelled || way * left <= fsb_min(fabs(latest) / 2, OVERSHOOT))
        return fsb_nav2_result(context, 0, "");
    if (is_blocked(context, FSMBOT_FRONT_BLOCKED | FSMBOT_REAR_BLOCKED))
        return fsb_nav2_result(context, SPIN_BLOCKED, "the robot is held at both ends");
    if (is_out_of_time(context, move))
        return fsb_nav2_result(context, SPIN_TIMEOUT, "the time allowance is used up");
    fsb_spin(context, left + way * OVERSHOOT);
    return FSMBOT_RUNNING;
}

static int32_t drive_straight(fsmbot_context *context, const move_state *move, double speed,
                              int blocked_code, int timeout_code) {
    const double left = fabs(fsmbot_context_number(context, AMOUNT)) - move->driven -
                        fsb_distance(fsb_here(context), fsb_position(move->from));
    if (move->is_cancelled || left <= 0)
        return fsb_nav2_result(context, 0, "");
    const bool is_free = fsb_drive_straight(context, move->from.yaw, speed, left);
    if (is_blocked(context, speed < 0 ? FSMBOT_REAR_BLOCKED : FSMBOT_FRONT_BLOCKED) ||
        (!is_free && !fsb_is_true(context, IGNORES_COLLISIONS)))
        return fsb_nav2_result(context, blocked_code,
                               speed < 0 ? "the way back is blocked" : "the way is blocked");
    if (is_out_of_time(context, move))
        return fsb_nav2_result(context, timeout_code, "the time allowance is used up");
    return FSMBOT_RUNNING;
}

static int32_t step_back_up(fsmbot_context *context, void *state) {
    return drive_straight(context, state, -fabs(fsmbot_context_number(context, SPEED)),
                          BACKUP_BLOCKED, BACKUP_TIMEOUT);
}

static int32_t step_drive(fsmbot_context *context, void *state) {
    const double speed = fsmbot_context_number(context, SPEED);
    if (speed * fsmbot_context_number(context, AMOUNT) < 0)
        return fsb_nav2_result(context, DRIVE_INVALID,
                               "the distance and the speed have different signs");
    return drive_straight(context, state, speed, DRIVE_BLOCKED, DRIVE_TIMEOUT);
}

static int32_t step_wait(fsmbot_context *context, void *state) {
    const move_state *move = state;
    return move->is_cancelled ||
                   seconds_spent(context, move) >= fabs(fsmbot_context_number(context, AMOUNT))
               ? fsb_nav2_result(context, 0, "")
               : FSMBOT_RUNNING;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    move_state *move = state;
    (void)context;
    fsmbot_archive_flag(archive, "isCancelled", &move->is_cancelled);
    fsmbot_archive_time(archive, "beganMs", &move->began_ms);
    fsmbot_archive_pose(archive, "from", &move->from);
    fsb_archive_measure(archive, "turned", &move->turned);
    fsb_archive_measure(archive, "backed", &move->driven);
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)context;
    ((move_state *)state)->began_ms += away_ms;
}

static void suspend_straight(fsmbot_context *context, void *state) {
    move_state *move = state;
    move->driven += fsb_distance(fsb_here(context), fsb_position(move->from));
}

// What is left of the way is driven from wherever the robot has been taken.
static void resume_straight(fsmbot_context *context, void *state, int64_t away_ms) {
    ((move_state *)state)->from = fsmbot_context_senses(context)->pose;
    resume(context, state, away_ms);
}

static void move_along(void *state, fsmbot_pose motion) {
    move_state *move = state;
    move->from = fsb_compose(motion, move->from);
}

static void prepare_straight(fsmbot_draft *draft) {
    fsb_check_speed_of_any_sign(draft, SPEED);
}

#define MOVE                                                                                       \
    .state_size = sizeof(move_state), .persist = persist, .enter = enter, .move = move_along

const fsmbot_action fsb_spin_action = {
    FSB_NAV2_ACTION(
        "Spin", spin_ports, step_spin,
        "It turns the robot on the spot by an angle, which may be more than a full turn.\n"
        "success: The robot has turned by that angle, to within 3°.\n"
        "failure: The robot is blocked at both ends, or the time is up."),
    MOVE, .resume = resume, .needs = FSMBOT_NEEDS_ROBOT};
const fsmbot_action fsb_back_up_action = {
    FSB_NAV2_ACTION("BackUp", back_up_ports, step_back_up,
                    "It reverses the robot in a straight line. If a reflex interrupts it, it "
                    "afterwards drives the rest of its distance from the new place.\n"
                    "success: The robot has reversed that far.\n"
                    "failure: The way back is blocked, or the time is up."),
    MOVE,
    .needs = FSMBOT_NEEDS_ROBOT,
    .prepare = prepare_straight,
    .suspend = suspend_straight,
    .resume = resume_straight};
const fsmbot_action fsb_drive_on_heading_action = {
    FSB_NAV2_ACTION("DriveOnHeading", drive_ports, step_drive,
                    "It drives the robot in a straight line, along the heading that it has. It "
                    "steers round nothing. Unlike Nav2's, it always stops before an obstacle.\n"
                    "success: The robot has driven that far.\n"
                    "failure: The way is blocked, the time is up, or the signs of the distance and "
                    "the speed differ."),
    MOVE,
    .needs = FSMBOT_NEEDS_ROBOT,
    .prepare = prepare_straight,
    .suspend = suspend_straight,
    .resume = resume_straight};
const fsmbot_action fsb_wait_action = {
    FSB_NAV2_ACTION("Wait", wait_ports, step_wait,
                    "It waits for some seconds. In a priority list, the name Wait means "
                    "[Idle](#idle) instead.\n"
                    "success: The time has passed."),
    MOVE, .resume = resume};
