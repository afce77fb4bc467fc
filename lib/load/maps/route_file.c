// Saved routes through a maze: a JSON object with a class, a version and the cells. A route is
// checked by the same rule when it is saved and when it is read, so every file that is written
// opens.
#include "actions/maze/maze_graph.h"
#include "base/assert.h"
#include "base/json_writer.h"
#include "load/maps/readers.h"
#include "load/text/section.h"

#include <string.h>

enum { VERSION = 1, POINTS_A_LINE = 8 };

// The longest that a file can be: no point is farther from the start than the route is long.
enum { MAX_FILE_SIZE = 128 + FSMBOT_MAX_ROUTE_CELLS * sizeof ",\n    [-1023, -1023]" };

static void write_route(fsb_byte_writer *out, fsmbot_value route) {
    fsb_json_text(out, "{\n  \"class\": ", FSB_ROUTE_CLASS);
    fsb_json_integer(out, ",\n  \"version\": ", VERSION);
    fsb_json_raw(out, ",\n  \"cells\": [");
    for (uint32_t i = 0; i < route.count; i++) {
        fsb_json_raw(out, i > 0 ? "," : "");
        fsb_json_integer(out, i % POINTS_A_LINE ? " [" : "\n    [", (int64_t)route.as.path[i].x);
        fsb_json_integer(out, ", ", (int64_t)route.as.path[i].y);
        fsb_json_raw(out, "]");
    }
    fsb_json_raw(out, "\n  ]\n}\n");
}

fsmbot_status fsmbot_route_save(fsmbot_value route, const char *path, fsmbot_diagnostic *error) {
    uint32_t index;
    const char *fault = fsb_route_fault(route, &index);
    if (!path || fault)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "%s", fault ? fault : FSB_BAD_ARGUMENTS);
    uint8_t text[MAX_FILE_SIZE];
    fsb_byte_writer out = {.bytes = text, .capacity = sizeof text};
    write_route(&out, route);
    FSB_ASSERT(!out.has_failed);
    return fsb_replace_file_with(path, &out, error);
}

static fsmbot_value read_cells(fsb_reporter *reporter, const fsb_doc_node *list,
                               fsmbot_point *points) {
    if (list->count > FSMBOT_MAX_ROUTE_CELLS) {
        FSB_ERROR(reporter, list->location, "limit", "a route has at most %d cells",
                  FSMBOT_MAX_ROUTE_CELLS);
        return fsmbot_unset();
    }
    for (uint32_t i = 0; i < list->count; i++) {
        // An empty item is passed over without a word, and must not pass for a cell.
        points[i] = (fsmbot_point){NAN, NAN};
        if (!fsb_read_point(reporter, fsb_item(list, i), "a cell", &points[i]) &&
            reporter->status != FSMBOT_OK)
            return fsmbot_unset();
    }
    uint32_t index;
    const char *fault = fsb_route_fault(fsmbot_path(points, list->count), &index);
    if (fault)
        FSB_ERROR(reporter, index < list->count ? fsb_item(list, index)->location : list->location,
                  "bad-value", "%s", fault);
    return fsmbot_path(points, list->count);
}

fsmbot_value fsb_read_route(fsb_reporter *reporter, const fsb_doc_node *root,
                            fsmbot_point *points) {
    if (!fsb_expect_class(reporter, root, FSB_ROUTE_CLASS, "a route"))
        return fsmbot_unset();
    fsb_section section = fsb_section_open_root(reporter, root, "a route");
    if (!fsb_take_version(&section, "version", VERSION, "the route has"))
        return fsmbot_unset();
    fsb_require(&section, (const char *const[]){"version", "cells", NULL});
    const fsb_doc_node *cells = fsb_take_list(&section, "cells");
    fsb_section_close(&section);
    if (!cells && reporter->status == FSMBOT_OK)
        FSB_ERROR(reporter, root->location, "missing-key", "a route needs 'cells'");
    return cells ? read_cells(reporter, cells, points) : fsmbot_unset();
}

bool fsb_is_route(const fsb_input *input) {
    return strcmp(fsb_class_of(input->root), FSB_ROUTE_CLASS) == 0;
}

void fsb_check_route(fsb_loader *loader, const fsb_input *input) {
    fsmbot_point points[FSMBOT_MAX_ROUTE_CELLS];
    fsb_read_route(&loader->reporter, input->root, points);
}
