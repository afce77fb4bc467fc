// The last part of a step: the one command that the robot gets, in the form that it takes.
#include "engine/body.h"

// The heading loop closes an error in about this time, or in three steps if they are slower.
#define TURN_SECONDS 0.3

// Wheel speeds become the heading that they would reach in this time.
#define LOOKAHEAD_SECONDS 0.5

fsmbot_status fsb_hal_stop(const fsmbot_hal *hal, void *host) {
    return hal->stop ? hal->stop(host) : hal->drive_wheels(host, 0, 0);
}

static fsb_wheels wheels_for(const fsb_body *body, const fsmbot_command *command) {
    if (command->drive == FSMBOT_DRIVE_WHEELS)
        return (fsb_wheels){command->left, command->right};
    const double seconds = fsb_max(TURN_SECONDS, 3 * (double)body->step_ms / 1000);
    return fsb_steer(&body->robot, fsb_wrap(command->heading - body->senses.pose.yaw),
                     command->speed, body->robot.max_turn_rate * seconds);
}

static fsmbot_status drive(fsb_body *body, const fsmbot_command *command) {
    const fsmbot_hal *hal = &body->hal;
    const fsb_wheels wheels = wheels_for(body, command);
    body->sent_speed = (wheels.left + wheels.right) / 2;
    if (!hal->drive_heading || (command->drive == FSMBOT_DRIVE_WHEELS && hal->drive_wheels))
        return hal->drive_wheels(body->config.host, wheels.left, wheels.right);
    if (command->drive == FSMBOT_DRIVE_HEADING)
        return hal->drive_heading(body->config.host, fsb_to_robot_heading(body, command->heading),
                                  command->speed);
    const double turn = (wheels.right - wheels.left) / body->robot.track * LOOKAHEAD_SECONDS;
    return hal->drive_heading(
        body->config.host,
        fsb_to_robot_heading(body,
                             body->senses.pose.yaw + fsb_clamp(turn, -FSB_PI / 2, FSB_PI / 2)),
        body->sent_speed);
}

static fsmbot_command limited(fsmbot_command command, double limit) {
    const double speed = fabs(command.left + command.right) / 2;
    command.speed = fsb_clamp(command.speed, -limit, limit);
    if (speed > limit) {
        command.left *= limit / speed;
        command.right *= limit / speed;
    }
    return command;
}

static void aim_head(fsmbot_context *context, double angle) {
    fsb_body *body = context->body;
    if (angle != body->sent.head_angle) {
        body->previous_head_angle = body->sent.head_angle;
        body->head_moved_ms = context->now_ms;
    }
    if (body->hal.aim_head)
        fsb_hal_gave(context, body->hal.aim_head(body->config.host, angle), "aim_head");
}

bool fsb_command_motors(fsmbot_context *context, bool may_move) {
    fsb_body *body = context->body;
    const double head_angle = may_move && context->head_owner ? body->wanted.head_angle : 0;
    fsmbot_command command = {.drive = FSMBOT_DRIVE_STOP};
    body->withheld_speed = 0;
    aim_head(context, head_angle);
    if (may_move && context->wheel_owner && !body->wants_power_off &&
        context->status == FSMBOT_OK && body->wanted.drive != FSMBOT_DRIVE_STOP)
        command = limited(fsb_interlock(context, body->wanted), body->speed_limit);
    command.head_angle = head_angle;
    if (command.drive != FSMBOT_DRIVE_STOP && context->status == FSMBOT_OK)
        fsb_hal_gave(context, drive(body, &command), "drive");
    fsmbot_status stopped = FSMBOT_OK;
    // Also when driving has just failed: the robot may still hold the command before.
    if (command.drive == FSMBOT_DRIVE_STOP || context->status != FSMBOT_OK) {
        command = (fsmbot_command){.head_angle = command.head_angle};
        body->sent_speed = 0;
        stopped = fsb_hal_stop(&body->hal, body->config.host);
        fsb_hal_gave(context, stopped, "stop");
    }
    body->sent = command;
    if (body->wants_power_off) {
        body->wants_power_off = false;
        fsb_hal_gave(context, body->hal.power_off(body->config.host), "power_off");
    }
    return stopped >= 0;
}
