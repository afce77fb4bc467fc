// The steering puts the run's commands into the firmware's words. A command is sent when it
// changes, and is repeated while it stands, so the loss of one message is made good by the next. A
// halt is repeated until the robot reports it. Nothing but a halt is sent to a robot that is not
// ready.
#ifndef FSB_WHEELLY_STEERING_H
#define FSB_WHEELLY_STEERING_H

#include "wheelly/driver.h"

void fsb_send_halt(fsmbot_wheelly *wheelly);

// These three are callbacks of the vtable.
fsmbot_status fsb_wheelly_drive(void *host, double heading, double speed);
fsmbot_status fsb_wheelly_stop(void *host);
fsmbot_status fsb_wheelly_aim(void *host, double angle);

#endif
