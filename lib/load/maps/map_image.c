#include "load/maps/map_image.h"

#include "base/assert.h"
#include "map/bits.h"
#include "map/settings.h"

const uint8_t fsb_usual_greys[FSB_CELL_STATES] = {
    [FSMBOT_CELL_UNKNOWN] = 205, [FSMBOT_CELL_EMPTY] = 254, [FSMBOT_CELL_HINDERED] = 0};

fsmbot_radar_map *fsb_blank_map(fsb_reporter *reporter, fsb_location location, fsmbot_grid grid) {
    if (!fsb_grid_is_valid(&grid)) {
        FSB_ERROR(reporter, location, "limit", FSB_BAD_GRID, FSB_MAX_GRID_SIDE);
        return NULL;
    }
    const fsmbot_radar_map_config config = {.size = sizeof config, .grid = grid};
    fsmbot_radar_map *map;
    return fsb_check_alloc(
        reporter,
        fsmbot_radar_map_new(&config, &reporter->env, &map, NULL) == FSMBOT_OK ? map : NULL);
}

bool fsb_image_open(fsb_map_image *image, int64_t width, int64_t height) {
    FSB_ASSERT(!image->states && width > 0 && height > 0);
    if (width > FSB_MAX_GRID_SIDE || height > FSB_MAX_GRID_SIDE) {
        FSB_ERROR(image->reporter, FSB_NOWHERE, "limit", "the image is more than %d pixels a side",
                  FSB_MAX_GRID_SIDE);
        return false;
    }
    image->grid.width = (int32_t)width;
    image->grid.height = (int32_t)height;
    image->states = fsb_allocate(&image->reporter->env, (size_t)width, (size_t)height);
    return fsb_check_alloc(image->reporter, image->states);
}

uint8_t *fsb_image_pixel(const fsb_map_image *image, int32_t column, int32_t row) {
    FSB_ASSERT(fsb_grid_has(&image->grid, column, row));
    const int32_t y = image->is_in_pixels ? row : image->grid.height - 1 - row;
    return &image->states[(size_t)y * (size_t)image->grid.width + (size_t)column];
}

// The mode `scale` differs from `trinary` only between the thresholds, where a cell is unknown
// here.
uint8_t fsb_state_of_grey(const fsb_map_image *image, int32_t grey, int32_t white) {
    const double occupancy = image->is_raw
                                 ? grey * 255.0 / white / 100
                                 : (double)(image->is_negated ? grey : white - grey) / white;
    if (occupancy > 1)
        return FSMBOT_CELL_UNKNOWN;
    if (occupancy >= image->occupied)
        return FSMBOT_CELL_HINDERED;
    // Nav2's saver writes a `free_thresh` of 0.25, by which its own unknown grey would be free.
    return occupancy <= image->free && grey * 255 != fsb_usual_greys[FSMBOT_CELL_UNKNOWN] * white
               ? FSMBOT_CELL_EMPTY
               : FSMBOT_CELL_UNKNOWN;
}

static int32_t usual_grey(const fsb_map_image *image, uint8_t state) {
    static const uint8_t raw_values[FSB_CELL_STATES] = {
        [FSMBOT_CELL_UNKNOWN] = 255, [FSMBOT_CELL_EMPTY] = 0, [FSMBOT_CELL_HINDERED] = 100};
    if (image->is_raw)
        return raw_values[state];
    return image->is_negated ? 255 - fsb_usual_greys[state] : fsb_usual_greys[state];
}

bool fsb_grey_of_state(const fsb_map_image *image, uint8_t state, int32_t white, int32_t *grey) {
    FSB_ASSERT(state < FSB_CELL_STATES);
    const int32_t usual = (usual_grey(image, state) * white + 127) / 255;
    for (int32_t step = 0; step <= 2 * white; step++) {
        *grey = step % 2 ? usual - (step + 1) / 2 : usual + step / 2;
        if (*grey >= 0 && *grey <= white && fsb_state_of_grey(image, *grey, white) == state)
            return true;
    }
    static const char *const names[FSB_CELL_STATES] = {[FSMBOT_CELL_UNKNOWN] = "unknown",
                                                       [FSMBOT_CELL_EMPTY] = "free",
                                                       [FSMBOT_CELL_HINDERED] = "occupied"};
    FSB_ERROR(image->reporter, FSB_NOWHERE, "bad-value",
              "by this map's thresholds none of its %d greys means '%s', so nothing was saved",
              (int)white + 1, names[state]);
    return false;
}
