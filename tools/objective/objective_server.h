// This is what `objective` and `serve` share: a library of Objectives, and a robot to do them. The
// robot and its clock go on from one Objective to the next. Each command steps it at its own pace,
// and both report its status in the same JSON.
#ifndef OBJECTIVE_SERVER_H
#define OBJECTIVE_SERVER_H

#include "common/extensions.h"
#include "common/json.h"
#include "run/hardware.h"

#include <fsmbot/objective.h>

typedef struct objective_server {
    robot_options robot;
    fsmbot_load_options load;
    extensions *extensions;
    site site;
    hardware hardware;
    fsmbot_executive *executive;
    json_t *listing; // The latest.
    int64_t now_ms;  // Of the next step, or of a real robot's last.
} objective_server;

// clang-format off
#define OBJECTIVE_SERVER_OPTIONS(s, usual_speed)                                                   \
    {"--library DIR", "a folder of Objectives (repeatable; the first wins)",                       \
     .list = &(s)->load.libraries},                                                                \
    {"-c, --config FILE", "an executor file (default: a simulated Wheelly in a room)",             \
     .text = &(s)->robot.files.executor},                                                          \
    {"--robot FILE", "the robot, in place of the executor file's",                                 \
     .text = &(s)->robot.files.robot},                                                             \
    MAP_OPTIONS(&(s)->robot),                                                                      \
    EXTENSION_OPTIONS(&(s)->extensions),                                                           \
    DRIVER_OPTIONS(&(s)->robot),                                                                   \
    SIMULATOR_OPTIONS(&(s)->robot, usual_speed)
// clang-format on

// Each of these two returns PROCEED, or the status to exit with.

// The server is zeroed but for its options. It reads files, and touches no hardware.
int load_objective_server(objective_server *s);
// Opens the robot, whose clock then runs.
int open_objective_server(objective_server *s);

// One step of the robot. See pump_extensions() for `patience_ms`.
void step_objective_server(objective_server *s, int64_t patience_ms);

// False, after saying so, if the robot has refused to stop.
bool cancel_objective(objective_server *s);

// The runnable trees, or NULL if `error` says why not.
json_t *objectives_json(objective_server *s, fsmbot_diagnostic *error);
json_t *status_json(const objective_server *s);
json_t *diagnostic_json(const fsmbot_diagnostic *diagnostic);

void close_objective_server(objective_server *s);

#endif
