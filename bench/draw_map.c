// usage: draw-map LOG POSES.tum EVERY MAP.yaml
//
// Draws a map from every so many scans of a log, at poses that are given, one for each scan. So a
// localizer can be measured on a map that owes nothing to our own SLAM. A cell is occupied if more
// than a quarter of the beams that reach it end in it.
#include <fsmbot/fsmbot.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CELL_SIZE 0.05

typedef struct ray {
    fsmbot_point from, to;
} ray;

typedef struct tally {
    uint32_t hits, visits;
} tally;

static void require(bool condition, const char *fault) {
    if (!condition) {
        fprintf(stderr, "draw-map: %s\n", fault);
        exit(1);
    }
}

static fsmbot_pose read_pose(FILE *file) {
    char line[256], *at = line;
    double numbers[8];
    require(fgets(line, sizeof line, file), "there are fewer poses than scans");
    for (int i = 0; i < 8; i++)
        numbers[i] = strtod(at, &at);
    return (fsmbot_pose){numbers[1], numbers[2], 2 * atan2(numbers[6], numbers[7])};
}

// The beams that met something.
static ray *read_rays(const char *log_path, FILE *poses, long every, size_t *count) {
    fsmbot_diagnostic error;
    fsmbot_laser_log *log;
    const fsmbot_logged_scan *logged;
    ray *rays = NULL;
    fsmbot_status status = fsmbot_laser_log_load(log_path, NULL, &log, &error);
    require(status == FSMBOT_OK, error.text);
    const fsmbot_pose mount = fsmbot_laser_log_scanner(log, 0)->mount;
    for (long i = 0; (status = fsmbot_laser_log_next(log, &logged, &error)) == FSMBOT_OK; i++) {
        const fsmbot_pose robot = read_pose(poses);
        const fsmbot_point from = {robot.x + mount.x * cos(robot.yaw) - mount.y * sin(robot.yaw),
                                   robot.y + mount.x * sin(robot.yaw) + mount.y * cos(robot.yaw)};
        if (i % every != 0)
            continue;
        ray *grown = realloc(rays, (*count + logged->scan->count + 1) * sizeof *rays);
        require(grown, "out of memory");
        rays = grown;
        for (size_t k = 0; k < logged->scan->count; k++) {
            const double range = logged->scan->points[k].range,
                         angle = robot.yaw + mount.yaw + logged->scan->points[k].angle;
            if (range > 0 && isfinite(range))
                rays[(*count)++] =
                    (ray){from, {from.x + range * cos(angle), from.y + range * sin(angle)}};
        }
    }
    require(status == FSMBOT_NOT_FOUND, error.text);
    fsmbot_laser_log_free(log);
    return rays;
}

static fsmbot_grid grid_around(const ray *rays, size_t count) {
    fsmbot_point low = rays->from, high = low;
    for (size_t i = 0; i < count; i++) {
        const ray r = rays[i];
        low = (fsmbot_point){fmin(low.x, fmin(r.from.x, r.to.x)),
                             fmin(low.y, fmin(r.from.y, r.to.y))};
        high = (fsmbot_point){fmax(high.x, fmax(r.from.x, r.to.x)),
                              fmax(high.y, fmax(r.from.y, r.to.y))};
    }
    const fsmbot_point origin = {floor(low.x) - 1, floor(low.y) - 1};
    return (fsmbot_grid){(int32_t)((high.x + 1 - origin.x) / CELL_SIZE),
                         (int32_t)((high.y + 1 - origin.y) / CELL_SIZE), CELL_SIZE, origin};
}

static void add_ray(const fsmbot_grid *grid, tally *tallies, ray r) {
    const double dx = r.to.x - r.from.x, dy = r.to.y - r.from.y;
    const int steps = (int)(2 * hypot(dx, dy) / CELL_SIZE) + 1;
    tally *last = NULL;
    for (int i = 0; i <= steps; i++) {
        const int column = (int)((r.from.x + dx * i / steps - grid->origin.x) / CELL_SIZE),
                  row = (int)((r.from.y + dy * i / steps - grid->origin.y) / CELL_SIZE);
        tally *cell = &tallies[row * grid->width + column];
        cell->visits += cell != last;
        cell->hits += i == steps;
        last = cell;
    }
}

int main(int argc, char **argv) {
    require(argc == 5 && strtol(argv[3], NULL, 10) > 0, "usage: LOG POSES.tum EVERY MAP.yaml");
    FILE *poses = fopen(argv[2], "r");
    require(poses, "cannot open the poses");
    size_t count = 0;
    ray *rays = read_rays(argv[1], poses, strtol(argv[3], NULL, 10), &count);
    fclose(poses);
    require(count > 0, "no beam met anything");
    const fsmbot_radar_map_config config = {.size = sizeof config,
                                            .grid = grid_around(rays, count)};
    const fsmbot_grid *grid = &config.grid;
    fsmbot_diagnostic error;
    fsmbot_radar_map *map;
    require(fsmbot_radar_map_new(&config, NULL, &map, &error) == FSMBOT_OK, error.text);
    tally *tallies = calloc((size_t)grid->width * (size_t)grid->height, sizeof *tallies);
    require(tallies, "out of memory");
    for (size_t i = 0; i < count; i++)
        add_ray(grid, tallies, rays[i]);
    for (int32_t i = 0; i < grid->width * grid->height; i++)
        if (tallies[i].visits > 0)
            fsmbot_radar_map_set_cell(map, i % grid->width, i / grid->width,
                                      4 * tallies[i].hits > tallies[i].visits ? FSMBOT_CELL_HINDERED
                                                                              : FSMBOT_CELL_EMPTY);
    require(fsmbot_radar_map_save(map, argv[4], &error) == FSMBOT_OK, error.text);
    fsmbot_radar_map_free(map);
    free(tallies);
    free(rays);
    return 0;
}
