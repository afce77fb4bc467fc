// A run's settings, each under its name, so that releases can add their own.
#include "record/settings.h"

#include "engine/run.h"
#include "map/radar_map.h"
#include "record/hardware.h"

// A double is kept as its bits, like a whole number of its size.
typedef struct setting {
    const char *name;
    size_t offset, size;
} setting;

// clang-format off
#define SETTING(field) {#field, offsetof(fsb_settings, field), sizeof(((fsb_settings *)0)->field)}
// clang-format on

static const setting settings[] = {SETTING(run.start.x),
                                   SETTING(run.start.y),
                                   SETTING(run.start.yaw),
                                   SETTING(run.reaction_ms),
                                   SETTING(run.stale_ms),
                                   SETTING(run.correlation_ms),
                                   SETTING(run.label_size),
                                   SETTING(run.min_obstacle_distance),
                                   SETTING(run.sectors),
                                   SETTING(run.plan_slice),
                                   SETTING(run.plan_nodes),
                                   SETTING(run.heap_bytes),
                                   SETTING(run.spare_names),
                                   SETTING(run.seed),
                                   SETTING(robot.radius),
                                   SETTING(robot.track),
                                   SETTING(robot.max_speed),
                                   SETTING(robot.max_turn_rate),
                                   SETTING(robot.head.x),
                                   SETTING(robot.head.y),
                                   SETTING(robot.head_limit),
                                   SETTING(robot.camera_half_angle),
                                   SETTING(robot.contact_radius),
                                   SETTING(robot.stop_gap),
                                   SETTING(robot.odometry_drift),
                                   SETTING(robot.flags),
                                   SETTING(map.grid.width),
                                   SETTING(map.grid.height),
                                   SETTING(map.grid.cell_size),
                                   SETTING(map.grid.origin.x),
                                   SETTING(map.grid.origin.y),
                                   SETTING(map.decay_ms),
                                   SETTING(map.clean_interval_ms),
                                   SETTING(map.echo_persistence_ms),
                                   SETTING(map.contact_persistence_ms),
                                   SETTING(map.label_decay_ms),
                                   SETTING(map.label_clean_decay_ms),
                                   SETTING(map.label_misses),
                                   SETTING(map.max_labels),
                                   SETTING(map.flags)};

static uint64_t get(const fsb_settings *from, const setting *each) {
    uint32_t narrow = 0;
    uint64_t wide = 0;
    memcpy(each->size == sizeof narrow ? (void *)&narrow : &wide, (const char *)from + each->offset,
           each->size);
    return narrow | wide;
}

static void set(fsb_settings *to, const setting *each, uint64_t wide) {
    const uint32_t narrow = (uint32_t)wide;
    memcpy((char *)to + each->offset, each->size == sizeof narrow ? (const void *)&narrow : &wide,
           each->size);
}

void fsb_pack_settings(fsb_byte_writer *out, const fsmbot_run *run) {
    const fsb_body *body = &run->body;
    const fsb_settings all = {body->config, body->robot, body->map->config};
    fsb_pack_varint(out, FSB_COUNT(settings));
    for (size_t i = 0; i < FSB_COUNT(settings); i++) {
        fsb_pack_text(out, settings[i].name);
        fsb_pack_varint(out, get(&all, &settings[i]));
    }
    fsb_pack_varint(out, body->robot.sensor_count);
    for (size_t i = 0; i < body->robot.sensor_count; i++) {
        const fsmbot_range_sensor *sensor = &body->robot.sensors[i];
        const double numbers[] = {sensor->mount.x, sensor->mount.y, sensor->mount.yaw,
                                  sensor->half_angle, sensor->reach};
        for (size_t j = 0; j < FSB_COUNT(numbers); j++)
            fsb_pack_fixed(out, fsb_bits_of(numbers[j]), 8);
        fsb_pack_varint(out, sensor->on_head);
    }
    fsb_pack_varint(out, fsb_callbacks_of(&body->hal));
}

static void take_sensors(fsb_manifest *manifest, fsb_byte_reader *in) {
    const uint32_t count = fsb_unpack_index(in, FSMBOT_MAX_RANGE_SENSORS + 1);
    fsmbot_range_sensor *sensors = fsb_manifest_list(manifest, in, count, sizeof *sensors);
    for (uint32_t i = 0; i < count && !in->has_failed; i++) {
        double *numbers[] = {&sensors[i].mount.x, &sensors[i].mount.y, &sensors[i].mount.yaw,
                             &sensors[i].half_angle, &sensors[i].reach};
        for (size_t j = 0; j < FSB_COUNT(numbers); j++)
            *numbers[j] = fsb_number_of(fsb_unpack_fixed(in, 8));
        sensors[i].on_head = fsb_unpack_varint(in);
    }
    manifest->settings.robot.sensors = sensors;
    manifest->settings.robot.sensor_count = count;
}

// Those who draw the robot and the map rely on this.
static void check_shapes(fsb_manifest *manifest, fsb_byte_reader *in) {
    if (!fsb_expect(in, fsb_grid_is_valid(&manifest->settings.map.grid)))
        return;
    fsmbot_robot copy = {0};
    const fsmbot_status status =
        fsb_copy_description(&copy, &manifest->settings.robot, manifest->env, NULL);
    fsb_release_description(&copy, manifest->env);
    manifest->is_out_of_memory = status == FSMBOT_E_MEMORY;
    fsb_expect(in, status == FSMBOT_OK);
}

void fsb_unpack_settings(fsb_manifest *manifest, fsb_byte_reader *in) {
    fsb_settings *all = &manifest->settings;
    *all = (fsb_settings){{.size = sizeof all->run, .robot = &all->robot, .map = &all->map},
                          FSMBOT_INIT(fsmbot_robot),
                          FSMBOT_INIT(fsmbot_radar_map_config)};
    for (uint32_t count = fsb_unpack_count(in); count > 0 && !in->has_failed; count--) {
        const char *name = fsb_unpack_text(in);
        const uint64_t value = fsb_unpack_varint(in);
        for (size_t i = 0; i < FSB_COUNT(settings); i++)
            if (strcmp(settings[i].name, name) == 0)
                set(all, &settings[i], value);
    }
    take_sensors(manifest, in);
    manifest->hal_callbacks = (uint32_t)fsb_unpack_varint(in);
    check_shapes(manifest, in);
}
