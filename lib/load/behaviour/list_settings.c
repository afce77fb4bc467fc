// The `settings` of a priority list, which `$name` reads, and their `settingRanges`. The settings
// in force form a chain of frames, from the innermost behaviour outwards. The outermost value of a
// name wins, so a file has the last word over the files that it uses.
#include "load/behaviour/list_reader.h"

#include "base/assert.h"
#include "base/format.h"
#include "base/number.h"
#include "base/value_parsing.h"

#include <math.h>
#include <string.h>

static uint32_t index_of(const fsb_settings *frame, const char *name) {
    for (uint32_t i = 0; i < frame->mapping->count; i++)
        if (strcmp(fsb_key(frame->mapping, i)->text, name) == 0)
            return i;
    return FSB_NONE;
}

// Also notes in each frame that its setting of this name is a known one. `fallback` becomes the
// innermost value.
static fsb_clause look_up(fsb_settings *frame, const char *name, const fsb_doc_node **fallback) {
    fsb_clause found = {0};
    for (; frame; frame = frame->outer) {
        const uint32_t index = index_of(frame, name);
        if (index == FSB_NONE)
            continue;
        FSB_ASSERT(index < FSB_MAX_SETTINGS);
        frame->known |= (uint64_t)1 << index;
        if (!found.node && fallback)
            *fallback = fsb_value(frame->mapping, index);
        found = (fsb_clause){fsb_value(frame->mapping, index), frame->source,
                             frame->is_given ? frame->outer : frame, frame->trail};
    }
    return found;
}

static void offer_keys(fsb_suggestion *suggestion, const fsb_doc_node *mapping) {
    for (uint32_t i = 0; mapping && i < mapping->count; i++)
        fsb_suggestion_offer(suggestion, fsb_key(mapping, i)->text);
}

static bool is_reference(const fsb_doc_node *node) {
    return node && node->text[0] == '$' && node->text[1] != '$';
}

// The setting `name`, as it is where `user` stands.
static fsb_clause find_setting(fsb_list_reader *r, fsb_clause user, const char *name,
                               const fsb_doc_node **fallback) {
    const fsb_clause value = look_up(user.settings, name, fallback);
    if (value.node)
        return value;
    fsb_suggestion suggestion = {.word = name};
    for (const fsb_settings *frame = user.settings; frame; frame = frame->outer)
        offer_keys(&suggestion, frame->mapping);
    FSB_CLAUSE_ERROR(r, user, "unknown-setting", "there is no setting '%.100s' here%s", name,
                     fsb_suggestion_hint(&suggestion));
    return value;
}

// `is_optional` says whether it came through settings, none of which has a value by default.
static fsb_clause resolve(fsb_list_reader *r, fsb_clause whole, const fsb_doc_node *part,
                          bool *is_optional) {
    fsb_clause clause = {part, whole.source, whole.settings, whole.trail};
    *is_optional = is_reference(part);
    for (int hops = 0; clause.node && is_reference(clause.node); hops++) {
        if (hops == FSB_MAX_SETTINGS) {
            FSB_CLAUSE_ERROR(r, clause, "recursion", "the setting '%.100s' is made of itself",
                             clause.node->text + 1);
            return (fsb_clause){0};
        }
        const fsb_doc_node *fallback = NULL;
        clause = find_setting(r, clause, clause.node->text + 1, &fallback);
        *is_optional =
            *is_optional && fallback && (fsb_is_null(fallback) || is_reference(fallback));
    }
    return clause;
}

fsb_clause fsb_clause_part(fsb_list_reader *r, fsb_clause whole, const fsb_doc_node *part) {
    bool is_optional;
    const fsb_clause clause = resolve(r, whole, part, &is_optional);
    return clause.node && !fsb_is_null(clause.node) ? clause : (fsb_clause){0};
}

fsb_clause fsb_setting_named(fsb_list_reader *r, fsb_clause whole, const fsb_doc_node *name) {
    whole.node = name;
    const fsb_clause value = find_setting(r, whole, name->text, NULL);
    return fsb_clause_part(r, value, value.node);
}

fsb_clause fsb_clause_given(fsb_list_reader *r, fsb_clause whole, const fsb_doc_node *part,
                            const char *key, bool has_default) {
    bool is_optional;
    const fsb_clause clause = resolve(r, whole, part, &is_optional);
    if (!clause.node || !fsb_is_null(clause.node))
        return clause;
    // A blank has been refused.
    if (!fsb_is_blank(clause.node) && (has_default || !is_optional))
        fsb_report_kind(fsb_go_to(r, clause), clause.node, FSB_SCALAR,
                        is_reference(part) ? part->text + 1 : key);
    return (fsb_clause){0};
}

fsb_clause fsb_clause_value(fsb_list_reader *r, fsb_clause mapping, const char *key) {
    return fsb_clause_part(r, mapping, fsb_lookup(mapping.node, key));
}

void fsb_refuse_blanks(fsb_list_reader *r, fsb_clause whole) {
    const bool is_mapping = whole.node->kind == FSB_MAPPING;
    for (uint32_t i = 0; i < whole.node->count; i++) {
        const fsb_clause part = {.node = (is_mapping ? fsb_key : fsb_item)(whole.node, i),
                                 .source = whole.source};
        if (is_mapping && fsb_is_blank(fsb_value(whole.node, i)))
            FSB_SLIP(fsb_go_to(r, part), part.node->location, "bad-value", "'%.60s' has no value",
                     part.node->text);
        else if (!is_mapping && fsb_is_blank(part.node))
            FSB_SLIP(fsb_go_to(r, part), part.node->location, "bad-value", "this item is empty");
    }
}

void fsb_open_settings(fsb_list_reader *r, fsb_clause *behaviour, bool is_use,
                       fsb_settings *frame) {
    const fsb_clause given = {.node = fsb_lookup(behaviour->node, "settings"),
                              .source = behaviour->source};
    *frame = (fsb_settings){
        .outer = behaviour->settings, .source = behaviour->source, .trail = behaviour->trail};
    if (!given.node || !fsb_is_kind(fsb_go_to(r, given), given.node, FSB_MAPPING, "settings"))
        return;
    if (given.node->count > FSB_MAX_SETTINGS) {
        FSB_CLAUSE_ERROR(r, given, "limit", "a behaviour has at most %d settings",
                         FSB_MAX_SETTINGS);
        return;
    }
    fsb_refuse_blanks(r, given);
    for (uint32_t i = 0; i < given.node->count; i++)
        look_up(frame->outer, fsb_key(given.node, i)->text, NULL);
    if (frame->outer && !frame->outer->beneath)
        frame->outer->beneath = given.node;
    frame->mapping = given.node;
    frame->is_given = is_use;
    behaviour->settings = frame;
}

void fsb_check_settings(fsb_list_reader *r, const fsb_settings *frame) {
    for (uint32_t i = 0; frame->mapping && i < frame->mapping->count; i++) {
        const fsb_clause key = {.node = fsb_key(frame->mapping, i), .source = frame->source};
        fsb_suggestion suggestion = {.word = key.node->text};
        if (frame->known >> i & 1)
            continue;
        offer_keys(&suggestion, frame->beneath);
        FSB_CLAUSE_ERROR(r, key, "unknown-setting", "the behaviour has no setting '%.100s'%s",
                         suggestion.word, fsb_suggestion_hint(&suggestion));
    }
}

// A sum of decimals may miss the one that is written out by this much.
#define ROUNDING 1e-9

typedef struct limit {
    const char *key, *words;
    double side; // 1 for a lower limit.
    bool is_strict;
} limit;

static const limit limits[] = {{"min", "at least", 1, false},
                               {"max", "at most", -1, false},
                               {"above", "above", 1, true},
                               {"below", "below", -1, true}};

typedef struct bound {
    double sum;        // NaN if a term is a variable, or null.
    char terms[128];   // The settings among them, for the message.
    fsb_clause others; // One that another file gave.
} bound;

static double number_in(fsb_clause clause) {
    double number;
    return clause.node && fsb_parse_decimal(clause.node->text, &number) ? number : (double)NAN;
}

static void add_term(fsb_list_reader *r, fsb_clause behaviour, const char *key,
                     const fsb_doc_node *term, bound *b) {
    double number = NAN;
    if (term->text[0] == '$') {
        const fsb_clause value = fsb_clause_part(r, behaviour, term);
        const size_t length = strlen(b->terms);
        fsb_format(b->terms + length, sizeof b->terms - length, "%s'%s'",
                   length ? " + " : ", because of ", term->text + 1);
        number = number_in(value);
        if (value.node && value.source != behaviour.source)
            b->others = value;
    } else if (fsb_is_kind(fsb_go_to(r, behaviour), term, FSB_SCALAR, key)) {
        fsb_read_number(fsb_go_to(r, behaviour), term->location, key, term->text, &number);
    }
    b->sum += number;
}

static bool keeps_limit(fsb_list_reader *r, fsb_clause behaviour, const char *name,
                        fsb_clause value, const limit *kind, const fsb_doc_node *terms) {
    bound b = {0};
    for (uint32_t i = 0; i < (terms->kind == FSB_LIST ? terms->count : 1); i++)
        add_term(r, behaviour, kind->key, terms->kind == FSB_LIST ? fsb_item(terms, i) : terms, &b);
    const double margin = kind->side * (number_in(value) - b.sum);
    if (isnan(margin) || margin >= (kind->is_strict ? ROUNDING : -ROUNDING))
        return true;
    // The fault lies with what was changed.
    const fsb_clause blamed = value.source == behaviour.source && b.others.node ? b.others : value;
    FSB_SLIP(fsb_go_to(r, blamed), blamed.node->location, "out-of-range",
             "'%.60s' is %g, and must be %s %g%s", name, number_in(value), kind->words, b.sum,
             b.terms);
    return false;
}

static bool keeps_range(fsb_list_reader *r, fsb_clause behaviour, const fsb_doc_node *name,
                        const fsb_doc_node *range) {
    fsb_section section = fsb_section_open(fsb_go_to(r, behaviour), range, name->text);
    const fsb_doc_node *terms[FSB_COUNT(limits)];
    for (size_t i = 0; i < FSB_COUNT(limits); i++)
        terms[i] = fsb_take(&section, limits[i].key);
    fsb_section_close_strictly(&section);
    const fsb_clause value = fsb_setting_named(r, behaviour, name);
    for (size_t i = 0; i < FSB_COUNT(limits) && value.node; i++)
        if (terms[i] && !keeps_limit(r, behaviour, name->text, value, &limits[i], terms[i]))
            return false;
    return true;
}

// One wrong setting may put others out of range, so it stops at the first.
void fsb_check_ranges(fsb_list_reader *r, fsb_clause behaviour) {
    const fsb_doc_node *ranges = fsb_lookup(behaviour.node, "settingRanges");
    bool is_well = fsb_is_kind(fsb_go_to(r, behaviour), ranges, FSB_MAPPING, "settingRanges");
    for (uint32_t i = 0; is_well && i < ranges->count; i++)
        is_well = keeps_range(r, behaviour, fsb_key(ranges, i), fsb_value(ranges, i));
}
