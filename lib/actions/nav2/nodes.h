// Nav2's nodes that other files must know by name.
#ifndef FSB_NAV2_NODES_H
#define FSB_NAV2_NODES_H

#include "actions/common/nav2_leaves.h"

// Its default depends on the format of the file.
extern const fsb_node_type fsb_round_robin_node;

// These can be cancelled. The state of each begins with a bool that says so.
extern const fsmbot_action fsb_follow_path_action, fsb_spin_action, fsb_back_up_action,
    fsb_drive_on_heading_action, fsb_wait_action;

#endif
