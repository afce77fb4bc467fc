// Suspension sets a running child aside, and later takes it up again where it was.
//
// The nodes beneath the child keep their states and statuses, and only the child's own status
// changes. The commands that they had standing are withdrawn, kept in an fsb_suspension, and given
// back when the child resumes. So a suspended branch never owns the wheels, the head or the
// planner.
#ifndef FSB_SUSPENSION_H
#define FSB_SUSPENSION_H

#include "engine/tick.h"

#include <fsmbot/run.h>

// The commands that a suspended branch had standing.
typedef struct fsb_suspension {
    int64_t since_ms;
    uint32_t wheel_owner, head_owner; // Nodes, or 0.
    fsmbot_command command;
} fsb_suspension;

// Each is for a child of the calling node, and does nothing unless that is running or, for the
// second, suspended. A suspended child must be resumed before it is ticked.
void fsb_suspend_child(fsmbot_context *context, uint32_t child, fsb_suspension *suspension);
void fsb_resume_child(fsmbot_context *context, uint32_t child, const fsb_suspension *suspension);

// As fsb_reset_child(), which does not halt a suspended child. So a node that suspends must call
// this for each child as it ends or is halted.
void fsb_abandon_child(fsmbot_context *context, uint32_t child);

void fsb_persist_suspension(const fsmbot_context *context, fsmbot_archive *archive,
                            const char *name, fsb_suspension *suspension);

#endif
