#include "run/margin.h"

#include <math.h>

// In cells of a map, which it may overhang. The right column and the top row lie outside it.
typedef struct window {
    int32_t left, bottom, right, top;
} window;

// So that an origin of -5.9 is not saved as -5.899999999999999.
static double rounded(double metres) {
    return round(metres * 1e9) / 1e9;
}

static bool reframe(fsmbot_radar_map **map, window w) {
    const fsmbot_grid *old = fsmbot_radar_map_grid(*map);
    const fsmbot_point origin = {rounded(old->origin.x + w.left * old->cell_size),
                                 rounded(old->origin.y + w.bottom * old->cell_size)};
    const fsmbot_radar_map_config config = {
        .size = sizeof config,
        .grid = {w.right - w.left, w.top - w.bottom, old->cell_size, origin}};
    fsmbot_radar_map *framed;
    fsmbot_diagnostic error;
    if (!check_status(fsmbot_radar_map_new(&config, NULL, &framed, &error), &error))
        return false;
    for (int32_t row = 0; row < old->height; row++)
        for (int32_t column = 0; column < old->width; column++)
            if (column >= w.left && column < w.right && row >= w.bottom && row < w.top)
                fsmbot_radar_map_set_cell(framed, column - w.left, row - w.bottom,
                                          fsmbot_radar_map_cell(*map, column, row));
    const fsmbot_status status = fsmbot_radar_map_copy_places(framed, *map, &error);
    fsmbot_radar_map_free(*map);
    *map = framed;
    return check_status(status, &error);
}

bool add_margin(fsmbot_radar_map **map, fsmbot_grid *unwidened) {
    enum { MARGIN_METRES = 15, MAX_SIDE = 8192 };
    const fsmbot_grid old = *fsmbot_radar_map_grid(*map);
    const int32_t room = (MAX_SIDE - (old.width > old.height ? old.width : old.height)) / 2;
    const int32_t margin = (int32_t)fmin(MARGIN_METRES / old.cell_size, room);
    *unwidened = old;
    return reframe(map, (window){-margin, -margin, old.width + margin, old.height + margin});
}

bool remove_margin(fsmbot_radar_map **map, const fsmbot_grid *unwidened) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(*map);
    const int32_t left = (int32_t)round((unwidened->origin.x - grid->origin.x) / grid->cell_size),
                  bottom = (int32_t)round((unwidened->origin.y - grid->origin.y) / grid->cell_size);
    window w = {left, bottom, left + unwidened->width, bottom + unwidened->height};
    for (int32_t row = 0; row < grid->height; row++)
        for (int32_t column = 0; column < grid->width; column++)
            if (fsmbot_radar_map_cell(*map, column, row) != FSMBOT_CELL_UNKNOWN)
                w = (window){column < w.left ? column : w.left, row < w.bottom ? row : w.bottom,
                             column < w.right ? w.right : column + 1,
                             row < w.top ? w.top : row + 1};
    return reframe(map, w);
}
