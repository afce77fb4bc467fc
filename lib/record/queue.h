// The queue takes entries from the run's thread to the writer thread. It is a ring of bytes with
// one producer and one consumer. Each of them advances only its own count, and only by whole
// entries, so adding an entry needs no lock. The lock serves only a thread that waits.
#ifndef FSB_QUEUE_H
#define FSB_QUEUE_H

#include "base/bytes.h"

#include <pthread.h>
#include <stdatomic.h>

// Its bytes are items, and then perhaps a frame.
typedef struct fsb_entry {
    int64_t time_ms;
    size_t item_bytes, frame_bytes;
    bool is_keyframe;
} fsb_entry;

typedef struct fsb_queue {
    uint8_t *ring;
    size_t capacity;            // A power of two.
    atomic_size_t added, taken; // Bytes so far.

    // For waiting alone.
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool is_urgent;
    bool is_closed;
} fsb_queue;

// False, with nothing to release, if there is no memory.
bool fsb_queue_init(fsb_queue *queue, size_t least_capacity, const fsmbot_env *env);
void fsb_queue_release(fsb_queue *queue, const fsmbot_env *env);

// For the run's thread. The first is false if there is no room, or with `may_wait` never can be.
bool fsb_queue_add(fsb_queue *queue, const fsb_entry *entry, const uint8_t *bytes, bool may_wait);
void fsb_queue_close(fsb_queue *queue);

// For the other. Waits until much has gathered, or fsb_real_ms() reaches `until_ms`. False once
// the queue is closed, though entries may be left.
bool fsb_queue_wait(fsb_queue *queue, int64_t until_ms);
// False if it is empty. The bytes replace those of `bytes`, which may fail.
bool fsb_queue_take(fsb_queue *queue, fsb_entry *entry, fsb_byte_writer *bytes);

int64_t fsb_real_ms(void);

#endif
