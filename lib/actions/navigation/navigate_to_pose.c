#include "actions/common/driving.h"

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    return fsmbot_context_fail(context, "it is not written yet");
}

const fsmbot_action fsb_navigate_to_pose_action = {FSB_NAMED("NavigateToPose", "It is not written yet."), .step = step};
