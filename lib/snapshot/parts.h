// The parts of a snapshot that belong to the behaviour. Each function both saves and restores, as
// a `persist` hook does. Those of the robot, the map and the planner stand beside their structs.
#ifndef FSB_PARTS_H
#define FSB_PARTS_H

#include "engine/run.h"

// variables.c
void fsb_persist_variables(fsmbot_archive *archive, fsmbot_context *context);

// context.c. After a failure inside a node, the context's `node` is that one; else it is NULL.
void fsb_persist_context(fsmbot_archive *archive, fsmbot_context *context);
// A restore enters again the nodes whose work was on another thread.
void fsb_persist_tickets(fsmbot_archive *archive, fsmbot_context *context);

#endif
