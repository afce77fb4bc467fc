// The one of Nav2's nodes that the loader must know by name, because its default depends on the
// file's format.
#ifndef FSB_NAV2_NODES_H
#define FSB_NAV2_NODES_H

#include "engine/behaviour.h"

extern const fsb_node_type fsb_round_robin_node;

#endif
