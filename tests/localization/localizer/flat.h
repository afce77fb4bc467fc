// A robot that drives about a drawn flat, and feeds a localizer.
#ifndef FLAT_H
#define FLAT_H

#include "localization/localizer/localizer.h"
#include "test.h"

// A plan is rows of squares of 0.5 m, the lowest row first, and ends with NULL. In it:
//   #  a wall               o  a thing that the map lacks     ?  floor that the map does not know
//   .  floor                x  a thing that has since gone    %  a wall that the map does not know
extern const char *const rooms[], *const changed_rooms[], *const other_rooms[], *const box[];

fsmbot_radar_map *map_of(const char *const *plan, double cell_size);
double range_in(const char *const *plan, fsmbot_pose from, double reach);

typedef struct rover {
    const char *const *plan;
    bool has_lidar;
    fsmbot_radar_map *map;
    fsmbot_localizer *localizer;
    const fsmbot_estimate *estimate;
    fsmbot_pose pose, odometry;
    bool is_stalled, counts_backwards; // Faults of the odometry.
    int64_t slice;
    uint64_t random;
    // Since the last clear_record().
    int ticks, located, ambiguous;
    double worst; // Of the poses that were claimed.
} rover;

extern const fsmbot_scanner test_scanner;

// It takes over `map`.
rover rover_on(const char *const *plan, fsmbot_radar_map *map, bool has_lidar, fsmbot_pose pose,
               bool knows_start, uint64_t seed);
void free_rover(rover *r);
void clear_record(rover *r);

// A tenth of a second. The wheels are 1% off in size, each the other way, and they drift.
void tick(rover *r, double forward, double turn);
void drive_to(rover *r, double x, double y);
// From the lower left room of `rooms` through the others, and back.
void tour(rover *r);
double error_of(const rover *r);

#define TOUR_START ((fsmbot_pose){1.5, 1.75, 0})

#endif
