// Tables that describe the members of a struct of settings.
//
// A row states all that is known of one member: its range and default, the name under which a
// recording stores it, the keys that give it in files, and what it means. The constructors, the
// loaders, the recorder, the code generator, the JSON schemas and doc/reference/settings.md all
// work from the rows, so none of them has a list of its own.
//
// Every member but `size` has exactly one row, and a list's row also covers its count. A test holds
// the tables to that. A host's zero selects the default, so a default of 0 means that zero is taken
// as it is, and a member whose range excludes zero and that has no default is required. The core
// has no use for names, keys and descriptions, and the row macros leave them out of it.
#ifndef FSB_FIELDS_H
#define FSB_FIELDS_H

#include "base/memory.h"
#include "base/report.h"

typedef struct fsb_field_table fsb_field_table;

// How a file spells a value.
typedef enum fsb_key_form {
    FSB_AS_MEMBER, // With the member's own type and unit.
    FSB_AS_DEGREES,
    FSB_AS_FULL_ANGLE, // In degrees, where the member is half of that angle.
    FSB_AS_NEGATIVE,
    FSB_AS_PPS,      // The pulses a second of a Wheelly's wheel, for a speed.
    FSB_AS_TURN_PPS, // The same, for the rate at which it turns on the spot.
    FSB_AS_DURATION, // With a unit, such as 1.5s.
    FSB_AS_SEED,
    FSB_AS_PAIR, // A list of two numbers, for this double and the next.
    FSB_AS_OPTIONAL_TEXT,
    FSB_AS_ANYTHING, // Any value is accepted, and none is read.
    FSB_BY_HAND      // The loader has code for it, and scripts/schemas gives its shape.
} fsb_key_form;

typedef struct fsb_file_key {
    // The set of keys that it belongs to, such as "modeller"; doc/reference/settings.md has them
    // all. The keys of a list's items are in the group that has the name of the list's key.
    const char *group;
    const char *name;
    double min, max; // In the file's unit. If both are 0, the member's range applies.
    fsb_key_form form;
    uint64_t bit;           // If not 0, the key is true or false, and sets this bit of the member.
    double preset;          // If not 0, the loader's own default, in the file's unit.
    const char *aliases[3]; // Its names in other releases of Wheelly. `name` prevails.
    bool is_required;
    bool may_differ; // Otherwise all keys of one member that a file gives must agree.
    const char *about, *default_text; // Each replaces the row's, unless it is NULL.
} fsb_file_key;

typedef enum fsb_member_type {
    FSB_TYPE_REAL,
    FSB_TYPE_SIGNED,
    FSB_TYPE_UNSIGNED,
    FSB_TYPE_FLAG,
    FSB_TYPE_CHARS, // An array that holds text and its terminator.
    FSB_TYPE_TEXT,  // A pointer to text.
    FSB_TYPE_POINTER,
    FSB_TYPE_STRUCT,
    FSB_TYPE_LIST
} fsb_member_type;

typedef struct fsb_field {
    uint16_t offset;
    uint8_t size, type;
    union {
        struct {
            double min, max, fallback;
        } real;
        struct {
            uint64_t min, max, fallback; // Those of a signed member are in two's complement.
        } whole;
        struct {
            const fsb_field_table *table; // NULL for a list that its owner checks and copies.
            size_t count_offset, max_count;
        } inner;
    } as;
#ifndef FSB_CORE_ONLY
    const char *member, *count_member;
    const char *stored; // Its name in recordings, which may never change. NULL if it has none.
    const char *unit;
    const char *default_text; // For a default that is not a constant, or not a plain number.
    const char *about;
    const fsb_file_key *keys; // NULL, or ended by a key without a name.
#endif
} fsb_field;

struct fsb_field_table {
    const fsb_field *fields;
    size_t count, size;
    const char *title; // For messages, such as "the robot".
    // Runs once each member is in range. It fills in the defaults that depend on other members,
    // and returns what is wrong with the members taken together, or NULL. It may be NULL.
    const char *(*finish)(void *owner);
#ifndef FSB_CORE_ONLY
    const char *type_name;
#endif
};

// The ends of a range. The first is the limit of fsb_is_sane().
#define FSB_SANE 1e9
#define FSB_ABOVE_ZERO 0x1p-1074
// No whole number in a file is larger, unless it is a seed.
#define FSB_MAX_FILE_WHOLE 1e13

// The macros that write a table, for the struct that FSB_STRUCT is defined as. A row ends with its
// description, which FSB_KEYS() and `.default_text = "..."` may follow.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#ifdef FSB_CORE_ONLY
#define FSB_HOSTED(...)
#else
#define FSB_HOSTED(...) __VA_ARGS__
#endif
#define FSB_MEMBER_OF(name) (((FSB_STRUCT *)0)->name)
#define FSB_ROW(name, ...) \
    .offset = offsetof(FSB_STRUCT, name), .size = (uint8_t)sizeof FSB_MEMBER_OF(name), \
    FSB_HOSTED(.member = #name, __VA_ARGS__)

#define FSB_REAL_ROW(name, stored_name, unit_name, min, max, fallback, ...) \
    {.type = _Generic(FSB_MEMBER_OF(name), double: FSB_TYPE_REAL), \
     .as.real = {min, max, fallback}, \
     FSB_ROW(name, .stored = stored_name, .unit = unit_name, .about = __VA_ARGS__)}
#define FSB_WHOLE_ROW(name, stored_name, unit_name, min, max, fallback, ...) \
    {.type = _Generic(FSB_MEMBER_OF(name), \
         int: FSB_TYPE_SIGNED, long: FSB_TYPE_SIGNED, long long: FSB_TYPE_SIGNED, \
         unsigned: FSB_TYPE_UNSIGNED, unsigned long: FSB_TYPE_UNSIGNED, \
         unsigned long long: FSB_TYPE_UNSIGNED), \
     .as.whole = {(uint64_t)(min), (uint64_t)(max), (uint64_t)(fallback)}, \
     FSB_ROW(name, .stored = stored_name, .unit = unit_name, .about = __VA_ARGS__)}
#define FSB_FLAG_ROW(name, stored_name, ...) \
    {.type = _Generic(FSB_MEMBER_OF(name), bool: FSB_TYPE_FLAG), \
     FSB_ROW(name, .stored = stored_name, .about = __VA_ARGS__)}
// Text, or any other pointer. It is not recorded.
#define FSB_POINTER_ROW(name, ...) \
    {.type = _Generic(FSB_MEMBER_OF(name), \
         char *: FSB_TYPE_CHARS, const char *: FSB_TYPE_TEXT, default: FSB_TYPE_POINTER), \
     FSB_ROW(name, .about = __VA_ARGS__)}
#define FSB_STRUCT_ROW(name, stored_name, inner_table, ...) \
    {.type = FSB_TYPE_STRUCT, .as.inner.table = inner_table, \
     FSB_ROW(name, .stored = stored_name, .about = __VA_ARGS__)}
#define FSB_LIST_ROW(name, count, stored_name, item_table, max_count, ...) \
    {.type = _Generic(FSB_MEMBER_OF(count), size_t: FSB_TYPE_LIST), \
     .as.inner = {item_table, offsetof(FSB_STRUCT, count), max_count}, \
     FSB_ROW(name, .count_member = #count, .stored = stored_name, .about = __VA_ARGS__)}

#define FSB_KEYS(...) .keys = (const fsb_file_key[]){__VA_ARGS__, {0}}
// The group and the name, then the range if the file has its own, then any others by name.
#define FSB_KEY(...) {.group = __VA_ARGS__}

#define FSB_QUOTE(text) #text
#define FSB_NAME_OF(type) FSB_QUOTE(type)
#define FSB_TABLE(rows, its_title, its_finish) \
    {.fields = rows, .count = FSB_COUNT(rows), .size = sizeof(FSB_STRUCT), .title = its_title, \
     .finish = its_finish, FSB_HOSTED(.type_name = FSB_NAME_OF(FSB_STRUCT))}

#define FSB_EACH_FIELD(field, table) \
    for (const fsb_field *field = (table)->fields; field < (table)->fields + (table)->count; \
         field++)
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)
// clang-format on

extern const fsb_field_table fsb_point_fields, fsb_pose_fields;

// Puts the defaults in place of zeros, and checks the ranges. It does not look into lists.
fsmbot_status fsb_complete_fields(const fsb_field_table *table, void *owner,
                                  fsmbot_diagnostic *error);

// The same, and then replaces each list that has a table by a completed copy, which
// fsb_release_lists() frees. After a failure those lists are empty.
fsmbot_status fsb_complete_with_lists(const fsb_field_table *table, void *owner,
                                      const fsmbot_env *env, fsmbot_diagnostic *error);
void fsb_release_lists(const fsb_field_table *table, void *owner, const fsmbot_env *env);

static inline void *fsb_member(const fsb_field *field, const void *owner) {
    return (char *)owner + field->offset;
}

static inline bool fsb_is_scalar(const fsb_field *field) {
    return field->type <= FSB_TYPE_FLAG;
}

// A scalar member as 64 bits: a double's own, or an integer's in two's complement.
uint64_t fsb_get_bits(const fsb_field *field, const void *owner);
void fsb_set_bits(const fsb_field *field, void *owner, uint64_t bits);

size_t fsb_list_count(const fsb_field *field, const void *owner);
void *fsb_list_item(const fsb_field *field, const void *owner, size_t index);
void *fsb_list_items(const fsb_field *field, const void *owner);
void fsb_set_list(const fsb_field *field, void *owner, const void *items, size_t count);

#endif
