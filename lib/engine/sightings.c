// Places the labels that the camera reads, with the help of the range sensors.
#include "engine/body.h"

#include "map/radar_map.h"

#include <stdlib.h>

// A label that a range has placed stays there this long, if nearer echoes are all that deny it.
enum { PLACED_TRUST_MS = 30000 };

static fsmbot_pose camera_at(const fsb_body *body, int64_t time_ms) {
    return fsb_head_pose(&body->robot, fsb_pose_at(body, time_ms),
                         fsb_head_angle_at(body, time_ms));
}

static bool is_recent(const fsb_body *body, const fsmbot_echo *echo, int64_t frame_ms) {
    return echo->time_ms >= 0 && llabs(frame_ms - echo->time_ms) <= body->config.correlation_ms;
}

// An echo comes from the nearest thing in its cone, which may stand beside the line of sight. So of
// the cones that cover `bearing`, the one with the farthest echo says most.
static const fsmbot_beam *echo_towards(const fsb_body *body, double bearing, int64_t frame_ms) {
    const fsmbot_beam *best = NULL;
    for (size_t i = 0; i < body->robot.sensor_count; i++) {
        const fsmbot_beam *beam = &body->echoes[i].beam;
        if (is_recent(body, &body->echoes[i], frame_ms) && beam->distance > 0 &&
            fsb_beam_covers(beam, bearing) && (!best || beam->distance > best->distance))
            best = beam;
    }
    return best;
}

// Whether the label is still seen where it was placed, and the echo may be of something nearer.
static bool is_beyond_echo(const fsb_body *body, const fsmbot_sighting *sighting, fsmbot_pose sight,
                           const fsmbot_beam *beam) {
    const fsmbot_label *known = fsb_map_find_label(body->map, sighting->name);
    if (!known || sighting->time_ms - known->seen_ms > PLACED_TRUST_MS)
        return false;
    const fsmbot_point offset = fsb_sub(known->position, fsb_position(sight));
    const fsmbot_point along = fsb_direction(sight.yaw);
    return fsb_dot(offset, along) > 0 && fabs(fsb_cross(offset, along)) < body->config.label_size &&
           fsb_distance(fsb_position(beam->from), known->position) >
               beam->distance + FSB_LABEL_DEPTH;
}

static void place_label(fsmbot_context *context, const fsmbot_sighting *sighting) {
    fsb_body *body = context->body;
    fsmbot_pose sight = camera_at(body, sighting->time_ms);
    sight.yaw += sighting->bearing;
    const fsmbot_point eye = fsb_position(sight), along = fsb_direction(sight.yaw);
    double distance = sighting->distance;
    if (distance == 0) {
        const fsmbot_beam *beam = echo_towards(body, sight.yaw, sighting->time_ms);
        body->bearing_only_ms = sighting->time_ms;
        if (!beam || is_beyond_echo(body, sighting, sight, beam))
            return;
        distance = fsb_distance(eye, fsb_along(fsb_position(beam->from), along, beam->distance)) +
                   body->config.label_size / 2;
    }
    const fsmbot_status status = fsmbot_radar_map_add_label(
        body->map, sighting->name, fsb_along(eye, along, distance), sighting->time_ms);
    if (status == FSMBOT_E_LIMIT)
        fsb_fail(context, status, NULL, "limit", "the map has %d labels, and no room for '%s'",
                 (int)body->map->label_count, sighting->name);
    else
        fsb_hal_check(context, status == FSMBOT_OK, "read_label");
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

bool fsb_read_sightings(fsmbot_context *context) {
    fsb_body *body = context->body;
    int64_t frame_ms = -1;
    for (int i = 0; body->hal.read_label; i++) {
        if (i == FSB_MAX_QUEUED)
            return false;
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
    return true;
}
