// A YAML or JSON document as a tree, with aliases and merge keys resolved and a location for every
// node. An alias shares the node that it names. The keys of a mapping are scalars, and all differ.
// Scalars stay text: the reader of each key knows what type it wants, so a state may be named `on`,
// and a number may be quoted.
#ifndef FSB_DOCUMENT_H
#define FSB_DOCUMENT_H

#include "base/assert.h"
#include "base/names.h"
#include "load/text/text.h"

typedef enum fsb_kind { FSB_SCALAR, FSB_LIST, FSB_MAPPING } fsb_kind;

typedef struct fsb_doc_node fsb_doc_node;

// An index while the document grows, and a pointer once it is whole.
typedef union fsb_link {
    uint32_t index;
    const fsb_doc_node *node;
} fsb_link;

struct fsb_doc_node {
    uint8_t kind;    // An fsb_kind. A document may have millions of nodes.
    bool is_plain;   // A scalar without quotes.
    uint32_t weight; // Nodes in it once every alias is written out.
    fsb_location location;
    fsb_location end;      // Just past a scalar.
    const char *text;      // Empty unless it is a scalar.
    const fsb_link *links; // A list's items, or a mapping's keys and values by turns.
    uint32_t count;        // Items or pairs.
    uint32_t start;        // The text's name, or the first link.
};

typedef struct fsb_document {
    const fsb_doc_node *root;
    bool is_json;
    fsb_names texts;
    FSB_ARRAY(fsb_doc_node) nodes;
    FSB_ARRAY(fsb_link) links;
} fsb_document;

// load/text/input.h makes documents.
void fsb_document_release(fsb_document *document, const fsmbot_env *env);

// Where a scalar is written in the document's `text`: with its quotes, and without an anchor or a
// tag.
fsb_text fsb_spelling_of(const fsb_document *document, const fsb_text *text,
                         const fsb_doc_node *scalar);

static inline const fsb_doc_node *fsb_item(const fsb_doc_node *list, uint32_t index) {
    FSB_ASSERT(list->kind == FSB_LIST && index < list->count);
    return list->links[index].node;
}

static inline const fsb_doc_node *fsb_key(const fsb_doc_node *mapping, uint32_t pair) {
    FSB_ASSERT(mapping->kind == FSB_MAPPING && pair < mapping->count);
    return mapping->links[2 * (size_t)pair].node;
}

static inline const fsb_doc_node *fsb_value(const fsb_doc_node *mapping, uint32_t pair) {
    FSB_ASSERT(mapping->kind == FSB_MAPPING && pair < mapping->count);
    return mapping->links[2 * (size_t)pair + 1].node;
}

// The value of `key`, or NULL; also if `mapping` is none.
const fsb_doc_node *fsb_lookup(const fsb_doc_node *mapping, const char *key);
// The key itself, for its place.
const fsb_doc_node *fsb_find_key(const fsb_doc_node *mapping, const char *key);

// Nothing after the colon or the dash.
static inline bool fsb_is_blank(const fsb_doc_node *node) {
    return node->kind == FSB_SCALAR && node->is_plain && node->text[0] == '\0';
}

// That, or `~` or `null`.
bool fsb_is_null(const fsb_doc_node *node);

#endif
