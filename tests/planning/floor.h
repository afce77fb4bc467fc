// A grid of blocked cells, a planner on it, and a checker that shares no code with the planner.
#ifndef FLOOR_H
#define FLOOR_H

#include "test.h"

typedef struct floor_plan {
    fsmbot_grid grid;
    bool *blocked;
    fsmbot_planner *planner;
} floor_plan;

floor_plan floor_new(fsmbot_grid grid);
// Rows of '.' and '#', row 0 first, ended by NULL. Cells are 1 m.
floor_plan floor_drawn(const char *const *rows);
void floor_set(floor_plan *f, int32_t x, int32_t y, bool blocked);
void floor_free(floor_plan *f);

const fsmbot_plan *floor_solve(floor_plan *f, fsmbot_query query, int64_t slice);

// From the segment to the nearest blocked square, by trying every one.
double floor_clearance(const floor_plan *f, fsmbot_point a, fsmbot_point b);
// The least over the legs of a path from `first_leg` on.
double path_clearance(const floor_plan *f, const fsmbot_plan *plan, uint32_t first_leg);
// Whether neighbouring cells whose centres keep `radius` join the two.
bool floor_connects(const floor_plan *f, int32_t from_cell, int32_t to_cell, double radius);

fsmbot_point floor_centre(const floor_plan *f, int32_t cell);

#endif
