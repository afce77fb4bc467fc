// A search is a sequence of phases. Each call of a phase does a small, bounded piece of work and
// leaves all its state here, so where a slice ends cannot matter.
#ifndef FSB_PLANNER_H
#define FSB_PLANNER_H

#include "planning/grid_search.h"
#include "planning/search_tree.h"
#include "planning/smoothing.h"

#include <fsmbot/planner.h>

typedef enum fsb_phase {
    FSB_IDLE,
    FSB_INFLATING,
    FSB_MARKING_GOALS,
    FSB_LEAVING_START,
    FSB_GUIDING,
    FSB_GROWING,
    FSB_SMOOTHING
} fsb_phase;

// The tree's progress along the guide, which runs from its last point to its first.
typedef struct fsb_follower {
    uint32_t corner; // The guide's next point.
    fsmbot_point reached;
    uint32_t tip;   // The node for `reached`; it sees that point.
    bool is_direct; // The guide is the straight line, which nothing can improve.
} fsb_follower;

struct fsmbot_planner {
    fsmbot_grid grid;
    fsb_space space;
    fsb_grid_search grid_search;
    fsb_search_tree tree;
    fsb_smoother smoother; // Its spare buffer holds the guide while the tree grows.
    fsb_polyline best;

    fsmbot_query query;
    fsmbot_point start, goal; // In cells, as are the next two.
    double growth;
    double start_clearance; // Less than the radius if the start needs a way out.
    uint64_t random;
    int64_t work_limit;
    int64_t inflating_work; // What that phase took, which a snapshot cannot work out again.
    int64_t unfit_goals;    // Of the guide's goals, those dropped because the robot does not fit.

    fsb_phase phase;
    int32_t cursor;    // The phase's row or ring.
    int32_t last_ring; // Of the cells around the start that may be the way out.
    fsb_follower follower;
    fsmbot_plan plan;
    fsmbot_env env;
};

static inline bool fsb_has_goal_point(const fsmbot_planner *planner) {
    return !planner->query.is_goal && !planner->query.goal_cells;
}

static inline bool fsb_needs_way_out(const fsmbot_planner *planner) {
    return planner->start_clearance < planner->space.radius;
}

// Ends the search: with the best path if there is one, else for the reason given.
void fsb_planner_finish(fsmbot_planner *planner, int32_t outcome);

// planner_ends.c
void fsb_planner_inflate(fsmbot_planner *planner);
void fsb_planner_mark_goals(fsmbot_planner *planner);
void fsb_planner_leave_start(fsmbot_planner *planner);

// planner_growth.c
void fsb_planner_follow(fsmbot_planner *planner, uint32_t guide_points, bool is_direct);
void fsb_planner_grow(fsmbot_planner *planner);

#endif
