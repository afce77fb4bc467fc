// This asks the camera for pictures, and reads the labels that the QR service finds in them. A
// camera that fails is tried again, and never holds the robot. A label that was seen while the head
// was swinging is dropped, since its bearing would be wrong.
#ifndef FSB_WHEELLY_CAMERA_H
#define FSB_WHEELLY_CAMERA_H

#include "wheelly/driver.h"

void fsb_camera_restart(fsmbot_wheelly *wheelly);
void fsb_camera_step(fsmbot_wheelly *wheelly);
void fsb_camera_hear(fsmbot_wheelly *wheelly, const fsb_message *message);
// False if the message is malformed.
bool fsb_read_qr(fsmbot_wheelly *wheelly, const char *text);

#endif
