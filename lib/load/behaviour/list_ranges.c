// The `settingRanges` of a priority list: which numbers its settings may be given.
#include "load/behaviour/list_reader.h"

#include "base/format.h"
#include "base/number.h"
#include "base/value_parsing.h"

#include <math.h>
#include <string.h>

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
