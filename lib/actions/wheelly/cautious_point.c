// CautiousPoint: picks the middle of the free space around the robot.
#include "actions/wheelly/wheelly.h"

enum { MAX_DISTANCE, TARGET };

static const fsmbot_port ports[] = {
    FSB_REQUIRED_DISTANCE("maxDistance"),
    FSB_RESULT("target", FSMBOT_POINT),
};

enum { COMPLETED };

static const fsmbot_signal signals[] = {{"completed", 0}};

// Shortens each sector's range to its nearest obstacle. Sector 0 is centred on the heading.
static void find_obstacles(const fsmbot_radar_map *map, const fsmbot_senses *senses,
                           double farthest, float *ranges) {
    const fsmbot_point here = fsb_position(senses->pose);
    const fsb_window window = fsb_window_around(map, here, farthest);
    for (int32_t row = window.bottom; row <= window.top; row++)
        for (int32_t column = window.left; column <= window.right; column++) {
            if (fsmbot_radar_map_cell(map, column, row) != FSMBOT_CELL_HINDERED)
                continue;
            const fsmbot_point obstacle = fsb_cell_centre(map, column, row);
            const double distance = fsb_distance(here, obstacle);
            const double turns =
                fsb_wrap(fsb_bearing(here, obstacle) - senses->pose.yaw) / (2 * FSB_PI) + 1;
            float *range = &ranges[(int32_t)floor(turns * senses->sectors + 0.5) % senses->sectors];
            if (distance >= senses->min_obstacle_distance && distance < *range)
                *range = (float)distance;
        }
}

static fsmbot_point corner(const fsmbot_senses *senses, const float *ranges, int32_t sector) {
    const fsmbot_point direction =
        fsb_direction(senses->pose.yaw + 2 * FSB_PI * sector / senses->sectors);
    return fsb_along((fsmbot_point){0, 0}, direction, ranges[sector % senses->sectors]);
}

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const double farthest = fsmbot_context_number(context, MAX_DISTANCE);
    float ranges[FSMBOT_MAX_SECTORS];
    for (size_t i = 0; i < FSB_COUNT(ranges); i++)
        ranges[i] = (float)farthest;
    find_obstacles(fsmbot_context_map(context), senses, farthest, ranges);

    // The centroid of the fan of triangles between neighbouring sectors.
    fsmbot_point moment = {0, 0};
    double area = 0;
    for (int32_t i = 0; i < senses->sectors; i++) {
        const fsmbot_point a = corner(senses, ranges, i), b = corner(senses, ranges, i + 1);
        area += fsb_cross(a, b);
        moment = fsb_along(moment, (fsmbot_point){a.x + b.x, a.y + b.y}, fsb_cross(a, b) / 3);
    }
    fsmbot_context_set(
        context, TARGET,
        fsmbot_point_value(fsb_along(fsb_here(context), moment, area > 0 ? 1 / area : 0)));
    return COMPLETED;
}

const fsmbot_action fsb_cautious_point_action = {FSB_ACTION("CautiousPoint"),
                                                 .needs = FSMBOT_NEEDS_ROBOT, .step = step};
