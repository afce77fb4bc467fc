// The cheapest way over the open cells, when a cell costs more the nearer it is to an obstacle.
//
// Jump points need equal costs, so this is plain A* in the grid search's nodes and heap. To keep
// its time in proportion to the path's length, it stays within a band along the shortest way. The
// chain of cells is then replaced by straight legs, wherever those pay no more tolls than it does.
// Everything is in cells.
#ifndef FSB_ROOMY_H
#define FSB_ROOMY_H

#include "planning/grid_search.h"
#include "planning/smoothing.h"

// The band is a set of square tiles with this many cells to a side.
enum { FSB_TILE = 8 };

typedef struct fsb_roomy_search {
    fsb_bits band;
    bool has_band;
    double clearance; // Beyond the radius. A cell that has this much pays no toll.
    uint32_t next;    // While straightening: the first node that the path has yet to pass.
} fsb_roomy_search;

// Adds the tiles along one leg of the shortest way to the band, and returns the work done.
int64_t fsb_roomy_widen_band(fsb_roomy_search *roomy, fsmbot_point from, fsmbot_point to);

// Reaches the neighbours of a node that has just been taken from the heap.
void fsb_roomy_expand(const fsb_roomy_search *roomy, fsb_grid_search *search,
                      const fsb_space *space, uint32_t node, int64_t *work);

// The end of the next leg from `from` back along the chain of cells. The chain ends at `start`, or
// at its source if that is NULL. False when there is no leg left.
bool fsb_roomy_next_leg(fsb_roomy_search *roomy, const fsb_grid_search *search,
                        const fsb_space *space, const fsmbot_point *start, fsmbot_point *from,
                        int64_t *work);

#endif
