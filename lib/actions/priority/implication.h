// Proves, from the literals of a behaviour, that one condition cannot hold without another.
#ifndef FSB_IMPLICATION_H
#define FSB_IMPLICATION_H

#include "actions/priority/dispatch.h"

// That a condition holds, or that a behaviour is willing; or the opposite.
typedef struct fsb_claim {
    uint32_t node;
    bool is_willingness, is_negated;
    bool trusts_variables; // No action can run between its test and that of the other claim.
} fsb_claim;

typedef struct fsb_prover {
    const fsmbot_behaviour *behaviour;
    uint32_t effort_left;
} fsb_prover;

// False also if it cannot tell, or has no effort left.
bool fsb_implies(fsb_prover *prover, fsb_claim premise, fsb_claim conclusion);

#endif
