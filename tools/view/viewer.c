#include "view/viewer.h"

#include "common/pace.h"

#include <stdlib.h>

enum { IDLE_WAIT_MS = 100, BUSY_WAIT_MS = 5, MAX_LABEL_LENGTH = 32 };

static void read_behaviour(viewer *v) {
    const size_t node_count = v->info->node_count, transition_count = v->info->transition_count;
    v->nodes = allocate(node_count, sizeof *v->nodes);
    v->transitions = allocate(transition_count, sizeof *v->transitions);
    for (size_t i = 0; i < node_count; i++) {
        v->nodes[i].size = sizeof *v->nodes;
        fsmbot_recording_node(v->recording, i, &v->nodes[i]);
    }
    for (size_t i = 0; i < transition_count; i++) {
        v->transitions[i].size = sizeof *v->transitions;
        fsmbot_recording_transition(v->recording, i, &v->transitions[i]);
    }
    v->lists = fold_lists(v->nodes, node_count);
    v->diagram = (diagram){.nodes = v->nodes,
                           .node_count = node_count,
                           .transitions = v->transitions,
                           .transition_count = transition_count,
                           .is_shown = v->lists.is_shown,
                           .arrows = v->lists.arrows,
                           .longest_text = MAX_LABEL_LENGTH};
}

viewer *viewer_open(const http_options *options) {
    viewer *v = allocate(1, sizeof *v);
    v->link = -1;
    v->server = http_open(options, viewer_routes, page_files, v);
    if (v->server)
        return v;
    free(v);
    return NULL;
}

bool viewer_show(viewer *v, const char *path) {
    fsmbot_diagnostic error;
    if (fsmbot_recording_load(path, NULL, &v->recording, &error) != FSMBOT_OK) {
        print_diagnostic(&error);
        return false;
    }
    v->info = fsmbot_recording_overview(v->recording);
    read_behaviour(v);
    http_announce(v->server);
    return true;
}

void viewer_serve(viewer *v) {
    while (!is_interrupted() &&
           (v->link < 0 || receive_controls(v->link, 0, &v->controls) != LINK_CLOSED))
        http_serve(v->server, advance_layouts(&v->layouts) ? BUSY_WAIT_MS : IDLE_WAIT_MS);
}

void viewer_close(viewer *v) {
    if (!v)
        return;
    http_close(v->server);
    close_layouts(&v->layouts);
    release_folded_lists(&v->lists);
    free(v->nodes);
    free(v->transitions);
    fsmbot_recording_free(v->recording);
    free(v);
}
