#include "localization/pose_filter.h"

void fsb_persist_odometry(fsmbot_archive *archive, const char *name, fsmbot_odometry *odometry) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_time(archive, "timeMs", &odometry->time_ms);
    fsmbot_archive_pose(archive, "pose", &odometry->pose);
    fsb_archive_measure(archive, "speed", &odometry->speed);
    fsb_archive_measure(archive, "left", &odometry->left);
    fsb_archive_measure(archive, "right", &odometry->right);
    FSB_ARCHIVE_INTEGER(archive, "epoch", odometry->epoch, 0, UINT32_MAX);
    fsmbot_archive_end(archive);
}
