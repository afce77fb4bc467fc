// A priority list is built from many small nodes. This folds them up again, so that it is drawn as
// its file has it: a box for each behaviour, with its rank and its conditions on the arrow that
// leads there. It relies on each node being followed by all that is beneath it.
#ifndef LIST_DIAGRAM_H
#define LIST_DIAGRAM_H

#include <fsmbot/behaviour.h>

// By node.
typedef struct folded_lists {
    bool *is_shown;
    char **arrows;      // NULL where an arrow has no label.
    char **expressions; // What the names of conditions point to.
    size_t count;
    bool has_dispatcher;
} folded_lists;

// Hides the wrappers and the parts of conditions, and changes names and parents to match.
folded_lists fold_lists(fsmbot_node_info *nodes, size_t count);
void release_folded_lists(folded_lists *folded);

#endif
