// The parts of the line and maze actions' states, in a snapshot.
#ifndef FSB_MAZE_PERSIST_H
#define FSB_MAZE_PERSIST_H

#include "actions/maze/maze_graph.h"
#include "actions/maze/navigator.h"
#include "actions/maze/route_follower.h"
#include "actions/maze/trail.h"
#include "base/archive.h"

void fsb_persist_line_robot(fsmbot_archive *archive, const char *name, fsb_line_robot *robot);
void fsb_persist_edge_follower(fsmbot_archive *archive, const char *name,
                               fsb_edge_follower *follower);
void fsb_persist_navigator(fsmbot_archive *archive, const char *name, fsb_navigator *navigator);
void fsb_persist_maze_graph(fsmbot_archive *archive, const char *name, fsb_maze_graph *graph);
void fsb_persist_sampler(fsmbot_archive *archive, const char *name, fsb_sampler *sampler);
void fsb_persist_trail(fsmbot_archive *archive, const char *name, fsb_trail *trail);
void fsb_persist_replay(fsmbot_archive *archive, const char *name, fsb_replay *replay);
void fsb_persist_route(fsmbot_archive *archive, const char *name, fsb_route_cells *route);
void fsb_persist_legs(fsmbot_archive *archive, const char *name, fsb_legs *legs);

#endif
