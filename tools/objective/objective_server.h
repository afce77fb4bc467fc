// This is what `objective` and `serve` share: a library of Objectives, and a simulated robot to do
// them. The robot and its clock go on from one Objective to the next. Each command steps it at its
// own pace, and both report its status in the same JSON.
#ifndef OBJECTIVE_SERVER_H
#define OBJECTIVE_SERVER_H

#include "common/extensions.h"
#include "common/json.h"

#include <fsmbot/objective.h>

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

// clang-format off
#define OBJECTIVE_SERVER_OPTIONS(s)                                                                \
    {"--library DIR", "a folder of Objectives (repeatable; the first wins)",                       \
     .list = &(s)->load.libraries},                                                                \
    {"-c, --config FILE", "an executor file (default: a simulated Wheelly in a room)",             \
     .text = &(s)->files.executor},                                                                \
    {"--robot FILE", "a simulated robot, in place of the executor file's",                         \
     .text = &(s)->files.robot},                                                                   \
    {"--world FILE", "the room: a floor plan, a ROS map or a Moving AI map",                       \
     .text = &(s)->files.world},                                                                   \
    {"--seed N", "in place of the robot file's seeds",                                             \
     .seed = &(s)->seed, .is_given = &(s)->has_seed},                                              \
    EXTENSION_OPTIONS(&(s)->extensions)
// clang-format on

// The server is zeroed but for its options. Returns PROCEED, or the status to exit with.
int open_objective_server(objective_server *s);

// One step of the robot. See pump_extensions() for `patience_ms`.
void step_objective_server(objective_server *s, int64_t patience_ms);

// The runnable trees, or NULL if `error` says why not.
json_t *objectives_json(const objective_server *s, fsmbot_diagnostic *error);
json_t *status_json(const objective_server *s);
json_t *diagnostic_json(const fsmbot_diagnostic *diagnostic);

void close_objective_server(objective_server *s);

#endif
