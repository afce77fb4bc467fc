#include "map/cloud.h"

#define STEPS_PER_RADIAN (65536 / (2 * FSB_PI))
enum { MAX_DOUBLINGS = 31 };

static inline fsb_sample sample_of(fsmbot_scan_point point) {
    if (!(point.range > 0) || !(fabsf(point.angle) <= 1000))
        return (fsb_sample){0};
    const double age = point.age_ms > 0 ? (double)point.age_ms * FSB_AGES_PER_MS + 0.5 : 0;
    return (fsb_sample){(uint32_t)fsb_min((double)point.range * 1000 + 0.5, FSB_NO_RETURN),
                        (uint16_t)(int32_t)floor(point.angle * STEPS_PER_RADIAN + 0.5),
                        (uint16_t)fsb_min(age, UINT16_MAX)};
}

fsb_sample fsb_sample_of(fsmbot_scan_point point) {
    return sample_of(point);
}

fsmbot_scan_point fsb_point_of(fsb_sample sample) {
    return (fsmbot_scan_point){(float)(sample.angle / STEPS_PER_RADIAN),
                               sample.range_mm >= FSB_NO_RETURN ? INFINITY
                                                                : (float)(sample.range_mm / 1000.0),
                               (float)sample.age / FSB_AGES_PER_MS};
}

bool fsb_scanner_is_valid(const fsmbot_scanner *scanner) {
    return fabs(scanner->mount.x) <= 100 && fabs(scanner->mount.y) <= 100 &&
           fsb_is_sane(scanner->mount.yaw) && scanner->reach > 0 && scanner->reach <= 1000;
}

bool fsb_scan_is_valid(const fsmbot_scan *scan, size_t scanner_count) {
    return scan->scanner < scanner_count && (scan->points || scan->count == 0);
}

static void move_points(fsb_vector *points, uint32_t count, fsmbot_pose by) {
    const fsmbot_point turn = fsb_direction(by.yaw);
    for (uint32_t i = 0; i < count; i++) {
        const fsmbot_point at = fsb_rotate((fsmbot_point){points[i].x, points[i].y}, turn);
        points[i] = (fsb_vector){(float)(at.x + by.x), (float)(at.y + by.y)};
    }
}

// Of two neighbours the nearer is kept, so that no obstacle is lost.
static fsb_vector nearer(fsb_vector a, fsb_vector b) {
    return a.x * a.x + a.y * a.y <= b.x * b.x + b.y * b.y ? a : b;
}

static inline void append(fsb_vector *points, uint32_t *count, fsb_thinning *thinning,
                          fsmbot_point at) {
    const fsb_vector point = {(float)at.x, (float)at.y};
    if (thinning->left > 0 && *count > 0) {
        thinning->left--;
        points[*count - 1] = nearer(points[*count - 1], point);
        return;
    }
    if (*count == FSB_MAX_CLOUD) {
        *count /= 2;
        for (size_t i = 0; i < *count; i++)
            points[i] = nearer(points[2 * i], points[2 * i + 1]);
        thinning->doublings += thinning->doublings < MAX_DOUBLINGS;
    }
    points[(*count)++] = point;
    thinning->left = (UINT32_C(1) << thinning->doublings) - 1;
}

// `before` is where the robot was `span_ms` ago, in its frame of now.
static void add_points(fsb_deskewer *deskewer, const fsmbot_scanner *scanner,
                       const fsmbot_scan *scan, fsmbot_pose before, double span_ms) {
    fsb_cloud *cloud = &deskewer->cloud;
    const double share_an_age = span_ms > 0 ? 1 / (FSB_AGES_PER_MS * span_ms) : 0;
    const bool is_off_centre = scanner->mount.x != 0 || scanner->mount.y != 0;
    fsb_fan beams = FSB_NEW_FAN, turns = FSB_NEW_FAN;
    for (size_t i = 0; i < scan->count; i++) {
        const fsb_sample sample = sample_of(scan->points[i]);
        if (sample.range_mm == 0)
            continue;
        // A point may be a little older than the last call, but no motion is known much further
        // back.
        const double share = fsb_min(sample.age * share_an_age, 2), turn = share * before.yaw;
        const double range = fsb_min(sample.range_mm / 1000.0, scanner->reach);
        const double yaw = sample.angle * (1 / STEPS_PER_RADIAN) + scanner->mount.yaw + turn;
        fsmbot_point from = {share * before.x, share * before.y};
        if (is_off_centre)
            from = fsb_along(
                from, fsb_rotate(fsb_position(scanner->mount), fsb_fan_direction(&turns, turn)), 1);
        const fsmbot_point at = fsb_along(from, fsb_fan_direction(&beams, yaw), range);
        if (range < scanner->reach)
            append(cloud->hits, &cloud->hit_count, &deskewer->hits, at);
        else
            append(cloud->misses, &cloud->miss_count, &deskewer->misses, at);
    }
}

bool fsb_deskew(fsb_deskewer *deskewer, const fsmbot_scanner *scanner, const fsmbot_scan *scan,
                fsmbot_pose odometry) {
    fsb_cloud *cloud = &deskewer->cloud;
    const fsmbot_pose before =
        deskewer->has_begun ? fsb_relative(odometry, deskewer->odometry) : (fsmbot_pose){0};
    const double span_ms = (double)scan->time_ms - (double)deskewer->time_ms;
    if (deskewer->is_whole) {
        cloud->hit_count = cloud->miss_count = 0;
        deskewer->hits = deskewer->misses = (fsb_thinning){0};
    }
    move_points(cloud->hits, cloud->hit_count, before);
    move_points(cloud->misses, cloud->miss_count, before);
    cloud->origin = (fsb_vector){(float)scanner->mount.x, (float)scanner->mount.y};
    cloud->reach = (float)scanner->reach;
    add_points(deskewer, scanner, scan, before, span_ms);
    deskewer->odometry = odometry;
    deskewer->time_ms = scan->time_ms;
    deskewer->has_begun = true;
    deskewer->is_whole = !scan->is_partial;
    return deskewer->is_whole;
}

static void persist_points(fsmbot_archive *archive, const char *name, fsb_vector *points,
                           uint32_t count) {
    fsb_archive_array(archive, name, FSB_FIELD_WORDS32, points, 2 * (size_t)count);
    for (uint32_t i = 0; i < count && archive->is_restoring; i++)
        fsb_archive_check(archive, name,
                          fabsf(points[i].x) <= 1e10F && fabsf(points[i].y) <= 1e10F);
}

void fsb_persist_cloud(fsmbot_archive *archive, const char *name, fsb_cloud *cloud) {
    double reach = cloud->reach;
    fsmbot_archive_begin(archive, name);
    persist_points(archive, "origin", &cloud->origin, 1);
    fsb_archive_measure(archive, "reach", &reach);
    cloud->reach = (float)reach;
    FSB_ARCHIVE_INTEGER(archive, "hitCount", cloud->hit_count, 0, FSB_MAX_CLOUD);
    FSB_ARCHIVE_INTEGER(archive, "missCount", cloud->miss_count, 0, FSB_MAX_CLOUD);
    persist_points(archive, "hits", cloud->hits, cloud->hit_count);
    persist_points(archive, "misses", cloud->misses, cloud->miss_count);
    fsmbot_archive_end(archive);
}

static void persist_thinning(fsmbot_archive *archive, const char *name, fsb_thinning *thinning) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "doublings", thinning->doublings, 0, MAX_DOUBLINGS);
    FSB_ARCHIVE_INTEGER(archive, "left", thinning->left, 0, UINT32_MAX);
    fsmbot_archive_end(archive);
}

void fsb_persist_deskewer(fsmbot_archive *archive, fsb_deskewer *deskewer) {
    fsmbot_archive_begin(archive, "deskewer");
    fsb_persist_cloud(archive, "cloud", &deskewer->cloud);
    persist_thinning(archive, "hits", &deskewer->hits);
    persist_thinning(archive, "misses", &deskewer->misses);
    fsmbot_archive_pose(archive, "odometry", &deskewer->odometry);
    fsmbot_archive_time(archive, "timeMs", &deskewer->time_ms);
    fsmbot_archive_flag(archive, "hasBegun", &deskewer->has_begun);
    fsmbot_archive_flag(archive, "isWhole", &deskewer->is_whole);
    fsmbot_archive_end(archive);
}
