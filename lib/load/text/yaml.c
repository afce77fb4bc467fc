// The YAML parser. It passes libyaml's events to the document builder, and puts libyaml's commonest
// complaints in plainer words. A file holds one document, with no tags but YAML's own.
#include "load/text/document.h"

#include <string.h>
#include <yaml.h>

static fsb_location place_of(yaml_mark_t mark) {
    return (fsb_location){(int32_t)mark.line + 1, (int32_t)mark.column + 1};
}

static bool is_empty_scalar(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.length == 0;
}

// YAML's own tags only name a type, which each key's reader knows. Any other asks for more.
static bool check_tag(fsb_reporter *reporter, const yaml_event_t *event) {
    static const char *const harmless[] = {"str",  "int", "float", "bool",
                                           "null", "seq", "map",   "merge"};
    static const char prefix[] = "tag:yaml.org,2002:";
    const char *tag =
        (const char *)(event->type == YAML_SCALAR_EVENT           ? event->data.scalar.tag
                       : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.tag
                       : event->type == YAML_MAPPING_START_EVENT  ? event->data.mapping_start.tag
                                                                  : NULL);
    if (!tag)
        return true;
    for (size_t i = 0; i < FSB_COUNT(harmless) && strncmp(tag, prefix, strlen(prefix)) == 0; i++)
        if (strcmp(tag + strlen(prefix), harmless[i]) == 0)
            return true;
    FSB_ERROR(reporter, place_of(event->start_mark), "syntax",
              "'%.60s' is a YAML tag, which means nothing here; quote it if it is text", tag);
    return false;
}

static bool on_event(fsb_document_builder *a, const yaml_event_t *event) {
    const fsb_location location = place_of(event->start_mark);
    const bool opens_node = event->type == YAML_SCALAR_EVENT || event->type == YAML_ALIAS_EVENT ||
                            event->type == YAML_SEQUENCE_START_EVENT ||
                            event->type == YAML_MAPPING_START_EVENT;
    if (opens_node && a->depth == 0) {
        // A stray `---` makes an empty document, which hides nothing.
        if (is_empty_scalar(event))
            return true;
        if (a->document->nodes.count > 0) {
            FSB_ERROR(a->reporter, location, "syntax",
                      "a second document begins here; a file holds one");
            return false;
        }
    }
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return fsb_document_add_scalar(
            a, location, place_of(event->end_mark), (const char *)event->data.scalar.value,
            event->data.scalar.length, event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE,
            (const char *)event->data.scalar.anchor);
    case YAML_ALIAS_EVENT:
        return fsb_document_add_alias(a, location, (const char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return fsb_document_start_collection(a, location, FSB_LIST,
                                             (const char *)event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return fsb_document_start_collection(a, location, FSB_MAPPING,
                                             (const char *)event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT: return a->depth > 0 && fsb_document_end_collection(a);
    default: return true;
    }
}

// The first no-break space after a colon or in an indent, or NULL.
static const char *find_hard_space(const fsb_text *text) {
    bool in_indent = true;
    for (const char *at = text->at; text->end - at >= 2; at++) {
        if (memcmp(at, "\xc2\xa0", 2) == 0 && (in_indent || at[-1] == ':'))
            return at;
        in_indent = *at == '\n' || (in_indent && *at == ' ');
    }
    return NULL;
}

static void report_syntax(fsb_reporter *reporter, const yaml_parser_t *parser,
                          const fsb_text *text) {
    const char *hard_space = find_hard_space(text);
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem) {
        fsb_check_alloc(reporter, NULL);
    } else if (hard_space) {
        FSB_ERROR(reporter, fsb_location_in(text, hard_space), "syntax",
                  "this is a no-break space, as pasted from a web page; use a plain one");
    } else if (parser->error == YAML_READER_ERROR) {
        FSB_ERROR(reporter, fsb_location_in(text, text->at + parser->problem_offset), "encoding",
                  "%s; is this a text file?", parser->problem);
    } else if (strstr(parser->problem, "tab char") ||
               (parser->buffer.pointer && parser->error == YAML_SCANNER_ERROR &&
                *parser->buffer.pointer == '\t')) {
        FSB_ERROR(reporter, place_of(parser->problem_mark), "syntax",
                  "a tab cannot indent YAML; use spaces");
    } else if (strstr(parser->problem, "escape") || strstr(parser->problem, "hexdecimal")) {
        FSB_ERROR(reporter, place_of(parser->problem_mark), "syntax",
                  "in double quotes a backslash begins an escape; put a path or a pattern in "
                  "single quotes");
    } else if (parser->context) {
        FSB_ERROR(reporter, place_of(parser->problem_mark), "syntax",
                  "%s, %s that begins on line %d", parser->problem, parser->context,
                  (int)parser->context_mark.line + 1);
    } else {
        FSB_ERROR(reporter, place_of(parser->problem_mark), "syntax", "%s", parser->problem);
    }
}

bool fsb_parse_yaml(fsb_document_builder *a, const fsb_text *text) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return fsb_check_alloc(a->reporter, NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text->at,
                                 (size_t)(text->end - text->at));
    bool is_well = true;
    for (bool has_ended = false; is_well && !has_ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            report_syntax(a->reporter, &parser, text);
            is_well = false;
            break;
        }
        has_ended = event.type == YAML_STREAM_END_EVENT;
        is_well = check_tag(a->reporter, &event) && on_event(a, &event) &&
                  a->reporter->status != FSMBOT_E_MEMORY;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return is_well;
}
