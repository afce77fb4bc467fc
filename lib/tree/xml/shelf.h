// The trees that one load can use: those of a file and its includes, then those of the libraries.
#ifndef FSB_SHELF_H
#define FSB_SHELF_H

#include "core/names.h"
#include "tree/xml/xml.h"

typedef struct fsb_source {
    fsb_xml xml;
    char *path;
    bool is_being_read;
    bool is_in_library;
} fsb_source;

typedef struct fsb_definition {
    const fsb_source *source; // NULL if there is none.
    const fsb_element *element;
} fsb_definition;

// What is known about one ID.
typedef struct fsb_shelved {
    fsb_definition tree;  // A <BehaviorTree>.
    fsb_definition model; // A <SubTree> of a <TreeNodesModel>.
    bool is_open, is_used;
} fsb_shelved;

typedef struct fsb_shelf {
    fsb_reporter *reporter;
    const char *const *libraries; // Those not yet read.
    fsb_names paths;
    FSB_ARRAY(fsb_source *) sources; // By tidied path.
    fsb_names ids;
    FSB_ARRAY(fsb_shelved) entries; // By ID.
} fsb_shelf;

// Adds the reporter's file, or `text` in its place if that is not NULL. NULL after an error.
const fsb_source *fsb_shelf_add(fsb_shelf *shelf, const char *text, size_t length);
void fsb_shelf_add_libraries(fsb_shelf *shelf);

// The entry of a tree, or FSB_NONE after a report. The libraries are read when first needed.
uint32_t fsb_shelf_find(fsb_shelf *shelf, const char *id, fsb_place place);

// The ID of a file's main or only tree, or NULL.
const char *fsb_main_tree(const fsb_source *source);

void fsb_shelf_release(fsb_shelf *shelf);

#endif
