// The robot, the map, the run and the simulator as constants.
#include "codegen/source.h"

#include <stdio.h>

static void open_sized(fsb_source *source, const char *type, const char *name) {
    fsb_open_constant(source, type, name);
    fsb_break_line(source, "size");
    fsb_put_word(source, "sizeof(%s)", type);
}

static void write_sensors(fsb_source *source, const fsmbot_robot *robot) {
    fsb_open_constant(source, "fsmbot_range_sensor", "sensors[]");
    for (size_t i = 0; i < robot->sensor_count; i++) {
        const fsmbot_range_sensor *sensor = &robot->sensors[i];
        fsb_break_line(source, NULL);
        fsb_open_braces(source);
        FSB_PUT(source, sensor->mount);
        FSB_PUT(source, sensor->half_angle);
        FSB_PUT(source, sensor->reach);
        FSB_PUT(source, sensor->on_head);
        fsb_close_braces(source);
    }
    fsb_close_constant(source);
}

static void write_robot(fsb_source *source, const fsmbot_robot *robot) {
    if (robot->sensor_count > 0)
        write_sensors(source, robot);
    open_sized(source, "fsmbot_robot", "robot");
    FSB_MEMBER(source, robot, radius);
    FSB_MEMBER(source, robot, track);
    FSB_MEMBER(source, robot, max_speed);
    FSB_MEMBER(source, robot, max_turn_rate);
    FSB_MEMBER_AS(source, "sensors", robot->sensor_count > 0 ? FSB_OWN "sensors" : "NULL");
    FSB_MEMBER(source, robot, sensor_count);
    FSB_MEMBER(source, robot, head);
    FSB_MEMBER(source, robot, head_limit);
    FSB_MEMBER(source, robot, camera_half_angle);
    FSB_MEMBER(source, robot, contact_radius);
    FSB_MEMBER(source, robot, stop_gap);
    FSB_MEMBER(source, robot, odometry_drift);
    FSB_MEMBER(source, robot, flags);
    fsb_close_constant(source);
}

static void write_map(fsb_source *source, const fsmbot_radar_map_config *map) {
    open_sized(source, "fsmbot_radar_map_config", "map");
    fsb_break_line(source, "grid");
    fsb_open_braces(source);
    FSB_PUT(source, map->grid.width);
    FSB_PUT(source, map->grid.height);
    FSB_PUT(source, map->grid.cell_size);
    FSB_PUT(source, map->grid.origin);
    fsb_close_braces(source);
    FSB_MEMBER(source, map, decay_ms);
    FSB_MEMBER(source, map, clean_interval_ms);
    FSB_MEMBER(source, map, echo_persistence_ms);
    FSB_MEMBER(source, map, contact_persistence_ms);
    FSB_MEMBER(source, map, label_decay_ms);
    FSB_MEMBER(source, map, label_clean_decay_ms);
    FSB_MEMBER(source, map, label_misses);
    FSB_MEMBER(source, map, max_labels);
    FSB_MEMBER(source, map, flags);
    fsb_close_constant(source);
}

static void write_run(fsb_source *source, const fsmbot_run_config *run) {
    open_sized(source, "fsmbot_run_config", "run");
    FSB_MEMBER_AS(source, "robot", "&" FSB_OWN "robot");
    FSB_MEMBER_AS(source, "hal", "NULL");
    FSB_MEMBER_AS(source, "host", "NULL");
    FSB_MEMBER_AS(source, "map", "&" FSB_OWN "map");
    FSB_MEMBER(source, run, start);
    FSB_MEMBER(source, run, reaction_ms);
    FSB_MEMBER(source, run, stale_ms);
    FSB_MEMBER(source, run, correlation_ms);
    FSB_MEMBER(source, run, label_size);
    FSB_MEMBER(source, run, min_obstacle_distance);
    FSB_MEMBER(source, run, sectors);
    FSB_MEMBER(source, run, plan_slice);
    FSB_MEMBER(source, run, plan_nodes);
    FSB_MEMBER(source, run, heap_bytes);
    FSB_MEMBER(source, run, spare_names);
    FSB_MEMBER(source, run, seed);
    fsb_close_constant(source);
}

static void write_obstacles(fsb_source *source, const fsmbot_floor_plan *plan, size_t index) {
    char name[48];
    snprintf(name, sizeof name, "obstacles_%u[]", (unsigned)index);
    fsb_open_constant(source, "fsmbot_obstacle", name);
    for (size_t i = 0; i < plan->count; i++) {
        const fsmbot_obstacle *obstacle = &plan->obstacles[i];
        fsb_break_line(source, NULL);
        fsb_open_braces(source);
        FSB_PUT(source, obstacle->centre);
        FSB_PUT(source, obstacle->radius);
        FSB_PUT(source, obstacle->half_width);
        FSB_PUT(source, obstacle->half_height);
        fsb_put_text(source, obstacle->label);
        fsb_close_braces(source);
    }
    fsb_close_constant(source);
}

static void write_floor_plans(fsb_source *source, const fsmbot_sim_config *sim) {
    for (size_t i = 0; i < sim->floor_plan_count; i++)
        if (sim->floor_plans[i].count > 0)
            write_obstacles(source, &sim->floor_plans[i], i);
    fsb_open_constant(source, "fsmbot_floor_plan", "floor_plans[]");
    for (size_t i = 0; i < sim->floor_plan_count; i++)
        if (sim->floor_plans[i].count > 0)
            fsb_put_word(source, "{" FSB_OWN "obstacles_%u, %u}", (unsigned)i,
                         (unsigned)sim->floor_plans[i].count);
        else
            fsb_put_word(source, "{NULL, 0}");
    fsb_close_constant(source);
}

static void write_sim(fsb_source *source, const fsmbot_sim_config *sim) {
    if (sim->floor_plan_count > 0)
        write_floor_plans(source, sim);
    open_sized(source, "fsmbot_sim_config", "sim");
    FSB_MEMBER_AS(source, "robot", "&" FSB_OWN "robot");
    FSB_MEMBER(source, sim, parts);
    FSB_MEMBER(source, sim, start);
    FSB_MEMBER(source, sim, blocking_range);
    FSB_MEMBER(source, sim, acceleration);
    FSB_MEMBER_AS(source, "floor_plans", sim->floor_plan_count ? FSB_OWN "floor_plans" : "NULL");
    FSB_MEMBER(source, sim, floor_plan_count);
    FSB_MEMBER(source, sim, random_obstacles);
    FSB_MEMBER(source, sim, random_labels);
    FSB_MEMBER(source, sim, square_obstacles);
    FSB_MEMBER(source, sim, floor_plan_period_ms);
    FSB_MEMBER(source, sim, obstacle_period_ms);
    FSB_MEMBER(source, sim, world_seed);
    FSB_MEMBER(source, sim, robot_seed);
    FSB_MEMBER(source, sim, range_noise);
    FSB_MEMBER(source, sim, motor_noise);
    FSB_MEMBER(source, sim, odometry_drift);
    FSB_MEMBER(source, sim, interval_ms);
    FSB_MEMBER(source, sim, odometry_interval_ms);
    FSB_MEMBER(source, sim, range_interval_ms);
    FSB_MEMBER(source, sim, camera_interval_ms);
    FSB_MEMBER(source, sim, stalemate_ms);
    FSB_MEMBER_AS(source, "floor_marks", "NULL");
    FSB_MEMBER_AS(source, "floor_mark_count", "0");
    FSB_MEMBER(source, sim, floor_reflectance);
    FSB_MEMBER(source, sim, line_sensor);
    FSB_MEMBER(source, sim, line_spot_radius);
    FSB_MEMBER(source, sim, line_noise);
    FSB_MEMBER(source, sim, wheel_slip);
    FSB_MEMBER(source, sim, left_wheel_error);
    FSB_MEMBER(source, sim, right_wheel_error);
    FSB_MEMBER_AS(source, "home", "NULL");
    fsb_close_constant(source);
}

void fsb_write_settings(fsb_source *source, const fsmbot_setup *setup, bool with_simulator) {
    write_robot(source, setup->run->robot);
    write_map(source, setup->map);
    write_run(source, setup->run);
    if (with_simulator)
        write_sim(source, setup->sim ? setup->sim : setup->stand_in);
}
