// The image of a ROS map. Each format's reader hands its pixels to a canvas, which makes them
// cells.
#ifndef FSB_MAP_IMAGE_H
#define FSB_MAP_IMAGE_H

#include "load/text/file.h"

#include <fsmbot/radar_map.h>

typedef struct fsb_canvas {
    fsb_reporter *reporter;
    fsmbot_grid grid; // The image gives its width and height.
    bool is_negated, is_raw;
    bool is_in_pixels;     // The map's row 0 is the image's top row, not its bottom one.
    double occupied, free; // Thresholds of darkness.
    fsmbot_radar_map *map; // The caller's, also after a failure.
} fsb_canvas;

// Each that returns false has reported why.
bool fsb_canvas_open(fsb_canvas *canvas, int64_t width, int64_t height);
// Row 0 is the top one, and `grey` runs from 0 to `white`. A pixel that is left out is unknown.
void fsb_canvas_put(fsb_canvas *canvas, int32_t column, int32_t row, int32_t grey, int32_t white);

// pgm.c: Netpbm's grey and colour images, binary and plain.
bool fsb_is_netpbm(const fsb_bytes *bytes);
bool fsb_read_netpbm(fsb_canvas *canvas, const fsb_bytes *bytes);

// with_png.c, or without_png.c.
bool fsb_read_png(fsb_canvas *canvas, const fsb_bytes *bytes);

// turned_map.c: the map after a turn about its origin, in cells that lie along the axes.
fsmbot_radar_map *fsb_turn_map(fsb_reporter *reporter, fsb_location location,
                               const fsmbot_radar_map *map, double yaw);

// The grey that ROS's map savers give to unknown cells, out of 255.
enum { FSB_UNKNOWN_GREY = 205 };

#endif
