#include "script/scope.h"

#include "base/format.h"

#include <string.h>

uint32_t fsb_scope_open(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t parent,
                        uint32_t name, bool shares) {
    // Snapshots hold the names that begin so, and there the cut falls at a byte.
    char text[65] = "", prefix[96];
    const char *whole = fsb_name_text(&bytecode->names, name);
    for (size_t i = 0; i + 1 < sizeof text && whole[i]; i++)
        text[i] = whole[i];
    fsb_format(prefix, sizeof prefix, "%s::", text);
    if (fsb_names_find(&bytecode->names, prefix) != FSB_NONE)
        fsb_format(prefix, sizeof prefix, "%s#%u::", text, (unsigned)bytecode->scopes.count + 1);
    const uint32_t prefix_name = fsb_bytecode_name(bytecode, reporter, prefix);
    fsb_scope *scope = prefix_name == FSB_NONE
                           ? NULL
                           : fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, bytecode->scopes));
    if (!scope)
        return parent;
    *scope = (fsb_scope){prefix_name, name, name, parent, shares};
    return bytecode->scopes.count;
}

const char *fsb_scope_own_name(const fsb_bytecode *bytecode, uint32_t scope, const char *key,
                               char buffer[FSB_KEY_SIZE]) {
    if (scope == 0)
        return key;
    const char *prefix = fsb_name_text(&bytecode->names, fsb_scope_at(bytecode, scope)->prefix);
    const size_t length = strlen(prefix), rest = strlen(key) + 1;
    if (length + rest > FSB_KEY_SIZE)
        return NULL;
    memcpy(buffer, prefix, length + 1);
    memcpy(buffer + length, key, rest);
    return buffer;
}

const char *fsb_scope_resolve(const fsb_bytecode *bytecode, uint32_t scope, const char *key,
                              char buffer[FSB_KEY_SIZE]) {
    if (key[0] == '@')
        return key + 1;
    for (;; scope = fsb_scope_at(bytecode, scope)->parent) {
        const char *name = fsb_scope_own_name(bytecode, scope, key, buffer);
        if (!name || scope == 0 || !fsb_scope_at(bytecode, scope)->shares || key[0] == '_' ||
            fsb_bytecode_find(bytecode, name) != FSB_NONE)
            return name;
    }
}

static bool fits(fsb_reporter *reporter, const char *name, const char *key, fsb_location location) {
    if (!name)
        FSB_ERROR(reporter, location, "limit", "the name '%.40s...' is too long", key);
    return name != NULL;
}

uint32_t fsb_scope_own(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t scope,
                       const char *key, fsb_location location) {
    char buffer[FSB_KEY_SIZE];
    const char *name = fsb_scope_own_name(bytecode, scope, key, buffer);
    // After the error the key still gets a slot, since every port must have one.
    return fsb_bytecode_variable(bytecode, reporter,
                                 fits(reporter, name, key, location) ? name : key);
}

uint32_t fsb_scope_variable(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t scope,
                            const char *key, fsb_location location) {
    char buffer[FSB_KEY_SIZE];
    const char *name = fsb_scope_resolve(bytecode, scope, key, buffer);
    return fsb_bytecode_variable(bytecode, reporter,
                                 fits(reporter, name, key, location) ? name : key);
}

void fsb_scope_remap(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t scope,
                     const char *key, uint32_t slot, fsb_location location) {
    char buffer[FSB_KEY_SIZE];
    const char *name = fsb_scope_own_name(bytecode, scope, key, buffer);
    if (fits(reporter, name, key, location))
        fsb_bytecode_alias(bytecode, reporter, name, slot);
}
