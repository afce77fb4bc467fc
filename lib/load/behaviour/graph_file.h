// The GeoJSON file of a ComputeRoute node. It is read at load, and bound to the node in the form
// that actions/nav2/route_graph.h describes.
#ifndef FSB_GRAPH_FILE_H
#define FSB_GRAPH_FILE_H

#include <fsmbot/behaviour.h>

// Reads the file that the open node names.
void fsb_read_graph_file(fsmbot_builder *builder);

#endif
