// The writer thread turns the queue's entries into chunks on the disk, so that no step does any
// I/O. It ends a chunk when that is large, when a flush is due, and before each keyframe: a
// keyframe is always the first frame of its chunk, and a step lies in one chunk. Once the thread
// has started, the run's thread touches only the queue and `failure`.
//
// The queue takes entries from the run's thread to the writer thread. It is a ring of bytes with
// one producer and one consumer. Each of them advances only its own count, and only by whole
// entries, so adding an entry needs no lock. The lock serves only a thread that waits.
#ifndef FSB_WRITER_THREAD_H
#define FSB_WRITER_THREAD_H

#include "base/bytes.h"
#include "record/topics.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

// Its bytes are items, and then perhaps a frame.
typedef struct fsb_entry {
    int64_t time_ms;
    size_t item_bytes, frame_bytes;
    bool is_keyframe;
    bool is_unfinished; // It has no frame, and its step goes on in the next entry.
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
// False if it is empty. The bytes are appended to `bytes`, which may fail.
bool fsb_queue_take(fsb_queue *queue, fsb_entry *entry, fsb_byte_writer *bytes);

int64_t fsb_real_ms(void);

typedef struct fsb_writer_thread {
    fsmbot_env heap; // The C heap: the host's allocator may not serve a second thread.
    fsb_queue *queue;
    int64_t flush_ms;
    fsb_mcap_writer writer;
    fsb_byte_writer manifest_bytes;
    fsb_manifest manifest;
    fsb_publisher publisher;

    // The chunk that is gathering.
    fsb_byte_writer entry, frames, items, messages, records;
    bool has_entries, has_keyframe;
    int64_t first_ms, last_ms;

    int folder; // To be synced, so that the file's name survives a power cut; or -1.
    pthread_t handle;
    sem_t has_begun;
    atomic_int failure; // The writer's errno, for the run's thread.
} fsb_writer_thread;

// After this the caller attaches files to `writer`, and fills `manifest_bytes`.
void fsb_writer_thread_init(fsb_writer_thread *thread);

// Creates the file and writes its header. A full disk is no failure of this call, but `failure`.
fsmbot_status fsb_writer_thread_start(fsb_writer_thread *thread, const char *path, bool overwrite,
                                      fsmbot_diagnostic *error);
// Only after a start that worked: closes the queue, and waits for the end of the file.
void fsb_writer_thread_finish(fsb_writer_thread *thread);

void fsb_writer_thread_release(fsb_writer_thread *thread);

#endif
