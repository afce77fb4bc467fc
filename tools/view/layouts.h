// This has Graphviz lay diagrams out. Each layout is a process of its own, which no call waits for,
// and which is killed if it takes too long. The latest few are kept, and are found by their DOT
// source.
#ifndef LAYOUTS_H
#define LAYOUTS_H

#include "common/child.h"
#include "graph/diagram.h"

enum { LAYOUT_SECONDS = 20, KEPT_LAYOUTS = 4 };

typedef enum layout_phase {
    LAYING_OUT,
    LAID_OUT,
    NO_GRAPHVIZ,
    TOO_SLOW,
    LAYOUT_FAILED
} layout_phase;

typedef struct layout {
    char *source; // NULL while the slot is free.
    layout_phase phase;
    child dot;
    double began, asked; // In wall seconds.
    char *json;          // What `dot -Tjson0` has written.
    size_t size;
} layout;

// Start with zeroes.
typedef struct layouts {
    layout slots[KEPT_LAYOUTS];
} layouts;

// The layout of `d`, begun now if it is new. It lasts until the next call.
const layout *find_layout(layouts *all, const diagram *d);

// Feeds the processes and reads from them. False if none is at work.
bool advance_layouts(layouts *all);

void close_layouts(layouts *all);

#endif
