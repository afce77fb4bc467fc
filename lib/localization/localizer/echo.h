// How likely a sonar's reading is, for a robot at a particle's pose.
//
// Something that the map lacks gives many wrong echoes in a row, and those must count as one
// surprise and not as many. So each particle remembers how likely it is that each sonar's last
// reading was such, and after one the next costs it little.
#ifndef FSB_ECHO_H
#define FSB_ECHO_H

#include "localization/localizer/cone.h"
#include "localization/localizer/particles.h"

// What has been learnt of a map's faults.
typedef struct fsb_echo_model {
    double depth;    // How far behind their cells' faces the surfaces lie, in cells.
    double mismatch; // The share of the latest readings that it has not explained.
} fsb_echo_model;

// What is the same for every particle. Lengths are in cells.
typedef struct fsb_ping {
    fsb_split_cone cone;
    bool has_echo;
    float range, deviation;
    float distrust;       // Is added to the chance of a wrong reading.
    uint32_t word, shift; // Of its sector's byte.
} fsb_ping;

// The particles' new weights, by what each makes of a reading.
typedef struct fsb_verdict {
    double all, fitting, through, shortened, buried;
    double excess; // Of the range over the map's, in cells, among those that fit.
} fsb_verdict;

// `blur` is for particles that lie far apart, so that none can be expected to fit closely.
void fsb_ping_of(fsb_ping *ping, const fsb_distances *field, const fsb_echo_model *model,
                 const fsmbot_beam *beam, double blur);

// Multiplies its weight, and adds to `verdict`. Returns the work that it took.
int64_t fsb_weigh_particle(fsb_particle *particle, const fsb_distances *field, const fsb_ping *ping,
                           fsb_verdict *verdict);

#endif
