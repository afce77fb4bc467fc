// TurnTo: turns on the spot, the shorter way, to a heading.
#include "actions/motion/sweep.h"

enum { YAW, RELATIVE, TOLERANCE };

static const fsmbot_port ports[] = {
    {"yawDeg", FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_REQUIRED, NULL, -1e6, 1e6},
    {"relative", FSMBOT_BOOL, FSMBOT_PORT_IN, "false", 0, 0},
    {"toleranceDeg", FSMBOT_NUMBER, FSMBOT_PORT_IN, "1", 0.1, 90},
};

enum { COMPLETED };

static const fsmbot_signal signals[] = {{"completed", 0}};

static void enter(fsmbot_context *context, void *state) {
    const fsmbot_value relative = fsmbot_context_get(context, RELATIVE);
    const bool is_relative = relative.type == FSMBOT_BOOL && relative.as.flag;
    *(double *)state = fsmbot_context_number(context, YAW) * FSB_DEGREE +
                       (is_relative ? fsmbot_context_senses(context)->pose.yaw : 0);
}

static int32_t step(fsmbot_context *context, void *state) {
    const double tolerance = fsmbot_context_number(context, TOLERANCE) * FSB_DEGREE;
    return fsb_turn_to(context, *(double *)state, tolerance) ? COMPLETED : FSMBOT_RUNNING;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsb_archive_measure(archive, "yaw", state);
}

const fsmbot_action fsb_turn_to_action = {FSB_ACTION("TurnTo"),
                                          .state_size = sizeof(double),
                                          .needs = FSMBOT_NEEDS_ROBOT,
                                          .step = step,
                                          .enter = enter,
                                          .persist = persist};
