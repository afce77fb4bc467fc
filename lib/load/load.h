// The top of the loaders: the table of formats, and the public functions that read a file.
//
// Each of those checks its arguments, opens a loader and calls a reader. The readers lie in the
// folders below, which use each other only in the order text, maps, behaviour, config. To add a
// format, write its reader, declare it in its folder's readers.h, and give it a row in the table.
#ifndef FSB_LOAD_H
#define FSB_LOAD_H

#include "load/text/input.h"
#include "load/text/section.h"

// False if the caller's options are malformed.
bool fsb_loader_init(fsb_loader *loader, const fsmbot_load_options *options, const char *file);

// A behaviour that is written inside another document. NULL after a report.
fsmbot_behaviour *fsb_read_behaviour_document(fsb_loader *loader, const fsb_doc_node *root);

#endif
