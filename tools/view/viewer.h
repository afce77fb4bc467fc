// The server behind the page. It knows a run only by its recording, finished or still growing.
#ifndef VIEWER_H
#define VIEWER_H

#include "common/http_server.h"
#include "graph/list_diagram.h"
#include "view/layouts.h"
#include "view/run_link.h"

#include <fsmbot/record.h>

typedef struct viewer {
    fsmbot_recording *recording;
    const fsmbot_overview *info;
    fsmbot_node_info *nodes;
    fsmbot_transition_info *transitions;
    folded_lists lists;
    diagram diagram; // Of those three.
    http_server *server;
    layouts layouts;
    int link; // To the run that is writing the recording, or -1.
    run_controls controls;
} viewer;

// Takes the port, or says why it returns NULL. `options` must outlive the viewer.
viewer *viewer_open(const http_options *options);

// Loads the recording and prints the page's URL, or else why it returns false.
bool viewer_show(viewer *v, const char *path);

// Until an interrupt, or until the link closes.
void viewer_serve(viewer *v);

void viewer_close(viewer *v);

// routes.c
extern const http_route viewer_routes[];

// The build makes this from the folder `page`.
extern const http_file page_files[];

#endif
