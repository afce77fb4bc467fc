// Keeps the sensor on one edge of a line, wherever that leads. On the left edge it takes the
// leftmost branch of each junction.
#ifndef FSB_EDGE_FOLLOWER_H
#define FSB_EDGE_FOLLOWER_H

#include "actions/maze/line_robot.h"

typedef struct fsb_edge_follower {
    double side;         // 1 for the left edge, -1 for the right.
    double search_angle; // How far it looks each way for a lost line.

    bool was_on_floor;
    double blind_travel, blind_turn; // Since the sensor last met the edge.
    bool is_looking_back;
    bool has_seen_goal;
} fsb_edge_follower;

// A follower for a maze: its search takes it round the end of a line, and back the way it came.
static inline fsb_edge_follower fsb_left_hand_follower(void) {
    return (fsb_edge_follower){.side = 1, .search_angle = 2 * FSB_PI};
}

// FSB_THERE once the robot has seen the goal marker and rolled on to it.
fsb_progress fsb_follow_edge(fsb_edge_follower *follower, fsb_line_robot *robot);

// Whether the sensor's place says where the line is.
bool fsb_is_at_line(const fsb_edge_follower *follower, const fsb_line_robot *robot);

#endif
