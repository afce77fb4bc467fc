// What a run and the process that shows it say to each other, over a pair of sockets.
#ifndef RUN_LINK_H
#define RUN_LINK_H

#include <stdbool.h>
#include <stdint.h>

// The run sends one to have the viewer listen, one as it begins and one as it ends. The viewer
// answers the first two once it has done its part, and sends one for each order.
typedef struct run_controls {
    bool is_running, is_simulated, is_paused;
    int32_t steps; // To take while paused.
    double speed;
} run_controls;

typedef enum link_news { LINK_QUIET, LINK_MESSAGE, LINK_CLOSED } link_news;

// It never waits. False if the other end is gone, or has stopped reading.
bool send_controls(int link, const run_controls *controls);

// Waits up to `wait_ms`, or less if a signal comes.
link_news receive_controls(int link, int wait_ms, run_controls *controls);

#endif
