// Finds the first obstacle on a ray, in a time that does not grow with the size of the room.
#ifndef FSB_RAYS_H
#define FSB_RAYS_H

#include "sim/shapes.h"

// A grid of square buckets, each with a list of the obstacles that reach into it.
typedef struct fsb_ray_grid {
    const fsmbot_obstacle *obstacles;
    size_t capacity; // Of obstacles. 0 for a grid that has no memory.
    fsmbot_point origin;
    double side; // Of a bucket.
    int32_t width, height;
    uint32_t *starts; // Where each bucket's list begins in `entries`, and then where the last ends.
    uint32_t *entries;
} fsb_ray_grid;

// Takes all the memory that up to `capacity` obstacles need. False if there is none.
bool fsb_ray_grid_init(fsb_ray_grid *grid, size_t capacity, const fsmbot_env *env);
void fsb_ray_grid_release(fsb_ray_grid *grid, const fsmbot_env *env);
// The obstacles must stay as they are until the next call.
void fsb_ray_grid_fill(fsb_ray_grid *grid, const fsmbot_obstacle *obstacles, size_t count);

// How far a ray with a unit direction goes before it meets an obstacle, or `limit` if that is less.
double fsb_cast_ray(const fsb_ray_grid *grid, fsmbot_point from, fsmbot_point direction,
                    double limit);

#endif
