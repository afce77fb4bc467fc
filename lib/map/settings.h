// The tables of a map's settings and of its grid. Their keys are those of Wheelly's modeller file.
#ifndef FSB_MAP_SETTINGS_H
#define FSB_MAP_SETTINGS_H

#include "base/fields.h"

#include <fsmbot/radar_map.h>

#define FSB_FOR_EVER_MS (INT64_MAX / 4)

extern const fsb_field_table fsb_grid_fields, fsb_map_fields;

// Puts the defaults in place of zeros, and checks the ranges. The grid is given whole or not at
// all.
fsmbot_status fsb_complete_map_config(fsmbot_radar_map_config *config, fsmbot_diagnostic *error);

bool fsb_grid_is_valid(const fsmbot_grid *grid);

// Moves the grid so that the world's origin is at its centre.
void fsb_centre_grid(fsmbot_grid *grid);

// The default for a robot with a lidar: fine cells, and room for a house on every side of `start`.
fsmbot_grid fsb_house_grid(fsmbot_point start);

#endif
