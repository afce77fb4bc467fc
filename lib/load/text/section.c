#include "load/text/section.h"

#include "base/assert.h"
#include "base/maths.h"
#include "base/number.h"
#include "base/value_parsing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void fsb_report_kind(fsb_reporter *reporter, const fsb_doc_node *node, fsb_kind kind,
                     const char *title) {
    static const char *const names[] = {"a single value", "a list", "a mapping of keys to values"};
    if (fsb_is_null(node))
        FSB_SLIP(reporter, node->location, "bad-value", "'%.60s' %s", title,
                 fsb_is_blank(node) ? "has no value" : "is null, and needs a value");
    else
        FSB_ERROR(reporter, node->location, "bad-value", "'%.60s' must be %s, not %s", title,
                  names[kind], names[node->kind]);
}

fsb_section fsb_section_open(fsb_reporter *reporter, const fsb_doc_node *node, const char *title) {
    return (fsb_section){.reporter = reporter,
                         .mapping = fsb_is_kind(reporter, node, FSB_MAPPING, title) ? node : NULL,
                         .title = title,
                         .location = node ? node->location : FSB_NOWHERE,
                         .is_misshapen = node && node->kind != FSB_MAPPING};
}

fsb_section fsb_section_open_root(fsb_reporter *reporter, const fsb_doc_node *root,
                                  const char *title) {
    fsb_section section = fsb_section_open(reporter, root, title);
    fsb_accept(&section, (const char *const[]){"$schema", "$id", "class", NULL});
    return section;
}

static bool was_asked(const fsb_section *section, const char *key) {
    for (size_t i = 0; i < section->asked_count; i++)
        if (strcmp(section->asked[i], key) == 0)
            return true;
    return false;
}

// A key that only resembles another was not meant as that one if that one is there too.
static bool is_near_miss(const fsb_section *section, const fsb_suggestion *suggestion) {
    const bool is_absent = suggestion->best && !fsb_lookup(section->mapping, suggestion->best);
    return section->is_foreign ? suggestion->is_typo && is_absent
                               : suggestion->is_typo || is_absent;
}

static void report_unknown_keys(const fsb_section *section, bool are_all_slips) {
    fsb_reporter *reporter = section->reporter;
    for (uint32_t i = 0; section->mapping && i < section->mapping->count; i++) {
        const fsb_doc_node *key = fsb_key(section->mapping, i);
        if (was_asked(section, key->text))
            continue;
        fsb_suggestion suggestion = {.word = key->text};
        for (size_t known = 0; known < section->asked_count; known++)
            fsb_suggestion_offer(&suggestion, section->asked[known]);
        const bool is_slip = are_all_slips || is_near_miss(section, &suggestion);
        fsb_report(reporter, fsb_slip_severity(reporter, is_slip), key->location, "unknown-key",
                   "'%.60s' has no key '%.60s'%s%s", section->title, key->text,
                   is_slip || reporter->strict ? "" : ", so it is ignored",
                   fsb_suggestion_hint(&suggestion));
    }
}

void fsb_section_close(const fsb_section *section) {
    report_unknown_keys(section, false);
}

void fsb_section_close_strictly(const fsb_section *section) {
    report_unknown_keys(section, true);
}

const fsb_doc_node *fsb_take(fsb_section *section, const char *key) {
    // A key that found no room would be reported as unknown.
    FSB_ASSERT(section->asked_count < FSB_MAX_KEYS);
    if (section->asked_count < FSB_MAX_KEYS)
        section->asked[section->asked_count++] = key;
    return fsb_lookup(section->mapping, key);
}

void fsb_require(const fsb_section *section, const char *const *keys) {
    for (; *keys && !section->is_misshapen; keys++) {
        const fsb_doc_node *value = fsb_lookup(section->mapping, *keys);
        if (!value || (value->kind == FSB_SCALAR && value->text[0] == '\0'))
            FSB_ERROR(section->reporter, value ? value->location : section->location, "missing-key",
                      "'%.60s' needs '%s'", section->title, *keys);
    }
}

void fsb_accept(fsb_section *section, const char *const *keys) {
    for (; *keys; keys++)
        fsb_take(section, *keys);
}

void fsb_refuse_keys(fsb_section *section, const char *const *keys, const char *why) {
    for (; *keys; keys++) {
        const fsb_doc_node *key = fsb_find_key(section->mapping, *keys);
        if (!key)
            continue;
        fsb_take(section, *keys);
        FSB_SLIP(section->reporter, key->location, "unknown-key", "'%.60s' has no key '%s'; %s",
                 section->title, *keys, why);
    }
}

void fsb_refuse_idle_key(const fsb_section *section, const char *key, const char *why) {
    const fsb_doc_node *given = fsb_find_key(section->mapping, key);
    if (given)
        FSB_SLIP(section->reporter, given->location, "unused-key", "'%s' has no effect %s", key,
                 why);
}

void fsb_check_synonyms(const fsb_section *section, const char *first, const char *second) {
    const fsb_doc_node *one = fsb_lookup(section->mapping, first),
                       *other = fsb_lookup(section->mapping, second);
    double a, b;
    if (one && other && fsb_parse_decimal(one->text, &a) && fsb_parse_decimal(other->text, &b) &&
        a != b)
        FSB_SLIP(section->reporter, one->location, "unused-key",
                 "'%s' and '%s' are one setting, and differ; keep one of them", first, second);
}

const fsb_doc_node *fsb_take_text(fsb_section *section, const char *key) {
    const fsb_doc_node *node = fsb_take(section, key);
    return fsb_is_kind(section->reporter, node, FSB_SCALAR, key) ? node : NULL;
}

const fsb_doc_node *fsb_take_list(fsb_section *section, const char *key) {
    const fsb_doc_node *node = fsb_take(section, key);
    return fsb_is_kind(section->reporter, node, FSB_LIST, key) ? node : NULL;
}

static bool read_number(fsb_reporter *reporter, const fsb_doc_node *node, const char *key,
                        double min, double max, double *out) {
    double number;
    if (!fsb_is_kind(reporter, node, FSB_SCALAR, key) ||
        !fsb_read_number(reporter, node->location, key, node->text, &number) ||
        !fsb_check_range(reporter, node->location, key, number, min, max))
        return false;
    *out = number;
    return true;
}

bool fsb_take_number(fsb_section *section, const char *key, double min, double max, double *out) {
    return read_number(section->reporter, fsb_take(section, key), key, min, max, out);
}

bool fsb_take_degrees(fsb_section *section, const char *key, double min, double max,
                      double *radians) {
    if (!fsb_take_number(section, key, min, max, radians))
        return false;
    *radians *= FSB_DEGREE;
    return true;
}

bool fsb_take_whole(fsb_section *section, const char *key, double min, double max, double *out) {
    if (!fsb_take_number(section, key, min, max, out))
        return false;
    if (*out != floor(*out))
        FSB_ERROR(section->reporter, fsb_lookup(section->mapping, key)->location, "bad-value",
                  "'%s' must be a whole number", key);
    return *out == floor(*out);
}

bool fsb_take_count(fsb_section *section, const char *key, int32_t min, int32_t max, int32_t *out) {
    double number;
    if (!fsb_take_whole(section, key, min, max, &number))
        return false;
    *out = (int32_t)number;
    return true;
}

bool fsb_take_version(fsb_section *section, const char *key, int32_t newest, const char *subject) {
    int32_t version = 0;
    if (!fsb_take_count(section, key, 1, INT32_MAX, &version) || version <= newest)
        return true;
    FSB_ERROR(section->reporter, fsb_lookup(section->mapping, key)->location, "version",
              "%s version %d, and this release reads up to %d", subject, (int)version, (int)newest);
    return false;
}

bool fsb_take_seed(fsb_section *section, const char *key, uint64_t *out) {
    // A double would lose the low digits of a long seed.
    const fsb_doc_node *node = fsb_lookup(section->mapping, key);
    char *end = NULL;
    errno = 0;
    const uint64_t exact = node ? strtoull(node->text, &end, 10) : 0;
    const bool is_exact = node && end != node->text && *end == '\0' && errno == 0;
    double number;
    if (!fsb_take_whole(section, key, -9223372036854775808.0, is_exact ? 2e19 : 9e18, &number))
        return false;
    *out = is_exact ? exact : (uint64_t)(int64_t)number;
    return true;
}

bool fsb_take_bool(fsb_section *section, const char *key, bool *out) {
    const fsb_doc_node *node = fsb_take_text(section, key);
    return node && fsb_read_bool(section->reporter, node->location, key, node->text, out);
}

bool fsb_read_numbers(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                      double *out, uint32_t count) {
    if (!node)
        return false;
    if (node->kind != FSB_LIST || node->count != count) {
        FSB_ERROR(reporter, node->location, "bad-value", "'%s' needs a list of %u numbers here",
                  title, (unsigned)count);
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!read_number(reporter, fsb_item(node, i), title, -1e9, 1e9, &out[i]))
            return false;
    return true;
}

bool fsb_read_point(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                    fsmbot_point *out) {
    double xy[2];
    if (!fsb_read_numbers(reporter, node, title, xy, 2))
        return false;
    *out = (fsmbot_point){xy[0], xy[1]};
    return true;
}

const char *fsb_class_of(const fsb_doc_node *root) {
    const fsb_doc_node *class_name = fsb_lookup(root, "class");
    const char *dot = class_name ? strrchr(class_name->text, '.') : NULL;
    return dot && dot[1] ? dot + 1 : class_name ? class_name->text : "";
}

bool fsb_expect_class(fsb_reporter *reporter, const fsb_doc_node *root, const char *expected,
                      const char *role) {
    const fsb_doc_node *given = fsb_lookup(root, "class");
    if (root->kind != FSB_MAPPING)
        FSB_ERROR(reporter, root->location, "wrong-file", "this is not %s file: it has no keys",
                  role);
    else if (given && strcmp(fsb_class_of(root), expected) != 0)
        FSB_ERROR(reporter, given->location, "unknown-class", "%s file has class '%s', not '%.60s'",
                  role, expected, fsb_class_of(root));
    else
        return true;
    return false;
}
