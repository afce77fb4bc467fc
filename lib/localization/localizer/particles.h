// A set of weighted guesses at the pose, and at how the wheels miscount.
//
// Drawing the wheels' errors once would soon leave every particle with the same ones. So each
// particle holds their means, and learns them from the noise of its own moves as a Kalman filter
// would. The variances are the same for all particles.
#ifndef FSB_PARTICLES_H
#define FSB_PARTICLES_H

#include "localization/localizer/belief.h"
#include "localization/localizer/distances.h"

enum { FSB_SECTORS = 8 };

// The wheels' errors: the yaw that a metre adds, the share that a turn adds, and that of a metre.
enum { FSB_VEER, FSB_OVERTURN, FSB_OVERRUN, FSB_WHEEL_ERRORS };

typedef struct fsb_particle {
    float x, y, yaw; // In the field's cells.
    float weight;
    float errors[FSB_WHEEL_ERRORS];
    // For each way that a sonar may point, a byte: how likely it is to be looking at something in
    // which the map is wrong.
    uint32_t mismatches[FSB_SECTORS / 4];
} fsb_particle;

typedef struct fsb_particles {
    fsb_particle *items;
    uint32_t count, capacity;
    double variances[FSB_WHEEL_ERRORS];
    uint64_t random;
} fsb_particles;

// One move, as every particle makes it.
typedef struct fsb_stride {
    float x, y;                      // In cells, in the robot's frame halfway through the turn.
    float amounts[FSB_WHEEL_ERRORS]; // What each error is multiplied by.
    float gains[FSB_WHEEL_ERRORS];   // What each learns from the noise.
    float forward, sideways, yaw;    // Standard deviations, in cells and radians.
    float cells_per_metre;
} fsb_stride;

// Also brings the variances up to date. `haze` scales the noise.
fsb_stride fsb_plan_stride(fsb_particles *set, fsmbot_pose move, const fsb_drift *drift,
                           double haze, double cell_size);
void fsb_move_particle(fsb_particle *particle, const fsb_stride *stride, uint64_t *random);

// Each draws a pose, and leaves the rest of the particle as it is.
void fsb_draw_near(fsb_particle *particle, const fsb_distances *field, const fsb_belief *belief,
                   uint64_t *random);
// Anywhere on the map's floor. Returns the work that it took.
int64_t fsb_draw_anywhere(fsb_particle *particle, const fsb_distances *field, uint64_t *random);

typedef struct fsb_summary {
    fsb_belief belief;
    double errors[FSB_WHEEL_ERRORS];
    double effective_count;
} fsb_summary;

// Also scales the weights to a mean of 1.
fsb_summary fsb_summarize(fsb_particles *set, const fsb_distances *field);

// Evens out the weights of different places a little, so that chance alone does not empty one of
// two that fit equally well. Their mean stays 1. Returns about how many places matter.
uint32_t fsb_share_weights(fsb_particles *set, const fsb_distances *field);

// Draws `count` particles by their weights, whose mean is 1, in place.
void fsb_resample(fsb_particles *set, uint32_t count);

void fsb_persist_particles(fsmbot_archive *archive, fsb_particles *set);

#endif
