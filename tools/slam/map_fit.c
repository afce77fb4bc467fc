// A beam agrees with the map if it ends at a wall. It contradicts the map if it goes through a wall
// or ends on open floor. One that ends in the unknown says nothing, so new rooms count for neither.
#include "slam/map_fit.h"

#include "common/outputs.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SAMPLES = 256, SAMPLE_POINTS = 64, FEWEST_BEAMS = 30 };

#define TOLERANCE 0.15   // Metres, for noise and for the skew of a turn.
#define LEAST_SHARE 0.75 // Furniture that the map lacks leaves about 0.85.

struct scan_sample {
    fsmbot_anchor anchor;
    fsmbot_pose mount;
    size_t count;
    fsmbot_scan_point points[SAMPLE_POINTS];
};

void sample_scan(map_fit *fit, const fsmbot_scan *scan) {
    if (scan->is_partial || fit->turns++ % ((int64_t)1 << fit->halvings) != 0)
        return;
    if (!fit->samples)
        fit->samples = allocate(MAX_SAMPLES, sizeof *fit->samples);
    if (fit->count == MAX_SAMPLES) {
        fit->count /= 2;
        fit->halvings++;
        for (size_t i = 1; i < fit->count; i++)
            fit->samples[i] = fit->samples[2 * i];
    }
    const fsmbot_scanner *scanner = &fit->scanners[scan->scanner];
    struct scan_sample *sample = &fit->samples[fit->count];
    *sample = (struct scan_sample){.mount = scanner->mount};
    for (size_t i = 0; i < scan->count; i += scan->count / SAMPLE_POINTS + 1) {
        const fsmbot_scan_point *point = &scan->points[i];
        if (point->range > 0 && point->range < scanner->reach && isfinite(point->angle))
            sample->points[sample->count++] = *point;
    }
    fit->is_waiting = true;
}

void place_sample(map_fit *fit, const fsmbot_slam *slam) {
    const fsmbot_slam_report *report = fit->is_waiting ? fsmbot_slam_get_report(slam) : NULL;
    if (report && report->estimate.state == FSMBOT_LOCATED)
        fit->samples[fit->count++].anchor = report->anchor;
    fit->is_waiting = false;
}

static int32_t cell_at(const fsmbot_radar_map *map, double x, double y) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    const double column = (x - grid->origin.x) / grid->cell_size,
                 row = (y - grid->origin.y) / grid->cell_size;
    return column >= 0 && column < grid->width && row >= 0 && row < grid->height
               ? fsmbot_radar_map_cell(map, (int32_t)column, (int32_t)row)
               : FSMBOT_CELL_UNKNOWN;
}

// 1 if it agrees, -1 if it contradicts, and otherwise 0.
static int judge_beam(const fsmbot_radar_map *map, fsmbot_pose from, double range) {
    const double cell = fsmbot_radar_map_grid(map)->cell_size;
    const double dx = cos(from.yaw), dy = sin(from.yaw);
    const double x = from.x + range * dx, y = from.y + range * dy;
    const int near = (int)ceil(TOLERANCE / cell - 0.01);
    for (int row = -near; row <= near; row++)
        for (int column = -near; column <= near; column++)
            if (cell_at(map, x + column * cell, y + row * cell) == FSMBOT_CELL_HINDERED)
                return 1;
    for (int i = 0; i * cell < range; i++)
        if (cell_at(map, from.x + i * cell * dx, from.y + i * cell * dy) == FSMBOT_CELL_HINDERED)
            return -1;
    return cell_at(map, x, y) == FSMBOT_CELL_EMPTY ? -1 : 0;
}

bool fits_map(const map_fit *fit, const fsmbot_slam *slam, const fsmbot_radar_map *saved,
              const char *path) {
    int agreeing = 0, judged = 0;
    for (size_t i = 0; i < fit->count; i++) {
        const struct scan_sample *sample = &fit->samples[i];
        const fsmbot_pose robot = fsmbot_slam_locate(slam, sample->anchor), mount = sample->mount;
        fsmbot_pose from = {robot.x + mount.x * cos(robot.yaw) - mount.y * sin(robot.yaw),
                            robot.y + mount.x * sin(robot.yaw) + mount.y * cos(robot.yaw), 0};
        for (size_t k = 0; k < sample->count; k++) {
            from.yaw = robot.yaw + mount.yaw + sample->points[k].angle;
            const int verdict = judge_beam(saved, from, sample->points[k].range);
            agreeing += verdict > 0;
            judged += verdict != 0;
        }
    }
    if (judged < FEWEST_BEAMS || agreeing >= LEAST_SHARE * judged)
        return true;
    fprintf(stderr,
            "%s: warning: only %d%% of what the lidar saw of this map agrees with it; is the start "
            "right, and is this the map of that building? [wrong-file]\n",
            path, 100 * agreeing / judged);
    return false;
}

bool may_save_misfit(const char *path, bool may_overwrite) {
    if (may_overwrite || !is_plain_file(path))
        return true;
    fprintf(stderr, "fsmbot: '%s' is left as it was; --overwrite would replace it all the same\n",
            path);
    return false;
}

void close_map_fit(map_fit *fit) {
    free(fit->samples);
}
