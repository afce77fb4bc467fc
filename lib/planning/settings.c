#include "planning/settings.h"

#include "map/settings.h"

#include <math.h>

#define FSB_STRUCT fsmbot_planner_config
static const fsb_field planner_rows[] = {
    FSB_STRUCT_ROW(grid, NULL, &fsb_grid_fields, "The planner searches this grid."),
    FSB_WHOLE_ROW(max_nodes, NULL, NULL, 0, INT32_MAX, 0,
                  "The grid search and the tree may each hold this many nodes.",
                  .default_text = "enough for any grid"),
};
const fsb_field_table fsb_planner_fields = FSB_TABLE(planner_rows, "the planner", NULL);
#undef FSB_STRUCT

// An unguided search has no proof that there is no path, so it must end somewhere.
enum { MAX_UNGUIDED_ITERATIONS = 1 << 22 };

static const char *finish_query(void *owner) {
    fsmbot_query *query = owner;
    if (query->max_iterations == 0)
        query->max_iterations = query->unguided ? MAX_UNGUIDED_ITERATIONS : INT64_MAX;
    if (query->max_search_ms == 0 || query->max_search_ms > INT64_MAX / FSMBOT_PLANNER_WORK_PER_MS)
        query->max_search_ms = INT64_MAX / FSMBOT_PLANNER_WORK_PER_MS;
    return NULL;
}

#define FSB_STRUCT fsmbot_query
static const fsb_field query_rows[] = {
    FSB_STRUCT_ROW(start, NULL, &fsb_point_fields, "The path begins here."),
    FSB_STRUCT_ROW(goal, NULL, &fsb_point_fields,
                   "The path ends here, unless goal_cells or is_goal is given."),
    FSB_POINTER_ROW(goal_cells, "The path ends in any cell that holds one of these points."),
    FSB_WHOLE_ROW(goal_cell_count, NULL, NULL, 0, SIZE_MAX, 0, "There are this many goal_cells."),
    FSB_POINTER_ROW(is_goal, "The path ends in any cell of which this function says so."),
    FSB_POINTER_ROW(data, "This is passed to is_goal."),
    FSB_REAL_ROW(radius, NULL, "m", 0, FSB_SANE, 0,
                 "The path keeps this far from every blocked cell."),
    FSB_REAL_ROW(growth_distance, NULL, "m", FSB_ABOVE_ZERO, INFINITY, 0.5,
                 "No edge of the tree is longer than this."),
    FSB_WHOLE_ROW(seed, NULL, NULL, 0, UINT64_MAX, 0, "This seed decides how the tree grows."),
    FSB_WHOLE_ROW(max_iterations, NULL, NULL, 0, INT64_MAX, 0,
                  "The search gives up after this many attempts to extend the tree.",
                  .default_text = "no limit; if unguided, 4194304"),
    FSB_WHOLE_ROW(max_search_ms, NULL, "ms", 0, INT64_MAX, 0,
                  "The search gives up after the work that this time stands for.",
                  .default_text = "no limit"),
    FSB_WHOLE_ROW(min_goals, NULL, NULL, 1, INT32_MAX, 1,
                  "The search reaches this many goal cells before it chooses the cheapest."),
    FSB_FLAG_ROW(unguided, NULL, "The tree grows at random, with no grid search to guide it."),
    FSB_REAL_ROW(goal_reach, NULL, "m", 0, INFINITY, 0,
                 "Only the cells within this of goal, along each axis, are put to is_goal.",
                 .default_text = "the whole grid"),
    FSB_REAL_ROW(clearance, NULL, "m", 0, FSB_SANE, 0,
                 "Where it can, the path keeps this much more than the radius from blocked cells."),
    FSB_REAL_ROW(goal_tolerance, NULL, "m", 0, FSB_SANE, 0,
                 "If the robot does not fit at the goal, the path may end this far from it."),
    FSB_WHOLE_ROW(unknown_cells, NULL, NULL, 0, FSMBOT_UNKNOWN_IS_BLOCKED, 0,
                  "This says whether a run's planner may lead the path through unknown cells."),
};
const fsb_field_table fsb_query_fields = FSB_TABLE(query_rows, "the query", finish_query);
#undef FSB_STRUCT
