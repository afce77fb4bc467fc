// The image of a ROS map, as one cell state for each pixel. Each format's reader hands over greys,
// and the thresholds of the map's description turn them into states. A save goes the other way: it
// repaints only the pixels whose state has changed, each in a grey that reads as the new state.
#ifndef FSB_MAP_IMAGE_H
#define FSB_MAP_IMAGE_H

#include "base/bytes.h"
#include "load/text/document.h"
#include "load/text/file.h"

#include <fsmbot/radar_map.h>

enum { FSB_CELL_STATES = FSMBOT_CELL_HINDERED + 1 };

// The greys that ROS's map savers give to each state, out of 255.
extern const uint8_t fsb_usual_greys[FSB_CELL_STATES];

typedef struct fsb_map_image {
    fsb_reporter *reporter;
    fsmbot_grid grid; // Of the pixels, before the turn. The image gives its width and height.
    double yaw;       // The turn about the grid's origin.
    bool is_negated, is_raw;
    bool is_in_pixels;     // The grid's row 0 is the image's top row, not its bottom one.
    double occupied, free; // Thresholds of darkness.
    uint8_t *states;       // By the grid's rows. The caller releases them, also after a failure.
} fsb_map_image;

// For every reader of a grid: a map whose cells are yet to be set, or NULL after a report.
fsmbot_radar_map *fsb_blank_map(fsb_reporter *reporter, fsb_location location, fsmbot_grid grid);

// Each function that returns false has reported why.

// Makes room for the states, which begin as unknown.
bool fsb_image_open(fsb_map_image *image, int64_t width, int64_t height);

// The state of a pixel. Row 0 is the image's top row.
uint8_t *fsb_image_pixel(const fsb_map_image *image, int32_t column, int32_t row);

// What a grey from 0 to `white` means.
uint8_t fsb_state_of_grey(const fsb_map_image *image, int32_t grey, int32_t white);

// The grey that means `state` and is nearest to the usual one. There may be none.
bool fsb_grey_of_state(const fsb_map_image *image, uint8_t state, int32_t white, int32_t *grey);

// The readers fill in the states. The repainters take bytes that their reader has accepted, and
// write them to `out` with each pixel meaning what the states now say.

// netpbm.c: Netpbm's grey and colour images, binary and plain.
bool fsb_is_netpbm(const fsb_bytes *bytes);
bool fsb_is_colour_netpbm(const fsb_bytes *bytes);
bool fsb_read_netpbm(fsb_map_image *image, const fsb_bytes *bytes);
bool fsb_repaint_netpbm(const fsb_map_image *image, const fsb_bytes *bytes, fsb_byte_writer *out);

// with_png.c, or without_png.c.
bool fsb_read_png(fsb_map_image *image, const fsb_bytes *bytes);
bool fsb_repaint_png(const fsb_map_image *image, const fsb_bytes *bytes, fsb_byte_writer *out);

// ros_map.c. Each reports what is wrong. The first fills in all of `image` but its size and its
// states.
bool fsb_read_map_description(fsb_map_image *image, const fsb_doc_node *root);
bool fsb_read_map_image(fsb_map_image *image, const fsb_bytes *bytes);

// turned_map.c. NULL after a report at `location`.
fsmbot_radar_map *fsb_draw_map(const fsb_map_image *image, fsb_location location);

typedef int32_t fsb_cell_source(const void *data, int32_t x, int32_t y);

// Fills `states`, which are laid out as the image's, from the cells of a map that was drawn from
// it.
void fsb_trace_map(const fsb_map_image *image, fsb_cell_source *cell, const void *data,
                   uint8_t *states);

#endif
