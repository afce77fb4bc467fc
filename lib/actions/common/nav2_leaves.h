// What an action needs in order to look like one of Nav2's leaves.
//
// One that stands for a server of Nav2's begins with the same four ports, and reports its result
// with Nav2's own error codes. They are ordinary actions, so they can be states too.
#ifndef FSB_NAV2_LEAVES_H
#define FSB_NAV2_LEAVES_H

#include "actions/common/driving.h"

enum { FSB_ERROR_CODE_PORT, FSB_ERROR_MESSAGE_PORT, FSB_NAV2_PORT_COUNT = 4 };

// clang-format off
#define FSB_NAV2_PORTS \
    FSB_PORT("error_code_id", FSMBOT_NUMBER, FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER, NULL, 0, 0, \
             "code", "It receives the [error code](#nav2s-nodes), or 0 after a success."), \
    FSB_OUTPUT("error_msg", FSMBOT_TEXT, "", \
               "It receives the reason for the failure, or empty text after a success."), \
    FSB_IGNORED("server_name", FSMBOT_UNSET), FSB_IGNORED("server_timeout", FSMBOT_UNSET)
#define FSB_NAV2_ACTION(name, port_list, action_step, about) \
    FSB_NAMED(name, about), FSB_PORTS(port_list), .step = (action_step), .kind = FSMBOT_KIND_LEAF
#define FSB_NAV2_CONDITION(name, port_list, action_step, about) \
    FSB_NAMED(name, about "\n" FSB_STATUSES_OF_CONDITION), FSB_PORTS(port_list), \
    .step = (action_step), .kind = FSMBOT_KIND_CONDITION
// clang-format on

#define FSB_NAV2_LOST "the robot does not know where it is"

static inline bool fsb_is_true(fsmbot_context *context, size_t port) {
    const fsmbot_value value = fsmbot_context_get(context, port);
    return value.type == FSMBOT_BOOL && value.as.flag;
}

// Writes the two error ports. Code 0 is a success.
static inline int32_t fsb_nav2_result(fsmbot_context *context, int code, const char *message) {
    fsmbot_context_set(context, FSB_ERROR_CODE_PORT, fsmbot_number(code));
    fsmbot_context_set(context, FSB_ERROR_MESSAGE_PORT, fsmbot_text(message));
    return code == 0 ? FSMBOT_SUCCESS : FSMBOT_FAILURE;
}

#endif
