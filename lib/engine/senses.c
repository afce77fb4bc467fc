// The first half of a step: read the robot, and bring the map up to date.
#include "engine/body.h"

bool fsb_hal_gave(fsmbot_context *context, fsmbot_status status, const char *callback) {
    if (status < 0)
        fsb_fail(context, FSMBOT_E_ROBOT, NULL, "robot-failed", "the robot's %s failed: %s",
                 callback, fsmbot_status_text(status));
    return status == FSMBOT_OK && context->status == FSMBOT_OK;
}

bool fsb_hal_check(fsmbot_context *context, bool is_possible, const char *callback) {
    if (!is_possible)
        fsb_fail(context, FSMBOT_E_ROBOT, NULL, "bad-reading",
                 "the robot's %s gave a value that is not a number or cannot be true", callback);
    return is_possible;
}

bool fsb_hal_time(fsmbot_context *context, int64_t *time_ms, const char *callback) {
    const int64_t now_ms = context->now_ms;
    // Such a reading would pass for fresh long after its sensor had died.
    if (*time_ms > now_ms && *time_ms - now_ms > context->body->config.stale_ms)
        fsb_fail(context, FSMBOT_E_ROBOT, NULL, "bad-reading",
                 "the robot's %s gave the time %lld ms in a step at %lld ms; they need one clock",
                 callback, (long long)*time_ms, (long long)now_ms);
    *time_ms = *time_ms < 0 ? 0 : *time_ms > now_ms ? now_ms : *time_ms;
    return context->status == FSMBOT_OK;
}

static void add_reading(fsmbot_context *context, const fsmbot_range_reading *reading) {
    fsb_body *body = context->body;
    const int64_t time_ms = reading->time_ms;
    const fsmbot_pose pose =
        reading->has_pose ? fsb_from_robot_frame(body, reading->pose) : fsb_pose_at(body, time_ms);
    fsmbot_echo *echo = &body->echoes[reading->sensor];
    *echo =
        (fsmbot_echo){time_ms, reading->head_angle,
                      fsb_sensor_beam(&body->robot, reading->sensor, pose, reading->head_angle)};
    echo->beam.distance = reading->distance < echo->beam.reach ? reading->distance : 0;
    if (time_ms > body->ranged_ms)
        body->ranged_ms = time_ms;
    fsb_hal_check(context, fsmbot_radar_map_add_beam(body->map, &echo->beam, time_ms) == FSMBOT_OK,
                  "read_range");
}

// False if some are still queued.
static bool read_ranges(fsmbot_context *context) {
    fsb_body *body = context->body;
    for (int i = 0; body->hal.read_range; i++) {
        if (i == FSB_MAX_QUEUED)
            return false;
        fsmbot_range_reading reading = {.time_ms = context->now_ms,
                                        .head_angle = body->sent.head_angle};
        if (!fsb_hal_gave(context, body->hal.read_range(body->config.host, &reading),
                          "read_range") ||
            !fsb_hal_check(context,
                           reading.sensor < body->robot.sensor_count && reading.distance >= 0 &&
                               fsb_is_sane(reading.head_angle) && fsb_is_sane_pose(reading.pose),
                           "read_range") ||
            !fsb_hal_time(context, &reading.time_ms, "read_range"))
            break;
        add_reading(context, &reading);
    }
    return true;
}

static void read_line(fsmbot_context *context) {
    fsb_body *body = context->body;
    double reflectance = 0;
    if (body->hal.read_line &&
        fsb_hal_gave(context, body->hal.read_line(body->config.host, &reflectance), "read_line") &&
        fsb_hal_check(context, fsb_is_sane(reflectance), "read_line")) {
        body->senses.line = fsb_clamp(reflectance, 0, 1);
        body->line_ms = context->now_ms;
    }
}

// Whatever an echo's arc has claimed, there is nothing where the robot stands.
static void tread(fsmbot_context *context, bool has_new_echo) {
    fsb_body *body = context->body;
    const fsmbot_point centre = fsb_position(body->senses.pose);
    if (!has_new_echo && centre.x == body->trodden.x && centre.y == body->trodden.y)
        return;
    body->trodden = centre;
    fsb_hal_check(context,
                  fsmbot_radar_map_add_footprint(body->map, centre, body->robot.radius,
                                                 context->now_ms) == FSMBOT_OK,
                  "odometry");
}

// Each sensor for itself: a live one at the back must not hide a dead one in front.
static bool is_fresh(const fsb_body *body, int64_t now_ms) {
    const int64_t oldest_ms = now_ms - body->config.stale_ms;
    for (size_t i = 0; i < body->robot.sensor_count && body->hal.read_range; i++)
        if (body->echoes[i].time_ms < 0 || body->echoes[i].time_ms < oldest_ms)
            return false;
    if (body->needs & FSMBOT_NEEDS_LINE && (body->line_ms < 0 || body->line_ms < oldest_ms))
        return false;
    return body->odometer.last.time_ms >= oldest_ms;
}

// Whatever the behaviour was driving to is a place in a frame that is gone.
static void begin_again(fsmbot_context *context) {
    const fsb_node *root = context->behaviour->nodes.items;
    context->body->has_new_frame = false;
    if (!context->is_started || context->outcome != FSMBOT_RUNNING)
        return;
    fsb_node_halt(context, root);
    if (context->status == FSMBOT_OK)
        fsb_node_enter(context, root);
}

bool fsb_sense(fsmbot_context *context) {
    fsb_body *body = context->body;
    body->speed_limit = HUGE_VAL;
    body->awaits_cliff_sensor = false;
    if (body->hal.poll &&
        !fsb_hal_gave(context, body->hal.poll(body->config.host, context->now_ms), "poll"))
        return false;
    const bool is_first = body->odometer.count == 0;
    fsb_read_odometry(context);
    if (body->odometer.count == 0 || body->odometer.is_adrift || context->status != FSMBOT_OK)
        return false;
    const int64_t ranged_before = body->ranged_ms;
    body->senses.pose = fsb_pose_at(body, context->now_ms);
    const bool has_all_ranges = read_ranges(context);
    tread(context, is_first || body->ranged_ms != ranged_before);
    fsb_read_contacts(context);
    const bool has_all_sightings = fsb_read_sightings(context);
    read_line(context);
    fsmbot_radar_map_age(body->map, context->now_ms);
    if (body->has_new_frame && context->status == FSMBOT_OK)
        begin_again(context);
    // What waits in a queue is newer than what was taken, whatever time the host puts on it.
    return context->status == FSMBOT_OK && has_all_ranges && has_all_sightings &&
           is_fresh(body, context->now_ms);
}
