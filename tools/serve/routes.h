// The requests of the Objective server.
#ifndef ROUTES_H
#define ROUTES_H

#include "common/http_server.h"

// Their `data` is an objective_server.
extern const http_route objective_routes[];

#endif
