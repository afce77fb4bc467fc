/** @file
 *  How an action, or a type of the host's, takes part in a snapshot.
 *
 *  One `persist` hook both saves and restores: it names each value, and the archive either reads
 *  the value or overwrites it. A value that the snapshot lacks is left as it is, and one that the
 *  hook does not name is passed over, so a hook may gain and lose values between releases.
 *
 *  Names have at most 255 bytes. After a failure, every call leaves its value alone.
 */
#ifndef FSMBOT_ARCHIVE_H
#define FSMBOT_ARCHIVE_H

#include <fsmbot/base.h>

FSMBOT_BEGIN_DECLS

/** Valid during the hook that is given it. */
typedef struct fsmbot_archive fsmbot_archive;

/** False while a snapshot is being taken. */
FSMBOT_API bool fsmbot_archive_is_restoring(const fsmbot_archive *archive);

/** Saves or restores a flag. */
FSMBOT_API void fsmbot_archive_flag(fsmbot_archive *archive, const char *name, bool *flag);
/** Any number, finite or not. */
FSMBOT_API void fsmbot_archive_number(fsmbot_archive *archive, const char *name, double *number);
/** A point whose coordinates are within a billion. */
FSMBOT_API void fsmbot_archive_point(fsmbot_archive *archive, const char *name,
                                     fsmbot_point *point);
/** A pose, likewise. */
FSMBOT_API void fsmbot_archive_pose(fsmbot_archive *archive, const char *name, fsmbot_pose *pose);
/** A time on the steps' clock, a span, or INT64_MAX. */
FSMBOT_API void fsmbot_archive_time(fsmbot_archive *archive, const char *name, int64_t *time_ms);

/** Returns the value to go on with. One outside @p min to @p max fails the archive, so an index
 *  that passes is safe to use. */
FSMBOT_API FSMBOT_NODISCARD int64_t fsmbot_archive_integer(fsmbot_archive *archive,
                                                           const char *name, int64_t value,
                                                           int64_t min, int64_t max);

/** @p text is a buffer of @p capacity bytes, with its terminator. */
FSMBOT_API void fsmbot_archive_text(fsmbot_archive *archive, const char *name, char *text,
                                    size_t capacity);

/** Exactly @p size bytes, as they are. */
FSMBOT_API void fsmbot_archive_bytes(fsmbot_archive *archive, const char *name, void *bytes,
                                     size_t size);

/** Begins a group with names of its own, at most 8 deep. To keep a list, give its length
 *  and then one name for each item: values with one name come back in order. */
FSMBOT_API void fsmbot_archive_begin(fsmbot_archive *archive, const char *name);
/** Ends the group that was begun last. */
FSMBOT_API void fsmbot_archive_end(fsmbot_archive *archive);

/** Refuses to be saved, or to be restored from these values. */
FSMBOT_API void fsmbot_archive_fail(fsmbot_archive *archive, const char *reason);

FSMBOT_END_DECLS
#endif
