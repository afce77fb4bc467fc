#include "control/steering.h"

#include "base/maths.h"

fsb_wheels fsb_limit_wheels(const fsmbot_robot *robot, fsb_wheels wheels) {
    const double fastest = fsb_max(fabs(wheels.left), fabs(wheels.right));
    if (fastest <= robot->max_speed)
        return wheels;
    return (fsb_wheels){wheels.left / fastest * robot->max_speed,
                        wheels.right / fastest * robot->max_speed};
}

fsb_wheels fsb_steer(const fsmbot_robot *robot, double error, double speed,
                     double full_turn_error) {
    const double turn =
        robot->max_turn_rate * robot->track / 2 * fsb_clamp(error / full_turn_error, -1, 1);
    const double forward = speed * fsb_max(1 - fabs(error) / (30 * FSB_DEGREE), 0);
    return fsb_limit_wheels(robot, (fsb_wheels){forward - turn, forward + turn});
}
