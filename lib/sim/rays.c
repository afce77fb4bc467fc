// A ray walks through the buckets in the order in which it enters them, and ends in the first whose
// far side lies beyond the nearest obstacle so far. There are a few buckets for each obstacle. If
// large obstacles would overflow the lists, the buckets are made larger, so that filling the grid
// never allocates.
#include "sim/rays.h"

#include "map/bits.h"

#include <string.h>

enum { BUCKETS_AN_OBSTACLE = 2, ENTRIES_AN_OBSTACLE = 8 };

// An obstacle is listed this far beyond its edges, which is more than any rounding.
#define MARGIN 1e-6

bool fsb_ray_grid_init(fsb_ray_grid *grid, size_t capacity, const fsmbot_env *env) {
    if (capacity >= INT32_MAX / ENTRIES_AN_OBSTACLE)
        return false;
    grid->capacity = capacity + 1;
    grid->starts = fsb_reserve(env, BUCKETS_AN_OBSTACLE * grid->capacity + 1, sizeof(uint32_t));
    grid->entries = fsb_reserve(env, ENTRIES_AN_OBSTACLE * grid->capacity, sizeof(uint32_t));
    return grid->starts && grid->entries;
}

void fsb_ray_grid_release(fsb_ray_grid *grid, const fsmbot_env *env) {
    fsb_release(env, grid->starts);
    fsb_release(env, grid->entries);
}

static fsmbot_area bounds_of(const fsmbot_obstacle *o) {
    // A damaged snapshot may give it a negative size.
    const fsmbot_point half = {fabs(o->half_width + o->radius) + MARGIN,
                               fabs(o->half_height + o->radius) + MARGIN};
    return (fsmbot_area){fsb_along(o->centre, half, -1), fsb_along(o->centre, half, 1)};
}

static int32_t bucket_at(double offset, double side, int32_t count) {
    return (int32_t)fsb_clamp(offset / side, 0, count - 1);
}

static fsb_window buckets_of(const fsb_ray_grid *grid, size_t obstacle) {
    const fsmbot_area box = bounds_of(&grid->obstacles[obstacle]);
    return (fsb_window){bucket_at(box.low.x - grid->origin.x, grid->side, grid->width),
                        bucket_at(box.high.x - grid->origin.x, grid->side, grid->width),
                        bucket_at(box.low.y - grid->origin.y, grid->side, grid->height),
                        bucket_at(box.high.y - grid->origin.y, grid->side, grid->height)};
}

// Lays out buckets of the grid's side over `size`. False if they or their lists would not fit.
static bool lay_out(fsb_ray_grid *grid, fsmbot_point size, size_t count) {
    const double width = floor(size.x / grid->side) + 1, height = floor(size.y / grid->side) + 1;
    if (width * height > (double)(BUCKETS_AN_OBSTACLE * grid->capacity))
        return false;
    grid->width = (int32_t)width;
    grid->height = (int32_t)height;
    uint64_t entries = 0;
    for (size_t i = 0; i < count; i++) {
        const fsb_window box = buckets_of(grid, i);
        entries += (uint64_t)(box.right + 1 - box.left) * (uint64_t)(box.top + 1 - box.bottom);
    }
    return entries <= ENTRIES_AN_OBSTACLE * grid->capacity;
}

static void choose_buckets(fsb_ray_grid *grid, size_t count) {
    fsmbot_area all = count ? bounds_of(grid->obstacles) : (fsmbot_area){{0, 0}, {1, 1}};
    for (size_t i = 1; i < count; i++) {
        const fsmbot_area box = bounds_of(&grid->obstacles[i]);
        all = (fsmbot_area){{fsb_min(all.low.x, box.low.x), fsb_min(all.low.y, box.low.y)},
                            {fsb_max(all.high.x, box.high.x), fsb_max(all.high.y, box.high.y)}};
    }
    const fsmbot_point size = fsb_sub(all.high, all.low);
    grid->origin = all.low;
    grid->side = sqrt(size.x * size.y / (double)(BUCKETS_AN_OBSTACLE * (count + 1)));
    while (!lay_out(grid, size, count))
        grid->side *= 1.25;
}

// A counting sort. Each list is filled from its end, which leaves `starts` at its beginning.
void fsb_ray_grid_fill(fsb_ray_grid *grid, const fsmbot_obstacle *obstacles, size_t count) {
    FSB_ASSERT(count < grid->capacity);
    grid->obstacles = obstacles;
    choose_buckets(grid, count);
    const size_t buckets = (size_t)grid->width * (size_t)grid->height;
    memset(grid->starts, 0, (buckets + 1) * sizeof *grid->starts);
    for (int is_listing = 0; is_listing <= 1; is_listing++) {
        for (uint32_t i = 0; i < count; i++) {
            const fsb_window box = buckets_of(grid, i);
            for (int32_t y = box.bottom; y <= box.top; y++)
                for (int32_t x = box.left; x <= box.right; x++)
                    if (is_listing)
                        grid->entries[--grid->starts[y * grid->width + x]] = i;
                    else
                        grid->starts[y * grid->width + x]++;
        }
        for (size_t i = 1; i <= buckets && !is_listing; i++)
            grid->starts[i] += grid->starts[i - 1];
    }
}

// As fsb_ray_distance(), but with no division for a box.
static inline double distance_to(const fsmbot_obstacle *o, fsmbot_point from,
                                 fsmbot_point direction, fsmbot_point inverse) {
    if (o->radius > 0)
        return fsb_ray_distance(o, from, direction);
    const fsmbot_point middle = {(o->centre.x - from.x) * inverse.x,
                                 (o->centre.y - from.y) * inverse.y},
                       half = {o->half_width * fabs(inverse.x), o->half_height * fabs(inverse.y)};
    const double enters = fsb_max(fsb_max(middle.x - half.x, middle.y - half.y), 0);
    // A ray must not slip through the seam between two boxes.
    return enters <= fsb_min(middle.x + half.x, middle.y + half.y) + 1e-9 ? enters : HUGE_VAL;
}

// The ray's progress along one axis of the grid.
typedef struct walk {
    int32_t bucket, way, left; // `left` counts the buckets ahead.
    double next, stride;       // Along the ray: to the next bucket, and from one to the next.
} walk;

// A ray that starts outside the grid is in the nearest bucket until it leaves that on the far side.
static inline walk walk_along(double offset, double inverse, double side, int32_t count) {
    const int32_t bucket = bucket_at(offset, side, count);
    const bool is_rising = inverse > 0;
    return (walk){bucket, is_rising ? 1 : -1, is_rising ? count - 1 - bucket : bucket,
                  ((bucket + is_rising) * side - offset) * inverse, side * fabs(inverse)};
}

static inline double inverse_of(double value) {
    return 1 / (fabs(value) < 1e-12 ? 1e-12 : value);
}

double fsb_cast_ray(const fsb_ray_grid *grid, fsmbot_point from, fsmbot_point direction,
                    double limit) {
    const fsmbot_point inverse = {inverse_of(direction.x), inverse_of(direction.y)};
    walk x = walk_along(from.x - grid->origin.x, inverse.x, grid->side, grid->width),
         y = walk_along(from.y - grid->origin.y, inverse.y, grid->side, grid->height);
    const uint32_t *list = grid->starts + (ptrdiff_t)y.bucket * grid->width + x.bucket;
    for (;;) {
        for (uint32_t i = list[0]; i < list[1]; i++)
            limit = fsb_min(
                distance_to(&grid->obstacles[grid->entries[i]], from, direction, inverse), limit);
        if (x.next < y.next) {
            if (x.next >= limit || x.left-- == 0)
                return limit;
            x.next += x.stride;
            list += x.way;
        } else {
            if (y.next >= limit || y.left-- == 0)
                return limit;
            y.next += y.stride;
            list += (ptrdiff_t)y.way * grid->width;
        }
    }
}
