// Between the pixels of an image, which may be turned by a yaw, and the cells of a map, which lie
// along the axes. With no yaw, or a quarter turn, each cell is one pixel. Otherwise the cells are
// smaller than the pixels, and each takes the worst state of the pixels that it overlaps. So every
// wall is covered whole, and grows by less than a cell's diagonal.
//
// The two directions agree: a map that is drawn from an image and then traced back changes no
// pixel.
#include "load/maps/map_image.h"

#include "base/assert.h"
#include "map/bits.h"

// A yaw that is written with two decimals, such as 3.14, is at most this far from its true value.
#define YAW_ROUNDING 0.005

// The cells of a turned map are this wide, but no less than 1 / MAX_PARTS of a pixel.
#define FINE_CELL 0.025
enum { MAX_PARTS = 32, MAX_REFINED_SIDE = 4096 };

// How a map's cells lie on an image.
typedef struct overlay {
    const fsb_map_image *image;
    fsmbot_grid cells;
    fsmbot_point axis; // The direction of the cells' rows, in the image.
    fsmbot_point low;  // The grid's corner, in cells from the image's origin.
    double parts;      // How many cells go along a pixel.
    bool is_exact;     // Each cell is one pixel.
    bool is_coarse;    // The map is too large for cells as fine as they should be.
} overlay;

// A yaw is a quarter turn if it may be one that was rounded, and no pixel moves by half its width.
static bool is_quarter_turn(const fsmbot_grid *pixels, fsmbot_point turn) {
    const double error = fsb_min(fabs(turn.x), fabs(turn.y));
    const fsmbot_point corner = {pixels->width, pixels->height};
    return error <= YAW_ROUNDING && error * sqrt(fsb_dot(corner, corner)) < 0.5;
}

static overlay overlay_of(const fsb_map_image *image) {
    const fsmbot_grid *pixels = &image->grid;
    fsmbot_point turn = fsb_direction(image->yaw);
    overlay o = {.image = image, .parts = 1, .is_exact = is_quarter_turn(pixels, turn)};
    if (o.is_exact)
        turn = (fsmbot_point){floor(turn.x + 0.5), floor(turn.y + 0.5)};
    const fsmbot_point bottom = fsb_rotate((fsmbot_point){pixels->width, 0}, turn),
                       side = fsb_rotate((fsmbot_point){0, pixels->height}, turn);
    const fsmbot_point size = {fabs(bottom.x) + fabs(side.x), fabs(bottom.y) + fabs(side.y)};
    if (!o.is_exact) {
        const double wanted = fsb_min(ceil(pixels->cell_size / FINE_CELL - FSB_GRAZE), MAX_PARTS),
                     room = (MAX_REFINED_SIDE - 1) / fsb_max(size.x, size.y);
        o.parts = fsb_max(fsb_min(wanted, room), 1);
        o.is_coarse = o.parts < wanted && pixels->cell_size / o.parts > FINE_CELL;
    }
    o.axis = (fsmbot_point){turn.x, -turn.y};
    o.low = (fsmbot_point){(fsb_min(bottom.x, 0) + fsb_min(side.x, 0)) * o.parts,
                           (fsb_min(bottom.y, 0) + fsb_min(side.y, 0)) * o.parts};
    const double cell_size = pixels->cell_size / o.parts;
    o.cells = (fsmbot_grid){(int32_t)ceil(size.x * o.parts), (int32_t)ceil(size.y * o.parts),
                            cell_size, fsb_along(pixels->origin, o.low, cell_size)};
    return o;
}

static uint8_t worse(uint8_t a, uint8_t b) {
    return a == FSMBOT_CELL_HINDERED || b == FSMBOT_CELL_EMPTY ? a : b;
}

// The pixels that one cell overlaps, and the worst of their states. A cell is no wider than a
// pixel, so they lie within a block of three by three.
typedef struct overlap {
    size_t pixels[9], count;
    uint8_t state;
} overlap;

static void add_pixel(const fsb_map_image *image, int32_t x, int32_t y, overlap *found) {
    FSB_ASSERT(fsb_grid_has(&image->grid, x, y) && found->count < FSB_COUNT(found->pixels));
    const size_t pixel = (size_t)y * (size_t)image->grid.width + (size_t)x;
    found->pixels[found->count++] = pixel;
    found->state = worse(found->state, image->states[pixel]);
}

static void find_overlap(const overlay *o, int32_t column, int32_t row, overlap *found) {
    const fsmbot_grid *pixels = &o->image->grid;
    const double side = 1 / o->parts;
    const fsmbot_point centre = fsb_rotate(
        (fsmbot_point){(o->low.x + column + 0.5) * side, (o->low.y + row + 0.5) * side}, o->axis);
    const bool is_inside =
        centre.x >= 0 && centre.y >= 0 && centre.x < pixels->width && centre.y < pixels->height;
    found->count = 0;
    found->state = is_inside ? FSMBOT_CELL_EMPTY : FSMBOT_CELL_UNKNOWN;
    if (o->is_exact) {
        add_pixel(o->image, (int32_t)centre.x, (int32_t)centre.y, found);
        return;
    }
    // Two squares overlap unless they can be parted along an edge of either.
    const double slant = fabs(o->axis.x) + fabs(o->axis.y), reach = (side + slant) / 2 - FSB_GRAZE;
    const fsb_window window = fsb_window_of(pixels, centre, slant / 2 * side - FSB_GRAZE);
    for (int32_t y = window.bottom; y <= window.top; y++)
        for (int32_t x = window.left; x <= window.right; x++) {
            const fsmbot_point offset = fsb_sub(fsb_centre(x, y), centre);
            if (fabs(fsb_dot(offset, o->axis)) < reach && fabs(fsb_cross(offset, o->axis)) < reach)
                add_pixel(o->image, x, y, found);
        }
}

fsmbot_radar_map *fsb_draw_map(const fsb_map_image *image, fsb_location location) {
    const overlay o = overlay_of(image);
    fsmbot_radar_map *map = fsb_blank_map(image->reporter, location, o.cells);
    if (map && o.is_coarse)
        FSB_WARN(image->reporter, location, "coarse-map",
                 "this map is too large to be turned in fine cells, so a door may be up to %.2f m "
                 "narrower than it is drawn; crop the image, or use a frame in which the yaw is 0",
                 2 * sqrt(2) * o.cells.cell_size);
    for (int32_t y = 0; map && y < o.cells.height; y++)
        for (int32_t x = 0; x < o.cells.width; x++) {
            overlap found;
            find_overlap(&o, x, y, &found);
            fsmbot_radar_map_set_cell(map, x, y, found.state);
        }
    return map;
}

// A cell speaks only for the pixels that gave it its state. So the floor under a wall's grown edge
// stays floor. A pixel takes the worst state of the cells that speak for it.
void fsb_trace_map(const fsb_map_image *image, fsb_cell_source *cell, const void *data,
                   uint8_t *states) {
    enum { NO_STATE = FSB_CELL_STATES };
    const overlay o = overlay_of(image);
    const size_t count = (size_t)image->grid.width * (size_t)image->grid.height;
    memset(states, NO_STATE, count);
    for (int32_t y = 0; y < o.cells.height; y++)
        for (int32_t x = 0; x < o.cells.width; x++) {
            const uint8_t now = (uint8_t)cell(data, x, y);
            overlap found;
            find_overlap(&o, x, y, &found);
            for (size_t i = 0; i < found.count; i++) {
                uint8_t *state = &states[found.pixels[i]];
                if (image->states[found.pixels[i]] == found.state)
                    *state = *state == NO_STATE ? now : worse(*state, now);
            }
        }
    for (size_t i = 0; i < count; i++)
        if (states[i] == NO_STATE)
            states[i] = image->states[i];
}
