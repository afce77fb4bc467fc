// A line-following robot as an action sees it: one sensor, a pilot and a steering controller.
#ifndef FSB_LINE_ROBOT_H
#define FSB_LINE_ROBOT_H

#include "actions/maze/settings.h"

#include <fsmbot/pid.h>
#include <fsmbot/pilot.h>

// Wheels slip and never gain, so the ground covered is a little less than odometry says.
#define FSB_USUAL_YIELD 0.993

// The pilot's turn rate for a spin on the spot.
#define FSB_SPIN 200

typedef enum fsb_progress { FSB_UNDER_WAY, FSB_THERE, FSB_LINE_LOST, FSB_NO_GOAL } fsb_progress;

typedef struct fsb_line_robot {
    fsb_line_settings settings;
    fsmbot_pilot pilot; // Its pose is (0, 0, 0) where the action began.
    fsmbot_pid steering;
    int32_t signal; // Once given, it is given again in every step.

    int64_t now_ms, step_ms;
    fsmbot_pose odometry;
    double advance, turn; // In the latest step.
    double bareness;      // 0 on the line, 1 on the bare floor.
    double calm_bareness; // The same, with less noise and some delay.
} fsb_line_robot;

void fsb_line_robot_begin(fsb_line_robot *robot, fsmbot_context *context,
                          fsb_line_settings settings);

// One step of an action whose state begins with its line robot: senses, lets `decide` give the
// pilot its orders or return a signal, and drives.
int32_t fsb_line_robot_step(fsb_line_robot *robot, fsmbot_context *context,
                            int32_t (*decide)(fsmbot_context *context, void *state));

// The `resume` of an action whose state begins with a line robot.
void fsb_line_robot_resume(fsmbot_context *context, void *state, int64_t away_ms);

bool fsb_line_robot_sees_goal(const fsb_line_robot *robot);

// Steers to close `offset`, which is 1 when the sensor is well to the left of where it should be.
void fsb_line_robot_steer(fsb_line_robot *robot, double offset, double speed);

static inline fsmbot_point fsb_line_robot_sensor_at(const fsb_line_robot *robot, fsmbot_pose pose) {
    return fsb_along(fsb_position(pose), fsb_direction(pose.yaw), robot->settings.sensor_offset);
}

#endif
