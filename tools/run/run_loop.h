// This steps a run until its time is up, its behaviour ends, it fails or it is interrupted. A
// simulated run takes every step, flat out or paced. A real robot's steps follow the wall clock,
// and a late one is not made up. Nothing here may block while a real robot's wheels turn, and
// however the loop ends, the motors are stopped.
#ifndef RUN_LOOP_H
#define RUN_LOOP_H

#include "run/session.h"
#include "run/statistics.h"

// Returns the status to exit with.
int step_until_done(session *s, statistics *stats);

#endif
