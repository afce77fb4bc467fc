// A file that is being read, and the choice of its reader from the table of formats.
//
// An input goes from bytes to text, and for YAML and JSON on to a document, each once. The table is
// in load/load.c, and every loader carries it. A reader that meets another file finds that file's
// reader there, so readers need not know each other, though their files may nest in any order.
#ifndef FSB_INPUT_H
#define FSB_INPUT_H

#include "load/text/document.h"
#include "load/text/loader.h"

typedef struct fsb_input {
    const char *path;
    const char *bytes;
    size_t length;
    fsb_text text;
    const fsb_doc_node *root; // NULL until it has been parsed.

    fsb_bytes own_bytes;
    fsb_document document;
} fsb_input;

// Each reports what is wrong and returns false. The caller releases the input either way.

// The reporter's file, as text.
bool fsb_input_read(fsb_input *input, fsb_reporter *reporter);
// The same, from bytes that outlive the input.
bool fsb_input_take(fsb_input *input, fsb_reporter *reporter, const char *bytes, size_t length);
// Sets `root`, unless it is set already.
bool fsb_input_parse(fsb_input *input, fsb_reporter *reporter);
void fsb_input_release(fsb_input *input, const fsmbot_env *env);

// For a caller that wants only the document of the reporter's file, which it releases either way.
bool fsb_document_load(fsb_document *document, fsb_reporter *reporter);

// A row of the table. Each reader reports what is wrong, and is NULL in a format that has none.
typedef struct fsb_file_format {
    bool is_document; // YAML or JSON. These rows come last, and their inputs have a `root`.
    bool (*recognises)(const fsb_input *input);

    fsmbot_behaviour *(*read_behaviour)(fsb_loader *loader, const fsb_input *input);
    fsmbot_radar_map *(*read_map)(fsb_loader *loader, const fsb_input *input);
    // NULL also if reading the file as a behaviour or a map is check enough.
    void (*check)(fsb_loader *loader, const fsb_input *input);

    // For a file that a node names. The first tells by the open node and the name of the builder's
    // file. The second reads that file into that node, and `id` chooses among its behaviours.
    bool (*can_fill)(const fsmbot_builder *builder);
    void (*fill)(fsb_loader *loader, fsmbot_builder *builder, const char *id);
} fsb_file_format;

typedef enum fsb_purpose { FSB_AS_ANY, FSB_AS_BEHAVIOUR, FSB_AS_MAP } fsb_purpose;

// Of the formats that serve the purpose, the first that recognises the input, or else the last,
// whose reader then says what the input lacks. NULL, after a report, if it had to be parsed and
// could not.
const fsb_file_format *fsb_choose_format(fsb_loader *loader, fsb_input *input, fsb_purpose purpose);

// The behaviour in an input, or in the reporter's file. NULL after a report.
fsmbot_behaviour *fsb_read_behaviour(fsb_loader *loader, fsb_input *input);
fsmbot_behaviour *fsb_load_behaviour(fsb_loader *loader);

#endif
