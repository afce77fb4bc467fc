#include "robot/mapping.h"

void fsb_mapping_begin(fsb_mapping *mapping, fsb_robot *robot, const fsmbot_slam *slam) {
    (void)robot, (void)slam;
    *mapping = (fsb_mapping){0};
}

void fsb_mapping_step(fsb_mapping *mapping, fsb_robot *robot, const fsmbot_slam *slam,
                      int64_t work) {
    (void)robot, (void)work;
    mapping->revision = fsmbot_slam_get_report(slam)->revision;
}

void fsb_persist_mapping(fsmbot_archive *archive, fsb_mapping *mapping, fsb_robot *robot) {
    (void)robot;
    FSB_ARCHIVE_INTEGER(archive, "revision", mapping->revision, 0, UINT32_MAX);
}
