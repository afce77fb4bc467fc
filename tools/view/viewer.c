#include "view/viewer.h"

#include "pace.h"

#include <stdlib.h>

enum { IDLE_WAIT_MS = 100, BUSY_WAIT_MS = 5 };

viewer *viewer_open(const char *path, const http_options *options) {
    viewer *v = allocate(1, sizeof *v);
    fsmbot_diagnostic error;
    v->link = -1;
    if (fsmbot_recording_load(path, NULL, &v->recording, &error) == FSMBOT_OK) {
        v->info = fsmbot_recording_get_info(v->recording);
        v->server = http_open(options, viewer_routes, page_files, v);
    } else {
        print_diagnostic(&error);
    }
    if (v->server)
        return v;
    viewer_close(v);
    return NULL;
}

void viewer_serve(viewer *v) {
    while (!is_interrupted() &&
           (v->link < 0 || receive_controls(v->link, 0, &v->controls) != LINK_CLOSED))
        http_serve(v->server, advance_layouts(&v->layouts) ? BUSY_WAIT_MS : IDLE_WAIT_MS);
}

void viewer_close(viewer *v) {
    http_close(v->server);
    close_layouts(&v->layouts);
    fsmbot_recording_free(v->recording);
    free(v);
}
