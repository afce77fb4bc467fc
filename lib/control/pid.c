// A PID controller that a host can also use alone.
//
// The integral never grows beyond what the output's limits can use, so there is no wind-up. An
// input that would make the output infinite or NaN leaves the controller as it was.
#include <fsmbot/pid.h>

#include "base/maths.h"

double fsmbot_pid_update(fsmbot_pid *pid, double input, int64_t elapsed_ms) {
    if (!pid)
        return 0;
    const bool is_limited = pid->min_output < pid->max_output;
    const double low = is_limited ? pid->min_output : -HUGE_VAL;
    const double high = is_limited ? pid->max_output : HUGE_VAL;
    const double seconds = pid->has_error && elapsed_ms > 0 ? (double)elapsed_ms / 1000 : 0;
    const double error = fabs(pid->setpoint - input) <= pid->deadband ? 0 : pid->setpoint - input;
    const double direct =
        pid->kp * error + (seconds > 0 ? pid->kd * (error - pid->error) / seconds : 0);
    double integral = pid->integral + pid->ki * error * seconds;
    if (!isfinite(direct + integral))
        return pid->output;
    // What the output cannot use would only have to be unwound later.
    integral = fsb_clamp(integral, fsb_min(pid->integral, low - direct),
                         fsb_max(pid->integral, high - direct));
    if (pid->max_integral > 0)
        integral = fsb_clamp(integral, -pid->max_integral, pid->max_integral);
    pid->integral = integral;
    pid->error = error;
    pid->has_error = true;
    pid->output = fsb_clamp(direct + integral, low, high);
    return pid->output;
}

void fsmbot_pid_reset(fsmbot_pid *pid) {
    if (!pid)
        return;
    pid->integral = pid->error = pid->output = 0;
    pid->has_error = false;
}
