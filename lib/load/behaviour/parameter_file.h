// The YAML file of a LoadObjectiveParameters node. A step reads no files, so this one is read at
// load and bound to the node as text: a line `path.of.keys=value` for each value, which is what
// actions/standard/parameters.c reads.
#ifndef FSB_PARAMETER_FILE_H
#define FSB_PARAMETER_FILE_H

#include "load/text/input.h"

#include <fsmbot/behaviour.h>

// A library's file comes first, as its trees do, so that one library can override another. Then
// comes the file beside the one that is being read.
bool fsb_find_in_libraries(const fsb_reporter *reporter, const char *name,
                           char found[FSB_PATH_SIZE]);

// Reads the file that the open node names.
void fsb_read_parameter_file(fsmbot_builder *builder);

#endif
