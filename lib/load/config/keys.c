#include "load/config/keys.h"

#include "actions/wheelly/wheelly.h"
#include "base/assert.h"
#include "base/number.h"

#include <string.h>

void *fsb_keep_block(fsb_blocks *blocks, fsb_reporter *reporter, void *block) {
    void **slot = block ? FSB_PUSH(&reporter->env, *blocks) : NULL;
    if (slot)
        *slot = block;
    else
        fsb_release(&reporter->env, block);
    return fsb_check_alloc(reporter, slot ? block : NULL);
}

const char *fsb_keep_text(fsb_blocks *blocks, fsb_reporter *reporter, const char *text) {
    return fsb_keep_block(blocks, reporter, fsb_copy_text(&reporter->env, text, strlen(text)));
}

void fsb_release_blocks(fsb_blocks *blocks, const fsmbot_env *env) {
    for (uint32_t i = 0; i < blocks->count; i++)
        fsb_release(env, blocks->items[i]);
    fsb_release(env, (void *)blocks->items);
}

const fsb_doc_node *fsb_take_nonempty_text(fsb_section *section, const char *key) {
    const fsb_doc_node *node = fsb_take_text(section, key);
    if (node && !node->text[0])
        FSB_ERROR(section->reporter, node->location, "bad-value", "'%s' is empty", key);
    return node && node->text[0] ? node : NULL;
}

static bool is_empty(const fsb_doc_node *node) {
    return node->kind == FSB_SCALAR ? fsb_is_null(node) : node->count == 0;
}

const fsb_doc_node *fsb_take_given(fsb_section *section, const char *key) {
    const fsb_doc_node *node = fsb_take(section, key);
    if (!node || !is_empty(node))
        return node;
    FSB_ERROR(section->reporter, node->location, "bad-value", "'%s' is empty", key);
    return NULL;
}

static bool parse_duration(const char *text, double *ms) {
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"ms", 1}, {"s", 1e3}, {"min", 6e4}, {"h", 3.6e6}, {"d", 8.64e7}};
    char digits[FSB_NUMBER_TEXT_SIZE] = "";
    const size_t length = strspn(text, ".0123456789");
    if (length >= sizeof digits || !fsb_parse_decimal(memcpy(digits, text, length), ms))
        return false;
    const char *unit = text + length + strspn(text + length, " ");
    for (size_t i = 0; i < FSB_COUNT(units); i++)
        if (strcmp(unit, units[i].name) == 0) {
            *ms = floor(*ms * units[i].ms + 0.5);
            return true;
        }
    return *ms == 0 && !unit[0];
}

bool fsb_take_duration(fsb_section *section, const char *key, int64_t min_ms, int64_t *out) {
    const fsb_doc_node *node = fsb_take_given(section, key);
    double ms;
    if (!fsb_is_kind(section->reporter, node, FSB_SCALAR, key))
        return false;
    if (!parse_duration(node->text, &ms)) {
        FSB_ERROR(
            section->reporter, node->location, "bad-value",
            "'%s' must be a time with a unit, such as 200ms, 1.5s, 5min, 2h or 7d, not '%.60s'",
            key, node->text);
        return false;
    }
    if (ms < (double)min_ms || ms > FSB_MAX_FILE_WHOLE) {
        FSB_ERROR(section->reporter, node->location, "out-of-range", "'%s' is too %s", key,
                  ms > FSB_MAX_FILE_WHOLE ? "long" : "short");
        return false;
    }
    *out = (int64_t)ms;
    return true;
}

double fsb_from_file_unit(fsb_key_form form, double number) {
    switch (form) {
    case FSB_AS_DEGREES: return number * FSB_DEGREE;
    case FSB_AS_FULL_ANGLE: return number * FSB_DEGREE / 2;
    case FSB_AS_NEGATIVE: return -number;
    case FSB_AS_PPS: return number * FSB_PULSE;
    case FSB_AS_TURN_PPS: return 2 * number * FSB_PULSE / FSB_WHEELLY_TRACK;
    default: return number;
    }
}

void fsb_key_range(const fsb_field *field, const fsb_file_key *key, double *min, double *max) {
    *min = key->min;
    *max = key->max;
    if (*min != 0 || *max != 0)
        return;
    FSB_ASSERT(fsb_from_file_unit(key->form, 1) == 1);
    if (field->type == FSB_TYPE_REAL) {
        *min = field->as.real.min == FSB_ABOVE_ZERO ? 0 : fsb_max(field->as.real.min, -FSB_SANE);
        *max = fsb_min(field->as.real.max, FSB_SANE);
    } else {
        const bool is_signed = field->type == FSB_TYPE_SIGNED;
        const uint64_t low = field->as.whole.min, high = field->as.whole.max;
        *min = fsb_max(is_signed ? (double)(int64_t)low : (double)low, -FSB_MAX_FILE_WHOLE);
        *max = fsb_min(is_signed ? (double)(int64_t)high : (double)high, FSB_MAX_FILE_WHOLE);
    }
}

static void set_number(const fsb_field *field, const fsb_file_key *key, void *owner,
                       double number) {
    if (field->type != FSB_TYPE_REAL) {
        fsb_set_bits(field, owner, (uint64_t)(int64_t)number);
        return;
    }
    number = fsb_from_file_unit(key->form, number);
    // A file's 0 means nothing at all, where the member's 0 would select its default.
    if (field->as.real.fallback != 0 && fabs(number) < FSMBOT_ZERO)
        number = FSMBOT_ZERO;
    *(double *)fsb_member(field, owner) = number;
}

static bool is_in(const fsb_file_key *key, const char *const *groups) {
    while (*groups && strcmp(*groups, key->group) != 0)
        groups++;
    return *groups;
}

void fsb_preset_keys(const char *const *groups, const fsb_field_table *table, void *owner) {
    FSB_EACH_FIELD(field, table) {
        if (field->type == FSB_TYPE_STRUCT)
            fsb_preset_keys(groups, field->as.inner.table, fsb_member(field, owner));
        for (const fsb_file_key *key = field->keys; key && key->name; key++)
            if (key->preset != 0 && is_in(key, groups))
                set_number(field, key, owner, key->preset);
    }
}

// One name of one key, and the member that it sets.
typedef struct key_reading {
    fsb_section *section;
    const char *name;
    const fsb_file_key *key;
    const fsb_field *field;
    const fsb_field_table *table;
    void *owner;
    fsb_blocks *blocks;
} key_reading;

static void read_number(const key_reading *r) {
    double min, max, number;
    int64_t time_ms;
    fsb_key_range(r->field, r->key, &min, &max);
    if (r->key->form == FSB_AS_DURATION) {
        FSB_ASSERT(max == FSB_MAX_FILE_WHOLE);
        if (fsb_take_duration(r->section, r->name, (int64_t)min, &time_ms))
            fsb_set_bits(r->field, r->owner, (uint64_t)time_ms);
    } else if ((r->field->type == FSB_TYPE_REAL ? fsb_take_number : fsb_take_whole)(
                   r->section, r->name, min, max, &number)) {
        set_number(r->field, r->key, r->owner, number);
    }
}

static void read_flag(const key_reading *r) {
    const uint64_t bit = r->key->bit ? r->key->bit : 1, bits = fsb_get_bits(r->field, r->owner);
    bool is_set;
    if (fsb_take_bool(r->section, r->name, &is_set))
        fsb_set_bits(r->field, r->owner, is_set ? bits | bit : bits & ~bit);
}

static void read_seed(const key_reading *r) {
    uint64_t seed;
    if (fsb_take_seed(r->section, r->name, &seed))
        fsb_set_bits(r->field, r->owner, seed);
}

static void read_pair(const key_reading *r) {
    double pair[2];
    FSB_ASSERT(r->field->offset + sizeof pair <= r->table->size);
    if (fsb_read_numbers(r->section->reporter, fsb_take(r->section, r->name), r->name, pair, 2))
        memcpy(fsb_member(r->field, r->owner), pair, sizeof pair);
}

static void read_text(const key_reading *r) {
    const bool may_be_empty = r->key->form == FSB_AS_OPTIONAL_TEXT;
    const fsb_doc_node *node =
        (may_be_empty ? fsb_take_text : fsb_take_nonempty_text)(r->section, r->name);
    if (node && node->text[0])
        *(const char **)fsb_member(r->field, r->owner) =
            fsb_keep_text(r->blocks, r->section->reporter, node->text);
}

static void read_list(const key_reading *r) {
    fsb_reporter *reporter = r->section->reporter;
    const fsb_field_table *item_table = r->field->as.inner.table;
    const fsb_doc_node *list = fsb_take_list(r->section, r->name);
    if (!list || list->count == 0)
        return;
    if (list->count > r->field->as.inner.max_count) {
        FSB_ERROR(reporter, list->location, "limit", "%s has at most %zu %s", r->table->title,
                  r->field->as.inner.max_count, r->name);
        return;
    }
    void *items = fsb_keep_block(r->blocks, reporter,
                                 fsb_allocate(&reporter->env, list->count, item_table->size));
    if (!items)
        return;
    fsb_set_list(r->field, r->owner, items, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        void *item = fsb_list_item(r->field, r->owner, i);
        fsb_section section = fsb_section_open(reporter, fsb_item(list, i), item_table->title);
        fsb_preset_keys(FSB_GROUPS(r->key->name), item_table, item);
        fsb_read_keys(&section, FSB_GROUPS(r->key->name), item_table, item, r->blocks);
        fsb_section_close(&section);
    }
}

static void read_value(const key_reading *r) {
    if (r->key->form == FSB_AS_ANYTHING)
        fsb_take(r->section, r->name);
    else if (r->key->form == FSB_AS_PAIR)
        read_pair(r);
    else if (r->key->form == FSB_AS_SEED)
        read_seed(r);
    else if (r->key->bit || r->field->type == FSB_TYPE_FLAG)
        read_flag(r);
    else if (r->field->type == FSB_TYPE_TEXT)
        read_text(r);
    else if (r->field->type == FSB_TYPE_LIST)
        read_list(r);
    else
        read_number(r);
}

// The names under which a mapping may give one member, and whose values must agree.
typedef struct synonyms {
    const char *names[8];
    size_t count;
} synonyms;

static void read_name(const key_reading *r, synonyms *earlier) {
    if (!r->key->may_differ && !r->key->bit) {
        for (size_t i = 0; i < earlier->count; i++)
            fsb_check_synonyms(r->section, earlier->names[i], r->name);
        FSB_ASSERT(earlier->count < FSB_COUNT(earlier->names));
        earlier->names[earlier->count++] = r->name;
    }
    read_value(r);
    // A section forgets any further keys, and would then call them unknown.
    FSB_ASSERT(r->section->asked_count < FSB_MAX_KEYS);
}

void fsb_read_keys(fsb_section *section, const char *const *groups, const fsb_field_table *table,
                   void *owner, fsb_blocks *blocks) {
    FSB_EACH_FIELD(field, table) {
        synonyms earlier = {.count = 0};
        if (field->type == FSB_TYPE_STRUCT)
            fsb_read_keys(section, groups, field->as.inner.table, fsb_member(field, owner), blocks);
        for (const fsb_file_key *key = field->keys; key && key->name; key++) {
            if (key->form == FSB_BY_HAND || !is_in(key, groups))
                continue;
            if (key->is_required && section->mapping)
                fsb_require(section, (const char *const[]){key->name, NULL});
            key_reading reading = {section, NULL, key, field, table, owner, blocks};
            for (size_t i = 0; i < FSB_COUNT(key->aliases) && key->aliases[i]; i++) {
                reading.name = key->aliases[i];
                read_name(&reading, &earlier);
            }
            reading.name = key->name;
            read_name(&reading, &earlier);
        }
    }
}
