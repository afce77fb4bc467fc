#include "actions/common/driving.h"

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    return fsmbot_context_fail(context, "it is not written yet");
}

const fsmbot_action fsb_explore_action = {FSB_NAMED("Explore", "It is not written yet."), .step = step};
