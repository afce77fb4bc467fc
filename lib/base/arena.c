#include <fsmbot/arena.h>

#include <stdalign.h>

static void *allocate(void *data, size_t bytes) {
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

static void release(void *data, void *block) {
    fsmbot_arena *arena = data;
    if (block && --arena->pieces == 0)
        arena->used = 0;
}

fsmbot_env fsmbot_arena_env(fsmbot_arena *arena) {
    return (fsmbot_env){
        .size = sizeof(fsmbot_env), .allocate = allocate, .release = release, .data = arena};
}
