// The session brings the robot from a new connection to where it may be driven, and watches that it
// stays so. The robot is ready once it has echoed each command of its configuration, and has then
// reported its pose and its contacts. Any doubt, such as a silence, a refusal or a reboot, halts
// the robot and begins that handshake again. A session is never ready without a link.
#ifndef FSB_WHEELLY_SESSION_H
#define FSB_WHEELLY_SESSION_H

#include "wheelly/driver.h"

void fsb_session_link_up(fsmbot_wheelly *wheelly);
// `why` is NULL before the first attempt.
void fsb_session_link_down(fsmbot_wheelly *wheelly, const char *why);
void fsb_session_hear(fsmbot_wheelly *wheelly, const fsb_message *message);
void fsb_session_step(fsmbot_wheelly *wheelly);

#endif
