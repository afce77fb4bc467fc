// Reading priority lists.
#ifndef FSB_LIST_FILE_H
#define FSB_LIST_FILE_H

#include "load/load.h"

// Whether a document is a priority list, and whether a file's name says that it is a document.
bool fsb_is_list(const fsb_doc_node *root);
bool fsb_is_document_path(const char *path);

// NULL after reporting what is wrong.
fsmbot_behaviour *fsb_read_list(fsb_loader *loader, const fsb_doc_node *root);
// Fills the open node, a tree, from the builder's file. `id` chooses among its behaviours.
void fsb_read_list_file(fsb_loader *loader, fsmbot_builder *builder, const char *id);

#endif
