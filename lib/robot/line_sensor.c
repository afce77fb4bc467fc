// The sensor that looks at the floor for a line.
#include "robot/state.h"

fsmbot_status fsb_read_line_sensor(fsb_robot *robot) {
    double reflectance = 0;
    fsmbot_status status = robot->hal.read_line
                               ? robot->hal.read_line(robot->config.host, &reflectance)
                               : FSMBOT_PENDING;
    status = status == FSMBOT_OK ? fsb_hal_check(robot, fsb_is_sane(reflectance), "read_line")
                                 : fsb_hal_result(robot, status, "read_line");
    if (status == FSMBOT_OK) {
        robot->senses.line = fsb_clamp(reflectance, 0, 1);
        robot->line_ms = robot->now_ms;
    }
    return status < 0 ? status : FSMBOT_OK;
}

void fsb_persist_line_sensor(fsmbot_archive *archive, fsb_robot *robot) {
    fsmbot_archive_time(archive, "lineMs", &robot->line_ms);
}
