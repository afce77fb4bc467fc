// Reads the keys of one mapping by name and type. When it is closed, each key that nobody asked
// for is reported: as a slip if it is a near miss of one that was, and otherwise with a warning.
#ifndef FSB_SECTION_H
#define FSB_SECTION_H

#include "load/text/document.h"

enum { FSB_MAX_KEYS = 64 };

typedef struct fsb_section {
    fsb_reporter *reporter;
    const fsb_doc_node *mapping; // NULL if the node was no mapping; every key is then absent.
    const char *title;
    fsb_location location;
    bool is_misshapen; // That has been reported.
    bool is_foreign;   // The format is another program's, whose users add keys of their own.
    const char *asked[FSB_MAX_KEYS];
    size_t asked_count;
} fsb_section;

void fsb_report_kind(fsb_reporter *reporter, const fsb_doc_node *node, fsb_kind kind,
                     const char *title);

// Reports unless `node` is of that kind, and not null. An absent node is quietly false.
static inline bool fsb_is_kind(fsb_reporter *reporter, const fsb_doc_node *node, fsb_kind kind,
                               const char *title) {
    if (node && (node->kind != kind || fsb_is_null(node)))
        fsb_report_kind(reporter, node, kind, title);
    return node && node->kind == kind && (reporter->forgives_slips || !fsb_is_null(node));
}

fsb_section fsb_section_open(fsb_reporter *reporter, const fsb_doc_node *node, const char *title);
// For the top of a file, which may have the keys `$schema`, `$id` and `class`.
fsb_section fsb_section_open_root(fsb_reporter *reporter, const fsb_doc_node *root,
                                  const char *title);
void fsb_section_close(const fsb_section *section);
// For a mapping in which any unknown key is a slip.
void fsb_section_close_strictly(const fsb_section *section);

// The value of `key`, or NULL.
const fsb_doc_node *fsb_take(fsb_section *section, const char *key);
// Reports each of `keys`, a list ended by NULL, that is absent.
void fsb_require(const fsb_section *section, const char *const *keys);
// Marks `keys`, a list ended by NULL, as known.
void fsb_accept(fsb_section *section, const char *const *keys);
// Reports each of `keys`, a list ended by NULL, that is there: it is known, and belongs elsewhere.
void fsb_refuse_keys(fsb_section *section, const char *const *keys, const char *why);
// Reports `key` if it is there. `why` completes "it has no effect".
void fsb_refuse_idle_key(const fsb_section *section, const char *key, const char *why);
// For two releases' names of one setting: reports if both are there, with different numbers.
void fsb_check_synonyms(const fsb_section *section, const char *first, const char *second);

// Each leaves `*out` alone and returns false, or NULL, if the key is absent or its value is wrong.
bool fsb_take_number(fsb_section *section, const char *key, double min, double max, double *out);
bool fsb_take_degrees(fsb_section *section, const char *key, double min, double max,
                      double *radians);
bool fsb_take_whole(fsb_section *section, const char *key, double min, double max, double *out);
bool fsb_take_count(fsb_section *section, const char *key, int32_t min, int32_t max, int32_t *out);
// False, after a report that begins with `subject`, only if the version is above `newest`.
bool fsb_take_version(fsb_section *section, const char *key, int32_t newest, const char *subject);
bool fsb_take_seed(fsb_section *section, const char *key, uint64_t *out);
bool fsb_take_bool(fsb_section *section, const char *key, bool *out);
const fsb_doc_node *fsb_take_text(fsb_section *section, const char *key);
const fsb_doc_node *fsb_take_list(fsb_section *section, const char *key);

// A list of exactly `count` finite numbers.
bool fsb_read_numbers(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                      double *out, uint32_t count);
bool fsb_read_point(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                    fsmbot_point *out);

// A document's `class` without Java's package; empty if it has none.
const char *fsb_class_of(const fsb_doc_node *root);
// Reports unless the document's class is `expected` or is not given. `role` is "an agent"...
bool fsb_expect_class(fsb_reporter *reporter, const fsb_doc_node *root, const char *expected,
                      const char *role);

#endif
