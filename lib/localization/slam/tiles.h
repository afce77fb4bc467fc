// Turns a saved map into submaps that never move, so that SLAM closes loops on it as on its own.
//
// The tiles stand on a lattice, wherever the map has floor, and each holds the walls well beyond
// its own square. They come first in the atlas. Each is filled when a step gets round to it.
#ifndef FSB_TILES_H
#define FSB_TILES_H

#include "localization/slam/atlas.h"
#include "map/radar_map.h"

// Puts empty tiles before the atlas's one submap. They take at most half of its room.
void fsb_lay_tiles(fsb_atlas *atlas, const fsmbot_radar_map *map);

// Takes its cost from `work`, and overwrites `scratch`.
void fsb_fill_tile(fsb_atlas *atlas, uint32_t tile, const fsmbot_radar_map *map,
                   fsb_surfel_map *scratch, int64_t *work);

#endif
