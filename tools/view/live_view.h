// `fsmbot run --view`. The viewer is a process of its own that reads the run's recording, so
// nothing that it does or suffers can hold up a step.
#ifndef LIVE_VIEW_H
#define LIVE_VIEW_H

#include "common/http_server.h"
#include "run/run_recording.h"

enum { VIEW_OPTION = LISTEN_OPTION - 2, PAUSED_OPTION };

// clang-format off
#define VIEW_OPTIONS                              \
    {"view", no_argument, NULL, VIEW_OPTION},     \
    {"paused", no_argument, NULL, PAUSED_OPTION}, \
    HTTP_OPTIONS

#define VIEW_OPTIONS_HELP                                                                    \
    "  --view                  show the run in a browser, in real time unless --speed\n"     \
    "                          is given; the page outlasts the run, until an interrupt\n"    \
    "  --paused                hold a simulated run after its first step\n" HTTP_OPTIONS_HELP
// clang-format on

// Start with a NULL pointer, which every function accepts. It stays NULL without these options.
typedef struct live_view live_view;

static inline bool is_view_option(int option) {
    return option >= VIEW_OPTION && option <= ALLOW_HOST_OPTION;
}

// These four return PROCEED, or the exit status of a fault that has been printed.
int take_view_option(int option, live_view **view);

// Call it before the robot is opened: the viewer forks here, and must inherit no link or thread.
// A recording that has no path is given that of a temporary file.
int prepare_view(live_view *view, recording_plan *recording);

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
