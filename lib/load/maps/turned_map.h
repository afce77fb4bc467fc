// Between the pixels of an image, which may be turned by a yaw, and the cells of a map, which lie
// along the axes. With no yaw, or a quarter turn, each cell is one pixel. Otherwise the cells are
// smaller than the pixels, and each takes the worst state of the pixels that it overlaps. So every
// wall is covered whole, and grows by less than a cell's diagonal.
//
// The two directions agree: a map that is drawn from an image and then traced back changes no
// pixel.
#ifndef FSB_TURNED_MAP_H
#define FSB_TURNED_MAP_H

#include "load/maps/map_image.h"

// NULL after a report at `location`.
fsmbot_radar_map *fsb_draw_map(const fsb_map_image *image, fsb_location location);

typedef int32_t fsb_cell_source(const void *data, int32_t x, int32_t y);

// Fills `states`, which are laid out as the image's, from the cells of a map that was drawn from
// it.
void fsb_trace_map(const fsb_map_image *image, fsb_cell_source *cell, const void *data,
                   uint8_t *states);

#endif
