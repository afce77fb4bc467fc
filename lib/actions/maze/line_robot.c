#include "actions/maze/line_robot.h"

enum { CALMING_MS = 30 };

void fsb_line_robot_begin(fsb_line_robot *robot, fsmbot_context *context,
                          fsb_line_settings settings) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    *robot = (fsb_line_robot){.settings = settings,
                              .pilot = {.size = sizeof(fsmbot_pilot),
                                        .track = senses->robot->track,
                                        .speed = settings.speed,
                                        .deceleration = settings.deceleration},
                              .steering = {.size = sizeof(fsmbot_pid),
                                           .kp = settings.kp,
                                           .ki = settings.ki,
                                           .kd = settings.kd,
                                           .min_output = -FSB_SPIN,
                                           .max_output = FSB_SPIN},
                              .signal = FSMBOT_RUNNING,
                              .now_ms = fsmbot_context_now(context),
                              .odometry = senses->pose,
                              .calm_bareness = 0.5};
}

static double bareness_of(const fsb_line_settings *settings, double reflectance) {
    return (reflectance - settings->line_level) / (settings->floor_level - settings->line_level);
}

static void sense(fsb_line_robot *robot, const fsmbot_context *context) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    robot->step_ms = fsmbot_context_now(context) - robot->now_ms;
    robot->now_ms += robot->step_ms;
    robot->turn = fsb_wrap(senses->pose.yaw - robot->odometry.yaw);
    robot->advance = fsb_dot(fsb_sub(fsb_position(senses->pose), fsb_position(robot->odometry)),
                             fsb_direction(robot->odometry.yaw + robot->turn / 2));
    robot->odometry = senses->pose;
    const double sweep = robot->turn * robot->pilot.track / 2;
    fsmbot_pilot_update(&robot->pilot, robot->advance - sweep, robot->advance + sweep);
    robot->bareness = bareness_of(&robot->settings, senses->line);
    robot->calm_bareness += (robot->bareness - robot->calm_bareness) * (double)robot->step_ms /
                            (double)(robot->step_ms + CALMING_MS);
}

int32_t fsb_line_robot_step(fsb_line_robot *robot, fsmbot_context *context,
                            int32_t (*decide)(fsmbot_context *context, void *state)) {
    if (robot->signal != FSMBOT_RUNNING)
        return robot->signal;
    sense(robot, context);
    robot->signal = decide(context, robot);
    if (robot->signal == FSMBOT_RUNNING)
        fsmbot_context_drive_wheels(context, robot->pilot.left_speed, robot->pilot.right_speed);
    return robot->signal;
}

void fsb_line_robot_resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)context;
    ((fsb_line_robot *)state)->now_ms += away_ms;
}

bool fsb_line_robot_sees_goal(const fsb_line_robot *robot) {
    const fsb_line_settings *settings = &robot->settings;
    const double contrast = settings->floor_level - settings->line_level;
    return settings->goal_level < 1 &&
           settings->line_level + robot->calm_bareness * contrast > settings->goal_level;
}

void fsb_line_robot_steer(fsb_line_robot *robot, double offset, double speed) {
    robot->pilot.speed = fsb_min(speed, robot->settings.speed);
    fsmbot_pilot_steer(&robot->pilot, fsmbot_pid_update(&robot->steering, offset, robot->step_ms));
    robot->pilot.speed = robot->settings.speed;
}
