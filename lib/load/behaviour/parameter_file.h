// The YAML file of a LoadObjectiveParameters node. A step reads no files, so this one is read at
// load and bound to the node as text: a line `path.of.keys=value` for each value, which is what
// actions/standard/parameters.c reads.
#ifndef FSB_PARAMETER_FILE_H
#define FSB_PARAMETER_FILE_H

#include <fsmbot/behaviour.h>

// Reads the file that the open node names.
void fsb_read_parameter_file(fsmbot_builder *builder);

#endif
