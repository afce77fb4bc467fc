// The store: variables by their names, and the slots that only a port reaches by node and port.
#include "snapshot/parts.h"

#include "base/format.h"
#include "script/convert.h"

#define NO_ROOM "its variables do not fit; raise heap_bytes or spare_names"

typedef struct keeper {
    fsmbot_archive *archive;
    fsmbot_context *context;
    fsmbot_store *store;
    // Only in a restore.
    bool takes_only_named;
    char *scratch;          // As large as the heap.
    fsb_names blob_numbers; // Cells that shared a blob share one again, or they might not fit.
    FSB_ARRAY(uint32_t) blob_slots;
} keeper;

static void persist_items(keeper *k, const fsmbot_type *type, char *items, size_t size) {
    if (!type->persist && type->retain)
        fsmbot_archive_fail(k->archive, "a variable has a type with `retain` and no `persist`");
    if (!type->persist)
        fsmbot_archive_bytes(k->archive, "value", items, size);
    for (size_t at = 0; type->persist && at < size && !k->archive->fault; at += type->item_size) {
        fsmbot_archive_begin(k->archive, "item");
        type->persist(type->data, items + at, k->archive);
        fsmbot_archive_end(k->archive);
    }
}

static void persist_blob(keeper *k, int32_t type, void *blob, size_t size) {
    if (type == FSMBOT_TEXT)
        fsmbot_archive_text(k->archive, "value", blob, size);
    else if (type <= FSB_LAST_PLAIN_TYPE)
        fsb_archive_array(k->archive, "value", FSB_FIELD_NUMBERS, blob, size / sizeof(double));
    else
        persist_items(k, fsb_bytecode_type(k->store->bytecode, type), blob, size);
}

static void save_blob(keeper *k, uint32_t slot) {
    const fsb_cell *cell = &k->store->cells[slot];
    const fsmbot_value value = fsb_store_read(k->store, slot);
    size_t size;
    void *blob = (void *)fsb_value_blob(&value, &size);
    int64_t number = size > 0 ? 2 * (int64_t)cell->as.blob.offset + cell->in_heap : -1;
    FSB_ARCHIVE_INTEGER(k->archive, "blob", number, -1, INT64_MAX);
    FSB_ARCHIVE_INTEGER(k->archive, "size", size, 0, INT32_MAX);
    persist_blob(k, value.type, blob, size);
}

// True if an earlier cell had the same blob, and has now given it to this one.
static bool share_blob(keeper *k, uint32_t slot, int32_t type) {
    const fsmbot_env *env = &k->context->env;
    char number[24];
    const int64_t blob = fsmbot_archive_integer(k->archive, "blob", -1, -1, INT64_MAX);
    fsb_format(number, sizeof number, "%lld", (long long)blob);
    const uint32_t index = fsb_names_add(&k->blob_numbers, env, number);
    if (index == FSB_NONE || (index == k->blob_slots.count && !FSB_PUSH(env, k->blob_slots))) {
        fsb_archive_run_out(k->archive);
        return true;
    }
    const uint32_t earlier = k->blob_slots.items[index];
    k->blob_slots.items[index] = slot + 1;
    if (blob < 0 || earlier == 0 || k->store->cells[earlier - 1].type != type)
        return false;
    fsb_cell_copy(&k->store->cells[slot], &k->store->cells[earlier - 1]);
    return true;
}

static void restore_blob(keeper *k, uint32_t slot, int32_t type) {
    if (share_blob(k, slot, type))
        return;
    const fsmbot_type *own = fsb_bytecode_type(k->store->bytecode, type);
    const size_t size = (size_t)fsmbot_archive_integer(k->archive, "size", 0, 0, INT32_MAX);
    const size_t unit = own                      ? own->item_size
                        : type == FSMBOT_TEXT    ? 1
                        : fsb_has_headings(type) ? sizeof(fsmbot_pose)
                                                 : sizeof(fsmbot_point);
    if (size > k->store->heap_size)
        fsmbot_archive_fail(k->archive, NO_ROOM);
    if (!fsb_archive_check(k->archive, "size",
                           size % unit == 0 && (size > 0 || type >= FSMBOT_PATH)))
        return;
    memset(k->scratch, 0, size);
    persist_blob(k, type, k->scratch, size);
    const fsmbot_point *points = (const void *)k->scratch;
    const fsmbot_value value = type == FSMBOT_TEXT ? fsmbot_text(k->scratch)
                               : type == FSMBOT_POINT
                                   ? fsmbot_point_value(*points)
                                   : fsmbot_host_value(type, k->scratch, own ? size : size / unit);
    if (fsb_archive_check(k->archive, "value", fsb_bytecode_accepts(k->store->bytecode, value)) &&
        !fsb_store_write(k->store, slot, value))
        fsmbot_archive_fail(k->archive, NO_ROOM);
    for (size_t at = 0; own && own->release && own->persist && at < size; at += unit)
        own->release(own->data, k->scratch + at);
}

static bool is_type(const keeper *k, int32_t type) {
    return type <= FSB_LAST_PLAIN_TYPE || type == FSB_INTEGER ||
           fsb_bytecode_type(k->store->bytecode, type);
}

static void persist_cell(keeper *k, uint32_t slot) {
    fsmbot_archive *archive = k->archive;
    fsb_cell *cell = &k->store->cells[slot], kept = *cell;
    if (archive->is_restoring)
        kept.as.integer = kept.type = FSMBOT_UNSET;
    FSB_ARCHIVE_INTEGER(archive, "type", kept.type, 0, FSMBOT_LAST_HOST_TYPE);
    FSB_ARCHIVE_INTEGER(archive, "declared", kept.declared, 0, FSMBOT_LAST_HOST_TYPE);
    FSB_ARCHIVE_INTEGER(archive, "writes", kept.writes, 0, UINT32_MAX);
    if (!fsb_archive_check(archive, "type",
                           is_type(k, kept.type) &&
                               (is_type(k, kept.declared) || kept.declared == FSB_ANY_TYPE)))
        return;
    if (kept.type == FSMBOT_NUMBER)
        fsmbot_archive_number(archive, "value", &kept.as.number);
    else if (kept.type == FSB_INTEGER)
        FSB_ARCHIVE_INTEGER(archive, "value", kept.as.integer, INT64_MIN, INT64_MAX);
    else if (kept.type == FSMBOT_BOOL)
        fsmbot_archive_flag(archive, "value", &kept.as.flag);
    const bool has_blob = kept.type >= FSMBOT_TEXT && kept.type != FSB_INTEGER;
    if (!archive->is_restoring) {
        if (has_blob)
            save_blob(k, slot);
        return;
    }
    kept.in_heap = false;
    if (has_blob)
        restore_blob(k, slot, kept.type);
    else
        fsb_cell_copy(cell, &kept);
    cell->declared = k->takes_only_named ? cell->declared : kept.declared;
    cell->writes = kept.writes;
}

static bool has_changed(const fsmbot_store *store, uint32_t slot) {
    const fsb_cell *now = &store->cells[slot], *first = &store->bytecode->cells.items[slot];
    return now->type != first->type || now->in_heap || now->declared != first->declared ||
           now->writes != first->writes || now->as.integer != first->as.integer;
}

// FSB_NONE unless the port has a slot with no name.
static uint32_t private_slot(const fsmbot_behaviour *behaviour, const fsb_node *node, size_t port) {
    if (node->action->ports[port].flags & (FSB_PORT_SCRIPT | FSB_PORT_SCOPE))
        return FSB_NONE;
    const uint32_t slot = fsb_port_slot(behaviour, node, port);
    return slot != FSB_NONE && behaviour->bytecode.slot_names.items[slot] == FSB_NONE ? slot
                                                                                      : FSB_NONE;
}

static void save_entry(keeper *k, uint32_t slot, uint32_t node, const char *name) {
    fsmbot_archive_begin(k->archive, "variable");
    if (node != FSB_NONE)
        FSB_ARCHIVE_INTEGER(k->archive, "node", node, 0, UINT32_MAX);
    fsmbot_archive_text(k->archive, "name", (char *)name, strlen(name) + 1);
    persist_cell(k, slot);
    fsmbot_archive_end(k->archive);
}

// Only what differs from its first value. Returns how many that is; with `only_counts`, no more.
static uint32_t save_entries(keeper *k, bool only_counts) {
    const fsmbot_behaviour *behaviour = k->context->behaviour;
    const fsb_bytecode *bytecode = &behaviour->bytecode;
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < k->store->cell_count; slot++) {
        const bool is_spare = slot >= bytecode->cells.count;
        if (is_spare ? (slot - bytecode->cells.count) % 2 == 0 ||
                           k->store->cells[slot - 1].type != FSMBOT_TEXT
                     : bytecode->slot_names.items[slot] == FSB_NONE || !has_changed(k->store, slot))
            continue;
        count++;
        if (!only_counts)
            save_entry(k, slot, FSB_NONE,
                       is_spare ? fsb_store_read(k->store, slot - 1).as.text
                                : fsb_bytecode_slot_name(bytecode, slot));
    }
    for (uint32_t i = 0; i < behaviour->nodes.count; i++) {
        const fsb_node *node = &behaviour->nodes.items[i];
        for (size_t port = 0; port < node->action->port_count; port++) {
            const uint32_t slot = private_slot(behaviour, node, port);
            if (slot == FSB_NONE || !has_changed(k->store, slot))
                continue;
            count++;
            if (!only_counts)
                save_entry(k, slot, i, node->action->ports[port].name);
        }
    }
    return count;
}

static uint32_t slot_of_port(const keeper *k, const fsb_node *node, const char *name) {
    for (size_t port = 0; port < node->action->port_count; port++)
        if (strcmp(node->action->ports[port].name, name) == 0 &&
            private_slot(k->context->behaviour, node, port) != FSB_NONE)
            return private_slot(k->context->behaviour, node, port);
    fsb_archive_check(k->archive, "name", false);
    return FSB_NONE;
}

// Spare slots are filled in the order in which they were saved, so each is where it was.
static uint32_t slot_of_variable(keeper *k, const char *name) {
    const uint32_t known = fsb_store_find(k->store, name);
    if (known != FSB_NONE)
        return known;
    const uint32_t spare = fsb_store_spare(k->store);
    if (spare == FSB_NONE || strlen(name) >= FSB_KEY_SIZE ||
        !fsb_store_write(k->store, spare - 1, fsmbot_text(name))) {
        fsmbot_archive_fail(k->archive, NO_ROOM);
        return FSB_NONE;
    }
    return spare;
}

// An integer and a number are one type to a behaviour.
static int64_t plain_type(int64_t type) {
    return type == FSB_INTEGER ? FSMBOT_NUMBER : fsb_without_headings((int32_t)type);
}

// A variable that a revised behaviour has not yet given a type may be meant for another.
static uint32_t slot_that_fits(keeper *k, const char *name) {
    const uint32_t slot = fsb_bytecode_find(k->store->bytecode, name);
    if (slot == FSB_NONE)
        return FSB_NONE;
    const fsb_cell *cell = &k->store->cells[slot];
    const int64_t type = fsmbot_archive_integer(k->archive, "type", 0, 0, FSMBOT_LAST_HOST_TYPE);
    const int64_t wanted = cell->type == FSMBOT_UNSET ? cell->declared : cell->type;
    return type != FSMBOT_UNSET && plain_type(type) == plain_type(wanted) ? slot : FSB_NONE;
}

static void restore_entry(keeper *k, char *name, size_t name_size) {
    fsmbot_archive_begin(k->archive, "variable");
    const int64_t node = fsmbot_archive_integer(
        k->archive, "node", -1, -1,
        k->takes_only_named ? UINT32_MAX : k->context->behaviour->nodes.count - 1);
    name[0] = '\0';
    fsmbot_archive_text(k->archive, "name", name, name_size);
    uint32_t slot = FSB_NONE;
    if (!k->takes_only_named)
        slot =
            node < 0 ? slot_of_variable(k, name) : slot_of_port(k, &k->context->nodes[node], name);
    else if (node < 0)
        slot = slot_that_fits(k, name);
    if (slot != FSB_NONE)
        persist_cell(k, slot);
    fsmbot_archive_end(k->archive);
}

static void restore_entries(keeper *k, uint32_t count) {
    fsmbot_store *store = k->store;
    const fsb_bytecode *bytecode = store->bytecode;
    for (uint32_t slot = 0; slot < store->cell_count && !k->takes_only_named; slot++)
        store->cells[slot] =
            slot < bytecode->cells.count ? bytecode->cells.items[slot] : (fsb_cell){0};
    const size_t name_size = bytecode->names.text.count + FSB_KEY_SIZE;
    char *name = fsb_reserve(&k->context->env, name_size, 1);
    k->scratch = fsb_reserve(&k->context->env, store->heap_size, 1);
    if (!name || !k->scratch)
        fsb_archive_run_out(k->archive);
    for (uint32_t i = 0; i < count && name && !k->archive->fault; i++)
        restore_entry(k, name, name_size);
    fsb_release(&k->context->env, name);
    fsb_release(&k->context->env, k->scratch);
    fsb_release(&k->context->env, k->blob_slots.items);
    fsb_names_release(&k->blob_numbers, &k->context->env);
}

static void persist_entries(fsmbot_archive *archive, fsmbot_context *context, bool only_named) {
    keeper k = {archive, context, &context->store, .takes_only_named = only_named};
    uint32_t count = archive->is_restoring ? 0 : save_entries(&k, true);
    fsmbot_archive_begin(archive, "variables");
    FSB_ARCHIVE_INTEGER(archive, "count", count, 0, 1 << 24);
    if (archive->is_restoring)
        restore_entries(&k, count);
    else
        save_entries(&k, false);
    fsmbot_archive_end(archive);
}

void fsb_persist_variables(fsmbot_archive *archive, fsmbot_context *context) {
    persist_entries(archive, context, false);
}

void fsb_restore_named_variables(fsmbot_archive *archive, fsmbot_context *context) {
    persist_entries(archive, context, true);
}

bool fsb_knows_most_variables(fsmbot_archive *archive, const fsmbot_behaviour *behaviour) {
    int64_t lead = 0;
    fsmbot_archive_begin(archive, "variables");
    for (int64_t left = fsmbot_archive_integer(archive, "count", 0, 0, 1 << 24);
         left > 0 && !archive->fault; left--) {
        char name[FSB_KEY_SIZE] = "";
        fsmbot_archive_begin(archive, "variable");
        const bool is_named = fsmbot_archive_integer(archive, "node", -1, -1, UINT32_MAX) < 0;
        fsmbot_archive_text(archive, "name", name, sizeof name);
        if (is_named)
            lead += fsb_bytecode_find(&behaviour->bytecode, name) == FSB_NONE ? -1 : 1;
        fsmbot_archive_end(archive);
    }
    fsmbot_archive_end(archive);
    return lead > 0;
}
