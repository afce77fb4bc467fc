#include "load/maps/map_image.h"

#include "load/load.h"
#include "map/bits.h"

bool fsb_canvas_open(fsb_canvas *canvas, int64_t width, int64_t height) {
    if (width > FSB_MAX_GRID_SIDE || height > FSB_MAX_GRID_SIDE) {
        FSB_ERROR(canvas->reporter, FSB_NOWHERE, "limit", "the image is more than %d pixels a side",
                  FSB_MAX_GRID_SIDE);
        return false;
    }
    canvas->grid.width = (int32_t)width;
    canvas->grid.height = (int32_t)height;
    canvas->map = fsb_blank_map(canvas->reporter, FSB_NOWHERE, canvas->grid);
    return canvas->map;
}

// `scale` differs from `trinary` only between the thresholds, where a cell is unknown here.
static int32_t state_of(const fsb_canvas *canvas, int32_t grey, int32_t white) {
    const double occupancy = canvas->is_raw
                                 ? grey * 255.0 / white / 100
                                 : (double)(canvas->is_negated ? grey : white - grey) / white;
    if (occupancy > 1)
        return FSMBOT_CELL_UNKNOWN;
    if (occupancy >= canvas->occupied)
        return FSMBOT_CELL_HINDERED;
    // Nav2's saver writes a `free_thresh` of 0.25, by which its own unknown grey would be free.
    return occupancy <= canvas->free && grey * 255 != FSB_UNKNOWN_GREY * white
               ? FSMBOT_CELL_EMPTY
               : FSMBOT_CELL_UNKNOWN;
}

void fsb_canvas_put(fsb_canvas *canvas, int32_t column, int32_t row, int32_t grey, int32_t white) {
    fsmbot_radar_map_set_cell(canvas->map, column,
                              canvas->is_in_pixels ? row : canvas->grid.height - 1 - row,
                              state_of(canvas, grey, white));
}
