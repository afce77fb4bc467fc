// A YAML or JSON document as a tree, with aliases and merge keys resolved and a location for every
// node. An alias shares the node that it names. The keys of a mapping are scalars, and all differ.
// Scalars stay text: the reader of each key knows what type it wants, so a state may be named `on`,
// and a number may be quoted.
//
// The builder puts a document together from what the YAML or the JSON parser finds, in file order.
//
// The children of the open lists and mappings wait on one stack, and are linked to their parent
// when it ends. Until the document is finished its arrays may move, so nodes refer to each other by
// index. Each node's weight is known when it ends, so aliases that multiply are refused without
// expanding.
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

enum { FSB_MAX_VALUE_DEPTH = 128 };

typedef struct fsb_open_value {
    uint32_t node;
    uint32_t first_child; // In `children`.
    uint32_t anchor;
} fsb_open_value;

typedef struct fsb_document_builder {
    fsb_document *document;
    fsb_reporter *reporter;
    fsb_open_value open[FSB_MAX_VALUE_DEPTH];
    int depth;
    FSB_ARRAY(uint32_t) children;  // Of all the open nodes, and then the root.
    FSB_ARRAY(uint32_t) anchors;   // By name: the node plus one.
    FSB_ARRAY(uint32_t) key_links; // By name: the link plus one where it was last a key.
} fsb_document_builder;

// Each reports what is wrong and returns false. `anchor` may be NULL; `text` has a terminator.
bool fsb_document_add_scalar(fsb_document_builder *a, fsb_location location, fsb_location end,
                             const char *text, size_t length, bool is_plain, const char *anchor);
bool fsb_document_add_alias(fsb_document_builder *a, fsb_location location, const char *anchor);
bool fsb_document_start_collection(fsb_document_builder *a, fsb_location location, fsb_kind kind,
                                   const char *anchor);
bool fsb_document_end_collection(fsb_document_builder *a);
// Releases the builder, and completes the document if its parser `is_well`.
bool fsb_document_finish(fsb_document_builder *a, bool is_well);

// The parsers, yaml.c and json.c, which make the calls above.
bool fsb_parse_yaml(fsb_document_builder *a, const fsb_text *text);
bool fsb_parse_json(fsb_document_builder *a, const fsb_text *text);

// Whether the text is well-formed JSON, or begins with a comment as only JSON can.
bool fsb_is_json(const fsb_text *text);

#endif
