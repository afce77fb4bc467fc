#include "actions/landmarks/landmark.h"

double fsb_deviation_along(const fsmbot_context *context, fsmbot_point direction) {
    const double(*covariance)[3] = fsmbot_context_senses(context)->covariance;
    const fsmbot_point row_x = {covariance[0][0], covariance[0][1]},
                       row_y = {covariance[1][0], covariance[1][1]};
    return sqrt(fsb_max(
        direction.x * fsb_dot(row_x, direction) + direction.y * fsb_dot(row_y, direction), 0));
}

double fsb_yaw_deviation(const fsmbot_context *context) {
    return sqrt(fsb_max(fsmbot_context_senses(context)->covariance[2][2], 0));
}

void fsb_correct_along(fsmbot_context *context, fsmbot_point *seen, fsmbot_point known,
                       fsmbot_point direction, double deviation) {
    const fsmbot_pose *pose = &fsmbot_context_senses(context)->pose, before = *pose;
    const fsmbot_point offset = fsb_sub(*seen, fsb_position(before));
    // An error in the yaw misplaces it too, the more the farther off it is.
    const double lever = fsb_cross(offset, direction), scale = 1 / sqrt(1 + lever * lever);
    fsmbot_context_correct_pose(
        context, (fsmbot_pose){direction.x * scale, direction.y * scale, lever * scale},
        fsb_dot(fsb_sub(known, *seen), direction) * scale, deviation * scale);
    *seen = fsb_along(fsb_position(*pose),
                      fsb_rotate(offset, fsb_direction(pose->yaw - before.yaw)), 1);
}

void fsb_correct_to(fsmbot_context *context, fsmbot_point seen, fsmbot_point known,
                    double deviation) {
    fsb_correct_along(context, &seen, known, (fsmbot_point){1, 0}, deviation);
    fsb_correct_along(context, &seen, known, (fsmbot_point){0, 1}, deviation);
}

bool fsb_are_lines(fsmbot_value lines) {
    bool is_valid = lines.count % 2 == 0;
    for (uint32_t i = 0; is_valid && i < lines.count; i += 2)
        is_valid = fsb_is_sane_point(lines.as.path[i]) && fsb_is_sane_point(lines.as.path[i + 1]) &&
                   fsb_distance(lines.as.path[i], lines.as.path[i + 1]) > 0;
    return is_valid;
}

void fsb_check_frame(fsb_landmarks *landmarks, const fsmbot_context *context) {
    const uint32_t epoch = context->robot->pose_filter.last.epoch;
    landmarks->count = landmarks->epoch == epoch ? landmarks->count : 0;
    landmarks->epoch = epoch;
}

void fsb_remember(fsb_landmarks *landmarks, fsb_landmark landmark) {
    FSB_ASSERT(landmarks->count <= FSB_MAX_LANDMARKS);
    landmarks->count += landmarks->count < FSB_MAX_LANDMARKS;
    landmarks->items[landmarks->count - 1] = landmark;
}

void fsb_persist_landmarks(fsb_landmarks *landmarks, fsmbot_archive *archive) {
    FSB_ARCHIVE_INTEGER(archive, "epoch", landmarks->epoch, 0, UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "landmarkCount", landmarks->count, 0, FSB_MAX_LANDMARKS);
    for (uint32_t i = 0; i < landmarks->count; i++) {
        fsmbot_archive_begin(archive, "landmark");
        fsmbot_archive_pose(archive, "pose", &landmarks->items[i].pose);
        fsb_archive_measure(archive, "size", &landmarks->items[i].size);
        fsb_archive_measure(archive, "doubt", &landmarks->items[i].deviation);
        fsmbot_archive_end(archive);
    }
}
