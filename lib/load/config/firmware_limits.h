// What a Wheelly's firmware accepts. It refuses anything else, and its configuration never ends.
#ifndef FSB_FIRMWARE_LIMITS_H
#define FSB_FIRMWARE_LIMITS_H

#include "load/text/section.h"

enum {
    FSB_MAX_PPS = 60,
    FSB_MAX_TURN_PPS = 20,
    FSB_MAX_TURN_ANGLE = 180,
    FSB_MAX_INTERVAL_MS = 60000,
    FSB_MAX_GOAL_PULSES = 1000
};

// In degrees: what is sent for a file without `directionRange` and `maxRotRange`.
enum { FSB_USUAL_DIRECTION_RANGE = 5, FSB_USUAL_ROTATION_RANGE = 30 };

// One item of `configCommands`. A command that is not known here may be a later firmware's.
void fsb_check_firmware_command(fsb_reporter *reporter, const fsb_doc_node *command);

// Takes one key of an item of `config`. Likewise, an unknown one may have any whole number.
int32_t fsb_take_firmware_setting(fsb_section *settings, const fsb_doc_node *key);

#endif
