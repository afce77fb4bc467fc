#include "record/writer_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 18 };

// Leaves the disk a fifth of a second to make true "at most a second short".
enum { MAX_UNSYNCED_MS = 800 };

void fsb_writer_thread_init(fsb_writer_thread *writer_thread) {
    fsb_copy_env(&writer_thread->heap, NULL);
    writer_thread->manifest_bytes = writer_thread->entry = writer_thread->frames =
        writer_thread->items = writer_thread->messages = writer_thread->records =
            (fsb_byte_writer){.env = &writer_thread->heap};
    writer_thread->folder = -1;
    atomic_init(&writer_thread->failure, 0);
    fsb_mcap_begin(&writer_thread->writer, fsb_topics, &writer_thread->heap);
}

static void write_chunk(fsb_writer_thread *writer_thread) {
    if (!writer_thread->has_entries)
        return;
    fsb_byte_writer *records = &writer_thread->records;
    const size_t steps = fsb_mcap_open_message(records, FSB_STEPS_CHANNEL, writer_thread->first_ms);
    fsb_pack_fixed(records, writer_thread->has_keyframe, 1);
    fsb_pack_varint(records, writer_thread->frames.count);
    fsb_pack_bytes(records, writer_thread->frames.bytes, writer_thread->frames.count);
    fsb_pack_bytes(records, writer_thread->items.bytes, writer_thread->items.count);
    fsb_mcap_close_message(records, steps);
    fsb_pack_bytes(records, writer_thread->messages.bytes, writer_thread->messages.count);
    records->has_failed = records->has_failed || writer_thread->frames.has_failed ||
                          writer_thread->items.has_failed || writer_thread->messages.has_failed;
    fsb_mcap_write_chunk(&writer_thread->writer, records, writer_thread->first_ms,
                         writer_thread->last_ms);
    records->count = writer_thread->frames.count = writer_thread->items.count =
        writer_thread->messages.count = 0;
    writer_thread->has_entries = false;
}

static void add_entry(fsb_writer_thread *writer_thread, const fsb_entry *entry,
                      const uint8_t *bytes) {
    if (entry->is_keyframe ||
        writer_thread->frames.count + writer_thread->items.count + writer_thread->messages.count >=
            CHUNK_BYTES)
        write_chunk(writer_thread);
    if (!writer_thread->has_entries) {
        writer_thread->has_entries = true;
        writer_thread->has_keyframe = entry->is_keyframe;
        writer_thread->first_ms = entry->time_ms;
    }
    writer_thread->last_ms = entry->time_ms;
    const fsb_byte_reader frame = {bytes + entry->item_bytes, entry->frame_bytes, false};
    fsb_pack_bytes(&writer_thread->items, bytes, entry->item_bytes);
    fsb_pack_bytes(&writer_thread->frames, frame.at, frame.left);
    if (frame.left > 0)
        fsb_publish_frame(&writer_thread->publisher, frame, entry->is_keyframe,
                          &writer_thread->messages);
}

// After a failure the entries are dropped, so that a run that waits for room gets it.
static void take_entries(fsb_writer_thread *writer_thread) {
    fsb_entry entry;
    // No more than were there at first, or the next flush might never come.
    const size_t end = atomic_load(&writer_thread->queue->added);
    while (atomic_load(&writer_thread->queue->taken) != end &&
           fsb_queue_take(writer_thread->queue, &entry, &writer_thread->entry)) {
        if (writer_thread->entry.has_failed && !writer_thread->writer.failure)
            writer_thread->writer.failure = ENOMEM;
        if (!writer_thread->writer.failure)
            add_entry(writer_thread, &entry, writer_thread->entry.bytes);
    }
}

static void write_ending(fsb_writer_thread *writer_thread) {
    fsb_publish_rest(&writer_thread->publisher, &writer_thread->messages);
    if (!writer_thread->has_entries && writer_thread->messages.count > 0) {
        writer_thread->has_entries = true;
        writer_thread->has_keyframe = false;
        writer_thread->first_ms = writer_thread->last_ms =
            writer_thread->publisher.frame.fields[FSB_FRAME_TIME];
    }
    write_chunk(writer_thread);
    fsb_mcap_write_summary(&writer_thread->writer);
    fsb_mcap_sync(&writer_thread->writer);
}

static void *work(void *data) {
    fsb_writer_thread *writer_thread = data;
    fsb_mcap_flush(&writer_thread->writer);
    atomic_store(&writer_thread->failure, writer_thread->writer.failure);
    sem_post(&writer_thread->has_begun);
    int64_t flushed_ms = fsb_real_ms(), synced_ms = flushed_ms;
    if (writer_thread->folder >= 0)
        fsync(writer_thread->folder);
    for (bool is_open = true; is_open;) {
        is_open = fsb_queue_wait(writer_thread->queue, flushed_ms + writer_thread->flush_ms);
        const int64_t now_ms = fsb_real_ms();
        take_entries(writer_thread);
        if (!is_open) {
            write_ending(writer_thread);
        } else if (now_ms >= flushed_ms + writer_thread->flush_ms) {
            write_chunk(writer_thread);
            flushed_ms = now_ms;
            if (now_ms + writer_thread->flush_ms > synced_ms + MAX_UNSYNCED_MS) {
                fsb_mcap_sync(&writer_thread->writer);
                synced_ms = now_ms;
            }
        }
        atomic_store(&writer_thread->failure, writer_thread->writer.failure);
    }
    return NULL;
}

static int open_folder_of(const char *path) {
    char folder[FSB_PATH_SIZE] = ".";
    const char *slash = strrchr(path, '/');
    if (slash)
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path) + 1, path);
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

// The thread takes no signal: the host's are the host's, and one for a file that is too large or a
// pipe that is broken would end the process.
static int start_thread(fsb_writer_thread *writer_thread) {
    if (sem_init(&writer_thread->has_begun, 0, 0) != 0)
        return errno;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&writer_thread->thread, NULL, work, writer_thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    while (!failure && sem_wait(&writer_thread->has_begun) != 0)
        continue;
    if (failure)
        sem_destroy(&writer_thread->has_begun);
    return failure;
}

static bool finish_header(fsb_writer_thread *writer_thread) {
    const fsb_byte_writer *bytes = &writer_thread->manifest_bytes;
    fsb_mcap_attach(&writer_thread->writer, "manifest", FSB_MANIFEST_TYPE, bytes->bytes,
                    bytes->count);
    return !bytes->has_failed && !writer_thread->writer.pending.has_failed &&
           fsb_unpack_manifest(&writer_thread->manifest,
                               (fsb_byte_reader){bytes->bytes, bytes->count, false},
                               &writer_thread->heap) == FSMBOT_OK &&
           fsb_publisher_init(&writer_thread->publisher, &writer_thread->manifest);
}

fsmbot_status fsb_writer_thread_start(fsb_writer_thread *writer_thread, const char *path,
                                      bool overwrite, fsmbot_diagnostic *error) {
    if (!finish_header(writer_thread))
        return fsb_no_memory(error);
    fsb_mcap_writer *writer = &writer_thread->writer;
    writer->file =
        open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (overwrite ? O_TRUNC : O_EXCL), 0666);
    if (writer->file < 0 && errno == EEXIST)
        return fsb_file_fault(error, FSMBOT_E_FILE, path, "file-exists",
                              "it exists already, and is left as it is");
    if (writer->file < 0 && errno != ENOSPC && errno != EDQUOT)
        return fsb_system_fault(error, path, "file", "cannot write it", errno);
    writer->failure = writer->file < 0 ? errno : 0;
    writer_thread->folder = open_folder_of(path);
    const int failure = start_thread(writer_thread);
    if (!failure)
        return FSMBOT_OK;
    if (!overwrite && writer->file >= 0)
        unlink(path);
    return fsb_system_fault(error, path, "file", "cannot start a thread to write it", failure);
}

void fsb_writer_thread_finish(fsb_writer_thread *writer_thread) {
    fsb_queue_close(writer_thread->queue);
    pthread_join(writer_thread->thread, NULL);
    sem_destroy(&writer_thread->has_begun);
}

void fsb_writer_thread_release(fsb_writer_thread *writer_thread) {
    if (writer_thread->writer.file >= 0)
        close(writer_thread->writer.file);
    if (writer_thread->folder >= 0)
        close(writer_thread->folder);
    fsb_byte_writer *buffers[] = {&writer_thread->manifest_bytes, &writer_thread->entry,
                                  &writer_thread->frames,         &writer_thread->items,
                                  &writer_thread->messages,       &writer_thread->records};
    for (size_t i = 0; i < FSB_COUNT(buffers); i++)
        fsb_byte_writer_release(buffers[i]);
    fsb_publisher_release(&writer_thread->publisher);
    fsb_manifest_release(&writer_thread->manifest);
    fsb_mcap_writer_release(&writer_thread->writer);
}
