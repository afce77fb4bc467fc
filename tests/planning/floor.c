#include "floor.h"

#include <math.h>
#include <stdlib.h>

static size_t cell_count(const floor_plan *f) {
    return (size_t)f->grid.width * (size_t)f->grid.height;
}

floor_plan floor_new(fsmbot_grid grid) {
    floor_plan f = {.grid = grid};
    const fsmbot_planner_config config = {.size = sizeof config, .grid = grid};
    f.blocked = calloc(cell_count(&f), sizeof *f.blocked);
    REQUIRE(f.blocked && fsmbot_planner_new(&config, NULL, &f.planner, NULL) == FSMBOT_OK,
            "no planner");
    return f;
}

floor_plan floor_drawn(const char *const *rows) {
    fsmbot_grid grid = {(int32_t)strlen(rows[0]), 1, 1, {0, 0}};
    while (rows[grid.height])
        grid.height++;
    floor_plan f = floor_new(grid);
    for (int32_t y = 0; y < grid.height; y++)
        for (int32_t x = 0; x < grid.width; x++)
            floor_set(&f, x, y, rows[y][x] == '#');
    return f;
}

void floor_set(floor_plan *f, int32_t x, int32_t y, bool blocked) {
    f->blocked[y * f->grid.width + x] = blocked;
    fsmbot_planner_set_cell(f->planner, x, y, blocked);
}

void floor_free(floor_plan *f) {
    free(f->blocked);
    fsmbot_planner_free(f->planner);
}

const fsmbot_plan *floor_solve(floor_plan *f, fsmbot_query query, int64_t slice) {
    query.size = sizeof query;
    REQUIRE(fsmbot_planner_start(f->planner, &query, NULL) == FSMBOT_OK, "the query was refused");
    fsmbot_status status;
    do
        status = fsmbot_planner_step(f->planner, slice ? slice : INT64_MAX);
    while (status == FSMBOT_PENDING);
    const fsmbot_plan *plan = fsmbot_planner_plan(f->planner);
    REQUIRE(status == (plan->outcome == FSMBOT_PLAN_FOUND ? FSMBOT_OK : FSMBOT_NOT_FOUND),
            "status %d", status);
    return plan;
}

fsmbot_point floor_centre(const floor_plan *f, int32_t cell) {
    const int32_t x = cell % f->grid.width, y = cell / f->grid.width;
    return (fsmbot_point){f->grid.origin.x + (x + 0.5) * f->grid.cell_size,
                          f->grid.origin.y + (y + 0.5) * f->grid.cell_size};
}

static double to_segment(fsmbot_point p, fsmbot_point a, fsmbot_point b) {
    const double dx = b.x - a.x, dy = b.y - a.y, squared = dx * dx + dy * dy;
    const double t =
        squared > 0 ? fmax(0, fmin(1, ((p.x - a.x) * dx + (p.y - a.y) * dy) / squared)) : 0;
    const double x = a.x + t * dx - p.x, y = a.y + t * dy - p.y;
    return sqrt(x * x + y * y);
}

static double side_of(fsmbot_point p, fsmbot_point a, fsmbot_point b) {
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

static double to_square(fsmbot_point a, fsmbot_point b, fsmbot_point centre, double half) {
    static const double signs[5][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}};
    double least = fabs(a.x - centre.x) <= half && fabs(a.y - centre.y) <= half ? 0 : INFINITY;
    for (int i = 0; i < 4; i++) {
        const fsmbot_point c = {centre.x + signs[i][0] * half, centre.y + signs[i][1] * half};
        const fsmbot_point d = {centre.x + signs[i + 1][0] * half,
                                centre.y + signs[i + 1][1] * half};
        if (side_of(c, a, b) * side_of(d, a, b) < 0 && side_of(a, c, d) * side_of(b, c, d) < 0)
            return 0;
        least =
            fmin(least, fmin(to_segment(c, a, b), fmin(to_segment(a, c, d), to_segment(b, c, d))));
    }
    return least;
}

double floor_clearance(const floor_plan *f, fsmbot_point a, fsmbot_point b) {
    double least = INFINITY;
    for (int32_t cell = 0; cell < (int32_t)cell_count(f); cell++)
        if (f->blocked[cell] && to_segment(floor_centre(f, cell), a, b) < least + f->grid.cell_size)
            least = fmin(least, to_square(a, b, floor_centre(f, cell), f->grid.cell_size / 2));
    return least;
}

double path_clearance(const floor_plan *f, const fsmbot_plan *plan, uint32_t first_leg) {
    double least = INFINITY;
    for (uint32_t i = first_leg + 1; i < plan->count; i++)
        least = fmin(least, floor_clearance(f, plan->path[i - 1], plan->path[i]));
    return least;
}

static bool fits(const floor_plan *f, int32_t cell, double radius) {
    return !f->blocked[cell] &&
           floor_clearance(f, floor_centre(f, cell), floor_centre(f, cell)) >= radius - 1e-12;
}

bool floor_connects(const floor_plan *f, int32_t from_cell, int32_t to_cell, double radius) {
    int32_t *queue = calloc(cell_count(f), sizeof *queue);
    bool *seen = calloc(cell_count(f), sizeof *seen), arrived = false;
    size_t count = 1;
    queue[0] = from_cell;
    seen[from_cell] = true;
    for (size_t next = 0; next < count && !arrived; next++) {
        const int32_t cell = queue[next], width = f->grid.width;
        if (!fits(f, cell, radius))
            continue;
        arrived = cell == to_cell;
        const int32_t neighbours[] = {cell % width ? cell - 1 : -1,
                                      (cell + 1) % width ? cell + 1 : -1, cell - width,
                                      cell + width};
        for (size_t i = 0; i < COUNT(neighbours); i++)
            if (neighbours[i] >= 0 && neighbours[i] < (int32_t)cell_count(f) &&
                !seen[neighbours[i]]) {
                seen[neighbours[i]] = true;
                queue[count++] = neighbours[i];
            }
    }
    free(queue);
    free(seen);
    return arrived;
}
