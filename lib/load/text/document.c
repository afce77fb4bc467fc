#include "load/text/document.h"

#include "base/assert.h"
#include "base/format.h"
#include "base/number.h"
#include "base/utf8.h"
#include "base/value_parsing.h"
#include "load/text/loader.h"

#include <string.h>

void fsb_document_release(fsb_document *document, const fsmbot_env *env) {
    fsb_names_release(&document->texts, env);
    fsb_release(env, document->nodes.items);
    fsb_release(env, document->links.items);
}

static const char *find_location(const fsb_document *document, const fsb_text *text,
                                 fsb_location wanted) {
    fsb_location location = {1, 1};
    const char *at = text->at;
    while (at < text->end && (location.line < wanted.line || location.column < wanted.column)) {
        uint32_t code;
        const size_t size = fsb_read_character(at, (size_t)(text->end - at), &code);
        FSB_ASSERT(size > 0);
        // YAML has three more line breaks than other text.
        location = !document->is_json && (code == 0x85 || code == 0x2028 || code == 0x2029)
                       ? (fsb_location){location.line + 1, 1}
                       : fsb_location_after(location, at, text->end);
        at += size;
    }
    return at;
}

fsb_text fsb_spelling_of(const fsb_document *document, const fsb_text *text,
                         const fsb_doc_node *scalar) {
    FSB_ASSERT(scalar->kind == FSB_SCALAR);
    const char *at = find_location(document, text, scalar->location),
               *end = find_location(document, text, scalar->end);
    while (at < end && (*at == '&' || *at == '!')) {
        while (at < end && !fsb_is_space(*at))
            at++;
        at = fsb_past_blanks(at, end);
    }
    // A block scalar takes in the line breaks after it.
    while (end > at && fsb_is_space(end[-1]))
        end--;
    return (fsb_text){.at = at, .end = end};
}

static uint32_t find_pair(const fsb_doc_node *mapping, const char *key) {
    for (uint32_t i = 0; mapping && mapping->kind == FSB_MAPPING && i < mapping->count; i++)
        if (strcmp(fsb_key(mapping, i)->text, key) == 0)
            return i;
    return FSB_NONE;
}

const fsb_doc_node *fsb_lookup(const fsb_doc_node *mapping, const char *key) {
    const uint32_t pair = find_pair(mapping, key);
    return pair == FSB_NONE ? NULL : fsb_value(mapping, pair);
}

const fsb_doc_node *fsb_find_key(const fsb_doc_node *mapping, const char *key) {
    const uint32_t pair = find_pair(mapping, key);
    return pair == FSB_NONE ? NULL : fsb_key(mapping, pair);
}

bool fsb_is_null(const fsb_doc_node *node) {
    return node->kind == FSB_SCALAR && node->is_plain &&
           (node->text[0] == '\0' || strcmp(node->text, "~") == 0 ||
            strcmp(node->text, "null") == 0);
}

static uint32_t intern(fsb_document_builder *a, const char *text) {
    const fsmbot_env *env = &a->reporter->env;
    const uint32_t name = fsb_names_add(&a->document->texts, env, text);
    const bool is_new = name == a->anchors.count;
    if (name == FSB_NONE ||
        (is_new && (!FSB_PUSH(env, a->anchors) || !FSB_PUSH(env, a->key_links)))) {
        fsb_check_alloc(a->reporter, NULL);
        return FSB_NONE;
    }
    return name;
}

static const char *text_of(const fsb_document_builder *a, const fsb_doc_node *scalar) {
    return fsb_name_text(&a->document->texts, scalar->start);
}

static bool add_node(fsb_document_builder *a, fsb_doc_node node) {
    fsb_doc_node *added =
        fsb_check_alloc(a->reporter, FSB_PUSH(&a->reporter->env, a->document->nodes));
    if (added)
        *added = node;
    return added != NULL;
}

static bool adopt(fsb_document_builder *a, uint32_t node, uint32_t anchor) {
    uint32_t *child = fsb_check_alloc(a->reporter, FSB_PUSH(&a->reporter->env, a->children));
    if (!child)
        return false;
    *child = node;
    if (anchor != FSB_NONE)
        a->anchors.items[anchor] = node + 1;
    if (a->depth == 0)
        return true;
    fsb_doc_node *parent = &a->document->nodes.items[a->open[a->depth - 1].node];
    parent->weight += a->document->nodes.items[node].weight;
    if (parent->weight > FSB_MAX_VALUES)
        FSB_ERROR(a->reporter, parent->location, "limit", "this expands to more than %d values",
                  FSB_MAX_VALUES);
    return parent->weight <= FSB_MAX_VALUES;
}

bool fsb_document_add_scalar(fsb_document_builder *a, fsb_location location, fsb_location end,
                             const char *text, size_t length, bool is_plain, const char *anchor) {
    if (strlen(text) != length) {
        FSB_ERROR(a->reporter, location, "syntax", "text may not hold a zero byte");
        return false;
    }
    const fsb_doc_node node = {.is_plain = is_plain,
                               .location = location,
                               .end = end,
                               .start = intern(a, text),
                               .weight = fsb_values_in_text(length)};
    return node.start != FSB_NONE && add_node(a, node) &&
           adopt(a, a->document->nodes.count - 1, anchor ? intern(a, anchor) : FSB_NONE);
}

bool fsb_document_add_alias(fsb_document_builder *a, fsb_location location, const char *anchor) {
    const uint32_t name = intern(a, anchor);
    if (name == FSB_NONE)
        return false;
    if (a->anchors.items[name] == 0) {
        FSB_ERROR(
            a->reporter, location, "syntax",
            "'*%.60s' is an alias, and no finished anchor has that name; quote it if it is text",
            anchor);
        return false;
    }
    return adopt(a, a->anchors.items[name] - 1, FSB_NONE);
}

bool fsb_document_start_collection(fsb_document_builder *a, fsb_location location, fsb_kind kind,
                                   const char *anchor) {
    if (a->depth == FSB_MAX_VALUE_DEPTH) {
        FSB_ERROR(a->reporter, location, "limit", "this is nested more than %d deep",
                  FSB_MAX_VALUE_DEPTH);
        return false;
    }
    a->open[a->depth++] = (fsb_open_value){a->document->nodes.count, a->children.count,
                                           anchor ? intern(a, anchor) : FSB_NONE};
    return add_node(a, (fsb_doc_node){.kind = (uint8_t)kind, .location = location, .weight = 1});
}

static bool add_link(fsb_document_builder *a, uint32_t node) {
    fsb_link *link = fsb_check_alloc(a->reporter, FSB_PUSH(&a->reporter->env, a->document->links));
    if (link)
        link->index = node;
    return link != NULL;
}

// A merged key gives way to one that is there already.
static bool add_pair(fsb_document_builder *a, fsb_doc_node *mapping, uint32_t key, uint32_t value,
                     bool is_merged) {
    const fsb_doc_node *nodes = a->document->nodes.items;
    if (nodes[key].kind != FSB_SCALAR) {
        FSB_ERROR(a->reporter, nodes[key].location, "syntax",
                  "a key must be text; quote it if it begins with [ or {");
        return false;
    }
    uint32_t *link = &a->key_links.items[nodes[key].start];
    if (*link > mapping->start) {
        if (!is_merged)
            FSB_ERROR(a->reporter, nodes[key].location, "duplicate-key",
                      "'%.60s' is given twice; the first is on line %d", text_of(a, &nodes[key]),
                      (int)nodes[a->document->links.items[*link - 1].index].location.line);
        return is_merged;
    }
    *link = a->document->links.count + 1;
    mapping->count++;
    return add_link(a, key) && add_link(a, value);
}

static bool merge_mapping(fsb_document_builder *a, fsb_doc_node *mapping,
                          const fsb_doc_node *source) {
    if (source->kind != FSB_MAPPING) {
        FSB_ERROR(a->reporter, source->location, "syntax",
                  "'<<' merges a mapping, or a list of them");
        return false;
    }
    for (uint32_t link = source->start; link < source->start + 2 * source->count; link += 2)
        if (!add_pair(a, mapping, a->document->links.items[link].index,
                      a->document->links.items[link + 1].index, true))
            return false;
    return true;
}

static bool merge(fsb_document_builder *a, fsb_doc_node *mapping, const fsb_doc_node *source) {
    if (source->kind != FSB_LIST)
        return merge_mapping(a, mapping, source);
    for (uint32_t i = 0; i < source->count; i++)
        if (!merge_mapping(
                a, mapping,
                &a->document->nodes.items[a->document->links.items[source->start + i].index]))
            return false;
    return true;
}

static bool is_merge_key(const fsb_document_builder *a, uint32_t index) {
    const fsb_doc_node *key = &a->document->nodes.items[index];
    return key->kind == FSB_SCALAR && key->is_plain && strcmp(text_of(a, key), "<<") == 0;
}

// In flow style `{a: 0,5}` is well-formed: `a` is 0, and the key `5` has no value.
static bool check_decimal_comma(const fsb_document_builder *a, const uint32_t *pairs) {
    const fsb_doc_node *nodes = a->document->nodes.items;
    const fsb_doc_node *key = &nodes[pairs[0]], *whole = &nodes[pairs[1]],
                       *fraction = &nodes[pairs[2]], *rest = &nodes[pairs[3]];
    double number;
    if (!whole->is_plain || !fraction->is_plain || !rest->is_plain || *text_of(a, rest) ||
        whole->location.line != fraction->location.line ||
        !fsb_parse_decimal(text_of(a, whole), &number) ||
        strspn(text_of(a, fraction), "0123456789") == 0)
        return true;
    char spelling[64];
    fsb_format(spelling, sizeof spelling, "%.30s,%.30s", text_of(a, whole), text_of(a, fraction));
    return fsb_read_number(a->reporter, whole->location,
                           key->kind == FSB_SCALAR ? text_of(a, key) : "", spelling, &number);
}

static void reverse(fsb_link *first, fsb_link *end) {
    for (; end - first > 1; first++, end--) {
        const fsb_link held = *first;
        *first = end[-1];
        end[-1] = held;
    }
}

// Merged pairs take the place of their `<<`, since the order of transitions matters. They are
// added last, so that they give way to the mapping's own.
static bool add_pairs(fsb_document_builder *a, fsb_doc_node *mapping, const uint32_t *children,
                      uint32_t count) {
    const fsb_doc_node *nodes = a->document->nodes.items;
    uint32_t merger = FSB_NONE;
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        if (!is_merge_key(a, children[i])) {
            if (!add_pair(a, mapping, children[i], children[i + 1], false))
                return false;
        } else if (merger == FSB_NONE) {
            merger = i;
        } else {
            FSB_ERROR(a->reporter, nodes[children[i]].location, "duplicate-key",
                      "'<<' is given twice; merge a list, as in <<: [*a, *b]");
            return false;
        }
    }
    const uint32_t own_end = a->document->links.count;
    if (merger == FSB_NONE)
        return true;
    if (!merge(a, mapping, &nodes[children[merger + 1]]))
        return false;
    fsb_link *links = a->document->links.items;
    if (own_end > mapping->start + merger) {
        reverse(links + mapping->start + merger, links + own_end);
        reverse(links + own_end, links + a->document->links.count);
        reverse(links + mapping->start + merger, links + a->document->links.count);
    }
    return true;
}

bool fsb_document_end_collection(fsb_document_builder *a) {
    FSB_ASSERT(a->depth > 0);
    const fsb_open_value closed = a->open[--a->depth];
    fsb_doc_node *node = &a->document->nodes.items[closed.node];
    const uint32_t count = a->children.count - closed.first_child;
    const uint32_t *children = count ? &a->children.items[closed.first_child] : NULL;
    FSB_ASSERT(node->kind == FSB_LIST || count % 2 == 0);
    bool is_well = true;
    node->start = a->document->links.count;
    for (uint32_t i = 0; node->kind == FSB_MAPPING && i + 3 < count && is_well; i += 2)
        is_well = check_decimal_comma(a, &children[i]);
    for (; node->kind == FSB_LIST && node->count < count && is_well; node->count++)
        is_well = add_link(a, children[node->count]);
    if (node->kind == FSB_MAPPING && is_well)
        is_well = add_pairs(a, node, children, count);
    a->children.count = closed.first_child;
    return is_well && adopt(a, closed.node, closed.anchor);
}

static void turn_indices_into_pointers(fsb_document *document) {
    for (uint32_t i = 0; i < document->links.count; i++)
        document->links.items[i].node = &document->nodes.items[document->links.items[i].index];
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        fsb_doc_node *node = &document->nodes.items[i];
        node->text = node->kind == FSB_SCALAR ? fsb_name_text(&document->texts, node->start) : "";
        node->links = node->count > 0 ? &document->links.items[node->start] : NULL;
    }
    document->root = document->nodes.items;
}

bool fsb_document_finish(fsb_document_builder *a, bool is_well) {
    fsb_reporter *reporter = a->reporter;
    fsb_release(&reporter->env, a->children.items);
    fsb_release(&reporter->env, a->anchors.items);
    fsb_release(&reporter->env, a->key_links.items);
    if (!is_well)
        return false;
    if (a->document->nodes.count == 0)
        return fsb_report_empty(reporter);
    FSB_ASSERT(a->depth == 0 && a->children.count == 1);
    turn_indices_into_pointers(a->document);
    return fsb_spend_values(reporter, a->document->root->location, a->document->root->weight);
}
