// The simulated sensors: odometry, ranges, the camera and the line sensor.
//
// Each measures in the first step at or after the time that it is due, and keeps its own beat, so
// a step that does not divide its interval makes it no slower. A range is the distance to the
// nearest part of any obstacle within the sensor's cone. The camera reads a label unless another
// obstacle lies on the ray to its centre. The line sensor reads the mean of a spot of the floor.
#include "sim/state.h"

#include "base/report.h"

#include <string.h>

// An echo that returns sooner is lost in the ping itself.
#define NEAREST_ECHO 0.02

// The line sensor moves this far before the marks near it are gathered anew.
#define NEAR_MARK_MARGIN 0.15

fsmbot_status fsb_sensors_init(fsmbot_sim *sim, fsmbot_diagnostic *error) {
    sim->readings = fsb_allocate(&sim->env, sim->robot.sensor_count, sizeof *sim->readings);
    sim->next_reading = sim->robot.sensor_count;
    sim->sighting_capacity = 1 + fsb_room_max_labels(sim);
    sim->sightings = fsb_allocate(&sim->env, sim->sighting_capacity, sizeof *sim->sightings);
    sim->floor.near =
        fsb_reserve(&sim->env, sim->config.floor_mark_count, sizeof(const fsmbot_floor_mark *));
    sim->floor.near_centre = (fsmbot_point){HUGE_VAL, HUGE_VAL};
    return sim->readings && sim->sightings && sim->floor.near
               ? FSMBOT_OK
               : fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory for the simulated sensors");
}

void fsb_sensors_release(fsmbot_sim *sim) {
    fsb_release(&sim->env, sim->readings);
    fsb_release(&sim->env, sim->sightings);
    fsb_release(&sim->env, (void *)sim->floor.near);
}

static bool is_due(const fsmbot_sim *sim, int64_t *next_ms, int64_t interval_ms) {
    if (sim->truth.time_ms < *next_ms)
        return false;
    *next_ms = sim->truth.time_ms + interval_ms - (sim->truth.time_ms - *next_ms) % interval_ms;
    FSB_ASSERT(*next_ms > sim->truth.time_ms);
    return true;
}

static double range_of(fsmbot_sim *sim, uint32_t sensor) {
    const fsmbot_beam beam =
        fsb_sensor_beam(&sim->robot, sensor, sim->truth.pose, sim->truth.head_angle);
    const fsb_cone cone = fsb_cone_of(&beam);
    double range = beam.reach;
    for (size_t i = 0; i < sim->room.near_count; i++)
        range = fsb_cone_distance(sim->room.near[i], &cone, range);
    FSB_EACH_MOVER(mover, sim) {
        range = fsb_mover_cone_distance(mover, &cone, range);
    }
    if (range >= beam.reach)
        return 0;
    if (sim->config.range_noise > 0)
        range += sim->config.range_noise * fsb_gaussian(&sim->random);
    return range < beam.reach ? fsb_max(range, NEAREST_ECHO) : 0;
}

static void measure_ranges(fsmbot_sim *sim) {
    for (uint32_t i = 0; i < sim->robot.sensor_count; i++)
        sim->readings[i] =
            (fsmbot_range_reading){.time_ms = sim->truth.time_ms,
                                   .sensor = i,
                                   .has_pose = sim->config.parts & FSMBOT_SIM_STEERS_ITSELF,
                                   .pose = sim->odometry.pose,
                                   .head_angle = sim->truth.head_angle,
                                   .distance = range_of(sim, i)};
    sim->next_reading = 0;
    sim->echo_blocks = sim->robot.sensor_count > 0 && sim->config.parts & FSMBOT_SIM_BUMPERS &&
                       sim->readings[0].distance > 0 &&
                       sim->readings[0].distance <= sim->config.blocking_range;
    fsb_sim_halt_if_blocked(sim);
}

static bool is_hidden(const fsmbot_sim *sim, const fsmbot_obstacle *label, fsmbot_point eye,
                      double bearing) {
    const fsmbot_point direction = fsb_direction(bearing);
    const double distance = fsb_ray_distance(label, eye, direction);
    if (fsb_movers_ray(sim, eye, direction, distance) < distance)
        return true;
    // With a lidar it sees farther than the near obstacles go. The margin is for the label itself.
    if (sim->scanners)
        return fsb_cast_ray(&sim->room.rays, eye, direction, distance) < distance - 1e-6;
    for (size_t i = 0; i < sim->room.near_count; i++)
        if (fsb_ray_distance(sim->room.near[i], eye, direction) < distance)
            return true;
    return false;
}

// The camera reads a label as far off as the range sensors or the lidars reach.
static void take_frame(fsmbot_sim *sim) {
    const fsmbot_pose camera = fsb_head_pose(&sim->robot, sim->truth.pose, sim->truth.head_angle);
    const fsmbot_point eye = fsb_position(camera);
    const double reach = fsb_longest_reach(&sim->robot);
    size_t count = 0;
    sim->sightings[0] = (fsmbot_sighting){.time_ms = sim->truth.time_ms};
    for (size_t i = 0; i < sim->truth.label_count && count < sim->sighting_capacity; i++) {
        const fsmbot_obstacle *label = &sim->truth.obstacles[i];
        if (fsb_gap(label, eye) > reach)
            continue;
        const double bearing = fsb_bearing(eye, label->centre),
                     off = fsb_wrap(bearing - camera.yaw);
        if (fabs(off) > sim->robot.camera_half_angle || is_hidden(sim, label, eye, bearing))
            continue;
        sim->sightings[count] = (fsmbot_sighting){.time_ms = sim->truth.time_ms, .bearing = off};
        memcpy(sim->sightings[count++].name, label->label, FSMBOT_LABEL_SIZE);
    }
    sim->next_sighting = 0;
    sim->sighting_count = count ? count : 1;
}

// Negative on the mark.
static double gap_to(const fsmbot_floor_mark *mark, fsmbot_point point) {
    return fsb_mover_gap(&(fsmbot_mover){mark->from, mark->to, mark->width / 2, true}, point);
}

static void gather_near_marks(fsmbot_sim *sim, fsmbot_point centre) {
    fsb_floor *floor = &sim->floor;
    floor->near_centre = centre;
    floor->near_count = 0;
    for (size_t i = 0; i < sim->config.floor_mark_count; i++)
        if (gap_to(&sim->config.floor_marks[i], centre) <
            NEAR_MARK_MARGIN + sim->config.line_spot_radius)
            floor->near[floor->near_count++] = &sim->config.floor_marks[i];
}

// What a line sensor without noise reads at `point`.
static double reflectance_at(fsmbot_sim *sim, fsmbot_point point) {
    const fsb_floor *floor = &sim->floor;
    const double spot = 2 * sim->config.line_spot_radius;
    if (fsb_distance_squared(floor->near_centre, point) > NEAR_MARK_MARGIN * NEAR_MARK_MARGIN)
        gather_near_marks(sim, point);
    double seen = sim->config.floor_reflectance;
    for (size_t i = 0; i < floor->near_count; i++) {
        const fsmbot_floor_mark *mark = floor->near[i];
        const double covered =
            fsb_clamp(0.5 - gap_to(mark, point) / spot, 0, fsb_min(mark->width / spot, 1));
        seen += covered * (mark->reflectance - seen);
    }
    return seen;
}

static void look_at_floor(fsmbot_sim *sim) {
    const fsmbot_pose mount = {sim->config.line_sensor.x, sim->config.line_sensor.y, 0};
    double seen = reflectance_at(sim, fsb_position(fsb_compose(sim->truth.pose, mount)));
    if (sim->config.line_noise > 0)
        seen += sim->config.line_noise * fsb_gaussian(&sim->random);
    sim->reflectance = fsb_clamp(seen, 0, 1);
}

void fsb_sim_measure(fsmbot_sim *sim) {
    if (is_due(sim, &sim->next_odometry_ms, sim->config.odometry_interval_ms)) {
        sim->reported = sim->odometry;
        sim->reported.time_ms = sim->truth.time_ms;
        sim->reported.speed = (sim->truth.left_speed + sim->truth.right_speed) / 2;
        sim->has_report = true;
    }
    if (is_due(sim, &sim->next_range_ms, sim->config.range_interval_ms))
        measure_ranges(sim);
    fsb_scanners_measure(sim);
    if (sim->config.parts & FSMBOT_SIM_CAMERA &&
        is_due(sim, &sim->next_camera_ms, sim->config.camera_interval_ms))
        take_frame(sim);
    if (sim->config.parts & FSMBOT_SIM_LINE_SENSOR)
        look_at_floor(sim);
}
