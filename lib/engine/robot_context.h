// What an action can ask of the robot, through its context.
//
// An action may use only the parts that its `needs` names. Its commands are only noted here, with
// the action as their owner; the motors hear of them at the end of the step. A failure of the robot
// becomes the failure of the context.
#ifndef FSB_ROBOT_CONTEXT_H
#define FSB_ROBOT_CONTEXT_H

#include "engine/context.h"
#include "robot/robot.h"

void fsb_take_robot_fault(fsmbot_context *context, fsmbot_status status) FSB_COLD;

// Takes the status of a call of the robot. True if that is FSMBOT_OK and nothing has failed.
static inline bool fsb_robot_succeeded(fsmbot_context *context, fsmbot_status status) {
    if (status < 0)
        fsb_take_robot_fault(context, status);
    return status == FSMBOT_OK && context->status == FSMBOT_OK;
}

// Logs the robot's news, and moves what the actions hold by the corrections since the last call.
void fsb_hear_robot(fsmbot_context *context);

// False if the signal has no value. Unless it is optional, the context fails if the robot lacks it.
bool fsb_read_signal(fsmbot_context *context, const char *name, bool is_optional, double *value);

// False also if the robot has no such signal.
bool fsb_signal_is_on(fsmbot_context *context, const char *name);

static inline fsmbot_point fsb_here(const fsmbot_context *context) {
    return fsb_position(context->robot->senses.pose);
}

#endif
