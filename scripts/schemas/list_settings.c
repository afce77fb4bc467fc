// Prints the library's tables of settings as JSON, for the schemas, the reference page and tests.
#include "engine/settings.h"
#include "load/config/link_settings.h"
#include "load/config/setup.h"
#include "map/settings.h"
#include "planning/settings.h"
#include "robot/description.h"
#include "robot/settings.h"
#include "sim/settings.h"

#include <float.h>
#include <jansson.h>

static json_t *describe_key(const fsb_field *field, const fsb_file_key *key) {
    static const char *const forms[] = {[FSB_AS_MEMBER] = "member",
                                        [FSB_AS_DEGREES] = "degrees",
                                        [FSB_AS_FULL_ANGLE] = "degrees",
                                        [FSB_AS_NEGATIVE] = "member",
                                        [FSB_AS_PPS] = "pps",
                                        [FSB_AS_TURN_PPS] = "pps",
                                        [FSB_AS_DURATION] = "duration",
                                        [FSB_AS_SEED] = "seed",
                                        [FSB_AS_PAIR] = "pair",
                                        [FSB_AS_OPTIONAL_TEXT] = "member",
                                        [FSB_AS_ANYTHING] = "anything",
                                        [FSB_BY_HAND] = "by hand"};
    json_t *names = json_pack("[s]", key->name);
    for (size_t i = 0; i < FSB_COUNT(key->aliases) && key->aliases[i]; i++)
        json_array_append_new(names, json_string(key->aliases[i]));
    const char *default_text =
        key->default_text || key->preset != 0 ? key->default_text : field->default_text;
    double min = 0, max = 0;
    if (fsb_is_scalar(field))
        fsb_key_range(field, key, &min, &max);
    return json_pack("{ss so ss sf sf sf sf sb ss ss?}", "group", key->group, "names", names,
                     "form", key->bit ? "bit" : forms[key->form], "min", min, "max", max, "scale",
                     fsb_from_file_unit(key->form, 1), "preset", key->preset, "is_required",
                     key->is_required, "about", key->about ? key->about : field->about,
                     "default_text", default_text);
}

static double whole_value(const fsb_field *field, uint64_t bits) {
    return field->type == FSB_TYPE_SIGNED ? (double)(int64_t)bits : (double)bits;
}

static json_t *describe_values(const fsb_field *field) {
    double min = 0, max = 0, fallback = 0;
    if (field->type == FSB_TYPE_REAL) {
        min = fsb_max(field->as.real.min, -DBL_MAX);
        max = fsb_min(field->as.real.max, DBL_MAX);
        fallback = field->as.real.fallback;
    } else if (fsb_is_scalar(field)) {
        min = whole_value(field, field->as.whole.min);
        max = whole_value(field, field->as.whole.max);
        fallback = whole_value(field, field->as.whole.fallback);
    } else if (field->type == FSB_TYPE_LIST) {
        max = (double)field->as.inner.max_count;
    }
    return json_pack("{sf sf sf}", "min", min, "max", max, "default", fallback);
}

// Adds the table under the name of its struct, and then the tables of its members.
static void add_table(json_t *tables, const fsb_field_table *table) {
    static const char *const types[] = {
        [FSB_TYPE_REAL] = "real",       [FSB_TYPE_SIGNED] = "whole",  [FSB_TYPE_UNSIGNED] = "whole",
        [FSB_TYPE_FLAG] = "flag",       [FSB_TYPE_CHARS] = "text",    [FSB_TYPE_TEXT] = "text",
        [FSB_TYPE_POINTER] = "pointer", [FSB_TYPE_STRUCT] = "struct", [FSB_TYPE_LIST] = "list"};
    if (json_object_get(tables, table->type_name))
        return;
    json_t *rows = json_array();
    json_object_set_new(tables, table->type_name, rows);
    FSB_EACH_FIELD(field, table) {
        const bool has_inner = field->type == FSB_TYPE_STRUCT || field->type == FSB_TYPE_LIST;
        const fsb_field_table *inner = has_inner ? field->as.inner.table : NULL;
        json_t *keys = json_array(), *row = describe_values(field);
        for (const fsb_file_key *key = field->keys; key && key->name; key++)
            json_array_append_new(keys, describe_key(field, key));
        json_object_update_new(
            row,
            json_pack("{ss ss? ss ss? ss? ss? ss ss? so}", "member", field->member, "count_member",
                      field->count_member, "type", types[field->type], "inner",
                      inner ? inner->type_name : NULL, "stored", field->stored, "unit", field->unit,
                      "about", field->about, "default_text", field->default_text, "keys", keys));
        json_array_append_new(rows, row);
        if (inner)
            add_table(tables, inner);
    }
}

int main(void) {
    const fsb_field_table *const roots[] = {
        &fsb_robot_fields,   &fsb_run_fields,   &fsb_map_fields,
        &fsb_planner_fields, &fsb_query_fields, &fsb_sim_fields,
        &fsb_home_fields,    &fsb_link_fields,  &fsb_extra_fields};
    json_t *tables = json_object();
    for (size_t i = 0; i < FSB_COUNT(roots); i++)
        add_table(tables, roots[i]);
    const int status = json_dumpf(tables, stdout, 0);
    json_decref(tables);
    return status != 0;
}
