// Finds the actions that a behaviour uses, and the names by which a linker knows them.
//
// A built-in has its symbol in the catalogue. A host's action gets the symbol that the options
// give, or else one made from its name, as `wave_arm_action` from `WaveArm`. A stub has no code,
// and is refused.
#ifndef FSB_SYMBOLS_H
#define FSB_SYMBOLS_H

#include "codegen/source.h"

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
