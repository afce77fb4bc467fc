// This is the run's side of `fsmbot run --view`. The viewer is a process of its own that reads the
// run's recording, so nothing that it does or suffers can hold up a step. All that passes between
// the two is the pace of a simulated run, over a pair of sockets. If the viewer dies, the run goes
// on.
#ifndef LIVE_VIEW_H
#define LIVE_VIEW_H

#include "common/options.h"

typedef struct view_options {
    bool is_wanted, is_paused;
    http_options http;
} view_options;

static inline bool has_view_option(const view_options *options) {
    return options->is_wanted || options->is_paused || options->http.is_given;
}

// False in a build without libmicrohttpd.
extern const bool has_viewer;

// Every function accepts NULL, which stands for a run that is not viewed.
typedef struct live_view live_view;

// These three return PROCEED, or the exit status of a fault that has been printed.

// Call it before the robot is opened: the viewer forks here, and must inherit no link or thread.
// If `*recording` is NULL, it becomes the path of a temporary file.
int prepare_view(const view_options *options, const char **recording, live_view **out);

// Has the viewer read its token and take its port. It needs no recording yet.
int open_view(live_view *view, bool is_simulated, double speed);

// Call it once the recorder has begun. It prints the page's URL.
int show_view(live_view *view);

// Waits until a simulated run's next step is due, as the page has ordered. False, at once, if the
// pace is not the page's to set.
bool pace_by_view(live_view *view, int64_t step_ms);

// If the run was shown, the page is served until an interrupt.
void close_view(live_view *view);

#endif
