#include "localization/slam/surfels.h"

#include "base/assert.h"

#include <string.h>

// Points within the first distance make one surfel, and surfels within the second are merged.
#define SPACING 0.08F
#define MERGE_DISTANCE 0.05F
// A surfel's line is fitted to this much of the wall on either side.
#define LINE_REACH 0.25
// Neighbouring beams may land this share of their range apart on one wall.
#define GRAZING_GAP 0.15
// The root-mean-square distance from its line at which a piece of wall is no longer straight.
#define MAX_ROUGHNESS 0.025
// What lies on no line, such as a chair's leg, tells less.
#define CLUTTER_WEIGHT 0.3
// The cosine of the angle beyond which two surfels face different ways.
#define SAME_FACING 0.6F

// Nothing further away is used, which also keeps every bucket's number small.
#define MAX_RANGE 60.0F

static float squared_gap(fsb_vector a, fsb_vector b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// The standard deviation of the scanner's ranges, from how far points lie from the middle of their
// neighbours. The smoothest third decides, since the rest may be corners and clutter.
static float noise_of(const fsb_cloud *cloud) {
    enum { BINS = 64, BINS_PER_METRE = 200 };
    uint32_t counts[BINS] = {0}, total = 0, bin = 0;
    for (uint32_t i = 2; i < cloud->hit_count; i += 3, total++) {
        const fsb_vector a = cloud->hits[i - 2], b = cloud->hits[i - 1], c = cloud->hits[i];
        const float bend = sqrtf(squared_gap((fsb_vector){(a.x + c.x) / 2, (a.y + c.y) / 2}, b));
        counts[bend * BINS_PER_METRE < BINS ? (uint32_t)(bend * BINS_PER_METRE) : BINS - 1]++;
    }
    for (uint32_t sum = counts[0]; 3 * sum < total; sum += counts[bin])
        bin++;
    return 1.9F * (float)bin / BINS_PER_METRE;
}

// Each surfel is the mean of a run of points, and its weight is for now their number.
static uint32_t group_points(const fsb_cloud *cloud, float spacing, fsb_surfel *surfels) {
    uint32_t count = 0;
    for (uint32_t first = 0, end; first < cloud->hit_count; first = end) {
        const fsb_vector start = cloud->hits[first];
        fsb_vector sum = start;
        for (end = first + 1;
             end < cloud->hit_count && squared_gap(start, cloud->hits[end]) < spacing * spacing;
             end++)
            sum = (fsb_vector){sum.x + cloud->hits[end].x, sum.y + cloud->hits[end].y};
        if (!(squared_gap(start, cloud->origin) < MAX_RANGE * MAX_RANGE))
            continue;
        if (count == FSB_MAX_SCAN_SURFELS)
            return UINT32_MAX;
        const float points = (float)(end - first);
        surfels[count++] = (fsb_surfel){{sum.x / points, sum.y / points}, {0, 0}, points};
    }
    return count;
}

typedef struct line {
    fsmbot_point normal;
    double roughness;
} line;

// By least squares, through three surfels or more.
static line fit_line(const fsb_surfel *surfels, uint32_t first, uint32_t last) {
    if (last < first + 2)
        return (line){.roughness = HUGE_VAL};
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (uint32_t i = first + 1; i <= last; i++) {
        const fsmbot_point at = fsb_sub(fsb_widen(surfels[i].at), fsb_widen(surfels[first].at));
        x += at.x;
        y += at.y;
        xx += at.x * at.x;
        xy += at.x * at.y;
        yy += at.y * at.y;
    }
    const double count = last + 1 - first;
    const double a = xx - x * x / count, b = xy - x * y / count, c = yy - y * y / count;
    const double spread = sqrt((a - c) * (a - c) + 4 * b * b);
    const fsmbot_point along =
        a > c ? (fsmbot_point){a - c + spread, 2 * b} : (fsmbot_point){2 * b, c - a + spread};
    const double length = sqrt(fsb_dot(along, along));
    if (length < 1e-9)
        return (line){.roughness = HUGE_VAL};
    return (line){{-along.y / length, along.x / length},
                  sqrt(fsb_max(a + c - spread, 0) / 2 / (count - 2))};
}

// How many surfels on one side belong to the same piece of wall. Far away, and at a grazing angle,
// a wall's points lie far apart, so the nearest `least` count at a greater distance.
static uint32_t count_neighbours(const fsb_surfel *surfel, ptrdiff_t side, uint32_t available,
                                 uint32_t least, double range, double scale) {
    uint32_t count = 0;
    for (; count < available && count < 8; count++) {
        const double reach = count < least
                                 ? (count + 1) * (scale * LINE_REACH + GRAZING_GAP * range)
                                 : scale * LINE_REACH;
        if (squared_gap(surfel->at, surfel[side * (ptrdiff_t)(count + 1)].at) > reach * reach)
            break;
    }
    return count;
}

// At a corner or an edge the wall goes on to one side only.
static line line_at(const fsb_surfel *surfels, uint32_t count, uint32_t i, double range,
                    double scale) {
    const uint32_t after = count - 1 - i;
    const line both = fit_line(surfels, i - count_neighbours(&surfels[i], -1, i, 1, range, scale),
                               i + count_neighbours(&surfels[i], 1, after, 1, range, scale));
    if (both.roughness <= scale * MAX_ROUGHNESS)
        return both;
    const line left =
        fit_line(surfels, i - count_neighbours(&surfels[i], -1, i, 2, range, scale), i);
    const line right =
        fit_line(surfels, i, i + count_neighbours(&surfels[i], 1, after, 2, range, scale));
    return left.roughness < right.roughness ? left : right;
}

uint32_t fsb_surfels_of(const fsb_cloud *cloud, fsb_surfel *surfels) {
    // A noisy scanner needs more points to show a line.
    const double scale = fsb_clamp(noise_of(cloud) / MAX_ROUGHNESS, 1, 3);
    uint32_t count = UINT32_MAX;
    for (int times = 1; count == UINT32_MAX; times *= 2)
        count = group_points(cloud, (float)(times * scale) * SPACING, surfels);
    for (uint32_t i = 0; i < count; i++) {
        const fsmbot_point back = fsb_sub(fsb_widen(cloud->origin), fsb_widen(surfels[i].at));
        const double range = fsb_max(sqrt(fsb_dot(back, back)), 1e-6);
        const line wall = line_at(surfels, count, i, range, scale);
        const bool is_straight = wall.roughness <= scale * MAX_ROUGHNESS;
        const fsmbot_point normal = is_straight ? wall.normal : back;
        const double factor = !is_straight ? 1 / range : fsb_dot(normal, back) < 0 ? -1 : 1;
        surfels[i].normal = (fsb_vector){(float)(normal.x * factor), (float)(normal.y * factor)};
        const double quality =
            is_straight ? 1 - wall.roughness / (2 * scale * MAX_ROUGHNESS) : CLUTTER_WEIGHT;
        // More points make it surer, up to twice.
        surfels[i].weight = (float)quality * 2 * surfels[i].weight / (surfels[i].weight + 1);
    }
    return count;
}

static uint32_t bucket_at(float metres) {
    const float buckets = metres * (1 / FSB_BUCKET_SIZE);
    return buckets > -4096 && buckets < 4096 ? (uint32_t)(buckets + 4096) : 0;
}

static uint32_t bucket_index(uint32_t column, uint32_t row) {
    return row % FSB_BUCKETS * FSB_BUCKETS + column % FSB_BUCKETS;
}

static void link(fsb_surfel_map *map, uint32_t i) {
    map->next[i] = map->first[map->bucket_of[i]];
    map->first[map->bucket_of[i]] = (uint16_t)(i + 1);
}

void fsb_surfel_map_clear(fsb_surfel_map *map) {
    for (uint32_t i = 0; i < map->count; i++)
        map->first[map->bucket_of[i]] = 0;
    map->count = 0;
}

void fsb_surfel_map_append(fsb_surfel_map *map, const fsb_surfel *surfels, uint32_t count) {
    for (uint32_t i = 0; i < count && map->count < FSB_MAX_MAP_SURFELS; i++) {
        const fsb_vector at = surfels[i].at;
        map->surfels[map->count] = surfels[i];
        map->bucket_of[map->count] = (uint16_t)bucket_index(bucket_at(at.x), bucket_at(at.y));
        link(map, map->count++);
    }
}

const fsb_surfel *fsb_nearest_surfel(const fsb_surfel_map *map, fsb_surfel to, float radius) {
    FSB_ASSERT(radius <= FSB_BUCKET_SIZE);
    const uint32_t left = bucket_at(to.at.x - radius), right = bucket_at(to.at.x + radius);
    const uint32_t bottom = bucket_at(to.at.y - radius), top = bucket_at(to.at.y + radius);
    const fsb_surfel *nearest = NULL;
    float least = radius * radius;
    if (right - left > 3 || top - bottom > 3)
        return NULL;
    for (uint32_t row = bottom; row <= top; row++)
        for (uint32_t column = left; column <= right; column++)
            for (uint32_t i = map->first[bucket_index(column, row)]; i; i = map->next[i - 1]) {
                const fsb_surfel *other = &map->surfels[i - 1];
                const float gap = squared_gap(other->at, to.at);
                if (gap < least &&
                    other->normal.x * to.normal.x + other->normal.y * to.normal.y > SAME_FACING) {
                    least = gap;
                    nearest = other;
                }
            }
    return nearest;
}

// It stays in its bucket, although it may move a little way out of it.
static void blend(fsb_surfel *into, fsb_surfel other) {
    into->weight += other.weight;
    const float share = other.weight / into->weight;
    into->at.x += share * (other.at.x - into->at.x);
    into->at.y += share * (other.at.y - into->at.y);
    const fsb_vector normal = {into->normal.x + share * (other.normal.x - into->normal.x),
                               into->normal.y + share * (other.normal.y - into->normal.y)};
    const float length = sqrtf(normal.x * normal.x + normal.y * normal.y);
    into->normal = (fsb_vector){normal.x / length, normal.y / length};
}

void fsb_surfel_map_merge(fsb_surfel_map *map, const fsb_surfel *surfels, uint32_t count,
                          fsmbot_pose pose) {
    const fsb_placement placement = fsb_placement_of(pose);
    for (uint32_t i = 0; i < count; i++) {
        const fsb_surfel surfel = fsb_place(placement, surfels[i]);
        const fsb_surfel *same = fsb_nearest_surfel(map, surfel, MERGE_DISTANCE);
        if (same)
            blend(&map->surfels[same - map->surfels], surfel);
        else
            fsb_surfel_map_append(map, &surfel, 1);
    }
}

void fsb_persist_surfels(fsmbot_archive *archive, fsb_surfel *surfels, size_t count) {
    fsb_archive_array(archive, "surfels", FSB_FIELD_WORDS32, surfels,
                      count * (sizeof *surfels / sizeof(float)));
    for (size_t i = 0; i < count && archive->is_restoring; i++) {
        const fsb_surfel *surfel = &surfels[i];
        fsb_archive_check(archive, "surfels",
                          fsb_is_sane_point(fsb_widen(surfel->at)) &&
                              squared_gap(surfel->normal, (fsb_vector){0, 0}) < 1.1F &&
                              surfel->weight > 0 && fsb_is_sane(surfel->weight));
    }
}

void fsb_persist_surfel_map(fsmbot_archive *archive, const char *name, fsb_surfel_map *map) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "count", map->count, 0, FSB_MAX_MAP_SURFELS);
    fsb_persist_surfels(archive, map->surfels, map->count);
    fsb_archive_array(archive, "buckets", FSB_FIELD_WORDS16, map->bucket_of, map->count);
    fsmbot_archive_end(archive);
    if (!archive->is_restoring)
        return;
    memset(map->first, 0, sizeof map->first);
    for (uint32_t i = 0; i < map->count; i++) {
        map->bucket_of[i] %= FSB_BUCKETS * FSB_BUCKETS;
        link(map, i);
    }
}
