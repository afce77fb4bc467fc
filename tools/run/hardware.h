// This opens what `fsmbot run` drives: the simulator, a real Wheelly, or a driver from a shared
// object. It refuses the simulator's options for a real robot, since whoever gives them believes
// that nothing will move. A real robot is stopped even if the program ends by exit().
#ifndef HARDWARE_H
#define HARDWARE_H

#include "run/run_options.h"

#include <fsmbot/driver.h>
#include <fsmbot/wheelly.h>

typedef struct hardware {
    int64_t step_ms;
    fsmbot_sim *sim; // NULL for a real robot.
    fsmbot_wheelly *wheelly;
    void *library;
    fsmbot_driver driver; // Blank until it has opened.
    void *host;
} hardware;

// Sets the vtable and its host in `setup`. PROCEED, or the status to exit with. Close it either
// way.
int hardware_open(hardware *h, const run_options *options, fsmbot_setup *setup);

// NULL unless the link to the robot is what holds the run.
const char *hardware_waiting_for(const hardware *h);

// While the run is not stepped. Reports that piled up would look like those of a reboot.
void hardware_keep_link(const hardware *h, int64_t now_ms);

// After the run has been freed.
void hardware_close(hardware *h);

#endif
