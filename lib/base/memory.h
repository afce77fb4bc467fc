// The host's allocator, growing arrays, and structs that begin with their size.
//
// Memory comes from the host's `fsmbot_env`, or from the C heap if that has no allocator; the core
// has no heap. Any allocation may fail, and then leaves its array as it was. An array's items move
// when it grows, so hold an index across a call that may add to it, and not a pointer.
#ifndef FSB_MEMORY_H
#define FSB_MEMORY_H

#include <fsmbot/base.h>

#define FSB_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// No index, no name, no slot.
#define FSB_NONE UINT32_MAX

// Copies a caller's struct over ours. Fields that an older caller lacks read as zero. False if
// the size is not set, or if a newer caller uses fields that this release does not know.
bool fsb_copy_sized(void *ours, size_t our_size, const void *theirs);

// The reverse: fills as much of a caller's struct as it has room for.
bool fsb_hand_over(void *theirs, const void *ours, size_t our_size);

bool fsb_copy_env(fsmbot_env *ours, const fsmbot_env *theirs);

bool fsb_is_arena(const fsmbot_env *env);

// Leaves the bytes untouched, so that the pages of a large workspace cost nothing until used.
void *fsb_reserve(const fsmbot_env *env, size_t count, size_t item_size);
void *fsb_allocate(const fsmbot_env *env, size_t count, size_t item_size);
char *fsb_copy_text(const fsmbot_env *env, const char *text, size_t length);
void fsb_release(const fsmbot_env *env, void *block);

#define FSB_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

// Appends `added` zeroed items and returns the first, or NULL with the array as it was.
// `items` is the address of the array's pointer.
void *fsb_grow(const fsmbot_env *env, void *items, uint32_t *count, uint32_t *capacity,
               size_t item_size, size_t added);

#define FSB_EXTEND(env, array, added)                                                              \
    fsb_grow(env, &(array).items, &(array).count, &(array).capacity, sizeof *(array).items, added)
// Gives back an array's spare capacity, if a smaller block can be had.
void fsb_trim(const fsmbot_env *env, void *items, uint32_t count, uint32_t *capacity,
              size_t item_size);

#define FSB_TRIM(env, array)                                                                       \
    fsb_trim(env, &(array).items, (array).count, &(array).capacity, sizeof *(array).items)
#define FSB_PUSH(env, array) FSB_EXTEND(env, array, 1)

#endif
