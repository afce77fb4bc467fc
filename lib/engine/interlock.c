// The last word on every command, whichever action gave it: the robot does not drive towards a
// pressed bumper or a cliff. It can always move away and, being round, turn.
#include "engine/body.h"

// A heading error that is worth a turn on the spot, and one at which a drive begins with one.
#define LEAST_TURN (2 * FSB_DEGREE)
#define TURN_FIRST (30 * FSB_DEGREE)

// Of the top speed.
#define BACKING_SHARE 0.25

static bool begins_with_turn(const fsb_body *body, const fsmbot_command *command) {
    if (command->drive == FSMBOT_DRIVE_WHEELS)
        return command->left * command->right < 0;
    return fabs(fsb_wrap(command->heading - body->senses.pose.yaw)) >
           (command->speed == 0 ? LEAST_TURN : TURN_FIRST);
}

// A robot that halts when blocked would refuse any command but one that goes straight away.
static fsmbot_command straightened(const fsb_body *body, fsmbot_command command) {
    const uint32_t ends = body->senses.contacts & (FSMBOT_FRONT_BLOCKED | FSMBOT_REAR_BLOCKED);
    if (ends == 0)
        return command;
    const double away = ends == FSMBOT_FRONT_BLOCKED ? -1 : ends == FSMBOT_REAR_BLOCKED ? 1 : 0;
    double speed = fsb_commanded_speed(&command);
    if (speed * away <= 0)
        speed = begins_with_turn(body, &command) ? away * BACKING_SHARE * body->robot.max_speed : 0;
    if (speed == 0)
        return (fsmbot_command){.drive = FSMBOT_DRIVE_STOP};
    return (fsmbot_command){
        .drive = FSMBOT_DRIVE_HEADING, .heading = body->senses.pose.yaw, .speed = speed};
}

static bool may_drive(fsmbot_context *context, bool forwards) {
    const fsb_body *body = context->body;
    if (body->senses.contacts & (forwards ? FSMBOT_FRONT_BUMPER : FSMBOT_REAR_BUMPER) &&
        !(body->robot.flags & FSMBOT_ROBOT_MAY_PUSH))
        return false;
    return fsb_has_floor_beyond(context, forwards ? FSMBOT_FRONT_BLOCKED : FSMBOT_REAR_BLOCKED);
}

fsmbot_command fsb_interlock(fsmbot_context *context, fsmbot_command command) {
    fsb_body *body = context->body;
    const double asked = fsb_commanded_speed(&command);
    if (body->robot.flags & FSMBOT_ROBOT_HALTS_WHEN_BLOCKED)
        command = straightened(body, command);
    const double speed = fsb_commanded_speed(&command);
    if (speed != 0 && !may_drive(context, speed > 0)) {
        command.speed = 0;
        command.right = (command.right - command.left) / 2;
        command.left = -command.right;
    }
    if (body->awaits_cliff_sensor)
        command = (fsmbot_command){.drive = FSMBOT_DRIVE_STOP};
    body->withheld_speed = fsb_commanded_speed(&command) == 0 ? asked : 0;
    return command;
}
