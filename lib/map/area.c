#include "map/area.h"

// An edge that runs along the side of a cell, but for rounding, does not enter it. In cells.
#define ROUNDING 1e-6

static uint32_t edge_count(fsb_area area) {
    return area.count == 2 ? 4 : area.count;
}

static fsmbot_point corner(fsb_area area, uint32_t index) {
    const uint32_t i = index % edge_count(area);
    return area.count == 2 ? (fsmbot_point){area.corners[i == 1 || i == 2].x, area.corners[i / 2].y}
                           : area.corners[i];
}

static double x_at(fsmbot_point a, fsmbot_point b, double y) {
    return a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y));
}

// Where the edges cross the level `y`, from the left. The inside lies between each pair.
static uint32_t find_crossings(fsb_area area, double y, double xs[FSB_MAX_AREA_CORNERS]) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < edge_count(area); i++) {
        const fsmbot_point a = corner(area, i), b = corner(area, i + 1);
        if ((a.y > y) == (b.y > y))
            continue;
        const double x = x_at(a, b, y);
        uint32_t at = count++;
        for (; at > 0 && xs[at - 1] > x; at--)
            xs[at] = xs[at - 1];
        xs[at] = x;
    }
    return count;
}

static void find_bounds(fsb_area area, fsmbot_point *low, fsmbot_point *high) {
    *low = *high = area.corners[0];
    for (uint32_t i = 1; i < area.count; i++) {
        const fsmbot_point at = area.corners[i];
        *low = (fsmbot_point){fsb_min(low->x, at.x), fsb_min(low->y, at.y)};
        *high = (fsmbot_point){fsb_max(high->x, at.x), fsb_max(high->y, at.y)};
    }
}

const char *fsb_area_fault(fsb_area area) {
    if (!area.corners || area.count < 2 || area.count > FSB_MAX_AREA_CORNERS)
        return "an area needs two opposite corners of a rectangle, or 3 to 256 of a polygon";
    double spread = 0;
    for (uint32_t i = 0; i < edge_count(area); i++) {
        if (!fsb_is_sane_point(corner(area, i)))
            return "a corner of the area is too far away";
        spread += fabs(fsb_cross(fsb_sub(corner(area, i), area.corners[0]),
                                 fsb_sub(corner(area, i + 1), area.corners[0])));
    }
    return spread > 1e-14 ? NULL : "the area has no width";
}

bool fsb_area_contains(fsb_area area, fsmbot_point point) {
    bool is_inside = false;
    fsmbot_point a = corner(area, edge_count(area) - 1);
    for (uint32_t i = 0; i < edge_count(area); i++) {
        const fsmbot_point b = corner(area, i);
        if ((a.y > point.y) != (b.y > point.y) && x_at(a, b, point.y) > point.x)
            is_inside = !is_inside;
        a = b;
    }
    return is_inside;
}

// The middle of the widest stretch on a few levels, of which those near half height count more.
fsmbot_point fsb_area_middle(fsb_area area) {
    enum { LEVELS = 8 };
    fsmbot_point low, high, middle = area.corners[0];
    find_bounds(area, &low, &high);
    double best = 0, xs[FSB_MAX_AREA_CORNERS];
    for (int32_t level = 1; level < LEVELS; level++) {
        const double y = low.y + (high.y - low.y) * level / LEVELS;
        const uint32_t count = find_crossings(area, y, xs);
        for (uint32_t i = 0; i + 1 < count; i += 2) {
            const double merit = (xs[i + 1] - xs[i]) * fsb_imin(level, LEVELS - level);
            if (merit > best) {
                best = merit;
                middle = (fsmbot_point){(xs[i] + xs[i + 1]) / 2, y};
            }
        }
    }
    return middle;
}

fsb_window fsb_area_window(fsb_area area, const fsmbot_grid *grid) {
    fsmbot_point low, high;
    find_bounds(area, &low, &high);
    low = fsb_grid_to_cells(grid, low);
    high = fsb_grid_to_cells(grid, high);
    return (fsb_window){
        fsb_imax(fsb_cell_at(low.x, grid->width), 0), fsb_cell_at(high.x, grid->width - 1),
        fsb_imax(fsb_cell_at(low.y, grid->height), 0), fsb_cell_at(high.y, grid->height - 1)};
}

static void draw_span(const fsmbot_grid *grid, uint64_t *row, double from, double to) {
    const double left = (fsb_min(from, to) - grid->origin.x) / grid->cell_size,
                 right = (fsb_max(from, to) - grid->origin.x) / grid->cell_size;
    const int32_t first = fsb_imax(fsb_cell_at(left + ROUNDING, grid->width), 0),
                  last = fsb_cell_at(right - ROUNDING, grid->width - 1);
    for (int32_t word = first >> 6; first <= last && word <= last >> 6; word++)
        row[word] |= fsb_span_mask(word, first, last);
}

// A cell that the area overlaps either has an edge in it, or lies wholly inside.
void fsb_draw_area(fsb_area area, const fsmbot_grid *grid, fsb_bits *bits) {
    const fsb_window window = fsb_area_window(area, grid);
    double xs[FSB_MAX_AREA_CORNERS];
    for (int32_t y = window.bottom; y <= window.top; y++) {
        uint64_t *row = fsb_bits_row(bits, y);
        const double low = grid->origin.y + (y + ROUNDING) * grid->cell_size,
                     high = grid->origin.y + (y + 1 - ROUNDING) * grid->cell_size;
        const uint32_t count = find_crossings(area, (low + high) / 2, xs);
        for (uint32_t i = 0; i + 1 < count; i += 2)
            draw_span(grid, row, xs[i], xs[i + 1]);
        for (uint32_t i = 0; i < edge_count(area); i++) {
            const fsmbot_point a = corner(area, i), b = corner(area, i + 1);
            if (fsb_max(a.y, b.y) < low || fsb_min(a.y, b.y) > high)
                continue;
            if (a.y == b.y)
                draw_span(grid, row, a.x, b.x);
            else
                draw_span(grid, row, x_at(a, b, fsb_clamp(a.y, low, high)),
                          x_at(a, b, fsb_clamp(b.y, low, high)));
        }
    }
}
