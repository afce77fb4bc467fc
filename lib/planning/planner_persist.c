// The planner in a snapshot. Its queues and trees are not kept: a restore runs the search again as
// far as it had come. What a search costs decides the step in which it ends, so the rows that wait
// to be inflated are kept too.
#include "planning/planner_state.h"

#include <string.h>

typedef enum goal_kind { TO_POINT, TO_CELLS, TO_PREDICATE } goal_kind;

static bool has_only_cells(const fsb_bits *bits) {
    for (int32_t y = 0; y < bits->height; y++)
        if (fsb_bits_row(bits, y)[bits->stride - 1] & ~fsb_bits_tail(bits))
            return false;
    return true;
}

// Inflates what was blocked, which gives every row that is not waiting.
static void rebuild_space(fsmbot_archive *archive, fsb_space *space, double radius) {
    fsb_persist_bits(archive, "blocked", &space->wanted);
    if (!fsb_archive_check(archive, "blocked", has_only_cells(&space->wanted)))
        return;
    fsb_space_set_radius(space, radius);
    for (int32_t y = 0; y < space->wanted.height; y++)
        fsb_space_touch_row(space, y);
    while (!fsb_space_is_ready(space))
        fsb_space_update(space);
}

static void persist_stale_row(fsmbot_archive *archive, fsb_space *space, int32_t y) {
    const fsb_bits *closed = &space->closed.rows;
    memcpy(space->scratch, fsb_bits_row(closed, y), (size_t)closed->stride * sizeof(uint64_t));
    fsb_archive_array(archive, "staleRow", FSB_FIELD_WORDS64, space->scratch,
                      (size_t)closed->stride);
    for (int32_t x = 0; archive->is_restoring && x < closed->width; x++)
        fsb_layer_put(&space->closed, x, y, space->scratch[x / 64] >> x % 64 & 1);
}

static void persist_space(fsmbot_archive *archive, fsb_space *space) {
    const int32_t height = space->wanted.height;
    double radius = space->radius;
    fsb_archive_measure(archive, "radius", &radius);
    if (!fsb_archive_check(archive, "radius", radius >= 0 && radius <= 2 * FSB_MAX_GRID_SIDE))
        return;
    if (archive->is_restoring)
        rebuild_space(archive, space, radius);
    else
        fsb_persist_bits(archive, "blocked", &space->blocked.rows);
    fsb_persist_bits(archive, "wanted", &space->wanted);
    fsb_archive_check(archive, "wanted", has_only_cells(&space->wanted));
    fsmbot_archive_bytes(archive, "rowFlags", space->row_flags, (size_t)height);
    FSB_ARCHIVE_INTEGER(archive, "nextRow", space->next_row, 0, 2L * height);
    for (int32_t y = 0; y < height; y++)
        if (space->row_flags[y] & FSB_ROW_NEEDS_INFLATING) {
            fsb_archive_check(archive, "rowFlags", space->next_row <= height + y);
            persist_stale_row(archive, space, y);
        }
}

static goal_kind persist_query(fsmbot_archive *archive, fsmbot_query *query) {
    goal_kind kind = query->is_goal ? TO_PREDICATE : query->goal_cells ? TO_CELLS : TO_POINT;
    FSB_ARCHIVE_INTEGER(archive, "goalKind", kind, TO_POINT, TO_PREDICATE);
    fsmbot_archive_point(archive, "start", &query->start);
    fsmbot_archive_point(archive, "goal", &query->goal);
    fsmbot_archive_number(archive, "radius", &query->radius);
    fsmbot_archive_number(archive, "growthDistance", &query->growth_distance);
    fsb_archive_word(archive, "seed", &query->seed);
    FSB_ARCHIVE_INTEGER(archive, "maxIterations", query->max_iterations, 0, INT64_MAX);
    FSB_ARCHIVE_INTEGER(archive, "maxSearchMs", query->max_search_ms, 0, INT64_MAX);
    FSB_ARCHIVE_INTEGER(archive, "minGoals", query->min_goals, 0, INT32_MAX);
    fsmbot_archive_flag(archive, "unguided", &query->unguided);
    return kind;
}

// Stands in for the action's predicate, until the action gives that again with its next slice.
static bool was_goal(void *goals, int32_t column, int32_t row) {
    return goals && fsb_bit(goals, column, row);
}

// Goals that were dropped have left their mark on the box, which steers the guide.
static void persist_goal_box(fsmbot_archive *archive, fsmbot_planner *planner) {
    fsb_grid_search *grid_search = &planner->grid_search;
    FSB_ARCHIVE_INTEGER(archive, "goalLeft", grid_search->goal_left, 0, planner->grid.width - 1);
    FSB_ARCHIVE_INTEGER(archive, "goalRight", grid_search->goal_right, 0, planner->grid.width - 1);
    FSB_ARCHIVE_INTEGER(archive, "goalBottom", grid_search->goal_bottom, 0,
                        planner->grid.height - 1);
    FSB_ARCHIVE_INTEGER(archive, "goalTop", grid_search->goal_top, 0, planner->grid.height - 1);
}

static void begin_again(fsmbot_archive *archive, fsmbot_planner *planner, fsb_bits *goals) {
    fsmbot_query query = FSMBOT_INIT(fsmbot_query);
    const goal_kind kind = persist_query(archive, &query);
    query.is_goal = kind == TO_PREDICATE ? was_goal : NULL;
    query.data = goals;
    query.goal_cells = kind == TO_CELLS ? &planner->goal : NULL;
    fsb_persist_bits(archive, "goals", goals);
    if (archive->fault ||
        !fsb_archive_check(archive, "search",
                           fsmbot_planner_start(planner, &query, NULL) == FSMBOT_OK) ||
        kind != TO_CELLS)
        return;
    for (int32_t y = 0; y < goals->height; y++)
        for (int32_t x = 0; x < goals->width; x++)
            if (fsb_bit(goals, x, y))
                fsb_grid_search_add_goal(&planner->grid_search, x, y);
    persist_goal_box(archive, planner);
    // The guide takes a box with one goal for that goal's cell.
    planner->grid_search.goal_count += 2;
    planner->unfit_goals += 2;
}

static void persist_search(fsmbot_archive *archive, fsmbot_planner *planner) {
    int64_t work = planner->plan.work;
    int64_t inflating = planner->phase == FSB_INFLATING ? work : planner->inflating_work;
    FSB_ARCHIVE_INTEGER(archive, "work", work, 0, INT64_MAX / 4);
    FSB_ARCHIVE_INTEGER(archive, "inflatingWork", inflating, 0, work);
    if (!archive->is_restoring) {
        const goal_kind kind = persist_query(archive, &planner->query);
        fsb_persist_bits(archive, "goals", &planner->grid_search.goals.rows);
        if (kind == TO_CELLS)
            persist_goal_box(archive, planner);
        return;
    }
    fsb_bits goals = {0};
    if (fsb_bits_init(&goals, planner->grid.width, planner->grid.height, &planner->env))
        begin_again(archive, planner, &goals);
    else
        fsb_archive_run_out(archive);
    planner->plan.work = inflating;
    if (!archive->fault && work > inflating && fsmbot_planner_step(planner, work - inflating) < 0)
        fsb_archive_check(archive, "search", false);
    planner->query.data = NULL;
    fsb_bits_release(&goals, &planner->env);
}

void fsb_persist_planner(fsmbot_archive *archive, fsmbot_planner *planner, bool is_searching) {
    fsmbot_archive_begin(archive, "planner");
    persist_space(archive, &planner->space);
    if (is_searching) {
        fsmbot_archive_begin(archive, "search");
        persist_search(archive, planner);
        fsmbot_archive_end(archive);
    }
    fsmbot_archive_end(archive);
}
