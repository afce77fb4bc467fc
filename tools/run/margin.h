// A run's map has the grid of the given one. So a map that is to be extended gets unknown cells all
// round to grow into, and loses those that are still unknown when it is saved.
#ifndef MARGIN_H
#define MARGIN_H

#include "common/options.h"

// Both replace `*map`, or say why they cannot. `unwidened` is the grid that it had at first.
bool add_margin(fsmbot_radar_map **map, fsmbot_grid *unwidened);
bool remove_margin(fsmbot_radar_map **map, const fsmbot_grid *unwidened);

#endif
