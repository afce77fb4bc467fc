// The states that pick a target from the map, for a MoveTo to drive to. Neither moves the robot.
//
// ExploringPoint scores each cell within reach by its distance, and any unknown cell outscores
// every empty one. It looks at a bounded number of cells in a step, so a fine map takes several
// steps. CautiousPoint takes the centroid of the free space, in one step.
#include "actions/wheelly/wheelly.h"

enum { SAFE_DISTANCE, MAX_DISTANCE, TARGET };

static const fsmbot_port exploring_ports[] = {
    FSB_QUANTITY("safeDistance", FSMBOT_PORT_REQUIRED, NULL, 0, 1e6, "m",
                 "The point is at least this far away, and the way to it keeps this far from every "
                 "obstacle."),
    FSB_QUANTITY("maxDistance", FSMBOT_PORT_REQUIRED, NULL, 0, 1e6, "m",
                 "The point is at most this far away."),
    FSB_OUTPUT("target", FSMBOT_POINT, "m", "It receives the point, or no value if there is none."),
};

enum { COMPLETED, NOT_FOUND };

static const fsmbot_signal exploring_signals[] = {
    FSB_SIGNAL("completed", 0, "It has picked a point."),
    FSB_SIGNAL("notFound", FSMBOT_SIGNAL_FAILURE, "The robot can drive straight to no such cell."),
    FSB_LOST_SIGNAL,
};

enum { CELLS_PER_STEP = 4096 };

// Cells whose distances differ by less than this count as equal. A random choice among them keeps
// the robot from pacing between the same two.
#define EQUAL_WITHIN 0.1

typedef struct exploring_state {
    uint64_t random; // Kept between entries.
    int32_t rows_done;
    double best_score; // 0 until there is a candidate.
    fsmbot_point best;
} exploring_state;

static void prepare_exploring(fsmbot_draft *draft) {
    fsb_check_order(draft, SAFE_DISTANCE, MAX_DISTANCE);
}

// Returns true when every row has been looked at.
static bool search_rows(fsmbot_context *context, exploring_state *exploring) {
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    const fsmbot_point here = fsb_here(context);
    const double safe = fsmbot_context_number(context, SAFE_DISTANCE);
    const double farthest = fsmbot_context_number(context, MAX_DISTANCE);
    const double room_here = fsmbot_radar_map_clearance(map, here, safe);
    const double tolerance = fsb_min(EQUAL_WITHIN, fsmbot_radar_map_grid(map)->cell_size);
    const fsb_window window = fsb_window_around(map, here, farthest);
    for (int32_t cells = 0; cells < CELLS_PER_STEP; exploring->rows_done++) {
        const int32_t row = window.bottom + exploring->rows_done;
        if (row > window.top)
            return true;
        for (int32_t column = window.left; column <= window.right; column++, cells++) {
            const int32_t cell = fsmbot_radar_map_cell(map, column, row);
            const fsmbot_point point = fsb_cell_centre(map, column, row);
            const double distance = fsb_distance(here, point);
            if (cell == FSMBOT_CELL_HINDERED || distance < safe || distance > farthest)
                continue;
            const double score = 1 + distance + tolerance * fsb_uniform(&exploring->random) +
                                 (cell == FSMBOT_CELL_UNKNOWN ? farthest + 1 : 0);
            if (score > exploring->best_score &&
                fsb_way_is_free(map, here, point, safe, room_here)) {
                exploring->best_score = score;
                exploring->best = point;
            }
        }
    }
    return false;
}

static int32_t step_exploring(fsmbot_context *context, void *state) {
    exploring_state *exploring = state;
    if (!search_rows(context, exploring))
        return FSMBOT_RUNNING;
    const bool is_found = exploring->best_score > 0;
    fsmbot_context_set(context, TARGET,
                       is_found ? fsmbot_point_value(exploring->best) : fsmbot_unset());
    return is_found ? COMPLETED : NOT_FOUND;
}

static void persist_exploring(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    exploring_state *exploring = state;
    (void)context;
    fsb_archive_word(archive, "random", &exploring->random);
    FSB_ARCHIVE_INTEGER(archive, "rowsDone", exploring->rows_done, 0, FSB_MAX_GRID_SIDE);
    fsmbot_archive_number(archive, "bestScore", &exploring->best_score);
    fsmbot_archive_point(archive, "best", &exploring->best);
}

const fsmbot_action fsb_exploring_point_action = {
    FSB_NAMED("ExploringPoint", "It picks a far point to explore, and does not move the robot. A "
                                "program can copy `target` to a [MoveTo](#moveto) state.\n"
                                "The point is the farthest unknown cell that the robot can drive "
                                "straight to. If there is none, it is the farthest such empty "
                                "cell. Chance decides between cells that are about equally far."),
    FSB_PORTS(exploring_ports),
    FSB_SIGNALS(exploring_signals),
    .state_size = sizeof(exploring_state),
    .kept_size = sizeof(uint64_t),
    .needs = FSMBOT_NEEDS_PLACE,
    .step = step_exploring,
    .prepare = prepare_exploring,
    .persist = persist_exploring,
};

enum { RADIUS, CENTROID };

static const fsmbot_port cautious_ports[] = {
    FSB_QUANTITY("maxDistance", FSMBOT_PORT_REQUIRED, NULL, 0, 1e6, "m",
                 "It looks this far for obstacles."),
    FSB_OUTPUT("target", FSMBOT_POINT, "m", "It receives the point."),
};

static const fsmbot_signal cautious_signals[] = {
    FSB_SIGNAL("completed", 0, "It has picked the point, which takes one step."),
    FSB_LOST_SIGNAL,
};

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

static int32_t step_cautious(fsmbot_context *context, void *state) {
    (void)state;
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const double farthest = fsmbot_context_number(context, RADIUS);
    float ranges[FSMBOT_MAX_SECTORS];
    FSB_ASSERT(senses->sectors > 0 && senses->sectors <= FSMBOT_MAX_SECTORS);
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
        context, CENTROID,
        fsmbot_point_value(fsb_along(fsb_here(context), moment, area > 0 ? 1 / area : 0)));
    return COMPLETED;
}

const fsmbot_action fsb_cautious_point_action = {
    FSB_NAMED(
        "CautiousPoint",
        "It picks the middle of the free space around the robot, and does not move the robot. A "
        "program can copy `target` to a [MoveTo](#moveto) state.\n"
        "It finds the nearest obstacle on the map in each direction, and takes the centroid of the "
        "polygon that joins them. The [modeller's](settings.md#modeller) `numSectors` gives the "
        "number of directions, and obstacles nearer than its `minRadarDistance` are ignored."),
    FSB_PORTS(cautious_ports),
    FSB_SIGNALS(cautious_signals),
    .needs = FSMBOT_NEEDS_PLACE,
    .step = step_cautious,
};
