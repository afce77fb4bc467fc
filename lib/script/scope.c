#include "script/scope.h"

#include "base/assert.h"
#include "base/format.h"
#include "base/number.h"
#include "script/convert.h"

#include <string.h>

uint32_t fsb_scope_open(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t parent,
                        uint32_t name, bool shares) {
    FSB_ASSERT(parent <= bytecode->scopes.count);
    // Snapshots hold these prefixes, so a long name must still be cut at 64 bytes, even within a
    // character.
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

// The type that the entry's ports give it. With none, an entry that holds text keeps to text, and
// any other takes the type that the text looks like.
static int32_t type_for(const fsb_cell *cell, const char *text) {
    fsb_cell number;
    bool flag;
    if (fsb_cell_is_typed(cell))
        return cell->declared;
    if (cell->type == FSMBOT_TEXT)
        return FSMBOT_TEXT;
    if (fsb_parse_literal(text, &number))
        return number.type;
    if (fsb_parse_bool(text, &flag))
        return FSMBOT_BOOL;
    return cell->type == FSMBOT_UNSET  ? FSMBOT_TEXT
           : cell->type == FSB_INTEGER ? FSMBOT_NUMBER
                                       : cell->type;
}

static bool is_named(const fsb_bytecode *bytecode, uint32_t scope, const char *subtree) {
    if (scope == 0 || !subtree)
        return scope == 0 && !subtree;
    return strcmp(fsb_name_text(&bytecode->names, fsb_scope_at(bytecode, scope)->name), subtree) ==
               0 ||
           strcmp(fsb_name_text(&bytecode->names, fsb_scope_at(bytecode, scope)->id), subtree) == 0;
}

uint32_t fsb_store_slot_in(const fsmbot_store *store, uint32_t scope, const char *subtree,
                           const char *key) {
    char buffer[FSB_KEY_SIZE];
    const char *name = is_named(store->bytecode, scope, subtree)
                           ? fsb_scope_resolve(store->bytecode, scope, key, buffer)
                           : NULL;
    return name ? fsb_store_find(store, name) : FSB_NONE;
}

static FSB_PRINTF(4, 5) fsmbot_status refuse(fsmbot_diagnostic *error, fsmbot_status status,
                                             const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (error)
        fsb_describe(error, NULL, FSB_NOWHERE, code, format, arguments);
    va_end(arguments);
    return status;
}

static FSB_COLD fsmbot_status refuse_subtree(const fsb_bytecode *bytecode, const char *subtree,
                                             fsmbot_diagnostic *error) {
    fsb_suggestion suggestion = {.word = subtree};
    for (uint32_t scope = 1; scope <= bytecode->scopes.count; scope++) {
        fsb_suggestion_offer(&suggestion,
                             fsb_name_text(&bytecode->names, fsb_scope_at(bytecode, scope)->name));
        fsb_suggestion_offer(&suggestion,
                             fsb_name_text(&bytecode->names, fsb_scope_at(bytecode, scope)->id));
    }
    return refuse(error, FSMBOT_NOT_FOUND, "unknown-tree", "there is no subtree '%.80s'%s", subtree,
                  fsb_suggestion_hint(&suggestion));
}

static FSB_COLD fsmbot_status refuse_key(const fsmbot_store *store, const char *subtree,
                                         const char *key, fsmbot_diagnostic *error) {
    const fsb_bytecode *bytecode = store->bytecode;
    fsb_suggestion suggestion = {.word = key};
    uint32_t scope = 0;
    while (!is_named(bytecode, scope, subtree))
        scope++;
    for (uint32_t name = 0; name < bytecode->name_slots.count; name++) {
        const char *whole = fsb_name_text(&bytecode->names, name), *colon = strrchr(whole, ':'),
                   *known = colon ? colon + 1 : whole;
        if (fsb_store_slot_in(store, scope, subtree, known) != FSB_NONE)
            fsb_suggestion_offer(&suggestion, known);
    }
    return refuse(error, FSMBOT_NOT_FOUND, "unknown-key", "%s%.80s%s has no entry '%.80s'%s",
                  subtree ? "subtree '" : "the root", subtree ? subtree : "", subtree ? "'" : "",
                  key, fsb_suggestion_hint(&suggestion));
}

// Tries the text on each entry, so that a refusal leaves all of them as they were.
static fsmbot_status try_text(const fsmbot_store *store, const char *subtree, const char *key,
                              const char *text, fsmbot_diagnostic *error) {
    const fsb_bytecode *bytecode = store->bytecode;
    bool has_subtree = false, has_entry = false;
    for (uint32_t scope = 0; scope <= bytecode->scopes.count; scope++) {
        const uint32_t slot = fsb_store_slot_in(store, scope, subtree, key);
        has_subtree = has_subtree || is_named(bytecode, scope, subtree);
        if (slot == FSB_NONE)
            continue;
        double room[FSB_CONVERSION_SIZE / sizeof(double)];
        fsmbot_value value;
        const int32_t type = type_for(&store->cells[slot], text);
        if (fsb_parsed_size(bytecode, type, text) > sizeof room)
            return fsb_set_error(error, FSMBOT_E_LIMIT, "the value for '%.80s' is too long", key);
        if (!fsb_parse_value(bytecode, type, text, room, &value))
            return refuse(error, FSMBOT_E_INPUT, "bad-value", "'%.80s' must be %s, not '%.60s'",
                          key, fsb_bytecode_type_name(bytecode, type), text);
        has_entry = true;
    }
    if (!has_subtree)
        return refuse_subtree(bytecode, subtree, error);
    return has_entry ? FSMBOT_OK : refuse_key(store, subtree, key, error);
}

fsmbot_status fsmbot_store_parse(fsmbot_store *store, const char *subtree, const char *key,
                                 const char *text, fsmbot_diagnostic *error) {
    if (!store || !key || !text)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    const fsmbot_status status = try_text(store, subtree, key, text, error);
    for (uint32_t scope = 0; status == FSMBOT_OK && scope <= store->bytecode->scopes.count;
         scope++) {
        const uint32_t slot = fsb_store_slot_in(store, scope, subtree, key);
        if (slot != FSB_NONE &&
            fsb_store_write_parsed(store, slot, type_for(&store->cells[slot], text), text) !=
                FSMBOT_OK)
            return fsb_set_error(error, FSMBOT_E_LIMIT,
                                 "there is no room for '%.80s' in the store's heap", key);
    }
    return status;
}
