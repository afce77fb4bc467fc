// A part of the floor, as rooms and keep-out zones are given: a polygon, or with only two corners
// the rectangle along the axes that has those opposite. Edges may cross, and a point is then inside
// if a ray from it crosses an odd number of them.
#ifndef FSB_AREA_H
#define FSB_AREA_H

#include "map/bits.h"

enum { FSB_MAX_AREA_CORNERS = 256 };

typedef struct fsb_area {
    const fsmbot_point *corners;
    uint32_t count;
} fsb_area;

// Why these corners make no area, or NULL. The other functions need one that has no fault.
const char *fsb_area_fault(fsb_area area);

bool fsb_area_contains(fsb_area area, fsmbot_point point);

// A point well inside, also if the area is bent.
fsmbot_point fsb_area_middle(fsb_area area);

// The cells of `grid` that the area may overlap.
fsb_window fsb_area_window(fsb_area area, const fsmbot_grid *grid);

// Sets the bit of every cell that the area overlaps, however little.
void fsb_draw_area(fsb_area area, const fsmbot_grid *grid, fsb_bits *bits);

#endif
