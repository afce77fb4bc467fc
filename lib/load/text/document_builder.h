// Puts a document together from what the YAML or the JSON parser finds, in file order.
//
// The children of the open lists and mappings wait on one stack, and are linked to their parent
// when it ends. Until the document is finished its arrays may move, so nodes refer to each other by
// index. Each node's weight is known when it ends, so aliases that multiply are refused without
// expanding.
#ifndef FSB_DOCUMENT_BUILDER_H
#define FSB_DOCUMENT_BUILDER_H

#include "load/text/document.h"
#include "load/text/text.h"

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
