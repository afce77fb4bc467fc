// What a localizer is made from.
#ifndef FSB_LOCALIZER_SETUP_H
#define FSB_LOCALIZER_SETUP_H

#include <fsmbot/base.h>

typedef struct fsb_localizer_method fsb_localizer_method;

typedef struct fsb_localizer_settings {
    const fsb_localizer_method *method; // It passes over readings of the other kind.
    fsmbot_grid grid;                   // The largest map that it will be given.
    double drift, track;                // As in fsmbot_robot. 0: 0.005 and 0.2.
    uint32_t max_particles;             // Of 36 bytes each. 0: as many as suit the grid.
    uint64_t seed;
} fsb_localizer_settings;

#endif
