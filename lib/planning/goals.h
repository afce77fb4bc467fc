// Which cells are worth a drive: those near a label, at the edge of the unknown, or seen long ago.
//
// The planner takes these as a predicate, and finds the nearest such cell that it can reach.
#ifndef FSB_GOALS_H
#define FSB_GOALS_H

#include "map/radar_map.h"

#include <fsmbot/planner.h>

typedef enum fsb_goal_kind { FSB_SEEK_LABEL, FSB_SEEK_UNKNOWN, FSB_SEEK_REFRESH } fsb_goal_kind;

// The planner is first offered the goals most worth a drive, and only then all that qualify.
typedef struct fsb_goals {
    const fsmbot_radar_map *map;
    fsb_goal_kind kind;
    bool wants_best;
    fsmbot_point robot;
    double distance;     // From a label; or the sensor's reach, for the other two.
    fsmbot_point oldest; // For a refresh.
    // For a refresh that can get nowhere near the oldest cell: any floor will do that is further
    // than `beyond` and was last seen before this time. 0 until then.
    int64_t seen_before_ms;
    double beyond;
} fsb_goals;

// A predicate for the planner; `goals` is an fsb_goals.
bool fsb_is_goal(void *goals, int32_t column, int32_t row);

// Confines the query to the part of the map that can hold such goals.
void fsb_bound_goals(const fsb_goals *goals, fsmbot_query *query);

// Looks for the empty cell with the oldest reading, some rows in each call.
typedef struct fsb_oldest_search {
    int32_t rows_done;
    bool is_found;
    int64_t time_ms;
    fsmbot_point cell;
} fsb_oldest_search;

// Returns true when it has seen the whole map. The cell is further than `beyond` from the robot,
// and has `clearance` around it.
bool fsb_find_oldest(fsb_oldest_search *search, const fsmbot_radar_map *map, fsmbot_point robot,
                     double beyond, double clearance);

// A goal nearer than this is where the robot already stands.
#define FSB_NEAREST_GOAL 0.15

void fsb_persist_oldest(fsmbot_archive *archive, const char *name, fsb_oldest_search *search);

#endif
