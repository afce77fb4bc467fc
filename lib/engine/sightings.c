// Places the labels that the camera reads, with the help of the range sensors.
#include "engine/body.h"

#include <stdlib.h>

enum { MOST_SIGHTINGS_A_STEP = 16 };

static fsmbot_pose camera_at(const fsb_body *body, int64_t time_ms) {
    return fsb_head_pose(&body->robot, fsb_pose_at(body, time_ms),
                         fsb_head_angle_at(body, time_ms));
}

static bool is_recent(const fsb_body *body, const fsmbot_echo *echo, int64_t frame_ms) {
    return echo->time_ms >= 0 && llabs(frame_ms - echo->time_ms) <= body->config.correlation_ms;
}

// The echo whose axis is nearest to `bearing`, among those whose cone covers it.
static const fsmbot_beam *echo_towards(const fsb_body *body, double bearing, int64_t frame_ms) {
    const fsmbot_beam *best = NULL;
    double least = HUGE_VAL;
    for (size_t i = 0; i < body->robot.sensor_count; i++) {
        const fsmbot_beam *beam = &body->echoes[i].beam;
        const double off = fabs(fsb_wrap(bearing - beam->from.yaw));
        if (is_recent(body, &body->echoes[i], frame_ms) && beam->distance > 0 &&
            off <= fsb_max(beam->half_angle, 2 * FSB_DEGREE) && off < least) {
            best = beam;
            least = off;
        }
    }
    return best;
}

static void place_label(fsmbot_context *context, const fsmbot_sighting *sighting) {
    fsb_body *body = context->body;
    const fsmbot_pose camera = camera_at(body, sighting->time_ms);
    const double bearing = camera.yaw + sighting->bearing;
    double distance = sighting->distance;
    if (distance == 0) {
        const fsmbot_beam *beam = echo_towards(body, bearing, sighting->time_ms);
        if (!beam)
            return;
        const fsmbot_point echo =
            fsb_along(fsb_position(beam->from), fsb_direction(bearing), beam->distance);
        distance = fsb_distance(fsb_position(camera), echo) + body->config.label_size / 2;
    }
    const fsmbot_point position = fsb_along(fsb_position(camera), fsb_direction(bearing), distance);
    fsb_hal_check(context,
                  fsmbot_radar_map_add_label(body->map, sighting->name, position,
                                             sighting->time_ms) == FSMBOT_OK,
                  "read_label");
}

// A label is missed where the camera looked and a range sensor shows that nothing hid it.
static void miss_other_labels(fsb_body *body, int64_t frame_ms) {
    if (!fsmbot_radar_map_label(body->map, 0))
        return;
    const double axis = camera_at(body, frame_ms).yaw;
    for (size_t i = 0; i < body->robot.sensor_count; i++) {
        fsmbot_beam view = body->echoes[i].beam;
        const double shared = body->robot.camera_half_angle - fabs(fsb_wrap(view.from.yaw - axis));
        view.half_angle = fsb_min(view.half_angle, shared);
        if (is_recent(body, &body->echoes[i], frame_ms) && shared >= 0)
            fsmbot_radar_map_miss_labels(body->map, &view, frame_ms);
    }
}

void fsb_read_sightings(fsmbot_context *context) {
    fsb_body *body = context->body;
    int64_t frame_ms = -1;
    for (int i = 0; i < MOST_SIGHTINGS_A_STEP && body->hal.read_label; i++) {
        fsmbot_sighting sighting = {.time_ms = context->now_ms};
        if (!fsb_hal_gave(context, body->hal.read_label(body->config.host, &sighting),
                          "read_label") ||
            !fsb_hal_check(context,
                           fsb_is_sane(sighting.bearing) && sighting.distance >= 0 &&
                               fsb_is_sane(sighting.distance),
                           "read_label") ||
            !fsb_hal_time(context, &sighting.time_ms, "read_label"))
            break;
        sighting.name[FSMBOT_LABEL_SIZE - 1] = '\0';
        frame_ms = sighting.time_ms;
        if (sighting.name[0])
            place_label(context, &sighting);
    }
    if (frame_ms >= 0)
        miss_other_labels(body, frame_ms);
}
