// The side of an archive that `persist` hooks see. One hook both saves and restores: it names each
// field, and the archive copies it one way or the other. A field that an old snapshot lacks is left
// as it is, and after the first fault nothing more is copied. The encoding lies behind two
// pointers, so a program that takes no snapshot links none of it.
#ifndef FSB_ARCHIVE_H
#define FSB_ARCHIVE_H

#include <fsmbot/archive.h>

// Stored in snapshots.
typedef enum fsb_field_kind {
    FSB_FIELD_GROUP = 0,
    FSB_FIELD_BYTES = 1,
    FSB_FIELD_WORDS16 = 2,
    FSB_FIELD_WORDS32 = 3,
    FSB_FIELD_WORDS64 = 4,
    FSB_FIELD_NUMBERS = 5
} fsb_field_kind;

struct fsmbot_archive {
    // Saves `count` items, or restores at most that many. Returns how many there are, or SIZE_MAX
    // if the field is absent or the archive has failed. A group is opened, and has no items.
    size_t (*transfer)(fsmbot_archive *archive, const char *name, fsb_field_kind kind, void *items,
                       size_t count);
    void (*close_group)(fsmbot_archive *archive);
    bool is_restoring, is_out_of_memory;
    const char *fault;        // The first, or NULL.
    const char *faulty_field; // NULL unless it is about one.
};

// Fails the archive unless `is_possible`. True if it has not failed.
bool fsb_archive_check(fsmbot_archive *archive, const char *name, bool is_possible);

static inline void fsb_archive_run_out(fsmbot_archive *archive) {
    archive->is_out_of_memory = archive->is_out_of_memory || !archive->fault;
    fsmbot_archive_fail(archive, "out of memory");
}

// Exactly `count` items.
void fsb_archive_array(fsmbot_archive *archive, const char *name, fsb_field_kind kind, void *items,
                       size_t count);

// A number that fsb_is_sane() accepts, as every length, angle and speed is.
void fsb_archive_measure(fsmbot_archive *archive, const char *name, double *number);

struct fsmbot_command;
void fsb_archive_command(fsmbot_archive *archive, const char *name, struct fsmbot_command *command);

void fsb_archive_sized_integer(fsmbot_archive *archive, const char *name, void *member, size_t size,
                               int64_t min, int64_t max);

// An integer or an enum of any width, in place. It counts as signed if `min` is negative.
#define FSB_ARCHIVE_INTEGER(archive, name, member, min, max)                                       \
    fsb_archive_sized_integer(archive, name, &(member), sizeof(member), min, max)

// The state of a random generator, or a hash.
static inline void fsb_archive_word(fsmbot_archive *archive, const char *name, uint64_t *word) {
    fsb_archive_array(archive, name, FSB_FIELD_WORDS64, word, 1);
}

// Fails with `reason` unless a size that the configuration sets is what it was.
static inline void fsb_archive_shape(fsmbot_archive *archive, const char *name, int64_t size,
                                     const char *reason) {
    if (fsmbot_archive_integer(archive, name, archive->is_restoring ? -1 : size, -1, INT64_MAX) !=
        size)
        fsmbot_archive_fail(archive, reason);
}

#endif
