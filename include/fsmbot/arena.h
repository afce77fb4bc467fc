/** @file
 *  Memory from one block of the host's, in place of the C heap.
 */
#ifndef FSMBOT_ARENA_H
#define FSMBOT_ARENA_H

#include <fsmbot/base.h>

FSMBOT_BEGIN_DECLS

/** The host sets the first two fields and zeroes the others. Space comes back only when all that
 *  was made from the arena has been freed, which suits runs but not builders or loaders. */
typedef struct fsmbot_arena {
    void *block;
    size_t capacity;
    size_t used;   /**< Bytes, with those lost to alignment. */
    size_t pieces; /**< Allocations not yet released. */
} fsmbot_arena;

/** An environment with no log that allocates from @p arena, which must outlive what is made with
 *  it. `data` is the arena, so give a log its `log_data`. When it is full, the call that allocates
 * gives FSMBOT_E_MEMORY. One thread at a time may make and free handles with it. */
FSMBOT_API fsmbot_env fsmbot_arena_env(fsmbot_arena *arena);

FSMBOT_END_DECLS
#endif
