// This takes the place of live_view.c in a build without libmicrohttpd. No run is ever viewed.
#include "run/live_view.h"

const bool has_viewer = false;

int prepare_view(const view_options *options, const char **recording, live_view **out) {
    (void)options, (void)recording, (void)out;
    return PROCEED;
}

int open_view(live_view *view, bool is_simulated, double speed) {
    (void)view, (void)is_simulated, (void)speed;
    return PROCEED;
}

int show_view(live_view *view) {
    (void)view;
    return PROCEED;
}

bool pace_by_view(live_view *view, int64_t step_ms) {
    (void)view, (void)step_ms;
    return false;
}

void close_view(live_view *view) {
    (void)view;
}
