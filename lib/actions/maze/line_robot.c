#include "actions/maze/line_robot.h"

enum { CALMING_MS = 30 };

void fsb_rig_begin(fsb_rig *rig, fsmbot_context *context, fsb_line_settings settings) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    *rig = (fsb_rig){.settings = settings,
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

static void sense(fsb_rig *rig, const fsmbot_context *context) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    rig->step_ms = fsmbot_context_now(context) - rig->now_ms;
    rig->now_ms += rig->step_ms;
    rig->turn = fsb_wrap(senses->pose.yaw - rig->odometry.yaw);
    rig->advance = fsb_dot(fsb_between(fsb_position(rig->odometry), fsb_position(senses->pose)),
                           fsb_direction(rig->odometry.yaw + rig->turn / 2));
    rig->odometry = senses->pose;
    const double sweep = rig->turn * rig->pilot.track / 2;
    fsmbot_pilot_update(&rig->pilot, rig->advance - sweep, rig->advance + sweep);
    rig->bareness = bareness_of(&rig->settings, senses->line);
    rig->calm_bareness += (rig->bareness - rig->calm_bareness) * (double)rig->step_ms /
                          (double)(rig->step_ms + CALMING_MS);
}

int32_t fsb_rig_step(fsb_rig *rig, fsmbot_context *context,
                     int32_t (*decide)(fsmbot_context *context, void *state)) {
    if (rig->signal != FSMBOT_RUNNING)
        return rig->signal;
    sense(rig, context);
    rig->signal = decide(context, rig);
    if (rig->signal == FSMBOT_RUNNING)
        fsmbot_context_drive_wheels(context, rig->pilot.left_speed, rig->pilot.right_speed);
    return rig->signal;
}

void fsb_rig_resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)context;
    ((fsb_rig *)state)->now_ms += away_ms;
}

bool fsb_rig_sees_goal(const fsb_rig *rig) {
    const fsb_line_settings *settings = &rig->settings;
    const double contrast = settings->floor_level - settings->line_level;
    return settings->goal_level < 1 &&
           settings->line_level + rig->calm_bareness * contrast > settings->goal_level;
}

void fsb_rig_steer(fsb_rig *rig, double offset, double speed) {
    rig->pilot.speed = fsb_min(speed, rig->settings.speed);
    fsmbot_pilot_steer(&rig->pilot, fsmbot_pid_update(&rig->steering, offset, rig->step_ms));
    rig->pilot.speed = rig->settings.speed;
}
