// What joins the local controller to an action's context. It is apart from driving.c so that a
// program which follows no path does not link the controller.
#include "actions/common/driving.h"

#include "robot/surroundings.h"

// Beside the body, on a straight move.
#define SIDE_ROOM 0.005

// The speed at which a straight move ends.
#define CREEP 0.03

static fsb_velocity velocity_of(const fsb_robot *robot) {
    const fsb_wheels wheels = robot->motors.rolling;
    return (fsb_velocity){(wheels.left + wheels.right) / 2,
                          (wheels.right - wheels.left) / robot->description.track};
}

// The ends towards which the interlock lets the robot go no farther.
static uint32_t stopped_ends(const fsb_robot *robot) {
    const uint32_t contacts = robot->senses.contacts;
    if (robot->description.flags & FSMBOT_ROBOT_HALTS_WHEN_BLOCKED)
        return contacts;
    if (robot->description.flags & FSMBOT_ROBOT_MAY_PUSH)
        return robot->cliffs;
    return robot->cliffs | (contacts & FSMBOT_FRONT_BUMPER ? FSMBOT_FRONT_BLOCKED : 0) |
           (contacts & FSMBOT_REAR_BUMPER ? FSMBOT_REAR_BLOCKED : 0);
}

// A robot that steers itself does so best by a heading, since its pose may be reported late.
static void command(fsmbot_context *context, fsb_motion motion) {
    const fsb_robot *robot = context->robot;
    if (robot->hal.drive_wheels)
        fsmbot_context_drive_velocity(context, motion.velocity.speed, motion.velocity.turn_rate);
    else
        fsmbot_context_drive(context, robot->senses.pose.yaw + motion.turn, motion.velocity.speed);
}

// A heading says nothing of the way round, so it is never more than a quarter turn ahead.
static void steer(fsmbot_context *context, double speed, double turn) {
    const fsb_robot *robot = context->robot;
    const fsmbot_robot *body = &robot->description;
    const double seconds = fsb_step_seconds(robot);
    const fsb_velocity wanted = {speed, fsb_turn_rate_to(body, turn, 0, seconds)};
    command(context, (fsb_motion){fsb_limit_acceleration(body, velocity_of(robot), wanted, seconds),
                                  fsb_clamp(turn, -FSB_PI / 2, FSB_PI / 2)});
}

fsb_progress fsb_drive_route(fsmbot_context *context, fsb_controller *controller,
                             const fsb_route *route) {
    const fsb_robot *robot = context->robot;
    fsb_surroundings around;
    fsb_gather_surroundings(robot, fsb_controller_horizon(&robot->description), &around);
    const fsb_situation now = {&robot->description,     robot->senses.pose,  velocity_of(robot),
                               fsb_step_seconds(robot), stopped_ends(robot), &around};
    fsb_motion motion;
    const fsb_progress progress = fsb_control(controller, &now, route, &motion);
    command(context, motion);
    return progress;
}

bool fsb_drive_smoothly(fsmbot_context *context, double speed, double turn_rate) {
    const fsb_robot *robot = context->robot;
    const fsb_velocity next =
        fsb_limit_acceleration(&robot->description, velocity_of(robot),
                               (fsb_velocity){speed, turn_rate}, fsb_step_seconds(robot));
    fsmbot_context_drive_velocity(context, next.speed, next.turn_rate);
    return next.speed == 0 && next.turn_rate == 0;
}

void fsb_spin(fsmbot_context *context, double angle) {
    steer(context, 0, angle);
}

// How far the body can go ahead, or astern if `way` is -1, before it comes too near to anything.
static double free_travel(const fsb_robot *robot, double way) {
    const double radius = robot->description.radius + SIDE_ROOM;
    fsb_surroundings around;
    fsb_gather_surroundings(robot, fsb_controller_horizon(&robot->description), &around);
    double travel = HUGE_VAL;
    for (uint32_t i = 0; i < around.sure_count; i++) {
        const double ahead = way * around.points[i].x, aside = around.points[i].y;
        if (ahead > 0 && fabs(aside) < radius)
            travel = fsb_min(travel, ahead - sqrt(radius * radius - aside * aside));
    }
    return travel;
}

bool fsb_drive_straight(fsmbot_context *context, double heading, double speed, double distance) {
    const fsb_robot *robot = context->robot;
    const fsmbot_robot *body = &robot->description;
    const double way = speed < 0 ? -1 : 1, seconds = fsb_step_seconds(robot);
    const double room = free_travel(robot, way) - FSB_ARRIVED;
    const double error = fsb_wrap(heading - robot->senses.pose.yaw);
    if (robot->senses.contacts & (speed < 0 ? FSMBOT_REAR_BLOCKED : FSMBOT_FRONT_BLOCKED) ||
        room <= 0) {
        fsmbot_context_stop(context);
        return false;
    }
    const double allowed = fsb_approach_speed(body, fsb_min(distance, room), CREEP, seconds);
    steer(context, way * fsb_min(fabs(speed), allowed), error);
    return true;
}
