// Solves a sparse, symmetric, positive definite system whose entries are blocks of 3 x 3.
//
// The unknowns are eliminated fewest neighbours first, which keeps the factor of a pose graph
// sparse. Each function that returns bool does a small part of its stage, takes its cost from
// `work`, and is true when the stage is done. The stages are: begin, link, order; and then any
// number of times clear, add, factor, solve.
#ifndef FSB_CHOLESKY_H
#define FSB_CHOLESKY_H

#include "localization/matrix.h"

typedef struct fsb_cholesky {
    uint32_t capacity, block_capacity;
    uint32_t count, words; // Unknowns, and the words in a row of `links`.
    uint32_t cursor;       // Within the present stage.
    bool has_overflowed;   // The factor does not fit, and only a new beginning may follow.

    uint64_t *links;   // Row i has bit j if unknowns i and j share a block.
    uint16_t *degrees; // UINT16_MAX once eliminated.
    uint32_t *order, *rank;
    uint32_t *starts; // Of each rank's column, in `rows` and `blocks`.
    uint16_t *rows;   // The unknowns below the diagonal, in rising order in each column.
    fsb_matrix *blocks, *diagonal;
    fsmbot_pose *values; // The right-hand side, and then the solution.
} fsb_cholesky;

bool fsb_cholesky_init(fsb_cholesky *system, uint32_t capacity, const fsmbot_env *env);
void fsb_cholesky_release(fsb_cholesky *system, const fsmbot_env *env);

void fsb_cholesky_begin(fsb_cholesky *system, uint32_t count, int64_t *work);
void fsb_cholesky_link(fsb_cholesky *system, uint32_t a, uint32_t b);
bool fsb_cholesky_order(fsb_cholesky *system, int64_t *work);

bool fsb_cholesky_clear(fsb_cholesky *system, int64_t *work);
// Adds to the block in row `a` and column `b`, and so to its mirror image.
void fsb_cholesky_add(fsb_cholesky *system, uint32_t a, uint32_t b, fsb_matrix block);
bool fsb_cholesky_factor(fsb_cholesky *system, int64_t *work);
bool fsb_cholesky_solve(fsb_cholesky *system, int64_t *work);

#endif
