// Where the robot is, how sure that is, and where it was a moment ago. Travel and corrections are
// the two halves of a Kalman filter.
#include "engine/body.h"

#include "map/radar_map.h"

// A pose is carried forward by its speed for at most this long.
enum { MAX_GUESS_MS = 1000 };

// An error of more standard deviations than this is no drift: the robot has slipped or been moved.
#define SURPRISE 4.0

// A wheel that is lifted or pushed may pass its top speed this many times between two reports. A
// report may also be JITTER_MS later than its time says, and the wheel has been driven meanwhile.
#define OVERSPEED 3.0
#define DRIVEN_OVERSPEED 1.25
enum { JITTER_MS = 250 };

enum { X, Y, YAW, AXES };

static const fsb_timed_pose *steps_back(const fsb_odometer *odometer, uint32_t steps) {
    return &odometer->history[(odometer->newest + FSB_POSE_HISTORY - steps) % FSB_POSE_HISTORY];
}

fsmbot_pose fsb_pose_at(const fsb_body *body, int64_t time_ms) {
    const fsb_odometer *odometer = &body->odometer;
    const fsb_timed_pose *later = steps_back(odometer, 0);
    if (time_ms >= later->time_ms) {
        const double travel =
            fsb_clamp(odometer->last.speed, -body->robot.max_speed, body->robot.max_speed) *
            fsb_min((double)(time_ms - later->time_ms), MAX_GUESS_MS) / 1000;
        return travel == 0 ? later->pose : fsb_compose(later->pose, (fsmbot_pose){travel, 0, 0});
    }
    for (uint32_t back = 1; back < odometer->count; back++) {
        const fsb_timed_pose *earlier = steps_back(odometer, back);
        if (earlier->time_ms <= time_ms) {
            const double share =
                (double)(time_ms - earlier->time_ms) / (double)(later->time_ms - earlier->time_ms);
            const fsmbot_point at =
                fsb_lerp(fsb_position(earlier->pose), fsb_position(later->pose), share);
            const double turn = fsb_wrap(later->pose.yaw - earlier->pose.yaw);
            return (fsmbot_pose){at.x, at.y, fsb_wrap(earlier->pose.yaw + share * turn)};
        }
        later = earlier;
    }
    return later->pose;
}

fsmbot_pose fsb_from_robot_frame(const fsb_body *body, fsmbot_pose pose) {
    const fsmbot_pose frame = body->odometer.frame;
    return frame.x == 0 && frame.y == 0 && frame.yaw == 0 ? pose : fsb_compose(frame, pose);
}

fsmbot_pose fsb_to_robot_frame(const fsb_body *body, fsmbot_pose pose) {
    const fsmbot_pose frame = body->odometer.frame;
    return fsb_compose((fsmbot_pose){0, 0, -frame.yaw},
                       (fsmbot_pose){pose.x - frame.x, pose.y - frame.y, pose.yaw});
}

static void sum_up_uncertainty(fsmbot_senses *senses) {
    senses->uncertainty = sqrt(fsb_max(senses->covariance[X][X] + senses->covariance[Y][Y], 0));
}

// Each wheel's error is a random walk over its travel.
static void grow_uncertainty(fsb_body *body, fsmbot_pose from, fsmbot_pose to) {
    const fsmbot_point move = fsb_sub(fsb_position(to), fsb_position(from));
    const double track = body->robot.track, drift = body->robot.odometry_drift;
    const double travel_of_both =
        fsb_max(2 * sqrt(fsb_dot(move, move)), fabs(fsb_wrap(to.yaw - from.yaw)) * track);
    if (travel_of_both == 0)
        return;
    const double variance = drift * drift * travel_of_both;
    const double lever[AXES] = {-move.y, move.x, 0}; // What an error in the yaw does to this move.
    double(*covariance)[AXES] = body->senses.covariance;
    const double with_yaw[AXES] = {covariance[X][YAW], covariance[Y][YAW], covariance[YAW][YAW]};
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j < AXES; j++)
            covariance[i][j] += lever[i] * with_yaw[j] + lever[j] * with_yaw[i] +
                                lever[i] * lever[j] * with_yaw[YAW];
    covariance[X][X] += variance / 4;
    covariance[Y][Y] += variance / 4;
    covariance[YAW][YAW] += variance / (track * track);
    sum_up_uncertainty(&body->senses);
}

// All that is held relative to the robot goes with it.
static void shift_pose(fsb_body *body, fsmbot_pose by) {
    const fsmbot_pose pose = body->senses.pose;
    const fsmbot_point turned = fsb_rotate(fsb_position(pose), fsb_direction(by.yaw));
    const fsmbot_pose motion = {pose.x + by.x - turned.x, pose.y + by.y - turned.y, by.yaw};
    fsb_odometer *odometer = &body->odometer;
    odometer->frame = fsb_compose(motion, odometer->frame);
    for (size_t i = 0; i < FSB_POSE_HISTORY; i++)
        odometer->history[i].pose = fsb_compose(motion, odometer->history[i].pose);
    for (size_t i = 0; i < body->robot.sensor_count; i++)
        body->echoes[i].beam.from = fsb_compose(motion, body->echoes[i].beam.from);
    body->stall.since = fsb_compose(motion, body->stall.since);
    body->senses.pose = fsb_compose(motion, pose);
}

void fsb_correct_pose(fsb_body *body, fsmbot_pose axis, double error, double deviation) {
    double(*covariance)[AXES] = body->senses.covariance;
    const double along[AXES] = {axis.x, axis.y, axis.yaw};
    double shared[AXES] = {0}, variance = deviation * deviation;
    for (int i = 0; i < AXES; i++) {
        for (int j = 0; j < AXES; j++)
            shared[i] += covariance[i][j] * along[j];
        variance += shared[i] * along[i];
    }
    // A surprise is put down to this axis alone, or it would throw the others far out.
    const double unforeseen =
        error * error > SURPRISE * SURPRISE * variance ? error * error - variance : 0;
    variance += unforeseen;
    if (variance < 1e-18)
        return;
    for (int i = 0; i < AXES; i++)
        shared[i] += unforeseen * along[i];
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j < AXES; j++)
            covariance[i][j] += along[i] * along[j] * unforeseen - shared[i] * shared[j] / variance;
    sum_up_uncertainty(&body->senses);
    const double gain = error / variance;
    shift_pose(body, (fsmbot_pose){shared[X] * gain, shared[Y] * gain, shared[YAW] * gain});
}

void fsb_forget_echoes(fsb_body *body) {
    for (size_t i = 0; i < body->robot.sensor_count; i++)
        body->echoes[i].time_ms = -1;
    body->line_ms = body->bearing_only_ms = -1;
}

static void forget_world(fsb_body *body) {
    fsb_map_lose_frame(body->map);
    fsb_forget_echoes(body);
    body->odometer.count = 0;
    body->odometer.frame = (fsmbot_pose){0};
    body->dock = (fsb_dock){0};
    memset(body->senses.covariance, 0, sizeof body->senses.covariance);
    sum_up_uncertainty(&body->senses);
    body->has_new_frame = true;
    body->trodden = (fsmbot_point){HUGE_VAL, HUGE_VAL};
}

static fsmbot_pose pose_from(const fsb_body *body, const fsmbot_odometry *reading) {
    const fsb_odometer *odometer = &body->odometer;
    if (body->hal.read_pose)
        return fsb_from_robot_frame(
            body, (fsmbot_pose){reading->pose.x, reading->pose.y, fsb_wrap(reading->pose.yaw)});
    if (odometer->count == 0)
        return body->config.start;
    return fsb_integrate_wheels(steps_back(odometer, 0)->pose, reading->left - odometer->last.left,
                                reading->right - odometer->last.right, body->robot.track);
}

// Makes `reading` mean the newest pose.
static void anchor(fsb_body *body, const fsmbot_odometry *reading) {
    fsb_odometer *odometer = &body->odometer;
    const fsmbot_pose pose = steps_back(odometer, 0)->pose;
    const double turn = fsb_wrap(pose.yaw - reading->pose.yaw);
    const fsmbot_point turned = fsb_rotate(fsb_position(reading->pose), fsb_direction(turn));
    const int64_t time_ms = odometer->last.time_ms;
    if (body->hal.read_pose)
        odometer->frame = (fsmbot_pose){pose.x - turned.x, pose.y - turned.y, turn};
    odometer->last = *reading;
    odometer->last.time_ms = time_ms;
}

// A host that has no news may repeat its last travel, which then catches up all at once.
static bool check_wheels(fsmbot_context *context, const fsmbot_odometry *reading) {
    const fsb_body *body = context->body;
    fsb_odometer *odometer = &context->body->odometer;
    const double travel = fsb_max(fabs(reading->left - odometer->last.left),
                                  fabs(reading->right - odometer->last.right));
    const int64_t gap_ms =
        reading->time_ms > odometer->last.time_ms ? reading->time_ms - odometer->last.time_ms : 0;
    const int64_t span_ms = odometer->unreported_ms + gap_ms;
    const double possible_ms = OVERSPEED * (double)gap_ms +
                               DRIVEN_OVERSPEED * (double)(odometer->unreported_ms + JITTER_MS);
    if (travel > 0)
        odometer->unreported_ms = 0;
    else if (body->sent.drive != FSMBOT_DRIVE_STOP)
        odometer->unreported_ms = span_ms < body->config.stale_ms ? span_ms : body->config.stale_ms;
    if (travel > body->robot.max_speed * possible_ms / 1000)
        fsb_fail(
            context, FSMBOT_E_ROBOT, NULL, "bad-reading",
            "the robot's read_wheels has a wheel roll %lld mm in %lld ms; has a counter wrapped?",
            (long long)(travel * 1000), (long long)span_ms);
    return context->status == FSMBOT_OK;
}

void fsb_read_odometry(fsmbot_context *context) {
    fsb_body *body = context->body;
    fsb_odometer *odometer = &body->odometer;
    const char *name = body->hal.read_pose ? "read_pose" : "read_wheels";
    fsmbot_odometry reading = {.time_ms = context->now_ms};
    const fsmbot_status status =
        (body->hal.read_pose ? body->hal.read_pose : body->hal.read_wheels)(body->config.host,
                                                                            &reading);
    if (!fsb_hal_gave(context, status, name) ||
        !fsb_hal_check(context,
                       fsb_is_sane_pose(reading.pose) && fabs(reading.speed) <= 1000 &&
                           fsb_is_sane(reading.left) && fsb_is_sane(reading.right),
                       name) ||
        !fsb_hal_time(context, &reading.time_ms, name))
        return;
    if (odometer->is_adrift && odometer->count > 0)
        anchor(body, &reading);
    odometer->is_adrift = false;
    if (odometer->count > 0 && reading.epoch != odometer->last.epoch) {
        // Its goals and the walls that no sensor sees would all be somewhere else.
        if (body->map->is_given) {
            fsb_fail(
                context, FSMBOT_E_ROBOT, NULL, "lost",
                "the robot has lost its frame, as in a reboot, and no longer knows where it is "
                "on the given map; put it back at its start and begin again");
            return;
        }
        forget_world(body);
    }
    if (odometer->count > 0 && !body->hal.read_pose && !check_wheels(context, &reading))
        return;
    const fsmbot_pose pose = pose_from(body, &reading);
    if (odometer->count > 0)
        grow_uncertainty(body, steps_back(odometer, 0)->pose, pose);
    if (odometer->count > 0 && reading.time_ms <= odometer->last.time_ms) {
        reading.time_ms = odometer->last.time_ms;
    } else {
        odometer->newest = (odometer->newest + 1) % FSB_POSE_HISTORY;
        odometer->count += odometer->count < FSB_POSE_HISTORY;
    }
    odometer->history[odometer->newest] = (fsb_timed_pose){reading.time_ms, pose};
    odometer->last = reading;
}
