// Wheelly's units, which its states use in their files and nowhere else.
#ifndef FSB_WHEELLY_H
#define FSB_WHEELLY_H

#include "actions/common/driving.h"

// Metres that a wheel rolls for one pulse. Speeds in files are pulses a second.
#define FSB_PULSE 0.00526217

#define FSB_SPEED(name, fallback) FSB_WHOLE(name, fallback, 1, 1000)

// Such a port in m/s.
static inline double fsb_speed_of(fsmbot_context *context, size_t port) {
    return fsmbot_context_number(context, port) * FSB_PULSE;
}

// Wheelly's headings are degrees clockwise from +y, and its head angles clockwise from ahead.
static inline double fsb_from_compass(double degrees) {
    return fsb_wrap((90 - degrees) * FSB_DEGREE);
}

static inline double fsb_to_compass(double yaw) {
    const double degrees = floor(fsb_wrap(FSB_PI / 2 - yaw) / FSB_DEGREE + 0.5);
    return degrees >= 180 ? degrees - 360 : degrees;
}

#endif
