/** @file
 *  The A*-RRT planner: A* finds a guide, a seeded tree grows along it, and the branch that
 *  reaches the goal is pulled tight. A search runs in slices and never allocates.
 */
#ifndef FSMBOT_PLANNER_H
#define FSMBOT_PLANNER_H

#include <fsmbot/radar_map.h>

FSMBOT_BEGIN_DECLS

typedef struct fsmbot_planner fsmbot_planner;

/** The work units that stand for one millisecond of `max_search_ms`, on every CPU. */
#define FSMBOT_PLANNER_WORK_PER_MS 50000

typedef struct fsmbot_planner_config {
    size_t size;
    fsmbot_grid grid; /**< Required. At most 8,192 cells a side. */
    /** The nodes that the guide and the tree may each hold. Default: enough for any grid,
     *  as address space that is touched only when used. */
    uint32_t max_nodes;
} fsmbot_planner_config;

enum {
    FSMBOT_UNKNOWN_IS_FREE = 0,
    FSMBOT_UNKNOWN_IS_LAST_RESORT = 1, /**< Free only if no path keeps to known cells. */
    FSMBOT_UNKNOWN_IS_BLOCKED = 2
};

/** What to plan. The goal is `is_goal` if set, else `goal_cells` if set, else `goal`. */
typedef struct fsmbot_query {
    size_t size;
    fsmbot_point start;
    fsmbot_point goal;
    const fsmbot_point *goal_cells; /**< A point in each goal cell; read at the start only. */
    size_t goal_cell_count;
    /** Asked once about each cell that the robot fits in, as the slices run. */
    bool (*is_goal)(void *data, int32_t column, int32_t row);
    void *data;             /**< For `is_goal`. It must last until the search ends. */
    double radius;          /**< The path keeps this far from every blocked cell. */
    double growth_distance; /**< The tree's longest edge. 0.5 m. */
    uint64_t seed;
    int64_t max_iterations; /**< Attempts to extend the tree. Default: no limit. */
    int64_t max_search_ms;  /**< See FSMBOT_PLANNER_WORK_PER_MS. Default: no limit. */
    int32_t min_goals;      /**< Goal cells to reach before the cheapest is chosen. 1. */
    bool unguided;          /**< The classic RRT, which cannot prove that there is no path. */
    /** If not 0, `is_goal` is asked only about cells within this of `goal` along each axis, which
     *  saves time on a large map. Since 0.2. */
    double goal_reach;
    /** If not 0, the path keeps this much more than `radius` from blocked cells where it can, and
     *  goes some way round to do so. It is then found on the grid alone, with no tree. `is_goal`
     *  is asked only about cells that the robot can reach, the nearest first. Since 0.2. */
    double clearance;
    /** If the robot does not fit at `goal`, the path ends in the nearest cell within this distance
     *  where it does. Since 0.2. */
    double goal_tolerance;
    /** FSMBOT_UNKNOWN_IS_FREE or its kin. Only fsmbot_context_plan() heeds it, since a planner of
     *  the host's own is told by fsmbot_planner_set_map(). Since 0.2. */
    int64_t unknown_cells;
} fsmbot_query;

/** Why a search ended. */
enum {
    FSMBOT_PLAN_SEARCHING = 0,
    FSMBOT_PLAN_FOUND = 1,
    FSMBOT_PLAN_BAD_START = 2,   /**< Off the map, in an obstacle, or with no way out. */
    FSMBOT_PLAN_BAD_GOAL = 3,    /**< Off the map, or the robot fits in no goal. */
    FSMBOT_PLAN_UNREACHABLE = 4, /**< Proven: the grid has no path at this radius. */
    FSMBOT_PLAN_GAVE_UP = 5      /**< Out of iterations, time or nodes. */
};

/** The state of the latest search; it lasts until the next one starts. Later releases may append
 *  fields. */
typedef struct fsmbot_plan {
    int32_t outcome;
    uint32_t count;
    const fsmbot_point *path; /**< From the start to the goal. */
    double length;
    int64_t iterations;
    int64_t work;
    int32_t goals;      /**< Goal cells that the tree reached. */
    uint32_t tree_size; /**< Nodes, for fsmbot_planner_tree_edge(). */
    const char *reason; /**< Why there is no path, as a static string; or NULL. Since 0.2. */
} fsmbot_plan;

/** Creates a planner whose cells are all free. @p env may be NULL. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_planner_new(const fsmbot_planner_config *config,
                                                             const fsmbot_env *env,
                                                             fsmbot_planner **out,
                                                             fsmbot_diagnostic *error);

/** Its plan goes with it. */
FSMBOT_API void fsmbot_planner_free(fsmbot_planner *planner);

/** Blocks or frees a cell, and abandons a search under way. */
FSMBOT_API void fsmbot_planner_set_cell(fsmbot_planner *planner, int32_t column, int32_t row,
                                        bool blocked);

/** Takes a snapshot of @p map, which must have the planner's grid, and abandons a search under
 *  way. The next search inflates only the rows that changed. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_planner_set_map(fsmbot_planner *planner,
                                                                 const fsmbot_radar_map *map,
                                                                 bool unknown_is_blocked);

/** Begins a search, in place of any other. A start nearer to an obstacle than the radius gets a
 *  first leg out that comes no nearer than it already is. The map's edge is no obstacle. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_planner_start(fsmbot_planner *planner,
                                                               const fsmbot_query *query,
                                                               fsmbot_diagnostic *error);

/** Does about @p work units of the search, or all of it for INT64_MAX. Slices never change
 *  the path.
 *  @retval FSMBOT_OK a path was found.
 *  @retval FSMBOT_PENDING call again.
 *  @retval FSMBOT_NOT_FOUND the plan's outcome says why. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_planner_step(fsmbot_planner *planner,
                                                              int64_t work);

/** The latest search, as far as it has come. */
FSMBOT_API const fsmbot_plan *fsmbot_planner_plan(const fsmbot_planner *planner);

/** The edge that leads to tree node @p index; the root's has no length. False past the last. */
FSMBOT_API bool fsmbot_planner_tree_edge(const fsmbot_planner *planner, uint32_t index,
                                         fsmbot_point *from, fsmbot_point *to);

FSMBOT_END_DECLS
#endif
