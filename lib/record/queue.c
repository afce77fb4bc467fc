#include "record/queue.h"

#include "base/assert.h"

#include <time.h>

// The writer is woken early when this share of the ring is in use.
enum { URGENT_SHARE = 8, LEAST_CAPACITY = 1024 };

int64_t fsb_real_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool init_condition(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0)
        return false;
    const bool is_made = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
                         pthread_cond_init(condition, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    return is_made;
}

bool fsb_queue_init(fsb_queue *queue, size_t least_capacity, const fsmbot_env *env) {
    queue->capacity = LEAST_CAPACITY;
    while (queue->capacity < least_capacity && queue->capacity <= SIZE_MAX / 4)
        queue->capacity *= 2;
    atomic_init(&queue->added, 0);
    atomic_init(&queue->taken, 0);
    atomic_init(&queue->is_urgent, false);
    queue->is_closed = false;
    queue->ring = fsb_reserve(env, queue->capacity, 1);
    if (queue->ring && init_condition(&queue->changed)) {
        if (pthread_mutex_init(&queue->lock, NULL) == 0)
            return true;
        pthread_cond_destroy(&queue->changed);
    }
    fsb_release(env, queue->ring);
    queue->ring = NULL;
    return false;
}

void fsb_queue_release(fsb_queue *queue, const fsmbot_env *env) {
    if (!queue->ring)
        return;
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->changed);
    fsb_release(env, queue->ring);
}

// How much of `size` bytes at `position` lies before the end of the ring.
static size_t unwrapped(const fsb_queue *queue, size_t position, size_t size) {
    const size_t room = queue->capacity - (position & (queue->capacity - 1));
    return size < room ? size : room;
}

static void copy_in(fsb_queue *queue, size_t position, const void *bytes, size_t size) {
    const size_t first = unwrapped(queue, position, size);
    memcpy(queue->ring + (position & (queue->capacity - 1)), bytes, first);
    memcpy(queue->ring, (const uint8_t *)bytes + first, size - first);
}

static void copy_out(const fsb_queue *queue, size_t position, void *bytes, size_t size) {
    const size_t first = unwrapped(queue, position, size);
    memcpy(bytes, queue->ring + (position & (queue->capacity - 1)), first);
    memcpy((uint8_t *)bytes + first, queue->ring, size - first);
}

static size_t used(fsb_queue *queue) {
    return atomic_load(&queue->added) - atomic_load(&queue->taken);
}

static void wait_for_room(fsb_queue *queue, size_t size) {
    pthread_mutex_lock(&queue->lock);
    while (size > queue->capacity - used(queue)) {
        atomic_store(&queue->is_urgent, true);
        pthread_cond_broadcast(&queue->changed);
        pthread_cond_wait(&queue->changed, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
}

// If the lock is taken, the next entry tries again.
static void urge(fsb_queue *queue) {
    if (atomic_load(&queue->is_urgent) || pthread_mutex_trylock(&queue->lock) != 0)
        return;
    atomic_store(&queue->is_urgent, true);
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

bool fsb_queue_add(fsb_queue *queue, const fsb_entry *entry, const uint8_t *bytes, bool may_wait) {
    const size_t size = sizeof *entry + entry->item_bytes + entry->frame_bytes;
    FSB_ASSERT(used(queue) <= queue->capacity);
    if (size > queue->capacity - used(queue)) {
        if (!may_wait || size > queue->capacity)
            return false;
        wait_for_room(queue, size);
    }
    const size_t position = atomic_load(&queue->added);
    copy_in(queue, position, entry, sizeof *entry);
    copy_in(queue, position + sizeof *entry, bytes, size - sizeof *entry);
    atomic_store_explicit(&queue->added, position + size, memory_order_release);
    if (used(queue) > queue->capacity / URGENT_SHARE)
        urge(queue);
    return true;
}

void fsb_queue_close(fsb_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->is_closed = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

bool fsb_queue_wait(fsb_queue *queue, int64_t until_ms) {
    const struct timespec until = {(time_t)(until_ms / 1000), (long)(until_ms % 1000) * 1000000};
    pthread_mutex_lock(&queue->lock);
    atomic_store(&queue->is_urgent, used(queue) > queue->capacity / URGENT_SHARE);
    // The run may be waiting for the room that was made since the last call.
    pthread_cond_broadcast(&queue->changed);
    while (!queue->is_closed && !atomic_load(&queue->is_urgent) &&
           pthread_cond_timedwait(&queue->changed, &queue->lock, &until) == 0)
        continue;
    const bool is_open = !queue->is_closed;
    pthread_mutex_unlock(&queue->lock);
    return is_open;
}

bool fsb_queue_take(fsb_queue *queue, fsb_entry *entry, fsb_byte_writer *bytes) {
    if (used(queue) == 0)
        return false;
    const size_t position = atomic_load(&queue->taken);
    copy_out(queue, position, entry, sizeof *entry);
    const size_t size = entry->item_bytes + entry->frame_bytes;
    FSB_ASSERT(sizeof *entry + size <= used(queue));
    bytes->count = 0;
    uint8_t *room = fsb_pack_room(bytes, size);
    if (room)
        copy_out(queue, position + sizeof *entry, room, size);
    atomic_store_explicit(&queue->taken, position + sizeof *entry + size, memory_order_release);
    return true;
}
