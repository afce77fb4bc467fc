#include "record/writer_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 18 };

// Leaves the disk a fifth of a second to make true "at most a second short".
enum { LONGEST_UNSYNCED_MS = 800 };

void fsb_scribe_init(fsb_scribe *scribe) {
    fsb_env_adopt(&scribe->heap, NULL);
    scribe->manifest_bytes = scribe->entry = scribe->frames = scribe->items = scribe->messages =
        scribe->records = (fsb_out){.env = &scribe->heap};
    scribe->folder = -1;
    atomic_init(&scribe->failure, 0);
    fsb_mcap_begin(&scribe->writer, fsb_topics, &scribe->heap);
}

static void write_chunk(fsb_scribe *scribe) {
    if (!scribe->has_entries)
        return;
    fsb_out *records = &scribe->records;
    const size_t steps = fsb_mcap_open_message(records, FSB_STEPS_CHANNEL, scribe->first_ms);
    fsb_pack_fixed(records, scribe->has_keyframe, 1);
    fsb_pack_varint(records, scribe->frames.count);
    fsb_pack_bytes(records, scribe->frames.bytes, scribe->frames.count);
    fsb_pack_bytes(records, scribe->items.bytes, scribe->items.count);
    fsb_mcap_close_message(records, steps);
    fsb_pack_bytes(records, scribe->messages.bytes, scribe->messages.count);
    records->has_failed = records->has_failed || scribe->frames.has_failed ||
                          scribe->items.has_failed || scribe->messages.has_failed;
    fsb_mcap_write_chunk(&scribe->writer, records, scribe->first_ms, scribe->last_ms);
    records->count = scribe->frames.count = scribe->items.count = scribe->messages.count = 0;
    scribe->has_entries = false;
}

static void add_entry(fsb_scribe *scribe, const fsb_entry *entry, const uint8_t *bytes) {
    if (entry->is_keyframe ||
        scribe->frames.count + scribe->items.count + scribe->messages.count >= CHUNK_BYTES)
        write_chunk(scribe);
    if (!scribe->has_entries) {
        scribe->has_entries = true;
        scribe->has_keyframe = entry->is_keyframe;
        scribe->first_ms = entry->time_ms;
    }
    scribe->last_ms = entry->time_ms;
    const fsb_in frame = {bytes + entry->item_bytes, entry->frame_bytes, false};
    fsb_pack_bytes(&scribe->items, bytes, entry->item_bytes);
    fsb_pack_bytes(&scribe->frames, frame.at, frame.left);
    if (frame.left > 0)
        fsb_publish_frame(&scribe->publisher, frame, entry->is_keyframe, &scribe->messages);
}

// After a failure the entries are dropped, so that a run that waits for room gets it.
static void take_entries(fsb_scribe *scribe) {
    fsb_entry entry;
    // No more than were there at first, or the next flush might never come.
    const size_t end = atomic_load(&scribe->queue->added);
    while (atomic_load(&scribe->queue->taken) != end &&
           fsb_queue_take(scribe->queue, &entry, &scribe->entry)) {
        if (scribe->entry.has_failed && !scribe->writer.failure)
            scribe->writer.failure = ENOMEM;
        if (!scribe->writer.failure)
            add_entry(scribe, &entry, scribe->entry.bytes);
    }
}

static void write_ending(fsb_scribe *scribe) {
    fsb_publish_rest(&scribe->publisher, &scribe->messages);
    if (!scribe->has_entries && scribe->messages.count > 0) {
        scribe->has_entries = true;
        scribe->has_keyframe = false;
        scribe->first_ms = scribe->last_ms = scribe->publisher.frame.fields[FSB_FRAME_TIME];
    }
    write_chunk(scribe);
    fsb_mcap_write_summary(&scribe->writer);
    fsb_mcap_sync(&scribe->writer);
}

static void *work(void *data) {
    fsb_scribe *scribe = data;
    fsb_mcap_flush(&scribe->writer);
    atomic_store(&scribe->failure, scribe->writer.failure);
    sem_post(&scribe->has_begun);
    int64_t flushed_ms = fsb_real_ms(), synced_ms = flushed_ms;
    if (scribe->folder >= 0)
        fsync(scribe->folder);
    for (bool is_open = true; is_open;) {
        is_open = fsb_queue_wait(scribe->queue, flushed_ms + scribe->flush_ms);
        const int64_t now_ms = fsb_real_ms();
        take_entries(scribe);
        if (!is_open) {
            write_ending(scribe);
        } else if (now_ms >= flushed_ms + scribe->flush_ms) {
            write_chunk(scribe);
            flushed_ms = now_ms;
            if (now_ms + scribe->flush_ms > synced_ms + LONGEST_UNSYNCED_MS) {
                fsb_mcap_sync(&scribe->writer);
                synced_ms = now_ms;
            }
        }
        atomic_store(&scribe->failure, scribe->writer.failure);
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
static int start_thread(fsb_scribe *scribe) {
    if (sem_init(&scribe->has_begun, 0, 0) != 0)
        return errno;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&scribe->thread, NULL, work, scribe);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    while (!failure && sem_wait(&scribe->has_begun) != 0)
        continue;
    if (failure)
        sem_destroy(&scribe->has_begun);
    return failure;
}

static bool finish_header(fsb_scribe *scribe) {
    const fsb_out *bytes = &scribe->manifest_bytes;
    fsb_mcap_attach(&scribe->writer, "manifest", FSB_MANIFEST_TYPE, bytes->bytes, bytes->count);
    return !bytes->has_failed && !scribe->writer.pending.has_failed &&
           fsb_unpack_manifest(&scribe->manifest, (fsb_in){bytes->bytes, bytes->count, false},
                               &scribe->heap) == FSMBOT_OK &&
           fsb_publisher_init(&scribe->publisher, &scribe->manifest);
}

fsmbot_status fsb_scribe_start(fsb_scribe *scribe, const char *path, bool overwrite,
                               fsmbot_diagnostic *error) {
    if (!finish_header(scribe))
        return fsb_no_memory(error);
    fsb_mcap_writer *writer = &scribe->writer;
    writer->file =
        open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (overwrite ? O_TRUNC : O_EXCL), 0666);
    if (writer->file < 0 && errno == EEXIST)
        return fsb_file_fault(error, FSMBOT_E_FILE, path, "file-exists",
                              "it exists already, and is left as it is");
    if (writer->file < 0 && errno != ENOSPC && errno != EDQUOT)
        return fsb_system_fault(error, path, "file", "cannot write it", errno);
    writer->failure = writer->file < 0 ? errno : 0;
    scribe->folder = open_folder_of(path);
    const int failure = start_thread(scribe);
    if (!failure)
        return FSMBOT_OK;
    if (!overwrite && writer->file >= 0)
        unlink(path);
    return fsb_system_fault(error, path, "file", "cannot start a thread to write it", failure);
}

void fsb_scribe_finish(fsb_scribe *scribe) {
    fsb_queue_close(scribe->queue);
    pthread_join(scribe->thread, NULL);
    sem_destroy(&scribe->has_begun);
}

void fsb_scribe_release(fsb_scribe *scribe) {
    if (scribe->writer.file >= 0)
        close(scribe->writer.file);
    if (scribe->folder >= 0)
        close(scribe->folder);
    fsb_out *buffers[] = {&scribe->manifest_bytes, &scribe->entry,    &scribe->frames,
                          &scribe->items,          &scribe->messages, &scribe->records};
    for (size_t i = 0; i < FSB_COUNT(buffers); i++)
        fsb_out_release(buffers[i]);
    fsb_publisher_release(&scribe->publisher);
    fsb_manifest_release(&scribe->manifest);
    fsb_mcap_writer_release(&scribe->writer);
}
