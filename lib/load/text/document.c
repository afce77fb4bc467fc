#include "load/text/document.h"

#include "base/assert.h"
#include "base/utf8.h"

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
