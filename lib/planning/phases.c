// The phases of a search, in their order. planner_state.h describes the method.
#include "planning/planner_state.h"

#include <stdlib.h>

static const char *reason_for(const fsmbot_planner *planner, int32_t outcome) {
    switch (outcome) {
    case FSMBOT_PLAN_FOUND: return NULL;
    case FSMBOT_PLAN_BAD_START:
        return fsb_grid_covers(&planner->grid, planner->query.start)
                   ? "the start is in a blocked cell, or has no way out at this radius"
                   : "the start is off the map";
    case FSMBOT_PLAN_BAD_GOAL:
        if (!fsb_has_goal_point(planner))
            return "no cell that the robot fits in is a goal";
        return fsb_grid_covers(&planner->grid, planner->query.goal)
                   ? "the goal is in a blocked cell, or too near one for this radius"
                   : "the goal is off the map";
    case FSMBOT_PLAN_UNREACHABLE: return "no way leads from the start to the goal at this radius";
    default: return "the search reached its limit";
    }
}

void fsb_planner_finish(fsmbot_planner *planner, int32_t outcome) {
    planner->phase = FSB_IDLE;
    planner->plan.outcome = planner->best.count > 0 ? FSMBOT_PLAN_FOUND : outcome;
    planner->plan.count = planner->best.count;
    planner->plan.reason = reason_for(planner, planner->plan.outcome);
}

static bool is_open(const fsmbot_planner *planner, int32_t x, int32_t y) {
    return fsb_grid_has(&planner->grid, x, y) && !fsb_bit(&planner->space.closed.rows, x, y);
}

// Adds, as sources or goals, the open cells `ring` cells from `end` that it has a clear line to.
static bool link_ring(fsmbot_planner *planner, fsmbot_point end, int32_t ring, bool is_start) {
    const double clearance = is_start ? planner->start_clearance : planner->space.radius;
    bool linked = false;
    for (int32_t dy = -ring; dy <= ring; dy++)
        for (int32_t dx = -ring; dx <= ring; dx += abs(dy) == ring ? 1 : 2 * ring) {
            const int32_t x = (int32_t)end.x + dx, y = (int32_t)end.y + dy;
            planner->plan.work++;
            if (!is_open(planner, x, y) ||
                !fsb_space_is_clear(&planner->space, end, fsb_centre(x, y), clearance,
                                    &planner->plan.work))
                continue;
            linked = true;
            if (is_start)
                fsb_grid_search_add_source(&planner->grid_search, x, y,
                                           fsb_distance(end, fsb_centre(x, y)));
            else
                fsb_grid_search_add_goal(&planner->grid_search, x, y);
        }
    return linked;
}

static int32_t furthest_ring(const fsmbot_planner *planner) {
    return (int32_t)fsb_min(3 * planner->space.radius + 3, FSB_MAX_GRID_SIDE);
}

static double clearance_at(fsmbot_planner *planner, fsmbot_point point) {
    const fsb_space *space = &planner->space;
    if (fsb_space_sees(space, point, point, &planner->plan.work))
        return space->radius;
    return fsb_bits_clearance(&space->blocked.rows, point, space->radius);
}

static void inflate(fsmbot_planner *planner) {
    if (!fsb_space_is_ready(&planner->space)) {
        planner->plan.work += fsb_space_update(&planner->space);
        return;
    }
    planner->inflating_work = planner->plan.work;
    const fsmbot_point start = planner->start;
    if (fsb_bit(&planner->space.blocked.rows, (int32_t)start.x, (int32_t)start.y)) {
        fsb_planner_finish(planner, FSMBOT_PLAN_BAD_START);
        return;
    }
    planner->start_clearance = clearance_at(planner, start);
    planner->phase = FSB_MARKING_GOALS;
    planner->cursor = 0;
    if (!fsb_has_goal_point(planner))
        return;
    const bool is_there = start.x == planner->goal.x && start.y == planner->goal.y;
    if (is_there || (!planner->query.unguided &&
                     fsb_space_sees(&planner->space, start, planner->goal, &planner->plan.work))) {
        planner->smoother.spare.points[0] = planner->goal;
        planner->smoother.spare.points[1] = start;
        planner->start_clearance = planner->space.radius;
        fsb_planner_follow(planner, 2, true);
    } else if (!fsb_space_sees(&planner->space, planner->goal, planner->goal,
                               &planner->plan.work)) {
        fsb_planner_finish(planner, FSMBOT_PLAN_BAD_GOAL);
    }
}

static void ask_about_row(fsmbot_planner *planner, int32_t y) {
    const fsmbot_grid *grid = &planner->grid;
    const double reach = planner->query.goal_reach > 0 ? planner->query.goal_reach : HUGE_VAL;
    const fsb_window box =
        fsb_window_of(grid, fsb_grid_to_cells(grid, planner->query.goal), reach / grid->cell_size);
    if (y < box.bottom || y > box.top || box.left > box.right)
        return;
    const uint64_t *closed = fsb_bits_row(&planner->space.closed.rows, y);
    for (int32_t word = box.left >> 6; word <= box.right >> 6; word++)
        for (uint64_t open = ~closed[word] & fsb_span_mask(word, box.left, box.right); open;
             open &= open - 1) {
            const int32_t x = word * 64 + fsb_lowest_bit(open);
            if (planner->query.is_goal(planner->query.data, x, y))
                fsb_grid_search_add_goal(&planner->grid_search, x, y);
        }
    planner->plan.work += 3 * (int64_t)(box.right + 1 - box.left);
}

// The cells were marked when the search began, before it was known which of them are open.
static void drop_closed_goals(fsmbot_planner *planner, int32_t y) {
    fsb_grid_search *grid_search = &planner->grid_search;
    const uint64_t *closed = fsb_bits_row(&planner->space.closed.rows, y);
    const uint64_t *goals = fsb_bits_row(&grid_search->goals.rows, y);
    for (int32_t word = 0; word < grid_search->goals.rows.stride; word++)
        for (uint64_t unfit = goals[word] & closed[word]; unfit; unfit &= unfit - 1) {
            fsb_layer_put(&grid_search->goals, word * 64 + fsb_lowest_bit(unfit), y, false);
            planner->unfit_goals++;
        }
    planner->plan.work += grid_search->goals.rows.stride;
}

static void mark_goals(fsmbot_planner *planner) {
    const int32_t at = planner->cursor++;
    bool is_done;
    if (fsb_has_goal_point(planner)) {
        // A goal's own cell is enough. Failing that, any of those around it may be the way in.
        const bool linked = link_ring(planner, planner->goal, at, false);
        is_done = linked || at == furthest_ring(planner);
    } else {
        if (planner->query.is_goal)
            ask_about_row(planner, at);
        else
            drop_closed_goals(planner, at);
        is_done = planner->cursor == planner->grid.height;
    }
    if (!is_done)
        return;
    if (planner->grid_search.goal_count == planner->unfit_goals) {
        fsb_planner_finish(planner, FSMBOT_PLAN_BAD_GOAL);
        return;
    }
    planner->phase = FSB_LEAVING_START;
    planner->cursor = 0;
    planner->last_ring = furthest_ring(planner);
}

static void leave_start(fsmbot_planner *planner) {
    const int32_t ring = planner->cursor++;
    // The nearest open cell may be a pocket that leads nowhere, so the next ring is tried too.
    if (link_ring(planner, planner->start, ring, true))
        planner->last_ring = ring == 0 ? 0 : fsb_imin(planner->last_ring, ring + 1);
    if (ring < planner->last_ring)
        return;
    if (planner->grid_search.open_count == 0) {
        fsb_planner_finish(planner, FSMBOT_PLAN_BAD_START);
    } else if (planner->query.unguided) {
        const fsb_grid_search_node *exit =
            &planner->grid_search.nodes[planner->grid_search.open[0].node];
        fsb_tree_add(&planner->tree,
                     fsb_needs_way_out(planner) ? fsb_centre(exit->x, exit->y) : planner->start,
                     FSB_NONE);
        planner->phase = FSB_GROWING;
    } else {
        planner->phase = FSB_GUIDING;
    }
}

static void seek_guide(fsmbot_planner *planner) {
    fsb_grid_search *grid_search = &planner->grid_search;
    if (grid_search->open_count == 0) {
        fsb_planner_finish(planner,
                           grid_search->overflowed ? FSMBOT_PLAN_GAVE_UP : FSMBOT_PLAN_UNREACHABLE);
        return;
    }
    const uint32_t goal = fsb_grid_search_expand(grid_search, &planner->space, &planner->plan.work);
    if (goal == FSB_NONE)
        return;
    fsmbot_point *points = planner->smoother.spare.points;
    uint32_t count = 0;
    if (fsb_has_goal_point(planner))
        points[count++] = planner->goal;
    const uint32_t corners =
        fsb_grid_search_trace(grid_search, goal, points + count, planner->smoother.capacity - 2);
    count += corners;
    if (!fsb_needs_way_out(planner))
        points[count++] = planner->start;
    planner->plan.work += count;
    if (corners == 0)
        fsb_planner_finish(planner, FSMBOT_PLAN_GAVE_UP);
    else
        fsb_planner_follow(planner, count, false);
}

// Keeps the smoother's path, in the world's units, if it is the shortest so far.
static void keep_if_best(fsmbot_planner *planner) {
    const fsb_polyline *path = &planner->smoother.path;
    double length = fsb_distance(planner->start, path->points[0]);
    for (uint32_t i = 1; i < path->count; i++)
        length += fsb_distance(path->points[i - 1], path->points[i]);
    length *= planner->grid.cell_size;
    if (planner->best.count > 0 && length >= planner->plan.length)
        return;
    FSB_ASSERT(path->count > 0 && path->count <= planner->smoother.capacity);
    fsb_polyline *best = &planner->best;
    best->count = 0;
    best->points[best->count++] = planner->query.start;
    for (uint32_t i = fsb_needs_way_out(planner) ? 0 : 1; i < path->count; i++)
        best->points[best->count++] = fsb_grid_to_world(&planner->grid, path->points[i]);
    if (fsb_has_goal_point(planner))
        best->points[best->count - 1] = planner->query.goal;
    planner->plan.length = length;
}

static void smooth(fsmbot_planner *planner) {
    if (!fsb_smooth_step(&planner->smoother, &planner->space, &planner->plan.work))
        return;
    keep_if_best(planner);
    const int64_t goals_left =
        planner->grid_search.goal_count - planner->unfit_goals - planner->plan.goals;
    if (fsb_has_goal_point(planner) || planner->plan.goals == planner->query.min_goals ||
        goals_left == 0)
        fsb_planner_finish(planner, FSMBOT_PLAN_FOUND);
    else
        planner->phase = planner->query.unguided ? FSB_GROWING : FSB_GUIDING;
}

static void grow(fsmbot_planner *planner) {
    if (!fsb_planner_grow(planner))
        fsb_planner_finish(planner, FSMBOT_PLAN_GAVE_UP);
}

void fsb_planner_advance(fsmbot_planner *planner) {
    if (planner->plan.work >= planner->work_limit) {
        if (planner->phase == FSB_SMOOTHING)
            keep_if_best(planner);
        fsb_planner_finish(planner, FSMBOT_PLAN_GAVE_UP);
    }
    switch (planner->phase) {
    case FSB_INFLATING: inflate(planner); break;
    case FSB_MARKING_GOALS: mark_goals(planner); break;
    case FSB_LEAVING_START: leave_start(planner); break;
    case FSB_GUIDING: seek_guide(planner); break;
    case FSB_GROWING: grow(planner); break;
    case FSB_SMOOTHING: smooth(planner); break;
    case FSB_IDLE: break;
    }
}
