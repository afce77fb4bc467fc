// The robot, the map, the run and the simulator as constants.
//
// Each struct is written from its table, with a designator for each member. The values are those
// of the setup as they stand, so a zero still selects the default when the firmware starts. A list
// is a compound literal, which at file scope lasts as long as the program. Other pointers are left
// NULL, but for those by which these structs refer to one another.
#include "codegen/source.h"
#include "robot/settings.h"

#include "engine/settings.h"
#include "map/settings.h"
#include "robot/description.h"
#include "sim/settings.h"

static void write_members(fsb_source *source, const fsb_field_table *table, const void *owner,
                          bool has_own_lines);

// The next item is the value of `member`.
static void designate(fsb_source *source, const char *member, bool has_own_line) {
    if (has_own_line)
        fsb_break_line(source, NULL);
    fsb_put_word(source, ".%s = ", member);
    source->is_opening = true;
}

static void write_struct(fsb_source *source, const fsb_field_table *table, const void *owner) {
    fsb_open_braces(source);
    write_members(source, table, owner, false);
    fsb_close_braces(source);
}

static void write_list(fsb_source *source, const fsb_field *field, const void *owner) {
    const fsb_field_table *item_table = field->as.inner.table;
    fsb_write(source, "(const %s[])", item_table->type_name);
    fsb_open_braces(source);
    for (size_t i = 0; i < fsb_list_count(field, owner); i++) {
        fsb_break_line(source, NULL);
        write_struct(source, item_table, fsb_list_item(field, owner, i));
    }
    fsb_close_braces(source);
    designate(source, field->count_member, true);
    fsb_put_unsigned(source, fsb_list_count(field, owner));
}

static void write_value(fsb_source *source, const fsb_field *field, const void *owner) {
    const void *member = fsb_member(field, owner);
    switch (field->type) {
    case FSB_TYPE_REAL: fsb_put_number(source, *(const double *)member); break;
    case FSB_TYPE_SIGNED: fsb_put_signed(source, (int64_t)fsb_get_bits(field, owner)); break;
    case FSB_TYPE_UNSIGNED: fsb_put_unsigned(source, fsb_get_bits(field, owner)); break;
    case FSB_TYPE_FLAG: fsb_put_flag(source, *(const bool *)member); break;
    case FSB_TYPE_CHARS: fsb_put_text(source, member); break;
    case FSB_TYPE_TEXT: fsb_put_text(source, *(const char *const *)member); break;
    case FSB_TYPE_STRUCT: write_struct(source, field->as.inner.table, member); break;
    default: write_list(source, field, owner);
    }
}

static void write_members(fsb_source *source, const fsb_field_table *table, const void *owner,
                          bool has_own_lines) {
    FSB_EACH_FIELD(field, table) {
        if (field->type == FSB_TYPE_POINTER)
            continue;
        designate(source, field->member, has_own_lines);
        if (field->type == FSB_TYPE_LIST && fsb_list_count(field, owner) == 0)
            fsb_put_word(source, "NULL");
        else
            write_value(source, field, owner);
    }
}

// `links`, ended by NULL, are the members that point to the constant of their own name.
static void write_constant(fsb_source *source, const char *name, const fsb_field_table *table,
                           const void *owner, const char *const *links) {
    fsb_open_constant(source, table->type_name, name);
    designate(source, "size", true);
    fsb_put_word(source, "sizeof(%s)", table->type_name);
    for (; links && *links; links++) {
        designate(source, *links, true);
        fsb_put_word(source, "&" FSB_OWN "%s", *links);
    }
    write_members(source, table, owner, true);
    fsb_close_constant(source);
}

void fsb_write_settings(fsb_source *source, const fsmbot_setup *setup, bool with_simulator) {
    write_constant(source, "robot", &fsb_robot_fields, setup->run->robot, NULL);
    write_constant(source, "map", &fsb_map_fields, setup->map, NULL);
    write_constant(source, "run", &fsb_run_fields, setup->run,
                   (const char *const[]){"robot", "map", NULL});
    if (!with_simulator)
        return;
    // As <fsmbot/compile.h> says, it goes without its floor marks and its home.
    fsmbot_sim_config sim = *(setup->sim ? setup->sim : setup->stand_in);
    sim.floor_mark_count = 0;
    write_constant(source, "sim", &fsb_sim_fields, &sim, (const char *const[]){"robot", NULL});
}
