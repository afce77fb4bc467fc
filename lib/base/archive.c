#include "base/archive.h"

#include "base/assert.h"
#include "base/maths.h"

#include <fsmbot/run.h>
#include <string.h>

bool fsmbot_archive_is_restoring(const fsmbot_archive *archive) {
    return archive && archive->is_restoring;
}

void fsmbot_archive_fail(fsmbot_archive *archive, const char *reason) {
    if (archive && !archive->fault)
        archive->fault = reason ? reason : "it was refused";
}

bool fsb_archive_check(fsmbot_archive *archive, const char *name, bool is_possible) {
    if (archive && !is_possible && !archive->fault) {
        archive->fault = "has an impossible value";
        archive->faulty_field = name;
    }
    return archive && !archive->fault;
}

static size_t transfer(fsmbot_archive *archive, const char *name, fsb_field_kind kind, void *items,
                       size_t count) {
    if (!name || (!items && count > 0))
        fsmbot_archive_fail(archive, "an argument of the archive is NULL");
    return archive && !archive->fault ? archive->transfer(archive, name, kind, items, count)
                                      : SIZE_MAX;
}

void fsb_archive_array(fsmbot_archive *archive, const char *name, fsb_field_kind kind, void *items,
                       size_t count) {
    const size_t found = transfer(archive, name, kind, items, count);
    fsb_archive_check(archive, name, found == count || found == SIZE_MAX);
}

int64_t fsmbot_archive_integer(fsmbot_archive *archive, const char *name, int64_t value,
                               int64_t min, int64_t max) {
    int64_t stored = value;
    fsb_archive_array(archive, name, FSB_FIELD_WORDS64, &stored, 1);
    return fsb_archive_check(archive, name, stored >= min && stored <= max) ? stored : value;
}

void fsb_archive_sized_integer(fsmbot_archive *archive, const char *name, void *member, size_t size,
                               int64_t min, int64_t max) {
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        int64_t i64;
    } as = {.i64 = 0};
    FSB_ASSERT(size == 1 || size == 2 || size == 4 || size == 8);
    memcpy(&as, member, size);
    int64_t value = size == 1 ? as.u8 : size == 2 ? as.u16 : size == 4 ? as.u32 : as.i64;
    if (min < 0 && size < sizeof value && value >> (8 * size - 1))
        value -= INT64_C(1) << 8 * size;
    value = fsmbot_archive_integer(archive, name, value, min, max);
    if (size == 1)
        as.u8 = (uint8_t)value;
    else if (size == 2)
        as.u16 = (uint16_t)value;
    else if (size == 4)
        as.u32 = (uint32_t)value;
    else
        as.i64 = value;
    memcpy(member, &as, size);
}

static bool is_given(fsmbot_archive *archive, const void *value) {
    if (!value)
        fsmbot_archive_fail(archive, "an argument of the archive is NULL");
    return value;
}

void fsmbot_archive_flag(fsmbot_archive *archive, const char *name, bool *flag) {
    if (is_given(archive, flag))
        *flag = fsmbot_archive_integer(archive, name, *flag, 0, 1);
}

// A difference of two times must not overflow, and "never" is the largest.
void fsmbot_archive_time(fsmbot_archive *archive, const char *name, int64_t *time_ms) {
    if (!is_given(archive, time_ms))
        return;
    const int64_t stored =
        fsmbot_archive_integer(archive, name, *time_ms, INT64_MIN / 4, INT64_MAX);
    if (fsb_archive_check(archive, name, stored <= INT64_MAX / 2 || stored == INT64_MAX))
        *time_ms = stored;
}

void fsmbot_archive_number(fsmbot_archive *archive, const char *name, double *number) {
    fsb_archive_array(archive, name, FSB_FIELD_NUMBERS, number, 1);
}

static void keep_measures(fsmbot_archive *archive, const char *name, void *measures, size_t size) {
    double stored[3] = {0};
    FSB_ASSERT(size <= sizeof stored);
    if (!is_given(archive, measures))
        return;
    memcpy(stored, measures, size);
    fsb_archive_array(archive, name, FSB_FIELD_NUMBERS, stored, size / sizeof *stored);
    if (fsb_archive_check(archive, name,
                          fsb_is_sane_pose((fsmbot_pose){stored[0], stored[1], stored[2]})))
        memcpy(measures, stored, size);
}

void fsb_archive_measure(fsmbot_archive *archive, const char *name, double *number) {
    keep_measures(archive, name, number, sizeof *number);
}

void fsmbot_archive_point(fsmbot_archive *archive, const char *name, fsmbot_point *point) {
    keep_measures(archive, name, point, sizeof *point);
}

void fsmbot_archive_pose(fsmbot_archive *archive, const char *name, fsmbot_pose *pose) {
    keep_measures(archive, name, pose, sizeof *pose);
}

void fsmbot_archive_text(fsmbot_archive *archive, const char *name, char *text, size_t capacity) {
    if (!is_given(archive, text) ||
        !fsb_archive_check(archive, name, memchr(text, '\0', capacity) != NULL))
        return;
    const size_t length = transfer(archive, name, FSB_FIELD_BYTES, text,
                                   archive->is_restoring ? capacity - 1 : strlen(text));
    if (archive->is_restoring && length != SIZE_MAX)
        text[length] = '\0';
}

void fsmbot_archive_bytes(fsmbot_archive *archive, const char *name, void *bytes, size_t size) {
    fsb_archive_array(archive, name, FSB_FIELD_BYTES, bytes, size);
}

void fsmbot_archive_begin(fsmbot_archive *archive, const char *name) {
    transfer(archive, name, FSB_FIELD_GROUP, NULL, 0);
}

void fsmbot_archive_end(fsmbot_archive *archive) {
    if (archive && !archive->fault)
        archive->close_group(archive);
}

void fsb_archive_command(fsmbot_archive *archive, const char *name, fsmbot_command *command) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "drive", command->drive, FSMBOT_DRIVE_STOP, FSMBOT_DRIVE_WHEELS);
    fsb_archive_measure(archive, "heading", &command->heading);
    fsb_archive_measure(archive, "speed", &command->speed);
    fsb_archive_measure(archive, "left", &command->left);
    fsb_archive_measure(archive, "right", &command->right);
    fsb_archive_measure(archive, "headAngle", &command->head_angle);
    fsmbot_archive_end(archive);
}
