// Roam drives in random curves. SeekSignal also turns about when a signal has fallen, and so tends
// towards where the signal is high. Neither looks where it goes, which is left to reflexes.
//
// A new curvature is drawn for each metre. The heading changes with the distance driven and not
// with time, so the curves do not depend on the speed. The random generator is kept between
// entries.
#include "actions/common/driving.h"
#include "actions/common/nodes.h"

enum { SPEED, DISTANCE, CURVE, ROAMING_PORT_COUNT, SIGNAL = ROAMING_PORT_COUNT, DROP };

static const fsmbot_port ports[] = {
    FSB_QUANTITY("speed", 0, "0.2", 0.01, 100, "m/s", "The robot drives at this speed."),
    FSB_QUANTITY(
        "distance", 0, NULL, 0, 1e6, "m",
        "It completes after this distance. Without it, the robot drives until it is interrupted."),
    FSB_QUANTITY("curveDeg", 0, "30", 0, 720, "deg",
                 "The robot turns by at most this angle in one metre."),
    FSB_INPUT("signal", FSMBOT_TEXT, FSMBOT_PORT_REQUIRED, NULL,
              "It names one of the robot's signals. The run fails if the robot lacks it."),
    FSB_QUANTITY("drop", 0, "0.1", 1e-9, 1e9, "level",
                 "The robot turns about when the signal is this far below its highest level since "
                 "the last such turn."),
};

enum { COMPLETED };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0, "The robot has driven `distance`."),
};

// The length over which it keeps one curvature.
#define LEG 1.0

typedef struct roam_state {
    uint64_t random; // Kept between entries.
    fsmbot_point last;
    double driven, leg_end;
    double heading, curvature;
    double best_level; // Since it last turned about.
    bool has_level;
} roam_state;

static void init(fsmbot_context *context, void *state) {
    ((roam_state *)state)->random = fsb_first_random(context);
}

static void set_out(fsmbot_context *context, void *state) {
    roam_state *roam = state;
    roam->last = fsb_here(context);
    roam->heading = fsmbot_context_senses(context)->pose.yaw;
}

// If a reflex has turned the robot, it was for a reason.
static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    roam_state *roam = state;
    (void)away_ms;
    const double turn = fsb_wrap(fsmbot_context_senses(context)->pose.yaw - roam->heading);
    if (turn * roam->curvature < 0)
        roam->curvature = -roam->curvature;
    set_out(context, state);
}

static int32_t step_roaming(fsmbot_context *context, void *state) {
    roam_state *roam = state;
    const double stride = fsb_distance(roam->last, fsb_here(context));
    const fsmbot_value distance = fsmbot_context_get(context, DISTANCE);
    roam->last = fsb_here(context);
    roam->driven += stride;
    if (distance.type == FSMBOT_NUMBER && roam->driven >= distance.as.number)
        return COMPLETED;
    if (roam->driven >= roam->leg_end) {
        roam->leg_end = roam->driven + LEG;
        roam->curvature = (2 * fsb_uniform(&roam->random) - 1) *
                          fsmbot_context_number(context, CURVE) * FSB_DEGREE;
    }
    roam->heading = fsb_wrap(roam->heading + roam->curvature * stride);
    fsmbot_context_drive(context, roam->heading, fsmbot_context_number(context, SPEED));
    return FSMBOT_RUNNING;
}

static int32_t step_seeking(fsmbot_context *context, void *state) {
    roam_state *roam = state;
    const fsmbot_value name = fsmbot_context_get(context, SIGNAL);
    double level;
    if (name.type == FSMBOT_TEXT && fsb_read_signal(context, name.as.text, false, &level)) {
        const bool has_fallen =
            roam->has_level && level <= roam->best_level - fsmbot_context_number(context, DROP);
        if (has_fallen)
            roam->heading += FSB_PI * (0.75 + fsb_uniform(&roam->random) / 2);
        if (has_fallen || !roam->has_level || level > roam->best_level)
            roam->best_level = level;
        roam->has_level = true;
    }
    return step_roaming(context, state);
}

static void move(void *state, fsmbot_pose motion) {
    roam_state *roam = state;
    roam->last = fsb_compose_point(motion, roam->last);
    roam->heading += motion.yaw;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    roam_state *roam = state;
    (void)context;
    fsb_archive_word(archive, "random", &roam->random);
    fsmbot_archive_point(archive, "last", &roam->last);
    fsb_archive_measure(archive, "driven", &roam->driven);
    fsb_archive_measure(archive, "legEnd", &roam->leg_end);
    fsb_archive_measure(archive, "heading", &roam->heading);
    fsb_archive_measure(archive, "curvature", &roam->curvature);
    fsmbot_archive_number(archive, "bestLevel", &roam->best_level);
    fsmbot_archive_flag(archive, "hasLevel", &roam->has_level);
}

static void prepare(fsmbot_draft *draft) {
    fsb_check_speed(draft, SPEED);
}

#define ROAMER                                                                                     \
    .state_size = sizeof(roam_state), .kept_size = sizeof(uint64_t), .prepare = prepare,           \
    .init = init, .enter = set_out, .resume = resume, .move = move, .persist = persist

const fsmbot_action fsb_roam_action = {
    FSB_NAMED("Roam", "It drives in random curves. It does not look where it goes, so run it under "
                      "an [Arbiter](#arbiter) with a reflex that avoids obstacles. After a reflex "
                      "has turned the robot, Roam goes on along the new heading."),
    .ports = ports,
    .port_count = ROAMING_PORT_COUNT,
    FSB_SIGNALS(signals),
    ROAMER,
    .needs = FSMBOT_NEEDS_ROBOT,
    .step = step_roaming,
};

const fsmbot_action fsb_seek_signal_action = {
    FSB_NAMED("SeekSignal", "It drives as [Roam](#roam) does, and turns about whenever a signal "
                            "has fallen. So the robot tends towards the place where the signal is "
                            "highest, such as a lamp. It does not stop there."),
    FSB_PORTS(ports),
    FSB_SIGNALS(signals),
    ROAMER,
    .needs = FSMBOT_NEEDS_SIGNALS,
    .step = step_seeking,
};
