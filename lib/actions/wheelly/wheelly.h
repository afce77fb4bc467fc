// What Wheelly's states share: its units, its contact signals and its way of driving.
#ifndef FSB_WHEELLY_H
#define FSB_WHEELLY_H

#include "base/archive.h"
#include "builder/draft.h"
#include "map/bits.h"

#include <fsmbot/action.h>

// Metres that a wheel rolls for one pulse. Speeds in files are pulses a second.
#define FSB_PULSE 0.00526217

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
#define FSB_SPEED(name, fallback) FSB_WHOLE(name, fallback, 1, 1000)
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

// Wheelly's headings are degrees clockwise from +y, and its head angles clockwise from ahead.
static inline double fsb_from_compass(double degrees) {
    return fsb_wrap((90 - degrees) * FSB_DEGREE);
}

double fsb_to_compass(double yaw);

static inline fsmbot_point fsb_here(const fsmbot_context *context) {
    return fsb_position(fsmbot_context_senses(context)->pose);
}

// Full speed until 0.4 m are left, then down to 10 pulses a second. In m/s.
double fsb_ramp(double max_pps, double distance_left);

// The latest reading of the sensor that looks most nearly along the head, or NULL if none has come.
const fsmbot_echo *fsb_main_echo(const fsmbot_senses *senses);
double fsb_sensor_reach(const fsmbot_senses *senses);

// Whether the line keeps `clearance`. A start that has only `start_clearance` may keep that while
// it gets away.
bool fsb_way_is_free(const fsmbot_radar_map *map, fsmbot_point from, fsmbot_point to,
                     double clearance, double start_clearance);

fsb_window fsb_window_around(const fsmbot_radar_map *map, fsmbot_point centre, double reach);
fsmbot_point fsb_cell_centre(const fsmbot_radar_map *map, int32_t column, int32_t row);

#endif
