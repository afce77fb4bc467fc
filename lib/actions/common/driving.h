// What the actions that drive have in common: the signals for a blocked way, and the calls that
// turn the path follower's course into a command.
#ifndef FSB_DRIVING_H
#define FSB_DRIVING_H

#include "builder/draft.h"
#include "control/path_follower.h"
#include "engine/robot_context.h"
#include "map/radar_map.h"

// The contact signals come first in every state that has them.
enum { FSB_FRONT_BLOCKED, FSB_REAR_BLOCKED, FSB_BLOCKED, FSB_CONTACT_COUNT };
enum { FSB_CONTACT_MASK = (1 << FSB_CONTACT_COUNT) - 1 };

// clang-format off
#define FSB_CONTACT_SIGNALS(flags)                    \
    {"frontBlocked", FSMBOT_SIGNAL_FAILURE | (flags)}, \
    {"rearBlocked", FSMBOT_SIGNAL_FAILURE | (flags)},  \
    {"blocked", FSMBOT_SIGNAL_FAILURE | (flags)}

#define FSB_DISTANCE(name, fallback) {name, FSMBOT_NUMBER, FSMBOT_PORT_IN, fallback, 0, 1e6}
#define FSB_REQUIRED_DISTANCE(name) \
    {name, FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_REQUIRED, NULL, 0, 1e6}
#define FSB_WHOLE(name, fallback, min, max) \
    {name, FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_TRUNCATED, fallback, min, max}
#define FSB_RESULT(name, type) {name, type, FSMBOT_PORT_OUT, NULL, 0, 0}
// clang-format on

// The first fields of an action whose file has arrays `ports` and `signals`.
#define FSB_ACTION(action_name)                                                                    \
    .size = sizeof(fsmbot_action), .name = (action_name), .ports = ports,                          \
    .port_count = FSB_COUNT(ports), .signals = signals, .signal_count = FSB_COUNT(signals)

// One of the contact signals, or FSMBOT_RUNNING if the way is free.
int32_t fsb_contact_signal(const fsmbot_context *context);
// The same, for a state that reports a contact only where a transition takes it.
int32_t fsb_taken_contact_signal(const fsmbot_context *context);

// Drives towards `target`, so as to halt `stop` short of it.
void fsb_approach(fsmbot_context *context, fsmbot_point target, double stop, double max_speed);

// Commands this step's move. Returns false, with no command, once the last point is reached.
bool fsb_follow_path(fsmbot_context *context, fsb_path_follower *follower, fsmbot_value path,
                     fsb_pace pace);

// Whether the map leaves `clearance` free from the robot to `point`.
bool fsb_can_drive_to(fsmbot_context *context, fsmbot_point point, double clearance);

#endif
