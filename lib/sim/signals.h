// The home's named signals, and the zones and events that override them.
//
// A signal reads as the first of these that it has: the value of an event that is still passing,
// that of a lasting event, that of the topmost zone that holds the robot, and its own level. The
// standard signals come first, at the indices below. The events are sorted by time, and each zone
// and event names a signal that exists.
#ifndef FSB_SIGNALS_H
#define FSB_SIGNALS_H

#include <fsmbot/sim.h>

// The host's own signals follow these.
enum {
    FSB_BATTERY,
    FSB_TEMPERATURE,
    FSB_AMBIENT,
    FSB_CHARGING,
    FSB_ON_CHARGER,
    FSB_TOO_HOT_TO_CHARGE,
    FSB_BEACON,
    FSB_BEACON_BEARING,
    FSB_BEACON_DISTANCE,
    FSB_CLIFF,
    FSB_REAR_CLIFF,
    FSB_LIGHT,
    FSB_SOUND,
    FSB_FLOOR,
    FSB_BUTTON,
    FSB_TOUCH,
    FSB_PICKED_UP,
    FSB_VOICE,
    FSB_STANDARD_SIGNAL_COUNT
};

extern const fsmbot_level fsb_standard_signals[FSB_STANDARD_SIGNAL_COUNT];

// Whether the simulator works the signal's level out anew in each step.
bool fsb_is_measured_signal(const char *name);

typedef struct fsb_home_signal {
    fsmbot_level level;
    double reading;
    double zoned, lasting, passing;
    bool is_zoned, has_lasting;
    int64_t passing_until_ms;
} fsb_home_signal;

typedef struct fsb_signal_zone {
    fsmbot_area area;
    uint32_t signal;
    double value;
} fsb_signal_zone;

typedef struct fsb_signals {
    fsb_home_signal *items;
    uint32_t count;
    fsb_signal_zone *zones;
    size_t zone_count;
    fsmbot_sim_event *events; // By time.
    size_t event_count, next_event;
    int64_t now_ms;
} fsb_signals;

fsmbot_status fsb_signals_init(fsb_signals *signals, const fsmbot_home *home, const fsmbot_env *env,
                               fsmbot_diagnostic *error);
void fsb_signals_release(fsb_signals *signals, const fsmbot_env *env);

// FSB_NONE if there is no such signal.
uint32_t fsb_signal_index(const fsb_signals *signals, const char *name);
// Applies the events that are due, and the zones that hold `position`.
void fsb_signals_advance(fsb_signals *signals, int64_t now_ms, fsmbot_point position);
// Without noise.
double fsb_signal_value(const fsb_signals *signals, uint32_t index);

#endif
