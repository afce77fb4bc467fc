// The marks on the floor, as a line sensor sees them.
#include "sim/sim.h"

#include "base/report.h"

#define NEAR_MARGIN 0.15

static bool is_valid_mark(const fsmbot_floor_mark *mark) {
    return fsb_is_sane_point(mark->from) && fsb_is_sane_point(mark->to) && mark->width > 0 &&
           fsb_is_sane(mark->width) && mark->reflectance >= 0 && mark->reflectance <= 1;
}

fsmbot_status fsb_floor_init(fsmbot_sim *sim, fsmbot_diagnostic *error) {
    fsb_floor *floor = &sim->floor;
    const fsmbot_floor_mark *marks = sim->config.floor_marks;
    const size_t count = sim->config.floor_mark_count;
    sim->config.floor_marks = NULL;
    floor->near_centre = (fsmbot_point){HUGE_VAL, HUGE_VAL};
    if (count == 0)
        return FSMBOT_OK;
    floor->marks = fsb_reserve(&sim->env, count, sizeof *floor->marks);
    floor->near = fsb_reserve(&sim->env, count, sizeof(const fsmbot_floor_mark *));
    if (!floor->marks || !floor->near)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory for the simulated floor");
    for (size_t i = 0; i < count; i++) {
        if (!marks || !is_valid_mark(&marks[i]))
            return fsb_set_error(
                error, FSMBOT_E_ARGUMENT,
                "floor mark %u needs finite ends, a width, and a reflectance from 0 to 1",
                (unsigned)i);
        floor->marks[i] = marks[i];
    }
    return FSMBOT_OK;
}

void fsb_floor_release(fsmbot_sim *sim) {
    fsb_release(&sim->env, sim->floor.marks);
    fsb_release(&sim->env, (void *)sim->floor.near);
}

// Negative on the mark.
static double gap_to(const fsmbot_floor_mark *mark, fsmbot_point point) {
    const fsmbot_point span = fsb_sub(mark->to, mark->from);
    const double squared = fsb_dot(span, span), ahead = fsb_dot(span, fsb_sub(point, mark->from));
    const double share = ahead <= 0 ? 0 : ahead >= squared ? 1 : ahead / squared;
    return fsb_distance(point, fsb_along(mark->from, span, share)) - mark->width / 2;
}

static void gather_near(fsmbot_sim *sim, fsmbot_point centre) {
    fsb_floor *floor = &sim->floor;
    floor->near_centre = centre;
    floor->near_count = 0;
    for (size_t i = 0; i < sim->config.floor_mark_count; i++)
        if (gap_to(&floor->marks[i], centre) < NEAR_MARGIN + sim->config.line_spot_radius)
            floor->near[floor->near_count++] = &floor->marks[i];
}

double fsb_floor_reflectance(fsmbot_sim *sim, fsmbot_point point) {
    const fsb_floor *floor = &sim->floor;
    const double spot = 2 * sim->config.line_spot_radius;
    if (fsb_distance_squared(floor->near_centre, point) > NEAR_MARGIN * NEAR_MARGIN)
        gather_near(sim, point);
    double seen = sim->config.floor_reflectance;
    for (size_t i = 0; i < floor->near_count; i++) {
        const fsmbot_floor_mark *mark = floor->near[i];
        const double covered =
            fsb_clamp(0.5 - gap_to(mark, point) / spot, 0, fsb_min(mark->width / spot, 1));
        seen += covered * (mark->reflectance - seen);
    }
    return seen;
}
