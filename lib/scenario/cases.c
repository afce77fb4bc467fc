// One of a file's `cases`, laid over the keys that all of them share.
#include "scenario/scenario.h"

#include <string.h>

typedef struct merger {
    fsb_scenario *scenario;
    fsb_reporter *reporter;
} merger;

// A copy of `model` with no items and room for `links`, or NULL. The scenario owns it.
static fsb_doc_node *blank_like(const merger *m, const fsb_doc_node *model, size_t links) {
    void **block = fsb_check_alloc(m->reporter, FSB_PUSH(&m->scenario->env, m->scenario->merged));
    if (!block)
        return NULL;
    fsb_doc_node *node = *block = fsb_check_alloc(
        m->reporter, fsb_allocate(&m->scenario->env, 1, sizeof *node + links * sizeof(fsb_link)));
    if (node) {
        *node = *model;
        node->links = (fsb_link *)(node + 1);
        node->count = 0;
    }
    return node;
}

static void add_pair(fsb_doc_node *mapping, const fsb_doc_node *key, const fsb_doc_node *value) {
    fsb_link *pair = (fsb_link *)(mapping + 1) + 2 * (size_t)mapping->count++;
    pair[0].node = key;
    pair[1].node = value;
}

static const fsb_doc_node *join_lists(const merger *m, const fsb_doc_node *shared,
                                      const fsb_doc_node *own) {
    fsb_doc_node *list = blank_like(m, own, (size_t)shared->count + own->count);
    if (!list)
        return own;
    for (uint32_t i = 0; i < shared->count + own->count; i++)
        ((fsb_link *)(list + 1))[list->count++].node =
            i < shared->count ? fsb_item(shared, i) : fsb_item(own, i - shared->count);
    return list;
}

static bool is_key(const fsb_doc_node *key, const char *name) {
    return strcmp(key->text, name) == 0;
}

static const fsb_doc_node *overlay(const merger *m, const fsb_doc_node *shared,
                                   const fsb_doc_node *own, bool is_top) {
    fsb_doc_node *mapping = blank_like(m, own, 2 * ((size_t)shared->count + own->count));
    if (!mapping)
        return own;
    for (uint32_t i = 0; i < shared->count; i++) {
        const fsb_doc_node *key = fsb_key(shared, i);
        if (!fsb_lookup(own, key->text) && !(is_top && is_key(key, "cases")))
            add_pair(mapping, key, fsb_value(shared, i));
    }
    for (uint32_t i = 0; i < own->count; i++) {
        const fsb_doc_node *key = fsb_key(own, i), *value = fsb_value(own, i),
                           *base = fsb_lookup(shared, key->text);
        const bool is_alike = base && base->kind == value->kind;
        if (base && fsb_is_blank(value))
            FSB_ERROR(m->reporter, key->location, "bad-value",
                      "'%.60s' is empty; give a value, or null to drop the shared one", key->text);
        else if (is_alike && value->kind == FSB_MAPPING && !(is_top && is_key(key, "until")))
            value = overlay(m, base, value, false);
        else if (is_alike && value->kind == FSB_LIST && is_top &&
                 (is_key(key, "events") || is_key(key, "expect")))
            value = join_lists(m, base, value);
        if (!base || !fsb_is_null(value))
            add_pair(mapping, key, value);
    }
    return mapping;
}

const fsb_doc_node *fsb_merge_case(fsb_scenario *scenario, fsb_reporter *reporter,
                                   const fsb_doc_node *shared, const fsb_doc_node *own) {
    const fsb_section section = fsb_section_open(reporter, own, "a case");
    fsb_require(&section, (const char *const[]){"name", NULL});
    return section.mapping ? overlay(&(merger){scenario, reporter}, shared, own, true) : NULL;
}
