// SlowWhenUnsure: holds its child to a speed that falls as the pose grows uncertain.
#include "actions/common/driving.h"

#include <fsmbot/tree.h>

enum { SPEED, MIN_SPEED, HALF_AT };

static const fsmbot_port ports[] = {
    {"speed", FSMBOT_NUMBER, FSMBOT_PORT_IN, NULL, 0.001, 100},
    {"minSpeed", FSMBOT_NUMBER, FSMBOT_PORT_IN, "0.05", 0.001, 100},
    {"halfAt", FSMBOT_NUMBER, FSMBOT_PORT_IN, "0.25", 0.001, 1e6},
};

static void prepare(fsmbot_draft *draft) {
    fsb_check_speed(draft, SPEED);
    fsb_check_speed(draft, MIN_SPEED);
    fsb_check_order(draft, MIN_SPEED, SPEED);
}

static int32_t step(fsmbot_context *context, void *state) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const bool has_speed = fsmbot_context_get(context, SPEED).type != FSMBOT_UNSET;
    const double speed =
        has_speed ? fsmbot_context_number(context, SPEED) : senses->robot->max_speed;
    const double slowed =
        speed / (1 + senses->uncertainty / fsmbot_context_number(context, HALF_AT));
    (void)state;
    fsmbot_context_limit_speed(context,
                               fsb_clamp(slowed, fsmbot_context_number(context, MIN_SPEED), speed));
    return fsmbot_context_tick_child(context, 0);
}

const fsmbot_action fsb_slow_when_unsure_action = {.size = sizeof(fsmbot_action),
                                                   .name = "SlowWhenUnsure",
                                                   .kind = FSMBOT_KIND_DECORATOR,
                                                   .ports = ports,
                                                   .port_count = FSB_COUNT(ports),
                                                   .needs = FSMBOT_NEEDS_ROBOT,
                                                   .step = step,
                                                   .prepare = prepare};
