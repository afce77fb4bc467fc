// What Nav2's actions share. They use only the interface of any action, so they can be states too.
#ifndef FSB_NAV2_ACTIONS_H
#define FSB_NAV2_ACTIONS_H

#include "actions/common/driving.h"

enum { FSB_ERROR_CODE_PORT, FSB_ERROR_MESSAGE_PORT, FSB_NAV2_PORT_COUNT = 4 };

// clang-format off
// A port that only ROS has a use for.
#define FSB_IGNORED(name) {name, FSMBOT_UNSET, FSMBOT_PORT_IN, NULL, 0, 0}
#define FSB_NAV2_PORTS                                                                 \
    {"error_code_id", FSMBOT_NUMBER, FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER, NULL, 0, 0}, \
    FSB_RESULT("error_msg", FSMBOT_TEXT), FSB_IGNORED("server_name"), FSB_IGNORED("server_timeout")
#define FSB_NAV2_ACTION(action_name, port_list, action_step)                  \
    .size = sizeof(fsmbot_action), .name = (action_name), .ports = (port_list), \
    .port_count = FSB_COUNT(port_list), .step = (action_step), .kind = FSMBOT_KIND_LEAF
// clang-format on

// Writes the two error ports. Code 0 is a success.
static inline int32_t fsb_nav2_result(fsmbot_context *context, int code, const char *message) {
    fsmbot_context_set(context, FSB_ERROR_CODE_PORT, fsmbot_number(code));
    fsmbot_context_set(context, FSB_ERROR_MESSAGE_PORT, fsmbot_text(message));
    return code == 0 ? FSMBOT_SUCCESS : FSMBOT_FAILURE;
}

#endif
