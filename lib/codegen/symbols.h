// The actions that a behaviour uses, and the names by which a linker knows them.
#ifndef FSB_SYMBOLS_H
#define FSB_SYMBOLS_H

#include "codegen/source.h"

enum { FSB_SYMBOL_SIZE = 128 };

typedef struct fsb_symbol {
    const fsmbot_action *used;     // By nodes.
    const fsmbot_action *declared; // The same, but without ports that the file has added.
    char name[FSB_SYMBOL_SIZE];
    uint32_t index; // In the list of node types so named; FSB_NONE if it names the action itself.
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
