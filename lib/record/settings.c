#include "record/settings.h"
#include "robot/settings.h"

#include "base/assert.h"
#include "base/format.h"
#include "engine/settings.h"
#include "map/settings.h"
#include "robot/description.h"

#define FSB_STRUCT fsb_settings
static const fsb_field recorded_rows[] = {
    FSB_STRUCT_ROW(run, "run", &fsb_run_fields, "These are the run's settings."),
    FSB_STRUCT_ROW(robot, "robot", &fsb_robot_fields, "This is the robot's description."),
    FSB_STRUCT_ROW(map, "map", &fsb_map_fields, "These are the map's settings."),
};
static const fsb_field_table recorded_fields = FSB_TABLE(recorded_rows, "a recording", NULL);
#undef FSB_STRUCT

enum { MAX_NAME_SIZE = 128 };

static void pack_pair(fsb_byte_writer *out, const char *name, uint64_t value) {
    if (!out)
        return;
    fsb_pack_text(out, name);
    fsb_pack_varint(out, value);
}

// Returns the number of pairs. If `out` is NULL it only counts them.
static size_t pack_members(fsb_byte_writer *out, const fsb_field_table *table, const void *owner,
                           const char *prefix) {
    size_t count = 0;
    FSB_EACH_FIELD(field, table) {
        if (!field->stored)
            continue;
        char name[MAX_NAME_SIZE];
        const size_t length =
            fsb_format(name, sizeof name, "%s%s%s", prefix, *prefix ? "." : "", field->stored);
        FSB_ASSERT(length < sizeof name);
        if (field->type == FSB_TYPE_STRUCT) {
            count += pack_members(out, field->as.inner.table, fsb_member(field, owner), name);
            continue;
        }
        const size_t items = field->type == FSB_TYPE_LIST ? fsb_list_count(field, owner) : 0;
        pack_pair(out, name, field->type == FSB_TYPE_LIST ? items : fsb_get_bits(field, owner));
        count++;
        for (size_t i = 0; i < items; i++) {
            fsb_format(name + length, sizeof name - length, ".%zu", i);
            count += pack_members(out, field->as.inner.table, fsb_list_item(field, owner, i), name);
        }
    }
    return count;
}

void fsb_pack_pairs(fsb_byte_writer *out, const fsb_field_table *table, const void *owner) {
    fsb_pack_varint(out, pack_members(NULL, table, owner, ""));
    pack_members(out, table, owner, "");
}

void fsb_pack_settings(fsb_byte_writer *out, const fsb_settings *settings) {
    fsb_pack_pairs(out, &recorded_fields, settings);
    fsb_pack_varint(out, settings->robot.sensor_count);
    for (size_t i = 0; i < settings->robot.sensor_count; i++)
        FSB_EACH_FIELD(field, &fsb_range_sensor_fields) {
            const uint64_t bits = fsb_get_bits(field, &settings->robot.sensors[i]);
            if (field->type == FSB_TYPE_REAL)
                fsb_pack_fixed(out, bits, sizeof bits);
            else
                fsb_pack_varint(out, bits);
        }
}

typedef struct unpacker {
    fsb_byte_reader *in;
    const fsmbot_env *env;
    bool is_out_of_memory;
} unpacker;

// Zeroed items, or NULL if there are none or `in` has failed.
static void *new_items(unpacker *u, size_t count, size_t item_size) {
    if (count == 0 || u->in->has_failed)
        return NULL;
    void *items = fsb_allocate(u->env, count, item_size);
    u->is_out_of_memory = !fsb_expect(u->in, items);
    return items;
}

static void open_list(unpacker *u, const fsb_field *field, void *owner, uint64_t count) {
    // Each item has at least one pair still to come.
    if (!fsb_expect(u->in, count <= field->as.inner.max_count && count <= u->in->left &&
                               fsb_list_count(field, owner) == 0))
        return;
    void *items = new_items(u, (size_t)count, field->as.inner.table->size);
    fsb_set_list(field, owner, items, items ? (size_t)count : 0);
}

// The item whose index and a dot begin `*name`, which is moved past those; or NULL.
static void *named_item(const fsb_field *field, const void *owner, const char **name) {
    const size_t count = fsb_list_count(field, owner);
    const char *at = *name;
    size_t index = 0;
    while (*at >= '0' && *at <= '9' && index < count)
        index = 10 * index + (size_t)(*at++ - '0');
    if (at == *name || *at != '.' || index >= count)
        return NULL;
    *name = at + 1;
    return fsb_list_item(field, owner, index);
}

static void set_named(unpacker *u, const fsb_field_table *table, void *owner, const char *name,
                      uint64_t value) {
    FSB_EACH_FIELD(field, table) {
        if (!field->stored || strncmp(name, field->stored, strlen(field->stored)) != 0)
            continue;
        const char *rest = name + strlen(field->stored);
        if (!*rest && fsb_is_scalar(field))
            fsb_set_bits(field, owner, value);
        else if (!*rest && field->type == FSB_TYPE_LIST)
            open_list(u, field, owner, value);
        if (*rest++ != '.' || fsb_is_scalar(field))
            continue;
        void *inner = field->type == FSB_TYPE_LIST ? named_item(field, owner, &rest)
                                                   : fsb_member(field, owner);
        if (inner)
            set_named(u, field->as.inner.table, inner, rest, value);
    }
}

bool fsb_unpack_pairs(fsb_byte_reader *in, const fsb_field_table *table, void *owner,
                      const fsmbot_env *env) {
    unpacker u = {in, env, false};
    for (uint32_t count = fsb_unpack_count(in); count > 0 && !in->has_failed; count--) {
        const char *name = fsb_unpack_text(in);
        set_named(&u, table, owner, name, fsb_unpack_varint(in));
    }
    return !u.is_out_of_memory;
}

static void unpack_sensors(unpacker *u, fsmbot_robot *robot) {
    const uint32_t count = fsb_unpack_index(u->in, FSMBOT_MAX_RANGE_SENSORS + 1);
    fsmbot_range_sensor *sensors = new_items(u, count, sizeof *sensors);
    robot->sensors = sensors;
    robot->sensor_count = sensors ? count : 0;
    for (size_t i = 0; i < robot->sensor_count; i++)
        FSB_EACH_FIELD(field, &fsb_range_sensor_fields) {
            fsb_set_bits(field, &sensors[i],
                         field->type == FSB_TYPE_REAL ? fsb_unpack_fixed(u->in, sizeof(double))
                                                      : fsb_unpack_varint(u->in));
        }
}

// Those who draw the robot and the map rely on this.
static void check_shapes(unpacker *u, const fsb_settings *settings) {
    if (!fsb_expect(u->in, fsb_grid_is_valid(&settings->map.grid)))
        return;
    fsmbot_robot copy = {0};
    const fsmbot_status status = fsb_copy_description(&copy, &settings->robot, u->env, NULL);
    fsb_release_description(&copy, u->env);
    u->is_out_of_memory = status == FSMBOT_E_MEMORY;
    fsb_expect(u->in, status == FSMBOT_OK);
}

bool fsb_unpack_settings(fsb_settings *settings, fsb_byte_reader *in, const fsmbot_env *env) {
    *settings = (fsb_settings){
        {.size = sizeof settings->run, .robot = &settings->robot, .map = &settings->map},
        FSMBOT_INIT(fsmbot_robot),
        FSMBOT_INIT(fsmbot_radar_map_config)};
    unpacker u = {in, env, !fsb_unpack_pairs(in, &recorded_fields, settings, env)};
    unpack_sensors(&u, &settings->robot);
    check_shapes(&u, settings);
    // A recording that does not name this setting is of a run that had no localizer.
    if (settings->run.localization_slice == 0)
        settings->run.flags |= FSMBOT_RUN_TRUSTS_ODOMETRY;
    return !u.is_out_of_memory;
}

void fsb_release_settings(fsb_settings *settings, const fsmbot_env *env) {
    fsb_release_lists(&recorded_fields, settings, env);
}
