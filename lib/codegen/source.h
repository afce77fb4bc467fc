// Writes C source through the host's callback, and keeps track of commas, braces and line lengths.
//
// A behaviour's structs are written with every member in order and no designators. When one gains a
// member that is not written here, the tests' compiler then says so.
//
// It also finds the actions that a behaviour uses, and the names by which a linker knows them.
//
// A built-in has its symbol in the catalogue. A host's action gets the symbol that the options
// give, or else one made from its name, as `wave_arm_action` from `WaveArm`. A stub has no code,
// and is refused.
#ifndef FSB_SOURCE_H
#define FSB_SOURCE_H

#include "codegen/compiled.h"

// Begins each name that the source keeps to itself, so that none can be one of the host's.
#define FSB_OWN "fsb_my_"

typedef struct fsb_source {
    const fsmbot_compile_options *options;
    size_t column;
    uint32_t depth;  // Of braces.
    bool is_opening; // Nothing has been written since a brace or a label.
} fsb_source;

// Text as it is.
void fsb_write(fsb_source *source, const char *format, ...) FSB_PRINTF(2, 3);

// Each writes one item of an initialiser, after a comma if it needs one.
void fsb_put_word(fsb_source *source, const char *format, ...) FSB_PRINTF(2, 3);
void fsb_put_flag(fsb_source *source, bool flag);
void fsb_put_signed(fsb_source *source, int64_t number);
void fsb_put_unsigned(fsb_source *source, uint64_t number);
void fsb_put_number(fsb_source *source, double number);
void fsb_put_text(fsb_source *source, const char *text); // It may be NULL.

// clang-format off
#define FSB_PUT(source, value)        \
    _Generic((value),                 \
        bool: fsb_put_flag,           \
        int8_t: fsb_put_signed,       \
        int32_t: fsb_put_signed,      \
        int64_t: fsb_put_signed,      \
        double: fsb_put_number,       \
        const char *: fsb_put_text,   \
        default: fsb_put_unsigned)(source, value)
// clang-format on

// The next item begins a line, with `label` as a comment unless it is NULL.
void fsb_break_line(fsb_source *source, const char *label);

#define FSB_MEMBER(source, owner, member)                                                          \
    (fsb_break_line(source, #member), FSB_PUT(source, (owner)->member))
#define FSB_MEMBER_AS(source, label, word)                                                         \
    (fsb_break_line(source, label), fsb_put_word(source, "%s", word))

// A struct or an array as one item.
void fsb_open_braces(fsb_source *source);
void fsb_close_braces(fsb_source *source);

// `static const TYPE NAME = {`, where the name may end in brackets; and `};`.
void fsb_open_constant(fsb_source *source, const char *type, const char *name);
void fsb_close_constant(fsb_source *source);

// write_settings.c. It defines `run`, and if asked `sim`.
void fsb_write_settings(fsb_source *source, const fsmbot_setup *setup, bool with_simulator);

enum { FSB_SYMBOL_SIZE = 128 };

typedef struct fsb_symbol {
    const fsmbot_action *used;     // By nodes.
    const fsmbot_action *declared; // The same, but without ports that the file has added.
    char name[FSB_SYMBOL_SIZE];
    bool is_node; // The name is that of an fsb_node_type, and not of the action itself.
    bool is_hosts;
    bool needs_copy;
} fsb_symbol;

typedef FSB_ARRAY(fsb_symbol) fsb_symbols;

// Reports what is wrong. Release the items either way.
void fsb_find_symbols(fsb_symbols *symbols, const fsmbot_behaviour *behaviour,
                      const char *const *externs, fsb_reporter *reporter);

// The count if there is none.
uint32_t fsb_symbol_of(const fsb_symbols *symbols, const fsmbot_action *used);

// Reports unless `name` can be that of a variable.
void fsb_check_symbol(fsb_reporter *reporter, const char *name);

// Writes the address of the action that was linked, as an item.
void fsb_put_declared(fsb_source *source, const fsb_symbol *symbol);

// write_tables.c. It defines `behaviour`, for which the copies and `types` must be declared.
void fsb_write_tables(fsb_source *source, const fsmbot_behaviour *behaviour,
                      const fsb_symbols *symbols, uint32_t type_count);

#endif
