/** @file
 *  The variables that programs, actions and the host share.
 */
#ifndef FSMBOT_STORE_H
#define FSMBOT_STORE_H

#include <fsmbot/archive.h>

FSMBOT_BEGIN_DECLS

enum {
    FSMBOT_UNSET = 0, /**< No value. As the type of a port: any value. */
    FSMBOT_NUMBER = 1,
    FSMBOT_BOOL = 2,
    FSMBOT_TEXT = 3,
    FSMBOT_POINT = 4,
    FSMBOT_PATH = 5,
    /** A point with a heading. A port of this type may also hold a point, which is a pose with no
     *  heading, or text that names a place. A port for a point takes a pose's position. */
    FSMBOT_POSE = 6,
    /** A path with a heading at some of its points. A port of this type may also hold a plain
     *  path, and a port for a path takes the points. */
    FSMBOT_POSES = 7,
    FSMBOT_FIRST_HOST_TYPE = 32, /**< From here to the last, the `id` of an fsmbot_type. */
    FSMBOT_LAST_HOST_TYPE = 255
};

/** A type of the host's own, such as a grasp or a handle to a task. A value of it is an array of
 *  items, which the store copies and moves as bytes, aligned to 8. The struct must outlive the
 *  behaviour, and an action's `types` makes it known. */
typedef struct fsmbot_type {
    size_t size;
    int32_t id; /**< Two types of one behaviour cannot share it. */
    const char *name;
    size_t item_size;
    /** Optional: reads one item from a file's text into zeroed bytes. Not with `retain`. */
    bool (*parse)(void *data, const char *text, void *item);
    /** Optional: writes one item as text, cut to fit. */
    void (*format)(void *data, const void *item, char *text, size_t capacity);
    /** Both or neither: the store has made a copy of an item, and has dropped one. */
    void (*retain)(void *data, const void *item);
    void (*release)(void *data, const void *item);
    /** Saves one item, or restores one into zeroed bytes, as a copy that will be released.
     *  Without it a snapshot holds the bytes, and refuses a type that has `retain`. */
    void (*persist)(void *data, void *item, fsmbot_archive *archive);
    void *data; /**< For those hooks. */
} fsmbot_type;

/** A view of a value. Text, paths, poses and bytes read from a store last until its next write. */
typedef struct fsmbot_value {
    int32_t type;
    uint32_t count; /**< The points of a path, the poses, or the bytes of a host's value. */
    union {
        double number;
        bool flag;
        const char *text;
        fsmbot_point point;
        const fsmbot_point *path; /**< Also the positions of FSMBOT_POSES. */
        const fsmbot_pose *pose;
        const void *bytes;
    } as;
} fsmbot_value;

/** Belongs to the RPN evaluator, state machine, tree or run that gave it out. */
typedef struct fsmbot_store fsmbot_store;

/** The value of @p name, of type FSMBOT_UNSET if there is none. */
FSMBOT_API fsmbot_value fsmbot_store_get(const fsmbot_store *store, const char *name);

/** Copies @p value into the store's fixed heap; an unset value removes the variable.
 *  @retval FSMBOT_E_LIMIT there is no room, and the variable is as it was. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_store_set(fsmbot_store *store, const char *name,
                                                           fsmbot_value value);

/** Sets a tree's entry from @p text, read as the type of the ports that use it. @p subtree is
 *  NULL for the root; else each SubTree with that name or ID is set.
 *  @retval FSMBOT_NOT_FOUND the behaviour has no such subtree, or never names the entry there.
 *  @retval FSMBOT_E_INPUT the text is not of that type, and nothing has changed. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_store_parse(fsmbot_store *store,
                                                             const char *subtree, const char *key,
                                                             const char *text,
                                                             fsmbot_diagnostic *error);

/** The host's type @p id, or NULL if the behaviour has none. */
FSMBOT_API const fsmbot_type *fsmbot_store_type(const fsmbot_store *store, int32_t id);

/** Walks the variables that hold a value. Start with `*cursor` 0; false marks the end. */
FSMBOT_API bool fsmbot_store_next(const fsmbot_store *store, size_t *cursor, const char **name,
                                  fsmbot_value *value);

/** The pose at @p index of a path or of poses, or that of a point or a pose, whose index is 0.
 *  Its `yaw` is NaN if it has no heading, and all of it is NaN if there is no such pose. */
FSMBOT_API fsmbot_pose fsmbot_value_pose(fsmbot_value value, uint32_t index);

/** No value. */
static inline fsmbot_value fsmbot_unset(void) {
    fsmbot_value value = {FSMBOT_UNSET, 0, {0}};
    return value;
}

/** A number as a value. */
static inline fsmbot_value fsmbot_number(double number) {
    fsmbot_value value = {FSMBOT_NUMBER, 0, {number}};
    return value;
}

/** A flag as a value. */
static inline fsmbot_value fsmbot_bool(bool flag) {
    fsmbot_value value = {FSMBOT_BOOL, 0, {0}};
    value.as.flag = flag;
    return value;
}

/** A view of UTF-8 text, which is not copied. */
static inline fsmbot_value fsmbot_text(const char *text) {
    fsmbot_value value = {FSMBOT_TEXT, 0, {0}};
    value.as.text = text;
    return value;
}

/** A point as a value. */
static inline fsmbot_value fsmbot_point_value(fsmbot_point point) {
    fsmbot_value value = {FSMBOT_POINT, 0, {0}};
    value.as.point = point;
    return value;
}

/** A view of points, which are not copied. */
static inline fsmbot_value fsmbot_path(const fsmbot_point *points, uint32_t count) {
    fsmbot_value value = {FSMBOT_PATH, count, {0}};
    value.as.path = points;
    return value;
}

/** A view of a pose, which is not copied. */
static inline fsmbot_value fsmbot_pose_value(const fsmbot_pose *pose) {
    fsmbot_value value = {FSMBOT_POSE, 1, {0}};
    value.as.pose = pose;
    return value;
}

/** A view of @p count poses, which are not copied. @p numbers has the x and y of each, and after
 *  all of those the heading of each, which is NaN where any will do. */
static inline fsmbot_value fsmbot_poses(const double *numbers, uint32_t count) {
    fsmbot_value value = {FSMBOT_POSES, count, {0}};
    value.as.bytes = numbers;
    return value;
}

/** @p size is that of a whole number of items. */
static inline fsmbot_value fsmbot_host_value(int32_t type, const void *bytes, size_t size) {
    fsmbot_value value = {type, (uint32_t)size, {0}};
    value.as.bytes = bytes;
    return value;
}

FSMBOT_END_DECLS
#endif
