// This reads Moving AI's scenario files, which have a query on each line, from one cell to another.
// Every query must be for a map of the size that is given.
#ifndef SCEN_H
#define SCEN_H

#include "common/cli.h"

typedef struct scen_query {
    fsmbot_point start, goal; // Cell centres, with row 0 on top.
    double optimum;           // The shortest 8-connected path.
} scen_query;

typedef struct scen {
    scen_query *queries; // The caller frees it.
    size_t count;
} scen;

// Says what is wrong, and where, if the file is not made for a map of this size.
bool load_scen(const char *path, int32_t width, int32_t height, scen *out);

#endif
