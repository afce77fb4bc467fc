// What the parts of the reader of priority lists share. list_sources.c finds files and definitions,
// list_settings.c resolves `$name`, and list_file.c uses both to make the nodes.
//
// They pass clauses: a node of a document, with the file and the settings in which it is to be
// understood. Settings and trails lie on the stack of the call that opened them, so a clause must
// not outlive that call.
#ifndef FSB_LIST_READER_H
#define FSB_LIST_READER_H

#include "load/behaviour/building.h"
#include "load/text/section.h"

// A file, with its top-level behaviours and conditions by their IDs.
typedef struct fsb_list_source {
    struct fsb_list_source *next;
    uint16_t file;            // In the behaviour's `files`.
    fsb_document document;    // Empty if the root is the caller's.
    const fsb_doc_node *root; // NULL if the file was at fault.
    fsb_names ids;
    FSB_ARRAY(struct fsb_list_definition) definitions; // Parallel to `ids`.
} fsb_list_source;

typedef struct fsb_list_definition {
    const fsb_doc_node *node;
    bool is_used;
} fsb_list_definition;

// The definitions that a part of a file lies in, innermost first.
typedef struct fsb_trail {
    const struct fsb_trail *outer;
    const fsb_doc_node *definition;
} fsb_trail;

enum { FSB_MAX_SETTINGS = 64 };

// One `settings` mapping, inside those of the behaviours above.
typedef struct fsb_settings {
    struct fsb_settings *outer;
    const fsb_doc_node *mapping;
    fsb_list_source *source;
    const fsb_trail *trail;
    uint64_t known;              // A bit for each that is read, or that a behaviour beneath has.
    const fsb_doc_node *beneath; // The first `settings` beneath, for hints.
    bool is_given; // To another behaviour, so the values themselves lie outside these settings.
} fsb_settings;

// A part of a file, with what its IDs, paths and settings mean there.
typedef struct fsb_clause {
    const fsb_doc_node *node; // NULL: absent, or at fault.
    fsb_list_source *source;
    fsb_settings *settings;
    const fsb_trail *trail;
} fsb_clause;

typedef struct fsb_list_reader {
    fsb_loader *loader;
    fsmbot_builder *builder;
    fsb_list_source *sources;
    uint32_t depth;
} fsb_list_reader;

bool fsb_is_list(const fsb_doc_node *root);

// Makes the clause's location the builder's, and returns the reporter.
fsb_reporter *fsb_go_to(fsb_list_reader *r, fsb_clause clause);

#define FSB_CLAUSE_ERROR(r, clause, ...)                                                           \
    FSB_ERROR(fsb_go_to(r, clause), (clause).node->location, __VA_ARGS__)

// list_sources.c. Each reports a fault, and returns NULL or a clause without a node.
// The builder's file. With a `root` it is not read again.
fsb_list_source *fsb_open_source(fsb_list_reader *r, const fsb_doc_node *root);
// The file that `name` names from its own file's folder.
fsb_list_source *fsb_open_named_source(fsb_list_reader *r, fsb_clause name);
// The file's behaviour `id`, or with NULL its first.
fsb_clause fsb_main_behaviour(fsb_list_reader *r, fsb_list_source *source, const char *id);
// What the scalar `id` names: in its own file, or in a file so named beside that or in a library.
fsb_clause fsb_find_definition(fsb_list_reader *r, fsb_clause id);
void fsb_warn_of_unused(fsb_list_reader *r, const fsb_list_source *source);
void fsb_close_sources(fsb_list_reader *r);

// list_settings.c. The first four put a setting's value in the place of its `$name`. A null comes
// back without a node.
fsb_clause fsb_clause_value(fsb_list_reader *r, fsb_clause mapping, const char *key);
fsb_clause fsb_clause_part(fsb_list_reader *r, fsb_clause whole, const fsb_doc_node *part);
fsb_clause fsb_setting_named(fsb_list_reader *r, fsb_clause whole, const fsb_doc_node *name);
// For a value of `key`, as opposed to a child. A null is a slip, unless it is that of a setting
// which is null by default, and no default of the key's would take its place.
fsb_clause fsb_clause_given(fsb_list_reader *r, fsb_clause whole, const fsb_doc_node *part,
                            const char *key, bool has_default);
// A null child is left out, so one that was forgotten must not pass for null.
void fsb_refuse_blanks(fsb_list_reader *r, fsb_clause whole);
// Puts the behaviour's `settings`, if it has any, in force in `frame`.
void fsb_open_settings(fsb_list_reader *r, fsb_clause *behaviour, bool is_use, fsb_settings *frame);
// Reports each that nothing beneath has.
void fsb_check_settings(fsb_list_reader *r, const fsb_settings *frame);
// Reports the first setting that is outside the behaviour's `settingRanges`.
void fsb_check_ranges(fsb_list_reader *r, fsb_clause behaviour);

#endif
