// What `objective` and `serve` share: a library of Objectives, and a simulated robot to do them.
#ifndef OBJECTIVE_SERVER_H
#define OBJECTIVE_SERVER_H

#include "common/extensions.h"
#include "common/json.h"
#include "common/pace.h"
#include "common/tree_options.h"

#include <fsmbot/objective.h>

// A command's own options start at OBJECTIVE_SERVER_OPTION_END.
enum { ROBOT_OPTION = 256, WORLD_OPTION, SEED_OPTION, OBJECTIVE_SERVER_OPTION_END };

// clang-format off
#define OBJECTIVE_SERVER_OPTIONS                                   \
    {"library", required_argument, NULL, LIBRARY_OPTION}, \
    {"config", required_argument, NULL, 'c'},             \
    {"robot", required_argument, NULL, ROBOT_OPTION},     \
    {"world", required_argument, NULL, WORLD_OPTION},     \
    {"seed", required_argument, NULL, SEED_OPTION},       \
    EXTENSION_OPTIONS

#define OBJECTIVE_SERVER_OPTIONS_HELP                                                                 \
    "  --library DIR           a folder of Objectives (repeatable; the first wins)\n"        \
    "  -c, --config FILE       an executor file (default: a simulated Wheelly in a room)\n"  \
    "  --robot FILE            a simulated robot, in place of the executor file's\n"         \
    "  --world FILE            the room: a floor plan, a ROS map or a Moving AI map\n"       \
    "  --seed N                in place of the robot file's seeds\n"                         \
    EXTENSION_OPTIONS_HELP
// clang-format on

typedef struct objective_server {
    fsmbot_setup_files files;
    fsmbot_load_options load;
    bool has_seed;
    uint64_t seed;
    extensions *extensions;
    fsmbot_setup *setup;
    fsmbot_sim *sim;
    fsmbot_executive *executive;
    int64_t now_ms; // Of the next step.
} objective_server;

// Each returns PROCEED, or the exit status of a fault that has been printed. `name` is the
// command's. Start from a zeroed server.
int take_objective_server_option(int option, const char *name, objective_server *s);
int open_objective_server(const char *name, objective_server *s);

// One step of the robot. See pump_extensions() for `patience_ms`.
void step_objective_server(objective_server *s, int64_t patience_ms);

// The runnable trees, or NULL if `error` says why not.
json_t *objectives_json(const objective_server *s, fsmbot_diagnostic *error);
json_t *status_json(const objective_server *s);
json_t *diagnostic_json(const fsmbot_diagnostic *diagnostic);

void close_objective_server(objective_server *s);

#endif
