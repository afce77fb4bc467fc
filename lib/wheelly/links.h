// These are the driver's two ways to reach a robot. Each keeps its connections up, and turns what
// comes over them into the same messages for the session.
#ifndef FSB_WHEELLY_LINKS_H
#define FSB_WHEELLY_LINKS_H

#include "wheelly/driver.h"

extern const fsb_transport fsb_tcp_transport;
// Only in a build with MQTT.
extern const fsb_transport fsb_mqtt_transport;

#endif
