// The checks that every call of the host's hardware goes through. Nothing that a callback gives is
// used before it has passed them, so the rest of the library may take readings to be finite, and no
// later than the step.
#include "robot/state.h"

#include "base/format.h"

fsmbot_status fsb_robot_fail(fsb_robot *robot, fsmbot_status status, const char *code,
                             const char *format, ...) {
    if (robot->fault.code)
        return status;
    va_list arguments;
    va_start(arguments, format);
    fsb_format_list(robot->fault.text, sizeof robot->fault.text, format, arguments);
    va_end(arguments);
    robot->fault.code = code;
    return status;
}

fsmbot_status fsb_hal_result(fsb_robot *robot, fsmbot_status status, const char *callback) {
    return status >= 0
               ? status
               : fsb_robot_fail(robot, FSMBOT_E_ROBOT, "robot-failed", "the robot's %s failed: %s",
                                callback, fsmbot_status_text(status));
}

fsmbot_status fsb_hal_check(fsb_robot *robot, bool is_possible, const char *callback) {
    return is_possible ? FSMBOT_OK
                       : fsb_robot_fail(
                             robot, FSMBOT_E_ROBOT, "bad-reading",
                             "the robot's %s gave a value that is not a number or cannot be true",
                             callback);
}

fsmbot_status fsb_hal_check_timed(fsb_robot *robot, bool is_possible, int64_t *time_ms,
                                  const char *callback) {
    const int64_t now_ms = robot->now_ms;
    if (!is_possible)
        return fsb_hal_check(robot, false, callback);
    // Such a reading would pass for fresh long after its sensor had died.
    if (*time_ms > now_ms && *time_ms - now_ms > robot->config.stale_ms)
        return fsb_robot_fail(
            robot, FSMBOT_E_ROBOT, "bad-reading",
            "the robot's %s gave the time %lld ms in a step at %lld ms; they need one clock",
            callback, (long long)*time_ms, (long long)now_ms);
    *time_ms = *time_ms < 0 ? 0 : *time_ms > now_ms ? now_ms : *time_ms;
    return FSMBOT_OK;
}

fsmbot_status fsb_hal_drain(fsb_robot *robot, fsmbot_status (*read_one)(fsb_robot *, void *),
                            void *data) {
    for (int i = 0; i < FSB_MAX_QUEUED; i++) {
        const fsmbot_status status = read_one(robot, data);
        if (status != FSMBOT_OK)
            return status < 0 ? status : FSMBOT_OK;
    }
    robot->has_backlog = true;
    return FSMBOT_OK;
}

fsmbot_status fsb_robot_read_signal(fsb_robot *robot, const char *name, double *value) {
    if (!robot->hal.read_signal)
        return FSMBOT_NOT_FOUND;
    const fsmbot_status status = robot->hal.read_signal(robot->config.host, name, value);
    return status == FSMBOT_OK ? fsb_hal_check(robot, isfinite(*value), "read_signal")
                               : fsb_hal_result(robot, status, "read_signal");
}
