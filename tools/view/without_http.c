// In place of live_view.c where there is no libmicrohttpd. No view comes into being.
#include "view/live_view.h"

int take_view_option(int option, live_view **view) {
    (void)option, (void)view;
    return input_error("this fsmbot has no viewer: it was built without libmicrohttpd");
}

int prepare_view(live_view *view, recording_plan *recording) {
    (void)view, (void)recording;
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
