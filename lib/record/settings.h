// A run's settings in a recording.
//
// They are a count and then pairs of a name and a varint, which holds a double's bits or an
// integer. A name is the stored names of the rows that lead to the member, joined by dots:
// "map.grid.width". A list is a pair with its count, and then its items' members:
// "robot.scanners.0.reach". A reader skips the names that it does not know and leaves zero where a
// name is missing, so releases can add settings. The range sensors follow the pairs, in a fixed
// form that is older than lists.
#ifndef FSB_RECORD_SETTINGS_H
#define FSB_RECORD_SETTINGS_H

#include "base/bytes.h"
#include "base/fields.h"

#include <fsmbot/run.h>

typedef struct fsb_settings {
    fsmbot_run_config run;
    fsmbot_robot robot;
    fsmbot_radar_map_config map;
} fsb_settings;

void fsb_pack_settings(fsb_byte_writer *out, const fsb_settings *settings);

// Fails `in` unless the robot and the grid are possible. Returns false for want of memory, which
// fails it too. Release the settings whatever the result, and do not move them.
bool fsb_unpack_settings(fsb_settings *settings, fsb_byte_reader *in, const fsmbot_env *env);
void fsb_release_settings(fsb_settings *settings, const fsmbot_env *env);

// The pairs alone, of any table. The lists of `owner` must be empty; fsb_release_lists() frees
// them.
void fsb_pack_pairs(fsb_byte_writer *out, const fsb_field_table *table, const void *owner);
bool fsb_unpack_pairs(fsb_byte_reader *in, const fsb_field_table *table, void *owner,
                      const fsmbot_env *env);

#endif
