// The search for a dock's beacon. The next place to listen is the nearest one that has not been
// tried, within a circle that widens around where the dock should be.
//
// The ground is cut into square patches, with one bit for each that has been tried. The circle only
// grows and bits are only set, until the search is begun again. The planner picks the place, with
// fsb_search_wants() as its test for a goal.
#ifndef FSB_DOCK_SEARCH_H
#define FSB_DOCK_SEARCH_H

#include "actions/docking/dock.h"

enum { FSB_SEARCH_SIDE = 32 }; // A row of patches is one uint32_t.

typedef struct fsb_dock_search {
    fsmbot_point centre;
    double radius;
    double reach;                    // The beacon's. A patch is half of it wide.
    bool is_near;                    // The robot has been where the dock might be.
    uint32_t tried[FSB_SEARCH_SIDE]; // A bit for each patch.
} fsb_dock_search;

void fsb_search_begin(fsb_dock_search *search, fsmbot_point centre, double reach);

// The robot has listened in vain here, while it could have driven `travel`.
void fsb_search_listen(fsb_dock_search *search, fsmbot_context *context, double travel);

// For when the circle has nothing left that can be reached. False if it covered all patches.
bool fsb_search_widen(fsb_dock_search *search);

typedef struct fsb_search_goals {
    const fsb_dock_search *search;
    const fsmbot_radar_map *map;
    bool wants_seen; // Only seen cells are goals, except at the centre. Others may be behind walls.
    int32_t room; // A cell with this many empty ones on every side is not a goal, unless it is 0.
} fsb_search_goals;

// A selective search keeps to floor that it has seen. If the dock was seen to stand by something,
// it also leaves out the open floor.
fsb_search_goals fsb_search_goals_of(const fsb_dock_search *search, fsmbot_context *context,
                                     bool is_selective);

// A predicate for the planner; `goals` is an fsb_search_goals.
bool fsb_search_wants(void *goals, int32_t column, int32_t row);

void fsb_persist_search(fsb_dock_search *search, fsmbot_archive *archive);

#endif
