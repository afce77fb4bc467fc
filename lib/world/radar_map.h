// A cell takes seven bytes and two bits, each field in a plane of its own so that a span of a row
// is written at once.
#ifndef FSB_RADAR_MAP_H
#define FSB_RADAR_MAP_H

#include "core/observer.h"
#include "world/bits.h"

#include <fsmbot/radar_map.h>

// Evidence above 0 is an obstacle. An echo could come from anywhere on its arc, but a beam that
// passes through a cell is sure of it, so a miss weighs more. Three hits turn any cell, and two
// misses.
enum { FSB_HIT = 16, FSB_MISS = 40, FSB_MOST_EVIDENCE = 72 };

// The stamp of a cell that was given its state, and so does not age.
#define FSB_PRESET UINT32_MAX

typedef struct fsb_known_label {
    fsmbot_label label;
    int64_t faded_ms; // When it was last seen or missed.
    int32_t misses;   // In a row.
} fsb_known_label;

struct fsmbot_radar_map {
    fsmbot_radar_map_config config;
    int8_t *evidence;
    uint32_t *stamps;   // Of the last reading; 0 if there was none.
    uint16_t *contacts; // When it was touched, in units that wrap; 0 if it was not.
    fsb_bits hindered, known;

    int64_t contact_unit_ms;
    int64_t cleaned_ms;   // When the latest cleaning began; -1 before the first call.
    int32_t cleaning_row; // The height, unless a cleaning is under way.

    fsb_known_label *labels;
    int32_t label_count;
    fsb_observer *observer; // Hears of each call that changes the map. Mostly NULL.
    fsmbot_env env;
};

enum { FSB_STAMP_MS = 128 };

// Stamps wrap after 17 years; only their differences are compared.
static inline uint32_t fsb_stamp(int64_t time_ms) {
    return (uint32_t)((uint64_t)time_ms / FSB_STAMP_MS % (FSB_PRESET - 1)) + 1;
}

static inline size_t fsb_map_index(const fsmbot_radar_map *map, int32_t x, int32_t y) {
    return (size_t)y * (size_t)map->config.grid.width + (size_t)x;
}

// Brings a cell's two bits up to date with its fields.
static inline void fsb_map_classify(fsmbot_radar_map *map, int32_t x, int32_t y) {
    const size_t i = fsb_map_index(map, x, y);
    fsb_bit_put(&map->hindered, x, y, map->evidence[i] > 0 || map->contacts[i] != 0);
    fsb_bit_put(&map->known, x, y, map->stamps[i] != 0 || map->contacts[i] != 0);
}

bool fsb_beam_is_valid(const fsmbot_beam *beam);

// A beam as the numbers of a deed.
#define FSB_BEAM_NUMBERS(beam)                                                                     \
    {                                                                                              \
        (beam)->from.x, (beam)->from.y, (beam)->from.yaw, (beam)->half_angle, (beam)->reach,       \
            (beam)->distance                                                                       \
    }

static inline bool fsb_beam_has_echo(const fsmbot_beam *beam) {
    return beam->distance > 0 && beam->distance < beam->reach;
}

#endif
