#include "script/store.h"

#include "base/assert.h"

#include <string.h>

enum { DEFAULT_HEAP = 64 * 1024, DEFAULT_SPARES = 64, MAX_SPARES = 1 << 20 };

// Precedes each blob in the heap.
typedef struct block {
    uint32_t size : 31;    // With this header, a multiple of its size.
    uint32_t is_owner : 1; // It has retained the host's items, and ends with an `ownership`.
    uint32_t moved;        // While compacting: where a live blob will be. Else 0.
} block;

typedef struct ownership {
    int32_t type;
    uint32_t bytes;
} ownership;

fsmbot_status fsb_store_init(fsmbot_store *store, const fsb_bytecode *bytecode, size_t heap_bytes,
                             uint32_t spare_names, const fsmbot_env *env) {
    *store = (fsmbot_store){.bytecode = bytecode};
    if (heap_bytes > INT32_MAX || spare_names > MAX_SPARES)
        return FSMBOT_E_ARGUMENT;
    store->cell_count = bytecode->cells.count + 2 * (spare_names ? spare_names : DEFAULT_SPARES);
    store->heap_size = heap_bytes ? (uint32_t)heap_bytes : DEFAULT_HEAP;
    store->cells = fsb_allocate(env, store->cell_count, sizeof *store->cells);
    store->heap = fsb_reserve(env, store->heap_size, 1);
    store->undo = fsb_reserve(env, bytecode->max_saves, sizeof *store->undo);
    if (!store->cells || !store->heap || !store->undo)
        return FSMBOT_E_MEMORY;
    if (bytecode->cells.count > 0)
        memcpy(store->cells, bytecode->cells.items, bytecode->cells.count * sizeof *store->cells);
    return FSMBOT_OK;
}

static block *block_at(const fsmbot_store *store, uint32_t offset) {
    return (block *)(void *)(store->heap + offset);
}

static ownership *ownership_at(const fsmbot_store *store, uint32_t offset) {
    return (ownership *)(void *)(store->heap + offset + block_at(store, offset)->size) - 1;
}

static void release_items(const fsmbot_store *store, uint32_t offset) {
    if (!block_at(store, offset)->is_owner)
        return;
    const ownership owned = *ownership_at(store, offset);
    const fsmbot_type *type = fsb_bytecode_type(store->bytecode, owned.type);
    for (size_t at = 0; at < owned.bytes; at += type->item_size)
        type->release(type->data, store->heap + offset + sizeof(block) + at);
}

void fsb_store_release(fsmbot_store *store, const fsmbot_env *env) {
    for (uint32_t at = 0; at < store->heap_used; at += block_at(store, at)->size)
        release_items(store, at);
    fsb_release(env, store->cells);
    fsb_release(env, store->heap);
    fsb_release(env, store->undo);
}

static block *block_of(const fsmbot_store *store, const fsb_cell *cell) {
    FSB_ASSERT(cell->as.blob.offset >= sizeof(block) && cell->as.blob.offset < store->heap_used);
    return block_at(store, cell->as.blob.offset - (uint32_t)sizeof(block));
}

static void mark_live_blocks(fsmbot_store *store) {
    for (uint32_t i = 0; i < store->bytecode->temporaries.count && !store->is_in_script; i++)
        store->cells[store->bytecode->temporaries.items[i]] = (fsb_cell){0};
    for (uint32_t slot = 0; slot < store->cell_count; slot++)
        if (store->cells[slot].in_heap)
            block_of(store, &store->cells[slot])->moved = 1;
}

void fsb_store_compact(fsmbot_store *store, const void **pinned) {
    mark_live_blocks(store);
    const uintptr_t pin = pinned ? (uintptr_t)*pinned - (uintptr_t)store->heap : UINTPTR_MAX;
    uint32_t packed = 0;
    for (uint32_t at = 0; at < store->heap_used; at += block_at(store, at)->size) {
        block *each = block_at(store, at);
        if (pinned && pin >= at && pin < at + each->size) {
            *pinned = store->heap + packed + (pin - at);
            each->moved = 1;
        }
        if (each->moved) {
            each->moved = packed + (uint32_t)sizeof(block);
            packed += each->size;
        } else {
            release_items(store, at);
        }
    }
    for (uint32_t slot = 0; slot < store->cell_count; slot++)
        if (store->cells[slot].in_heap)
            store->cells[slot].as.blob.offset = block_of(store, &store->cells[slot])->moved;
    for (uint32_t at = 0; at < store->heap_used;) {
        const block each = *block_at(store, at);
        block_at(store, at)->moved = 0;
        if (each.moved)
            memmove(store->heap + each.moved - sizeof(block), store->heap + at, each.size);
        at += each.size;
    }
    store->heap_used = packed;
}

static size_t block_size(size_t bytes) {
    return (bytes + 2 * sizeof(block) - 1) / sizeof(block) * sizeof(block);
}

static bool has_room(const fsmbot_store *store, size_t bytes) {
    return block_size(bytes) <= store->heap_size - store->heap_used;
}

// Returns the offset of its blob.
static uint32_t add_block(fsmbot_store *store, size_t bytes) {
    FSB_ASSERT(has_room(store, bytes));
    const uint32_t at = store->heap_used;
    *block_at(store, at) = (block){.size = block_size(bytes) & INT32_MAX};
    store->heap_used += (uint32_t)block_size(bytes);
    return at + (uint32_t)sizeof(block);
}

// The host's type, if the store must retain and release its items.
static const fsmbot_type *owned_type(const fsmbot_store *store, int32_t id) {
    const fsmbot_type *type =
        id >= FSMBOT_FIRST_HOST_TYPE ? fsb_bytecode_type(store->bytecode, id) : NULL;
    return type && type->retain ? type : NULL;
}

static void retain_items(fsmbot_store *store, uint32_t offset, const fsmbot_type *type,
                         uint32_t bytes) {
    block_at(store, offset - (uint32_t)sizeof(block))->is_owner = true;
    *ownership_at(store, offset - (uint32_t)sizeof(block)) = (ownership){type->id, bytes};
    for (size_t at = 0; at < bytes; at += type->item_size)
        type->retain(type->data, store->heap + offset + at);
}

static bool put(fsmbot_store *store, uint32_t slot, fsmbot_value value, bool may_compact) {
    FSB_ASSERT(slot < store->cell_count);
    size_t size;
    const void *blob = fsb_value_blob(&value, &size);
    uint32_t offset = 0;
    if (size > 0) {
        const fsmbot_type *owned = owned_type(store, value.type);
        const size_t bytes = size + (owned ? sizeof(ownership) : 0);
        if (may_compact && !has_room(store, bytes))
            fsb_store_compact(store, &blob);
        if (!has_room(store, bytes))
            return false;
        offset = add_block(store, bytes);
        memmove(store->heap + offset, blob, size); // A draft is there already.
        if (owned)
            retain_items(store, offset, owned, value.count);
    }
    const fsb_cell cell = fsb_cell_of(value, offset, size > 0);
    fsb_cell_copy(&store->cells[slot], &cell);
    fsb_store_count_write(store, &store->cells[slot]);
    return true;
}

bool fsb_store_write(fsmbot_store *store, uint32_t slot, fsmbot_value value) {
    const bool drops_items = owned_type(store, store->cells[slot].type);
    if (!put(store, slot, value, true))
        return false;
    // A small handle may stand for much of the host's memory, so it is not left lying.
    if (drops_items)
        fsb_store_compact(store, NULL);
    return true;
}

bool fsb_store_make_room(fsmbot_store *store, size_t size) {
    if (!has_room(store, size))
        fsb_store_compact(store, NULL);
    return has_room(store, size);
}

void *fsb_store_draft(fsmbot_store *store, size_t size) {
    return fsb_store_make_room(store, size) ? block_at(store, store->heap_used) + 1 : NULL;
}

void fsb_store_join(fsmbot_store *store, uint32_t slot, const char *first, const char *second) {
    const size_t length = strlen(first), rest = strlen(second) + 1;
    const uint32_t offset = add_block(store, length + rest);
    memcpy(store->heap + offset, first, length + 1);
    memcpy(store->heap + offset + length, second, rest);
    const fsb_cell cell = fsb_cell_of(fsmbot_text(""), offset, true);
    fsb_cell_copy(&store->cells[slot], &cell);
}

bool fsb_store_append(fsmbot_store *store, uint32_t slot, fsmbot_value value) {
    return put(store, slot, value, false);
}

uint32_t fsb_store_find(const fsmbot_store *store, const char *name) {
    const uint32_t known = fsb_bytecode_find(store->bytecode, name);
    if (known != FSB_NONE)
        return known;
    for (uint32_t key = store->bytecode->cells.count; key < store->cell_count; key += 2)
        if (store->cells[key].type == FSMBOT_TEXT &&
            strcmp(fsb_store_read(store, key).as.text, name) == 0)
            return key + 1;
    return FSB_NONE;
}

uint32_t fsb_store_spare(const fsmbot_store *store) {
    for (uint32_t key = store->bytecode->cells.count; key < store->cell_count; key += 2)
        if (store->cells[key + 1].type == FSMBOT_UNSET)
            return key + 1;
    return FSB_NONE;
}

fsmbot_value fsmbot_store_get(const fsmbot_store *store, const char *name) {
    const uint32_t slot = store && name ? fsb_store_find(store, name) : FSB_NONE;
    return slot == FSB_NONE ? fsmbot_unset() : fsb_store_read(store, slot);
}

static fsmbot_status add_variable(fsmbot_store *store, const char *name, fsmbot_value value) {
    // The name may lie in the heap, which writing the value can move.
    char key[FSB_KEY_SIZE];
    const uint32_t slot = fsb_store_spare(store);
    if (slot == FSB_NONE || strlen(name) >= sizeof key)
        return FSMBOT_E_LIMIT;
    memcpy(key, name, strlen(name) + 1);
    store->cells[slot - 1] = (fsb_cell){0};
    if (fsb_store_write(store, slot, value) && fsb_store_write(store, slot - 1, fsmbot_text(key)))
        return FSMBOT_OK;
    store->cells[slot] = (fsb_cell){0};
    return FSMBOT_E_LIMIT;
}

fsmbot_status fsmbot_store_set(fsmbot_store *store, const char *name, fsmbot_value value) {
    if (!store || !name || !fsb_bytecode_accepts(store->bytecode, value))
        return FSMBOT_E_ARGUMENT;
    const uint32_t slot = fsb_store_find(store, name);
    if (slot != FSB_NONE)
        return fsb_store_write(store, slot, value) ? FSMBOT_OK : FSMBOT_E_LIMIT;
    return value.type == FSMBOT_UNSET ? FSMBOT_OK : add_variable(store, name, value);
}

const fsmbot_type *fsmbot_store_type(const fsmbot_store *store, int32_t id) {
    return store ? fsb_bytecode_type(store->bytecode, id) : NULL;
}

bool fsmbot_store_next(const fsmbot_store *store, size_t *cursor, const char **name,
                       fsmbot_value *value) {
    if (!store || !cursor || !name || !value)
        return false;
    const uint32_t known = store->bytecode->cells.count;
    while (*cursor < store->cell_count) {
        const uint32_t slot = (uint32_t)(*cursor)++;
        const bool is_variable =
            slot < known ? store->bytecode->slot_names.items[slot] != FSB_NONE : (slot - known) % 2;
        if (is_variable && store->cells[slot].type != FSMBOT_UNSET) {
            *name = slot < known ? fsb_bytecode_slot_name(store->bytecode, slot)
                                 : fsb_store_read(store, slot - 1).as.text;
            *value = fsb_store_read(store, slot);
            return true;
        }
    }
    return false;
}
