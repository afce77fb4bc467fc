#include "sim/signals.h"

#include "base/assert.h"
#include "base/memory.h"
#include "base/report.h"
#include "sim/shapes.h"

#include <string.h>

const fsmbot_level fsb_standard_signals[FSB_STANDARD_SIGNAL_COUNT] = {
    [FSB_BATTERY] = {"battery", 1},
    [FSB_TEMPERATURE] = {"temperature", 22},
    [FSB_AMBIENT] = {"ambient", 22},
    [FSB_CHARGING] = {"charging", 0},
    [FSB_ON_CHARGER] = {"onCharger", 0},
    [FSB_TOO_HOT_TO_CHARGE] = {"tooHotToCharge", 0},
    [FSB_BEACON] = {"beacon", 0},
    [FSB_BEACON_BEARING] = {"beaconBearing", 0},
    [FSB_BEACON_DISTANCE] = {"beaconDistance", 0},
    [FSB_CLIFF] = {"cliff", 0},
    [FSB_REAR_CLIFF] = {"rearCliff", 0},
    [FSB_LIGHT] = {"light", 0.5},
    [FSB_SOUND] = {"sound", 0},
    [FSB_FLOOR] = {"floor", 0},
    [FSB_BUTTON] = {"button", 0},
    [FSB_TOUCH] = {"touch", 0},
    [FSB_PICKED_UP] = {"pickedUp", 0},
    [FSB_VOICE] = {"voice", 0}};

enum { MAX_LEVELS = 1000 };

uint32_t fsb_signal_index(const fsb_signals *signals, const char *name) {
    for (uint32_t i = 0; i < signals->count; i++) {
        const char *known = signals->items[i].level.signal; // Never empty.
        if (known[0] == name[0] && known[1] == name[1] && strcmp(known, name) == 0)
            return i;
    }
    return FSB_NONE;
}

bool fsb_is_measured_signal(const char *name) {
    for (size_t i = FSB_CHARGING; i <= FSB_REAR_CLIFF; i++)
        if (strcmp(fsb_standard_signals[i].signal, name) == 0)
            return true;
    return false;
}

static bool is_valid_level(const fsmbot_level *level) {
    return level->signal[0] && memchr(level->signal, 0, sizeof level->signal) &&
           fsb_is_sane(level->value);
}

static uint32_t index_of(const fsb_signals *signals, const fsmbot_level *level) {
    return is_valid_level(level) ? fsb_signal_index(signals, level->signal) : FSB_NONE;
}

static bool add_level(fsb_signals *signals, const fsmbot_level *level) {
    if (!is_valid_level(level))
        return false;
    const uint32_t known = fsb_signal_index(signals, level->signal);
    signals->items[known == FSB_NONE ? signals->count++ : known] =
        (fsb_home_signal){.level = *level, .reading = level->value};
    return true;
}

static bool add_zone(fsb_signals *signals, const fsmbot_zone *zone) {
    const uint32_t signal = index_of(signals, &zone->level);
    signals->zones[signals->zone_count++] =
        (fsb_signal_zone){zone->area, signal, zone->level.value};
    return signal != FSB_NONE && fsb_is_valid_area(&zone->area);
}

// Of two events at one time, the one given later is applied later.
static bool add_event(fsb_signals *signals, const fsmbot_sim_event *event) {
    size_t slot = signals->event_count++;
    for (; slot > 0 && signals->events[slot - 1].time_ms > event->time_ms; slot--)
        signals->events[slot] = signals->events[slot - 1];
    signals->events[slot] = *event;
    return index_of(signals, &event->level) != FSB_NONE && event->time_ms >= 0 &&
           event->duration_ms >= 0 && event->duration_ms <= INT64_MAX / 4;
}

fsmbot_status fsb_signals_init(fsb_signals *signals, const fsmbot_home *home, const fsmbot_env *env,
                               fsmbot_diagnostic *error) {
    if (home->level_count > MAX_LEVELS)
        return fsb_set_error(error, FSMBOT_E_LIMIT, "a home has at most %d levels", MAX_LEVELS);
    signals->items =
        fsb_reserve(env, FSB_STANDARD_SIGNAL_COUNT + home->level_count, sizeof *signals->items);
    signals->zones = fsb_reserve(env, home->zone_count, sizeof *signals->zones);
    signals->events = fsb_reserve(env, home->event_count, sizeof *signals->events);
    if (!signals->items || !signals->zones || !signals->events)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory for the simulated home");
    for (size_t i = 0; i < FSB_STANDARD_SIGNAL_COUNT; i++)
        add_level(signals, &fsb_standard_signals[i]);
    for (size_t i = 0; i < home->level_count; i++)
        if (!home->levels || !add_level(signals, &home->levels[i]) ||
            fsb_is_measured_signal(home->levels[i].signal))
            return fsb_set_error(
                error, FSMBOT_E_ARGUMENT,
                "level %u needs a finite value, and a name that is not a measured signal's",
                (unsigned)i);
    for (size_t i = 0; i < home->zone_count; i++)
        if (!home->zones || !add_zone(signals, &home->zones[i]))
            return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                                 "zone %u needs an area, a known signal and a finite value",
                                 (unsigned)i);
    for (size_t i = 0; i < home->event_count; i++)
        if (!home->events || !add_event(signals, &home->events[i]))
            return fsb_set_error(
                error, FSMBOT_E_ARGUMENT,
                "event %u needs a known signal, a finite value and no negative time", (unsigned)i);
    return FSMBOT_OK;
}

void fsb_signals_release(fsb_signals *signals, const fsmbot_env *env) {
    fsb_release(env, signals->items);
    fsb_release(env, signals->zones);
    fsb_release(env, signals->events);
}

static void apply(fsb_signals *signals, const fsmbot_sim_event *event) {
    const uint32_t index = fsb_signal_index(signals, event->level.signal);
    FSB_ASSERT(index != FSB_NONE);
    fsb_home_signal *signal = &signals->items[index];
    if (event->duration_ms > 0) {
        // Counted from this step, so that an event shorter than a step is still seen.
        signal->passing_until_ms = signals->now_ms + event->duration_ms;
        signal->passing = event->level.value;
    } else if (index == FSB_BATTERY || index == FSB_TEMPERATURE) {
        signal->level.value = event->level.value;
    } else {
        signal->has_lasting = true;
        signal->lasting = event->level.value;
    }
}

void fsb_signals_advance(fsb_signals *signals, int64_t now_ms, fsmbot_point position) {
    signals->now_ms = now_ms;
    while (signals->next_event < signals->event_count &&
           signals->events[signals->next_event].time_ms <= now_ms)
        apply(signals, &signals->events[signals->next_event++]);
    for (size_t i = 0; i < signals->zone_count; i++)
        signals->items[signals->zones[i].signal].is_zoned = false;
    for (size_t i = 0; i < signals->zone_count; i++) {
        const fsb_signal_zone *zone = &signals->zones[i];
        if (fsb_area_has(&zone->area, position)) {
            signals->items[zone->signal].is_zoned = true;
            signals->items[zone->signal].zoned = zone->value;
        }
    }
}

double fsb_signal_value(const fsb_signals *signals, uint32_t index) {
    FSB_ASSERT(index < signals->count);
    const fsb_home_signal *signal = &signals->items[index];
    if (signals->now_ms < signal->passing_until_ms)
        return signal->passing;
    return signal->has_lasting ? signal->lasting
           : signal->is_zoned  ? signal->zoned
                               : signal->level.value;
}
