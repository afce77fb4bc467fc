#include "load/text/input.h"

#include "base/assert.h"
#include "load/text/document.h"

#include <string.h>

bool fsb_input_take(fsb_input *input, fsb_reporter *reporter, const char *bytes, size_t length) {
    *input = (fsb_input){.path = reporter->file, .bytes = bytes, .length = length};
    return fsb_decode_text(&input->text, reporter, bytes, length);
}

bool fsb_input_read(fsb_input *input, fsb_reporter *reporter) {
    fsb_bytes bytes = {0};
    *input = (fsb_input){0};
    const bool is_read = fsb_read_file(reporter, &bytes) &&
                         fsb_input_take(input, reporter, bytes.items, bytes.count);
    input->own_bytes = bytes;
    return is_read;
}

bool fsb_input_parse(fsb_input *input, fsb_reporter *reporter) {
    if (input->root)
        return true;
    FSB_ASSERT(input->text.at && input->document.nodes.count == 0);
    if (!fsb_check_utf8(reporter, &input->text))
        return false;
    if (input->text.end - input->text.at >= 3 && memcmp(input->text.at, "```", 3) == 0) {
        FSB_ERROR(reporter, ((fsb_location){1, 1}), "syntax",
                  "this is a Markdown fence; remove both");
        return false;
    }
    fsb_document *document = &input->document;
    fsb_document_builder builder = {.document = document, .reporter = reporter};
    document->is_json = fsb_has_extension(input->path, ".json") || fsb_is_json(&input->text);
    const bool is_parsed =
        (document->is_json ? fsb_parse_json : fsb_parse_yaml)(&builder, &input->text);
    if (fsb_document_finish(&builder, is_parsed))
        input->root = document->root;
    return input->root;
}

void fsb_input_release(fsb_input *input, const fsmbot_env *env) {
    fsb_document_release(&input->document, env);
    fsb_release(env, input->text.decoded);
    fsb_release(env, input->own_bytes.items);
}

bool fsb_document_load(fsb_document *document, fsb_reporter *reporter) {
    fsb_input input;
    const bool is_parsed = fsb_input_read(&input, reporter) && fsb_input_parse(&input, reporter);
    *document = input.document;
    input.document = (fsb_document){0};
    fsb_input_release(&input, &reporter->env);
    return is_parsed;
}

static bool serves(const fsb_file_format *format, fsb_purpose purpose) {
    return purpose == FSB_AS_ANY ||
           (purpose == FSB_AS_MAP ? format->read_map != NULL : format->read_behaviour != NULL);
}

const fsb_file_format *fsb_choose_format(fsb_loader *loader, fsb_input *input,
                                         fsb_purpose purpose) {
    const fsb_file_format *chosen = NULL;
    for (size_t i = 0; i < loader->format_count; i++) {
        const fsb_file_format *format = &loader->formats[i];
        FSB_ASSERT(i == 0 || format->is_document || !format[-1].is_document);
        // A part of another document has no text of its own.
        if (!serves(format, purpose) || (input->root && !format->is_document))
            continue;
        if (format->is_document && !fsb_input_parse(input, &loader->reporter))
            return NULL;
        chosen = format;
        if (format->recognises && format->recognises(input))
            break;
    }
    FSB_ASSERT(chosen);
    return chosen;
}

fsmbot_behaviour *fsb_read_behaviour(fsb_loader *loader, fsb_input *input) {
    const fsb_file_format *format = fsb_choose_format(loader, input, FSB_AS_BEHAVIOUR);
    return format ? format->read_behaviour(loader, input) : NULL;
}

fsmbot_behaviour *fsb_load_behaviour(fsb_loader *loader) {
    fsb_input input;
    fsmbot_behaviour *behaviour =
        fsb_input_read(&input, &loader->reporter) ? fsb_read_behaviour(loader, &input) : NULL;
    fsb_input_release(&input, &loader->reporter.env);
    return behaviour;
}
