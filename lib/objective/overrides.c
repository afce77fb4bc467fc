#include "objective/overrides.h"

#include "script/scope.h"

#include <string.h>

// What last set an entry, and in which scope.
typedef struct claim {
    const fsmbot_override *by;
    uint32_t scope;
    bool is_shared; // It was set in another scope too.
} claim;

// Every use of a tree may be given a value by its ID, and then one of them another by its name.
static bool refines(const fsb_bytecode *bytecode, claim later, claim earlier) {
    if (later.scope == 0 || later.scope != earlier.scope ||
        strcmp(later.by->key, earlier.by->key) != 0)
        return false;
    const char *name = fsb_name_text(&bytecode->names, fsb_scope_at(bytecode, later.scope)->name);
    return strcmp(later.by->subtree, name) == 0 && strcmp(earlier.by->subtree, name) != 0;
}

static fsmbot_status refuse_pair(const fsmbot_override *a, const fsmbot_override *b,
                                 const char *entry, fsmbot_diagnostic *error) {
    fsb_set_error(error, FSMBOT_E_INPUT,
                  "'%.40s%s%.40s' and '%.40s%s%.40s' are one entry, '%.60s', which cannot be both "
                  "'%.20s' and '%.20s'",
                  a->subtree ? a->subtree : "", a->subtree ? "::" : "", a->key,
                  b->subtree ? b->subtree : "", b->subtree ? "::" : "", b->key, entry, a->text,
                  b->text);
    if (error)
        error->code = "duplicate-key";
    return FSMBOT_E_INPUT;
}

static fsmbot_status claim_entries(const fsmbot_store *store, const fsmbot_override *override,
                                   claim *claims, fsmbot_diagnostic *error) {
    for (uint32_t scope = 0; scope <= store->bytecode->scopes.count; scope++) {
        const uint32_t slot = fsb_store_slot_in(store, scope, override->subtree, override->key);
        if (slot == FSB_NONE)
            continue;
        const claim earlier = claims[slot];
        claims[slot] = (claim){.by = override, .scope = scope};
        if (earlier.by && strcmp(earlier.by->text, override->text) != 0 &&
            (earlier.is_shared || !refines(store->bytecode, claims[slot], earlier)))
            return refuse_pair(earlier.by, override, fsb_bytecode_slot_name(store->bytecode, slot),
                               error);
        claims[slot].is_shared = earlier.by && (earlier.is_shared || earlier.scope != scope);
    }
    return FSMBOT_OK;
}

fsmbot_status fsb_apply_overrides(fsmbot_store *store, const fsmbot_override *overrides,
                                  size_t count, const fsmbot_env *env, fsmbot_diagnostic *error) {
    claim *claims = fsb_allocate(env, store->cell_count, sizeof *claims);
    if (!claims)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    fsmbot_status status = FSMBOT_OK;
    for (size_t i = 0; i < count && status == FSMBOT_OK; i++) {
        status = fsmbot_store_parse(store, overrides[i].subtree, overrides[i].key,
                                    overrides[i].text, error);
        if (status == FSMBOT_OK)
            status = claim_entries(store, &overrides[i], claims, error);
    }
    fsb_release(env, claims);
    return status == FSMBOT_NOT_FOUND ? FSMBOT_E_INPUT : status;
}
