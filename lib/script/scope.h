// Scopes give each SubTree and each nested machine variables of its own. This module finds the
// variable that a key means in a scope, and sets it from text for fsmbot_store_parse().
//
// All scopes share one table of names. A scope's own variables have its prefix, as in `Go::goal`,
// and a remapped key is a second name of the parent's slot. So a run never walks the scopes, unless
// it computes a key. Scope 0 is the root, and a scope always comes after its parent.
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

// The slot that fsmbot_store_parse() sets in `scope`, or FSB_NONE.
uint32_t fsb_store_slot_in(const fsmbot_store *store, uint32_t scope, const char *subtree,
                           const char *key);

#endif
