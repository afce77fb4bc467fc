// What a tree's handle holds.
#ifndef FSB_TREE_H
#define FSB_TREE_H

#include "engine/tick.h"

#include <stdatomic.h>

struct fsmbot_tree {
    fsmbot_context context;
    int32_t status;
    atomic_bool is_interrupted;
};

#endif
