#include "base/fields.h"

#include "base/assert.h"
#include "base/format.h"

#include <string.h>

#define FSB_STRUCT fsmbot_point
static const fsb_field point_rows[] = {
    FSB_REAL_ROW(x, "x", "m", -FSB_SANE, FSB_SANE, 0, "The point lies this far along the x axis."),
    FSB_REAL_ROW(y, "y", "m", -FSB_SANE, FSB_SANE, 0, "The point lies this far along the y axis."),
};
const fsb_field_table fsb_point_fields = FSB_TABLE(point_rows, "a point", NULL);
#undef FSB_STRUCT

#define FSB_STRUCT fsmbot_pose
static const fsb_field pose_rows[] = {
    FSB_REAL_ROW(x, "x", "m", -FSB_SANE, FSB_SANE, 0, "The pose lies this far along the x axis."),
    FSB_REAL_ROW(y, "y", "m", -FSB_SANE, FSB_SANE, 0, "The pose lies this far along the y axis."),
    FSB_REAL_ROW(yaw, "yaw", "rad", -FSB_SANE, FSB_SANE, 0,
                 "The pose faces this way, counter-clockwise from the x axis."),
};
const fsb_field_table fsb_pose_fields = FSB_TABLE(pose_rows, "a pose", NULL);
#undef FSB_STRUCT

uint64_t fsb_get_bits(const fsb_field *field, const void *owner) {
    FSB_ASSERT(fsb_is_scalar(field));
    const void *member = fsb_member(field, owner);
    uint32_t narrow;
    uint64_t wide;
    if (field->type == FSB_TYPE_FLAG)
        return *(const bool *)member;
    if (field->size == sizeof narrow) {
        memcpy(&narrow, member, sizeof narrow);
        return field->type == FSB_TYPE_SIGNED ? (uint64_t)(int32_t)narrow : narrow;
    }
    memcpy(&wide, member, sizeof wide);
    return wide;
}

void fsb_set_bits(const fsb_field *field, void *owner, uint64_t bits) {
    FSB_ASSERT(fsb_is_scalar(field));
    void *member = fsb_member(field, owner);
    const uint32_t narrow = (uint32_t)bits;
    if (field->type == FSB_TYPE_FLAG)
        *(bool *)member = bits != 0;
    else
        memcpy(member, field->size == sizeof narrow ? (const void *)&narrow : &bits, field->size);
}

size_t fsb_list_count(const fsb_field *field, const void *owner) {
    FSB_ASSERT(field->type == FSB_TYPE_LIST);
    return *(const size_t *)(const void *)((const char *)owner + field->as.inner.count_offset);
}

void *fsb_list_items(const fsb_field *field, const void *owner) {
    void *items;
    memcpy(&items, fsb_member(field, owner), sizeof items);
    return items;
}

void *fsb_list_item(const fsb_field *field, const void *owner, size_t index) {
    FSB_ASSERT(index < fsb_list_count(field, owner));
    return (char *)fsb_list_items(field, owner) + index * field->as.inner.table->size;
}

void fsb_set_list(const fsb_field *field, void *owner, const void *items, size_t count) {
    FSB_ASSERT(field->type == FSB_TYPE_LIST);
    memcpy(fsb_member(field, owner), &items, sizeof items);
    memcpy((char *)owner + field->as.inner.count_offset, &count, sizeof count);
}

// The way from the host's struct to one of its members, from the member outwards.
typedef struct member_path {
    const struct member_path *outer;
    const fsb_field *field;
    size_t index; // Of an item of a list; otherwise NO_INDEX.
} member_path;

#define NO_INDEX SIZE_MAX

// One call of fsb_complete_fields() or fsb_complete_with_lists(). It keeps the first failure.
typedef struct completion {
    const char *title;
    const fsmbot_env *env;
    fsmbot_diagnostic *error;
    fsmbot_status status;
} completion;

enum { MAX_DETAIL = 160 };

#ifdef FSB_CORE_ONLY
static void describe(char detail[MAX_DETAIL], const member_path *path, const void *owner) {
    (void)owner;
    while (path && path->outer)
        path = path->outer;
    if (path)
        fsb_format(detail, MAX_DETAIL, "the member at offset %u", (unsigned)path->field->offset);
}
#else
static FSB_PRINTF(2, 3) void append(char detail[MAX_DETAIL], const char *format, ...) {
    const size_t used = strlen(detail);
    va_list arguments;
    va_start(arguments, format);
    fsb_format_list(detail + used, MAX_DETAIL - used, format, arguments);
    va_end(arguments);
}

static void append_path(char detail[MAX_DETAIL], const member_path *path) {
    if (path->outer)
        append_path(detail, path->outer);
    append(detail, "%s%s", path->outer ? "." : "", path->field->member);
    if (path->index != NO_INDEX)
        append(detail, "[%zu]", path->index);
}

// Names the member, and with `owner` also says what its row allows.
static void describe(char detail[MAX_DETAIL], const member_path *path, const void *owner) {
    if (path)
        append_path(detail, path);
    if (!path || !owner)
        return;
    const fsb_field *field = path->field;
    if (field->type == FSB_TYPE_REAL)
        append(detail, " is %g, and must be %s %g to %g", *(double *)fsb_member(field, owner),
               field->as.real.min == FSB_ABOVE_ZERO ? "from above" : "from",
               field->as.real.min == FSB_ABOVE_ZERO ? 0 : field->as.real.min, field->as.real.max);
    else if (fsb_is_scalar(field))
        append(detail, " is %lld, and must be from %lld to %llu",
               (long long)fsb_get_bits(field, owner), (long long)field->as.whole.min,
               (unsigned long long)field->as.whole.max);
    else if (field->type == FSB_TYPE_CHARS)
        append(detail, " has no terminator");
    else if (fsb_list_items(field, owner))
        append(detail, " has more than %zu items", field->as.inner.max_count);
    else
        append(detail, " is NULL, and its count is not 0");
}
#endif

// Either `owner` has a member that is out of range, or `fault` says what is wrong.
static FSB_COLD void refuse(completion *c, const member_path *path, const void *owner,
                            const char *fault) {
    char detail[MAX_DETAIL] = "";
    describe(detail, path, owner);
    c->status =
        fsb_set_error(c->error, FSMBOT_E_ARGUMENT, "a setting of %s is out of range: %s%s%s",
                      c->title, detail, path && *fault ? " " : "", fault);
}

// Returns whether the member is in range.
static bool complete_member(const fsb_field *field, void *owner) {
    switch (field->type) {
    case FSB_TYPE_REAL: {
        double *number = fsb_member(field, owner);
        if (*number == 0 && field->as.real.fallback != 0)
            *number = field->as.real.fallback;
        return *number >= field->as.real.min && *number <= field->as.real.max;
    }
    case FSB_TYPE_SIGNED:
    case FSB_TYPE_UNSIGNED:
        if (fsb_get_bits(field, owner) == 0)
            fsb_set_bits(field, owner, field->as.whole.fallback);
        // Since the subtractions wrap, this holds for signed and unsigned members alike.
        return fsb_get_bits(field, owner) - field->as.whole.min <=
               field->as.whole.max - field->as.whole.min;
    case FSB_TYPE_CHARS: return memchr(fsb_member(field, owner), '\0', field->size);
    case FSB_TYPE_LIST:
        return fsb_list_count(field, owner) <= field->as.inner.max_count &&
               (fsb_list_count(field, owner) == 0 || fsb_list_items(field, owner));
    default: return true;
    }
}

static void complete(completion *c, const fsb_field_table *table, void *owner,
                     const member_path *outer) {
    FSB_EACH_FIELD(field, table) {
        const member_path path = {outer, field, NO_INDEX};
        if (field->type == FSB_TYPE_STRUCT)
            complete(c, field->as.inner.table, fsb_member(field, owner), &path);
        else if (!complete_member(field, owner))
            refuse(c, &path, owner, "");
        if (c->status != FSMBOT_OK)
            return;
    }
    const char *fault = table->finish ? table->finish(owner) : NULL;
    if (fault)
        refuse(c, outer, NULL, fault);
}

fsmbot_status fsb_complete_fields(const fsb_field_table *table, void *owner,
                                  fsmbot_diagnostic *error) {
    completion c = {table->title, NULL, error, FSMBOT_OK};
    complete(&c, table, owner, NULL);
    return c.status;
}

// After a failure it goes on, and empties each list, so that none is left pointing to the host's.
static void copy_lists(completion *c, const fsb_field_table *table, void *owner,
                       const member_path *outer) {
    FSB_EACH_FIELD(field, table) {
        member_path path = {outer, field, NO_INDEX};
        if (field->type == FSB_TYPE_STRUCT)
            copy_lists(c, field->as.inner.table, fsb_member(field, owner), &path);
        if (field->type != FSB_TYPE_LIST || !field->as.inner.table)
            continue;
        const fsb_field_table *item_table = field->as.inner.table;
        size_t count = c->status == FSMBOT_OK ? fsb_list_count(field, owner) : 0;
        void *copy = count > 0 ? fsb_reserve(c->env, count, item_table->size) : NULL;
        if (copy)
            memcpy(copy, fsb_list_items(field, owner), count * item_table->size);
        else if (count > 0)
            c->status = fsb_set_error(c->error, FSMBOT_E_MEMORY, "out of memory for %s", c->title);
        count = copy ? count : 0;
        fsb_set_list(field, owner, copy, count);
        for (path.index = 0; path.index < count; path.index++) {
            if (c->status == FSMBOT_OK)
                complete(c, item_table, fsb_list_item(field, owner, path.index), &path);
            copy_lists(c, item_table, fsb_list_item(field, owner, path.index), &path);
        }
    }
}

fsmbot_status fsb_complete_with_lists(const fsb_field_table *table, void *owner,
                                      const fsmbot_env *env, fsmbot_diagnostic *error) {
    completion c = {table->title, env, error, fsb_complete_fields(table, owner, error)};
    copy_lists(&c, table, owner, NULL);
    if (c.status != FSMBOT_OK)
        fsb_release_lists(table, owner, env);
    return c.status;
}

void fsb_release_lists(const fsb_field_table *table, void *owner, const fsmbot_env *env) {
    FSB_EACH_FIELD(field, table) {
        if (field->type == FSB_TYPE_STRUCT)
            fsb_release_lists(field->as.inner.table, fsb_member(field, owner), env);
        if (field->type != FSB_TYPE_LIST || !field->as.inner.table)
            continue;
        for (size_t i = 0; i < fsb_list_count(field, owner); i++)
            fsb_release_lists(field->as.inner.table, fsb_list_item(field, owner, i), env);
        fsb_release(env, fsb_list_items(field, owner));
        fsb_set_list(field, owner, NULL, 0);
    }
}
