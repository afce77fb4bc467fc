// The writer thread turns the queue's entries into chunks on the disk, so that no step does any
// I/O. It ends a chunk when that is large, when a flush is due, and before each keyframe: a
// keyframe is always the first frame of its chunk. Once the thread has started, the run's thread
// touches only the queue and `failure`.
#ifndef FSB_WRITER_THREAD_H
#define FSB_WRITER_THREAD_H

#include "record/queue.h"
#include "record/topics.h"

#include <semaphore.h>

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
