// The command line of `fsmbot plan`.
#ifndef PLAN_OPTIONS_H
#define PLAN_OPTIONS_H

#include "common/cli.h"

typedef struct plan_options {
    const char *map, *scen, *plot;
    fsmbot_query query;
    bool has_start, has_goal;
    bool unknown_is_free, wants_json;
} plan_options;

// PROCEED, or the status to exit with.
int parse_plan_options(int argc, char **argv, plan_options *options);

#endif
