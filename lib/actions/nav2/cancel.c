// Nav2's nodes that cancel what another branch is doing.
//
// Nav2 cancels a server's goals. Here each leaf is its own server, so the node finds the running
// leaves of one kind, takes the wheels from them, and sets the flag that begins their state.
#include "actions/nav2/nodes.h"

#include "engine/machine.h"

static const fsmbot_port ports[] = {
    FSB_IGNORED("server_name", FSMBOT_UNSET),
    FSB_IGNORED("server_timeout", FSMBOT_UNSET),
};

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    const fsmbot_action *cancelled = fsmbot_context_data(context);
    for (uint32_t i = 0; i < context->behaviour->nodes.count; i++) {
        const fsb_node *node = &context->nodes[i];
        // A behaviour has its own copies of the actions.
        if (node->action->step == cancelled->step && fsb_node_is_active(context, i)) {
            *(bool *)fsb_node_state(context, node) = true;
            fsb_node_release(context, node);
        }
    }
    return FSMBOT_SUCCESS;
}

// clang-format off
#define CANCEL(name, action, what) \
    FSB_NAV2_ACTION(name, ports, step, \
                    "It stops every " what " that is running. As in Nav2, that node then ends " \
                    "with a success in its next tick.\nsuccess: None of them is under way."), \
    .data = (void *)&(action)
// clang-format on

const fsmbot_action fsb_cancel_control_action = {
    CANCEL("CancelControl", fsb_follow_path_action, "FollowPath")};
const fsmbot_action fsb_cancel_spin_action = {CANCEL("CancelSpin", fsb_spin_action, "Spin")};
const fsmbot_action fsb_cancel_back_up_action = {
    CANCEL("CancelBackUp", fsb_back_up_action, "BackUp")};
const fsmbot_action fsb_cancel_drive_on_heading_action = {
    CANCEL("CancelDriveOnHeading", fsb_drive_on_heading_action, "DriveOnHeading")};
const fsmbot_action fsb_cancel_wait_action = {CANCEL("CancelWait", fsb_wait_action, "Wait")};
