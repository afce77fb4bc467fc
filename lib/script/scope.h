// Where a key of a SubTree or of a nested machine lives. All scopes share one table of names, in
// which a scope's own variables have its prefix, and its remapped keys are second names.
#ifndef FSB_SCOPE_H
#define FSB_SCOPE_H

#include "script/store.h"

// Returns the new scope, or `parent` after a failed allocation.
uint32_t fsb_scope_open(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t parent,
                        uint32_t name, bool shares);

static inline fsb_scope *fsb_scope_at(const fsb_bytecode *bytecode, uint32_t scope) {
    return &bytecode->scopes.items[scope - 1];
}

// Each returns a variable's whole name, or NULL if that is too long: the one that `key` has in
// `scope` itself, and the one that it resolves to.
const char *fsb_scope_own_name(const fsb_bytecode *bytecode, uint32_t scope, const char *key,
                               char buffer[FSB_KEY_SIZE]);
const char *fsb_scope_resolve(const fsb_bytecode *bytecode, uint32_t scope, const char *key,
                              char buffer[FSB_KEY_SIZE]);

// The slots of those two, made if need be; or FSB_NONE after a report.
uint32_t fsb_scope_own(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t scope,
                       const char *key, fsb_location location);
uint32_t fsb_scope_variable(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t scope,
                            const char *key, fsb_location location);

// Makes `key` in `scope` stand for `slot`.
void fsb_scope_remap(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t scope,
                     const char *key, uint32_t slot, fsb_location location);

// store_parse.c: the slot that fsmbot_store_parse() sets in `scope`, or FSB_NONE.
uint32_t fsb_store_slot_in(const fsmbot_store *store, uint32_t scope, const char *subtree,
                           const char *key);

#endif
