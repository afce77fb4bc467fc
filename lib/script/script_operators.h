// What each operator of a script does with each kind of value. The evaluator calls these for any
// instruction of a script that is more than arithmetic on numbers.
//
// The rules are those of BehaviorTree.CPP: true and false count as 1 and 0, text is read as a
// number where it is compared with one, and an entry keeps its type when it is assigned to. Joining
// text may compact the store's heap, so no pointer into the heap is kept across that.
#ifndef FSB_SCRIPT_OPERATORS_H
#define FSB_SCRIPT_OPERATORS_H

#include "script/evaluator.h"

extern const struct fsb_script_operators fsb_script_operators;

#endif
