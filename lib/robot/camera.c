// The camera that reads labels.
//
// A sighting gives a bearing, and perhaps a distance. Without one, the label is placed at what a
// lidar sees there, or else at the echo of a range sensor that covers the bearing. A label that is
// not seen where the camera looked, and where nothing hid it, fades from the map.
#include "robot/sight.h"

#include "map/radar_map.h"

#include <stdlib.h>

// A label that a range has placed stays there this long, if nearer echoes are all that deny it.
enum { PLACED_TRUST_MS = 30000 };

// A lidar's points count if they are this near to the line of sight.
#define SIGHT_HALF_ANGLE (1 * FSB_DEGREE)

static fsmbot_pose camera_at(const fsb_robot *robot, int64_t time_ms) {
    const fsb_motors *motors = &robot->motors;
    return fsb_head_pose(&robot->description, fsb_pose_at(&robot->pose_filter, time_ms),
                         time_ms > motors->head_moved_ms ? motors->sent.head_angle
                                                         : motors->previous_head_angle);
}

static bool is_recent(const fsb_robot *robot, const fsmbot_echo *echo, int64_t frame_ms) {
    return echo->time_ms >= 0 && llabs(frame_ms - echo->time_ms) <= robot->config.correlation_ms;
}

// An echo comes from the nearest thing in its cone, which may stand beside the line of sight. So of
// the cones that cover `bearing`, the one with the farthest echo says most.
static const fsmbot_beam *echo_towards(const fsb_robot *robot, double bearing, int64_t frame_ms) {
    const fsmbot_beam *best = NULL;
    for (size_t i = 0; i < robot->description.sensor_count; i++) {
        const fsmbot_beam *beam = &robot->echoes[i].beam;
        if (is_recent(robot, &robot->echoes[i], frame_ms) && beam->distance > 0 &&
            fsb_beam_covers(beam, bearing) && (!best || beam->distance > best->distance))
            best = beam;
    }
    return best;
}

static bool look_by_lidar(const fsb_robot *robot, fsmbot_point eye, double bearing,
                          int64_t frame_ms, fsmbot_echo *echo) {
    return fsb_lidar_echo(robot, &eye, bearing, SIGHT_HALF_ANGLE, echo) &&
           is_recent(robot, echo, frame_ms);
}

// Whether the label is still seen where it was placed, and the echo may be of something nearer.
static bool is_beyond_echo(const fsb_robot *robot, const fsmbot_sighting *sighting,
                           fsmbot_pose sight, const fsmbot_beam *beam) {
    const fsmbot_label *known = fsb_map_find_label(robot->map, sighting->name);
    if (!known || sighting->time_ms - known->seen_ms > PLACED_TRUST_MS)
        return false;
    const fsmbot_point offset = fsb_sub(known->position, fsb_position(sight));
    const fsmbot_point along = fsb_direction(sight.yaw);
    return fsb_dot(offset, along) > 0 &&
           fabs(fsb_cross(offset, along)) < robot->config.label_size &&
           fsb_distance(fsb_position(beam->from), known->position) >
               beam->distance + FSB_LABEL_DEPTH;
}

static fsmbot_status place_label(fsb_robot *robot, const fsmbot_sighting *sighting) {
    fsmbot_pose sight = camera_at(robot, sighting->time_ms);
    sight.yaw += sighting->bearing;
    const fsmbot_point eye = fsb_position(sight), along = fsb_direction(sight.yaw);
    double distance = sighting->distance;
    if (distance == 0) {
        fsmbot_echo ray;
        const fsmbot_beam *beam = &ray.beam;
        if (!look_by_lidar(robot, eye, sight.yaw, sighting->time_ms, &ray) || beam->distance == 0) {
            beam = echo_towards(robot, sight.yaw, sighting->time_ms);
            robot->bearing_only_ms = sighting->time_ms;
        }
        if (!beam || is_beyond_echo(robot, sighting, sight, beam))
            return FSMBOT_OK;
        distance = fsb_distance(eye, fsb_along(fsb_position(beam->from), along, beam->distance)) +
                   robot->config.label_size / 2;
    }
    const fsmbot_status status = fsmbot_radar_map_add_label(
        robot->map, sighting->name, fsb_along(eye, along, distance), sighting->time_ms);
    if (status == FSMBOT_E_LIMIT)
        return fsb_robot_fail(robot, status, "limit", "the map has %d labels, and no room for '%s'",
                              (int)robot->map->label_count, sighting->name);
    return fsb_hal_check(robot, status == FSMBOT_OK, "read_label");
}

// A lidar reaches farther than a camera can be trusted to read. The labels are taken from the last,
// because a miss may remove some.
static void miss_labels_by_lidar(fsb_robot *robot, fsmbot_pose camera, int64_t frame_ms) {
    const fsmbot_point eye = fsb_position(camera);
    for (int32_t i = robot->map->label_count; i-- > 0;) {
        const fsb_known_label *known = &robot->map->labels[i];
        if (i >= robot->map->label_count || known->faded_ms == frame_ms ||
            fsb_distance(eye, known->label.position) > FSB_CLEAR_SIGHT)
            continue;
        const double bearing = fsb_bearing(eye, known->label.position);
        fsmbot_echo ray;
        if (fabs(fsb_wrap(bearing - camera.yaw)) <= robot->description.camera_half_angle &&
            look_by_lidar(robot, eye, bearing, frame_ms, &ray)) {
            ray.beam.from.yaw = bearing;
            fsmbot_radar_map_miss_labels(robot->map, &ray.beam, frame_ms);
        }
    }
}

// A label is missed where the camera looked and a range sensor shows that nothing hid it.
static void miss_other_labels(fsb_robot *robot, int64_t frame_ms) {
    if (!fsmbot_radar_map_label(robot->map, 0))
        return;
    const fsmbot_pose camera = camera_at(robot, frame_ms);
    for (size_t i = 0; i < robot->description.sensor_count; i++) {
        fsmbot_beam view = robot->echoes[i].beam;
        const double shared =
            robot->description.camera_half_angle - fabs(fsb_wrap(view.from.yaw - camera.yaw));
        view.half_angle = fsb_min(view.half_angle, shared);
        if (is_recent(robot, &robot->echoes[i], frame_ms) && shared >= 0)
            fsmbot_radar_map_miss_labels(robot->map, &view, frame_ms);
    }
    if (robot->lidars.count > 0)
        miss_labels_by_lidar(robot, camera, frame_ms);
}

static fsmbot_status read_one(fsb_robot *robot, void *frame_ms) {
    fsmbot_sighting sighting = {.time_ms = robot->now_ms};
    fsmbot_status status = robot->hal.read_label(robot->config.host, &sighting);
    if (status != FSMBOT_OK)
        return fsb_hal_result(robot, status, "read_label");
    status = fsb_hal_check_timed(robot,
                                 fsb_is_sane(sighting.bearing) && sighting.distance >= 0 &&
                                     fsb_is_sane(sighting.distance),
                                 &sighting.time_ms, "read_label");
    if (status != FSMBOT_OK)
        return status;
    sighting.name[FSMBOT_LABEL_SIZE - 1] = '\0';
    *(int64_t *)frame_ms = sighting.time_ms;
    return sighting.name[0] && fsb_may_draw(robot) ? place_label(robot, &sighting) : FSMBOT_OK;
}

fsmbot_status fsb_read_camera(fsb_robot *robot) {
    int64_t frame_ms = -1;
    const fsmbot_status status =
        robot->hal.read_label ? fsb_hal_drain(robot, read_one, &frame_ms) : FSMBOT_OK;
    // The rest of the frame may still be in the queue.
    if (status == FSMBOT_OK && frame_ms >= 0 && !robot->has_backlog && fsb_may_draw(robot))
        miss_other_labels(robot, frame_ms);
    return status;
}

bool fsb_places_labels_by_echo(const fsb_robot *robot) {
    return robot->bearing_only_ms >= 0 &&
           robot->now_ms - robot->bearing_only_ms <= robot->config.correlation_ms;
}

void fsb_persist_camera(fsmbot_archive *archive, fsb_robot *robot) {
    fsmbot_archive_time(archive, "bearingOnlyMs", &robot->bearing_only_ms);
}
