#include "base/memory.h"

#include "base/assert.h"

#include <fsmbot/arena.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

// The core has no heap, and must not make a linker bring one in.
#ifdef FSB_CORE_ONLY
#define HEAP_ALLOCATE(bytes) NULL
#define HEAP_RELEASE(block) (void)(block)
#else
#define HEAP_ALLOCATE malloc
#define HEAP_RELEASE free
#endif

static size_t size_of(const void *sized) {
    size_t size;
    memcpy(&size, sized, sizeof size);
    return size;
}

bool fsb_copy_sized(void *ours, size_t our_size, const void *theirs) {
    FSB_ASSERT(our_size >= sizeof(size_t));
    memset(ours, 0, our_size);
    if (theirs) {
        const size_t their_size = size_of(theirs);
        if (their_size < sizeof(size_t) || their_size > 4096)
            return false;
        for (size_t i = our_size; i < their_size; i++)
            if (((const unsigned char *)theirs)[i] != 0)
                return false;
        memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
    }
    memcpy(ours, &our_size, sizeof our_size);
    return true;
}

bool fsb_hand_over(void *theirs, const void *ours, size_t our_size) {
    if (!theirs || size_of(theirs) < sizeof(size_t))
        return false;
    const size_t shared = size_of(theirs) < our_size ? size_of(theirs) : our_size;
    memcpy((char *)theirs + sizeof(size_t), (const char *)ours + sizeof(size_t),
           shared - sizeof(size_t));
    return true;
}

bool fsb_copy_env(fsmbot_env *ours, const fsmbot_env *theirs) {
    if (!fsb_copy_sized(ours, sizeof *ours, theirs))
        return false;
    ours->log_data = ours->log_data ? ours->log_data : ours->data;
    return !ours->allocate == !ours->release;
}

void *fsb_reserve(const fsmbot_env *env, size_t count, size_t item_size) {
    if (item_size != 0 && count > PTRDIFF_MAX / item_size)
        return NULL;
    const size_t bytes = count * item_size > 0 ? count * item_size : 1;
    return env->allocate ? env->allocate(env->data, bytes) : HEAP_ALLOCATE(bytes);
}

void *fsb_allocate(const fsmbot_env *env, size_t count, size_t item_size) {
    void *block = fsb_reserve(env, count, item_size);
    return block ? memset(block, 0, count * item_size) : NULL;
}

char *fsb_copy_text(const fsmbot_env *env, const char *text, size_t length) {
    char *copy = fsb_reserve(env, length + 1, 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

void fsb_release(const fsmbot_env *env, void *block) {
    if (!block)
        return;
    if (env->release)
        env->release(env->data, block);
    else
        HEAP_RELEASE(block);
}

void *fsb_grow(const fsmbot_env *env, void *items, uint32_t *count, uint32_t *capacity,
               size_t item_size, size_t added) {
    FSB_ASSERT(*count <= *capacity);
    if (added > (size_t)INT32_MAX - *count)
        return NULL;
    const uint32_t needed = *count + (uint32_t)added;
    char *block;
    memcpy(&block, items, sizeof block);
    if (needed > *capacity || !block) {
        const uint32_t roomier = needed + needed / 2 + 4;
        char *moved = fsb_reserve(env, roomier, item_size);
        if (!moved)
            return NULL;
        if (block)
            memcpy(moved, block, *count * item_size);
        fsb_release(env, block);
        block = moved;
        memcpy(items, &block, sizeof block);
        *capacity = roomier;
    }
    char *fresh = block + *count * item_size;
    *count = needed;
    return memset(fresh, 0, added * item_size);
}

void fsb_trim(const fsmbot_env *env, void *items, uint32_t count, uint32_t *capacity,
              size_t item_size) {
    enum { WORTH_MOVING = 1024 };
    FSB_ASSERT(count <= *capacity);
    void *block, *moved = (*capacity - count) * item_size >= WORTH_MOVING
                              ? fsb_reserve(env, count, item_size)
                              : NULL;
    if (!moved)
        return;
    memcpy(&block, items, sizeof block);
    memcpy(moved, block, count * item_size);
    fsb_release(env, block);
    memcpy(items, &moved, sizeof moved);
    *capacity = count;
}

// An arena hands out its block from front to back, and begins again once all has come back.
static void *take_from_arena(void *data, size_t bytes) {
    fsmbot_arena *arena = data;
    if (!arena || !arena->block)
        return NULL;
    const size_t padding = -((uintptr_t)arena->block + arena->used) % alignof(max_align_t);
    const size_t room = arena->capacity - arena->used;
    if (padding > room || bytes > room - padding)
        return NULL;
    arena->used += padding + bytes;
    arena->pieces++;
    return (char *)arena->block + arena->used - bytes;
}

static void give_to_arena(void *data, void *block) {
    fsmbot_arena *arena = data;
    if (block && --arena->pieces == 0)
        arena->used = 0;
}

fsmbot_env fsmbot_arena_env(fsmbot_arena *arena) {
    return (fsmbot_env){.size = sizeof(fsmbot_env),
                        .allocate = take_from_arena,
                        .release = give_to_arena,
                        .data = arena};
}

bool fsb_is_arena(const fsmbot_env *env) {
    return env->allocate == take_from_arena;
}
