#include "record/hardware.h"

#include "base/assert.h"
#include "base/maths.h"

#include <stdio.h>

// What one word of an item holds: the call's status, or a member of its reading.
typedef enum word_type {
    UNUSED,
    STATUS,
    TIME,         // An int64_t.
    NUMBER,       // A double.
    NUMBER_IF_OK, // A double that is set only with FSMBOT_OK.
    UNSIGNED,     // A uint32_t.
    FLAG,         // A bool.
    SIZE          // A size_t.
} word_type;

typedef struct fsb_reading_layout {
    struct {
        word_type type;
        size_t offset;
    } words[FSB_ITEM_WORDS];
    size_t name_offset, name_size; // Of an array of characters that goes in the span, if any.
    // Clears the words that the run will not use, so that they take no room. It may be NULL.
    void (*simplify)(const void *reading, uint64_t *words);
} layout;

// The run does not use a pose that is not marked, except to refuse one that cannot be true.
static void drop_unused_pose(const void *reading, uint64_t *words) {
    const fsmbot_range_reading *echo = reading;
    if (!echo->has_pose && fsb_is_sane_pose(echo->pose))
        words[1] = words[2] = words[3] = 0;
}

// The pieces tell the count, unless the host gave a count and no points, which the run refuses.
static void drop_count(const void *reading, uint64_t *words) {
    if (((const fsmbot_scan *)reading)->points)
        words[3] = 0;
}

// clang-format off
// The index of each word is stored, so it never changes.
static const layout status_alone = {.words = {[0] = {STATUS, 0}}};
static const layout contacts = {.words = {[0] = {UNSIGNED, 0}, [1] = {STATUS, 0}}};
static const layout reflectance = {.words = {[0] = {NUMBER, 0}, [1] = {STATUS, 0}}};
static const layout signal_level = {.words = {[0] = {NUMBER_IF_OK, 0}, [1] = {STATUS, 0}}};

static const layout odometry = {
    .words = {[0] = {TIME,     offsetof(fsmbot_odometry, time_ms)},
              [1] = {NUMBER,   offsetof(fsmbot_odometry, pose.x)},
              [2] = {NUMBER,   offsetof(fsmbot_odometry, pose.y)},
              [3] = {NUMBER,   offsetof(fsmbot_odometry, pose.yaw)},
              [4] = {NUMBER,   offsetof(fsmbot_odometry, speed)},
              [5] = {NUMBER,   offsetof(fsmbot_odometry, left)},
              [6] = {NUMBER,   offsetof(fsmbot_odometry, right)},
              [7] = {UNSIGNED, offsetof(fsmbot_odometry, epoch)},
              [8] = {STATUS,   0}}};

// items.c expects the pose, if `has_pose` says that there is one, to be the odometry's.
static const layout range = {
    .words = {[0] = {TIME,     offsetof(fsmbot_range_reading, time_ms)},
              [1] = {NUMBER,   offsetof(fsmbot_range_reading, pose.x)},
              [2] = {NUMBER,   offsetof(fsmbot_range_reading, pose.y)},
              [3] = {NUMBER,   offsetof(fsmbot_range_reading, pose.yaw)},
              [4] = {NUMBER,   offsetof(fsmbot_range_reading, distance)},
              [5] = {UNSIGNED, offsetof(fsmbot_range_reading, sensor)},
              [6] = {NUMBER,   offsetof(fsmbot_range_reading, head_angle)},
              [7] = {FLAG,     offsetof(fsmbot_range_reading, has_pose)},
              [8] = {STATUS,   0}},
    .simplify = drop_unused_pose};

static const layout sighting = {
    .words = {[0] = {TIME,   offsetof(fsmbot_sighting, time_ms)},
              [1] = {NUMBER, offsetof(fsmbot_sighting, bearing)},
              [2] = {NUMBER, offsetof(fsmbot_sighting, distance)},
              [3] = {STATUS, 0}},
    .name_offset = offsetof(fsmbot_sighting, name),
    .name_size = FSMBOT_LABEL_SIZE};

static const layout scan = {
    .words = {[0] = {TIME,     offsetof(fsmbot_scan, time_ms)},
              [1] = {FLAG,     offsetof(fsmbot_scan, is_partial)},
              [2] = {UNSIGNED, offsetof(fsmbot_scan, scanner)},
              [3] = {SIZE,     offsetof(fsmbot_scan, count)},
              [4] = {STATUS,   0}},
    .simplify = drop_count};

// The table. A row begins with the callback, its bit in a set of callbacks, and the kind of its
// items. Both numbers are stored. items.h says which kinds are free.
#define CALLBACKS                                                                                  \
    COMMAND(poll,          0, 73, (void *host, int64_t now_ms), (host, now_ms))                    \
    COMMAND(drive_wheels,  1, 74, (void *host, double left, double right), (host, left, right))    \
    COMMAND(drive_heading, 2, 74, (void *host, double yaw, double speed), (host, yaw, speed))      \
    COMMAND(stop,          3, 75, (void *host), (host))                                            \
    COMMAND(aim_head,      4, 76, (void *host, double angle), (host, angle))                       \
    READER(read_pose,      5, FSB_ITEM_ODOMETRY, fsmbot_odometry, odometry)                        \
    READER(read_wheels,    6, FSB_ITEM_ODOMETRY, fsmbot_odometry, odometry)                        \
    READER(read_range,     7, FSB_ITEM_RANGE, fsmbot_range_reading, range)                         \
    READER(read_contacts,  8, 70, uint32_t, contacts)                                              \
    READER(read_label,     9, 71, fsmbot_sighting, sighting)                                       \
    READER(read_line,     10, 72, double, reflectance)                                             \
    SIGNAL(read_signal,   11, FSB_ITEM_SIGNAL, signal_level)                                       \
    EFFECT(cue,           12, FSB_ITEM_CUE, (void *host, const char *name), (host, name), name,    \
           "plays the cue")                                                                        \
    EFFECT(power_off,     13, 77, (void *host), (host), NULL, "cuts the power")                    \
    READER(read_scan,     14, FSB_ITEM_SCAN, fsmbot_scan, scan)

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses.
// Each style of row comes to ROW(callback, bit, parameters, arguments, name, reading, members...).
#define COMMAND(callback, bit, kind, parameters, arguments)                                        \
    ROW(callback, bit, parameters, arguments, NULL, NULL,                                          \
        kind, FSB_COMMAND_CALLBACK, &status_alone, NULL)
#define READER(callback, bit, kind, type, words)                                                   \
    ROW(callback, bit, (void *host, type *out), (host, out), NULL, out,                            \
        kind, FSB_READER_CALLBACK, &(words), NULL)
#define SIGNAL(callback, bit, kind, words)                                                         \
    ROW(callback, bit, (void *host, const char *name, double *out), (host, name, out), name, out,  \
        kind, FSB_SIGNAL_CALLBACK, &(words), NULL)
#define EFFECT(callback, bit, kind, parameters, arguments, name, effect)                           \
    ROW(callback, bit, parameters, arguments, name, NULL,                                          \
        kind, FSB_EFFECT_CALLBACK, &status_alone, effect)
// NOLINTEND(bugprone-macro-parentheses)

#define ROW(callback, bit, parameters, arguments, name, reading, ...) [bit] = {__VA_ARGS__},
static const fsb_callback callbacks[] = {CALLBACKS};
#undef ROW

_Static_assert(sizeof(fsmbot_hal) ==
                   offsetof(fsmbot_hal, poll) + FSB_COUNT(callbacks) * sizeof(void (*)(void)),
               "each callback of fsmbot_hal needs a row in the table");

#define ROW(callback, bit, parameters, arguments, name, reading, ...)                              \
    static fsmbot_status hook_##callback parameters {                                              \
        const fsb_hardware_hooks *hooks = host;                                                    \
        fsb_hardware_call call = {&callbacks[bit], name, reading, FSMBOT_OK};                      \
        host = hooks->real_host;                                                                   \
        if (hooks->real.callback)                                                                  \
            call.status = hooks->real.callback arguments;                                          \
        hooks->after_call(hooks->data, &call);                                                     \
        return call.status;                                                                        \
    }
CALLBACKS
#undef ROW

uint32_t fsb_callbacks_of(const fsmbot_hal *hal) {
    uint32_t set = 0;
#define ROW(callback, bit, ...) set |= (uint32_t)(hal->callback != NULL) << (bit);
    CALLBACKS
#undef ROW
    return set;
}

fsmbot_hal fsb_hooked_hal(uint32_t set) {
#define ROW(callback, bit, ...) .callback = set >> (bit) & 1 ? hook_##callback : NULL,
    return (fsmbot_hal){.size = sizeof(fsmbot_hal), CALLBACKS};
#undef ROW
}
// clang-format on

const fsb_callback *fsb_callback_at(size_t index) {
    return index < FSB_COUNT(callbacks) ? &callbacks[index] : NULL;
}

const fsb_callback *fsb_callback_of(uint32_t kind) {
    for (size_t i = 0; i < FSB_COUNT(callbacks); i++)
        if (callbacks[i].kind == kind)
            return &callbacks[i];
    return NULL;
}

static void *member_at(const fsb_hardware_call *call, size_t offset) {
    return call->reading ? (char *)call->reading + offset : NULL;
}

static uint64_t word_of(const fsb_hardware_call *call, int index, int64_t now_ms) {
    const layout *words = call->callback->layout;
    const void *member = member_at(call, words->words[index].offset);
    switch (words->words[index].type) {
    case STATUS: return (uint64_t)call->status;
    case TIME: return (uint64_t)now_ms - (uint64_t) * (const int64_t *)member;
    case NUMBER: return fsb_bits_of(*(const double *)member);
    case NUMBER_IF_OK: return call->status == FSMBOT_OK ? fsb_bits_of(*(const double *)member) : 0;
    case UNSIGNED: return *(const uint32_t *)member;
    case FLAG: return *(const bool *)member;
    case SIZE: return *(const size_t *)member;
    default: return 0;
    }
}

static void take_word(const fsb_hardware_call *call, int index, uint64_t word, int64_t now_ms) {
    const layout *words = call->callback->layout;
    void *member = member_at(call, words->words[index].offset);
    switch (words->words[index].type) {
    case TIME: *(int64_t *)member = (int64_t)((uint64_t)now_ms - word); break;
    case NUMBER: *(double *)member = fsb_number_of(word); break;
    case NUMBER_IF_OK:
        if (call->status == FSMBOT_OK)
            *(double *)member = fsb_number_of(word);
        break;
    case UNSIGNED: *(uint32_t *)member = (uint32_t)word; break;
    case FLAG: *(bool *)member = word != 0; break;
    case SIZE: *(size_t *)member = (size_t)word; break;
    default: break;
    }
}

// Gives `item` the kind that stands for a signal. Returns the name if it is new to that kind.
static const char *choose_signal_kind(fsb_item_memory *memory, const char *name, fsb_item *item) {
    const uint32_t count = FSB_COUNT(memory->signals);
    for (uint32_t i = 0; i < count; i++)
        if (strncmp(memory->signals[i], name, FSB_SIGNAL_NAME_SIZE - 1) == 0) {
            item->kind += i;
            return NULL;
        }
    const uint32_t oldest = memory->signal_count++ % count;
    snprintf(memory->signals[oldest], FSB_SIGNAL_NAME_SIZE, "%s", name);
    item->kind += oldest;
    return memory->signals[oldest];
}

void fsb_pack_call(fsb_byte_writer *out, fsb_item_memory *memory, const fsb_hardware_call *call,
                   int64_t now_ms) {
    const fsb_callback *callback = call->callback;
    const layout *words = callback->layout;
    if ((callback->style == FSB_COMMAND_CALLBACK && call->status == FSMBOT_OK) ||
        (callback->style == FSB_READER_CALLBACK && call->status == FSMBOT_PENDING))
        return;
    fsb_item item = {.kind = callback->kind};
    for (int i = 0; i < FSB_ITEM_WORDS; i++)
        item.words[i] = word_of(call, i, now_ms);
    if (words->simplify)
        words->simplify(call->reading, item.words);
    const char *text = call->name;
    // The host may have left out the terminator.
    char name[FSMBOT_LABEL_SIZE + 1];
    FSB_ASSERT(words->name_size < sizeof name);
    if (words->name_size > 0) {
        memcpy(name, member_at(call, words->name_offset), words->name_size);
        name[words->name_size] = '\0';
        text = name[0] ? name : NULL;
    }
    if (callback->style == FSB_SIGNAL_CALLBACK)
        text = choose_signal_kind(memory, call->name, &item);
    fsb_pack_text_item(out, memory, &item, text);
}

void fsb_answer_call(fsb_hardware_call *call, const fsb_item *item, int64_t now_ms) {
    const layout *words = call->callback->layout;
    FSB_ASSERT(call->callback->kind ==
               (item->kind < FSB_ITEM_SIGNAL ? item->kind : FSB_ITEM_SIGNAL));
    for (int i = 0; i < FSB_ITEM_WORDS; i++)
        if (words->words[i].type == STATUS)
            call->status = (fsmbot_status)item->words[i];
    for (int i = 0; i < FSB_ITEM_WORDS; i++)
        take_word(call, i, item->words[i], now_ms);
    if (words->name_size > 0) {
        const char *text = fsb_item_text(item);
        char *name = memset(member_at(call, words->name_offset), 0, words->name_size);
        memcpy(name, text, strnlen(text, words->name_size));
    }
}
