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

// A straight line needs no search, if it has all the room that is wanted.
static void aim_at_goal(fsmbot_planner *planner) {
    const fsb_space *space = &planner->space;
    const fsmbot_point start = planner->start, goal = planner->goal;
    const bool is_there = start.x == goal.x && start.y == goal.y;
    planner->phase = FSB_MARKING_GOALS;
    planner->cursor = 0;
    if (is_there ||
        (!planner->query.unguided &&
         fsb_space_is_clear(space, start, goal, space->radius + planner->roomy.clearance,
                            &planner->plan.work))) {
        planner->smoother.spare.points[0] = goal;
        planner->smoother.spare.points[1] = start;
        planner->start_clearance = space->radius;
        fsb_planner_follow(planner, 2, true);
    } else if (!fsb_space_sees(space, goal, goal, &planner->plan.work)) {
        planner->phase = FSB_FITTING_GOAL;
        if (planner->query.goal_tolerance == 0)
            fsb_planner_finish(planner, FSMBOT_PLAN_BAD_GOAL);
    }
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
    planner->shift = HUGE_VAL;
    if (fsb_has_goal_point(planner))
        aim_at_goal(planner);
}

// Looks through one ring of cells for the nearest that can stand in for the goal. A cell on the
// other side of a wall cannot.
static void fit_goal(fsmbot_planner *planner) {
    const fsmbot_point goal = planner->goal;
    const double tolerance = planner->query.goal_tolerance / planner->grid.cell_size;
    const bool is_buried = fsb_bit(&planner->space.blocked.rows, (int32_t)goal.x, (int32_t)goal.y);
    const int32_t ring = planner->cursor++;
    for (int32_t dy = -ring; dy <= ring; dy++)
        for (int32_t dx = -ring; dx <= ring; dx += abs(dy) == ring ? 1 : 2 * ring) {
            const int32_t x = (int32_t)goal.x + dx, y = (int32_t)goal.y + dy;
            const double shift = fsb_distance(goal, fsb_centre(x, y));
            planner->plan.work++;
            if (shift <= tolerance && shift < planner->shift && is_open(planner, x, y) &&
                (is_buried || fsb_space_is_clear(&planner->space, goal, fsb_centre(x, y), 0,
                                                 &planner->plan.work))) {
                planner->shift = shift;
                planner->stand_in = fsb_centre(x, y);
            }
        }
    if (ring < fsb_min(fsb_min(planner->shift, tolerance),
                       fsb_imax(planner->grid.width, planner->grid.height)))
        return;
    if (planner->shift > tolerance) {
        fsb_planner_finish(planner, FSMBOT_PLAN_BAD_GOAL);
        return;
    }
    planner->goal = planner->stand_in;
    planner->end = fsb_grid_to_world(&planner->grid, planner->goal);
    planner->phase = FSB_MARKING_GOALS;
    planner->cursor = 0;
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

static void begin_leaving(fsmbot_planner *planner) {
    planner->phase = FSB_LEAVING_START;
    planner->cursor = 0;
    planner->last_ring = furthest_ring(planner);
}

static bool asks_on_the_way(const fsmbot_planner *planner) {
    return fsb_wants_room(planner) && planner->query.is_goal;
}

static void mark_goals(fsmbot_planner *planner) {
    if (asks_on_the_way(planner)) {
        begin_leaving(planner);
        return;
    }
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
    if (planner->grid_search.goal_count == planner->unfit_goals)
        fsb_planner_finish(planner, FSMBOT_PLAN_BAD_GOAL);
    else
        begin_leaving(planner);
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
        planner->phase =
            planner->roomy.has_band || asks_on_the_way(planner) ? FSB_WEIGHING : FSB_GUIDING;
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
    if (corners == 0) {
        fsb_planner_finish(planner, FSMBOT_PLAN_GAVE_UP);
    } else if (fsb_wants_room(planner)) {
        planner->smoother.spare.count = count;
        fsb_bits_clear(&planner->roomy.band);
        planner->phase = FSB_MARKING_BAND;
        planner->cursor = 0;
    } else {
        fsb_planner_follow(planner, count, false);
    }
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
        best->points[best->count - 1] = planner->end;
    planner->plan.length = length;
}

static void smooth(fsmbot_planner *planner) {
    if (!fsb_smooth_step(&planner->smoother, &planner->space, &planner->plan.work))
        return;
    keep_if_best(planner);
    const int64_t goals_left =
        planner->grid_search.goal_count - planner->unfit_goals - planner->plan.goals;
    if (fsb_has_goal_point(planner) || planner->plan.goals == planner->query.min_goals ||
        goals_left == 0 || fsb_wants_room(planner))
        fsb_planner_finish(planner, FSMBOT_PLAN_FOUND);
    else
        planner->phase = planner->query.unguided ? FSB_GROWING : FSB_GUIDING;
}

static void grow(fsmbot_planner *planner) {
    if (!fsb_planner_grow(planner))
        fsb_planner_finish(planner, FSMBOT_PLAN_GAVE_UP);
}

static void mark_band(fsmbot_planner *planner) {
    const fsb_polyline *guide = &planner->smoother.spare;
    const uint32_t i = (uint32_t)planner->cursor++;
    planner->plan.work +=
        fsb_roomy_widen_band(&planner->roomy, guide->points[i ? i - 1 : 0], guide->points[i]);
    if (i + 1 < guide->count)
        return;
    planner->roomy.has_band = true;
    fsb_grid_search_drop_nodes(&planner->grid_search);
    begin_leaving(planner);
}

// With too few nodes for the second search, the shortest way is better than none.
static void do_without_room(fsmbot_planner *planner, bool is_proven) {
    if (planner->roomy.has_band)
        fsb_planner_follow(planner, planner->smoother.spare.count, false);
    else
        fsb_planner_finish(planner, is_proven ? FSMBOT_PLAN_UNREACHABLE : FSMBOT_PLAN_GAVE_UP);
}

static bool is_wanted(fsmbot_planner *planner, int32_t x, int32_t y) {
    const fsmbot_query *query = &planner->query;
    const fsmbot_point off =
        fsb_sub(fsb_grid_to_world(&planner->grid, fsb_centre(x, y)), query->goal);
    planner->plan.work += 3;
    return (query->goal_reach == 0 || fsb_max(fabs(off.x), fabs(off.y)) <= query->goal_reach) &&
           query->is_goal(query->data, x, y);
}

static void weigh(fsmbot_planner *planner) {
    fsb_grid_search *search = &planner->grid_search;
    if (search->open_count == 0) {
        do_without_room(planner, !search->overflowed);
        return;
    }
    const uint32_t node = fsb_grid_search_pop(search);
    const int32_t x = search->nodes[node].x, y = search->nodes[node].y;
    // The mark is what a snapshot keeps of the answer.
    if (asks_on_the_way(planner) && is_wanted(planner, x, y))
        fsb_grid_search_add_goal(search, x, y);
    if (!fsb_bit(&search->goals.rows, x, y)) {
        fsb_roomy_expand(&planner->roomy, search, &planner->space, node, &planner->plan.work);
        return;
    }
    const bool has_point = fsb_has_goal_point(planner);
    planner->smoother.path.points[0] = has_point ? planner->goal : fsb_centre(x, y);
    planner->smoother.path.count = 1;
    planner->roomy.next = has_point ? node : search->nodes[node].parent;
    planner->phase = FSB_STRAIGHTENING;
}

// The legs are found from the goal back to the start.
static void straighten(fsmbot_planner *planner) {
    fsb_polyline *path = &planner->smoother.path;
    fsmbot_point at = path->points[path->count - 1];
    if (fsb_roomy_next_leg(&planner->roomy, &planner->grid_search, &planner->space,
                           fsb_needs_way_out(planner) ? NULL : &planner->start, &at,
                           &planner->plan.work)) {
        if (path->count == planner->smoother.capacity)
            do_without_room(planner, false);
        else
            path->points[path->count++] = at;
        return;
    }
    for (uint32_t low = 0, high = path->count - 1; low < high; low++, high--) {
        at = path->points[low];
        path->points[low] = path->points[high];
        path->points[high] = at;
    }
    planner->plan.goals = 1;
    keep_if_best(planner);
    fsb_planner_finish(planner, FSMBOT_PLAN_FOUND);
}

void fsb_planner_advance(fsmbot_planner *planner) {
    if (planner->plan.work >= planner->work_limit) {
        if (planner->phase == FSB_SMOOTHING)
            keep_if_best(planner);
        fsb_planner_finish(planner, FSMBOT_PLAN_GAVE_UP);
    }
    switch (planner->phase) {
    case FSB_INFLATING: inflate(planner); break;
    case FSB_FITTING_GOAL: fit_goal(planner); break;
    case FSB_MARKING_GOALS: mark_goals(planner); break;
    case FSB_LEAVING_START: leave_start(planner); break;
    case FSB_GUIDING: seek_guide(planner); break;
    case FSB_GROWING: grow(planner); break;
    case FSB_SMOOTHING: smooth(planner); break;
    case FSB_MARKING_BAND: mark_band(planner); break;
    case FSB_WEIGHING: weigh(planner); break;
    case FSB_STRAIGHTENING: straighten(planner); break;
    case FSB_IDLE: break;
    }
}
