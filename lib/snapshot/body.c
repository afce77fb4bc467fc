// The robot's side of a run: what it last sensed and was last told.
#include "snapshot/parts.h"

#include "localization/pose_filter.h"

static void keep_timed_pose(fsmbot_archive *archive, const char *name, fsb_timed_pose *timed) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "timeMs", timed->time_ms, 0, INT64_MAX / 4);
    fsmbot_archive_pose(archive, "pose", &timed->pose);
    fsmbot_archive_end(archive);
}

static void keep_odometer(fsmbot_archive *archive, const char *name, fsb_odometer *odometer) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "newest", odometer->newest, 0, FSB_POSE_HISTORY - 1);
    FSB_ARCHIVE_INTEGER(archive, "count", odometer->count, 0, FSB_POSE_HISTORY);
    fsb_persist_odometry(archive, "last", &odometer->last);
    fsmbot_archive_pose(archive, "frame", &odometer->frame);
    FSB_ARCHIVE_INTEGER(archive, "unreportedMs", odometer->unreported_ms, 0, INT64_MAX / 4);
    fsmbot_archive_flag(archive, "isAdrift", &odometer->is_adrift);
    for (size_t i = 0; i < FSB_POSE_HISTORY; i++)
        keep_timed_pose(archive, "history", &odometer->history[i]);
    fsmbot_archive_end(archive);
}

static void keep_echo(fsmbot_archive *archive, const char *name, fsmbot_echo *echo) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_time(archive, "timeMs", &echo->time_ms);
    fsb_archive_measure(archive, "headAngle", &echo->head_angle);
    fsmbot_archive_pose(archive, "from", &echo->beam.from);
    fsb_archive_measure(archive, "halfAngle", &echo->beam.half_angle);
    fsb_archive_measure(archive, "reach", &echo->beam.reach);
    fsb_archive_measure(archive, "distance", &echo->beam.distance);
    fsmbot_archive_end(archive);
}

static void keep_senses(fsmbot_archive *archive, const char *name, fsmbot_senses *senses) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_pose(archive, "pose", &senses->pose);
    FSB_ARCHIVE_INTEGER(archive, "contacts", senses->contacts, 0, UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "lastBlocked", senses->last_blocked, 0, UINT32_MAX);
    fsmbot_archive_time(archive, "lastBlockedMs", &senses->last_blocked_ms);
    fsb_archive_measure(archive, "line", &senses->line);
    fsmbot_archive_number(archive, "uncertainty", &senses->uncertainty);
    fsb_archive_array(archive, "covariance", FSB_FIELD_NUMBERS, senses->covariance,
                      sizeof senses->covariance / sizeof(double));
    fsmbot_archive_end(archive);
}

static void keep_stall_watch(fsmbot_archive *archive, const char *name, fsb_stall_watch *watch) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_pose(archive, "since", &watch->since);
    fsmbot_archive_time(archive, "sinceMs", &watch->since_ms);
    fsb_archive_measure(archive, "expected", &watch->expected);
    FSB_ARCHIVE_INTEGER(archive, "stalled", watch->stalled, 0, UINT32_MAX);
    fsmbot_archive_end(archive);
}

static void keep_dock(fsmbot_archive *archive, const char *name, fsb_dock *dock) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_point(archive, "at", &dock->at);
    fsmbot_archive_flag(archive, "isKnown", &dock->is_known);
    fsmbot_archive_flag(archive, "hasView", &dock->has_view);
    fsb_archive_array(archive, "view", FSB_FIELD_WORDS16, dock->view, FSB_COUNT(dock->view));
    fsmbot_archive_end(archive);
}

// The robot may be slower than the one that gave the snapshot.
static void fit_to_robot(fsmbot_command *command, const fsmbot_robot *robot) {
    const fsb_wheels wheels = fsb_limit_wheels(robot, (fsb_wheels){command->left, command->right});
    command->left = wheels.left;
    command->right = wheels.right;
    command->speed = fsb_clamp(command->speed, -robot->max_speed, robot->max_speed);
    command->head_angle = fsb_clamp(command->head_angle, -robot->head_limit, robot->head_limit);
}

void fsb_persist_body(fsmbot_archive *archive, fsb_body *body) {
    fsmbot_archive_begin(archive, "body");
    fsb_archive_shape(archive, "sensorCount", (int64_t)body->robot.sensor_count,
                      "its robot has another number of range sensors");
    for (size_t i = 0; i < body->robot.sensor_count; i++)
        keep_echo(archive, "echo", &body->echoes[i]);
    keep_senses(archive, "senses", &body->senses);
    fsmbot_archive_time(archive, "rangedMs", &body->ranged_ms);
    fsmbot_archive_time(archive, "lineMs", &body->line_ms);
    fsmbot_archive_time(archive, "bearingOnlyMs", &body->bearing_only_ms);
    if (archive->is_restoring)
        body->reported_contacts = body->senses.contacts;
    FSB_ARCHIVE_INTEGER(archive, "reportedContacts", body->reported_contacts, 0, UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "cliffs", body->cliffs, 0,
                        FSMBOT_FRONT_BLOCKED | FSMBOT_REAR_BLOCKED);
    fsmbot_archive_time(archive, "stepMs", &body->step_ms);
    fsb_archive_array(archive, "trodden", FSB_FIELD_NUMBERS, &body->trodden, 2);
    keep_odometer(archive, "odometer", &body->odometer);
    fsmbot_archive_flag(archive, "hasNewFrame", &body->has_new_frame);
    keep_stall_watch(archive, "stall", &body->stall);
    keep_dock(archive, "dock", &body->dock);
    fsb_archive_command(archive, "wanted", &body->wanted);
    if (archive->is_restoring)
        fit_to_robot(&body->wanted, &body->robot);
    fsb_archive_command(archive, "sent", &body->sent);
    fsb_archive_measure(archive, "sentSpeed", &body->sent_speed);
    fsb_archive_measure(archive, "withheldSpeed", &body->withheld_speed);
    fsb_archive_measure(archive, "previousHeadAngle", &body->previous_head_angle);
    fsmbot_archive_time(archive, "headMovedMs", &body->head_moved_ms);
    fsmbot_archive_end(archive);
    fsb_persist_map(archive, body);
}

void fsb_persist_report(fsmbot_archive *archive, fsmbot_run *run) {
    fsmbot_report *report = &run->report;
    fsmbot_archive_begin(archive, "report");
    FSB_ARCHIVE_INTEGER(archive, "timeMs", report->time_ms, 0, run->context.now_ms);
    FSB_ARCHIVE_INTEGER(archive, "steps", report->steps, 0, INT64_MAX / 2);
    FSB_ARCHIVE_INTEGER(archive, "state", report->state, 0,
                        run->context.behaviour->nodes.count - 1);
    fsb_archive_word(archive, "traceHash", &report->trace_hash);
    fsmbot_archive_end(archive);
    if (archive->is_restoring && !archive->fault)
        fsb_run_describe(run, (uint32_t)report->state);
}
