// These are the requests of the Objective server. A request is checked whole before it changes
// anything, and one that asks the robot to stop is never refused.
#ifndef ROUTES_H
#define ROUTES_H

#include "common/http_server.h"

// Their `data` is an objective_server.
extern const http_route objective_routes[];

#endif
