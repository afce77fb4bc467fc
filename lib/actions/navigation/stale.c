#include "actions/navigation/stale.h"

#include "localization/slam/slam.h"
#include "map/evidence.h"
#include "robot/estimator.h"

#define NOISE 0.03
// A door is opened this much wider than the robot.
#define ELBOW_ROOM 0.1
// Keyframes that are farther apart than this were not joined by a drive.
#define LONGEST_STRIDE 1.5

static fsmbot_point place_of(const fsb_atlas *atlas, uint32_t index) {
    const fsb_keyframe *keyframe = &atlas->keyframes.items[index];
    return fsb_compose_point(atlas->submaps.items[keyframe->submap].pose,
                             fsb_position(keyframe->pose));
}

static void clear_track(fsb_robot *robot, const fsb_atlas *atlas) {
    const double radius = robot->description.radius;
    fsmbot_point to = fsb_position(robot->senses.pose);
    for (uint32_t i = atlas->keyframes.count; i-- > 0;) {
        const fsmbot_point from = place_of(atlas, i);
        const double length = fsb_distance(from, to);
        if (length < LONGEST_STRIDE &&
            !fsmbot_radar_map_line_is_free(robot->map, from, to, radius + NOISE)) {
            const int32_t pieces = 1 + (int32_t)(length / ELBOW_ROOM);
            for (int32_t piece = 0; piece <= pieces; piece++)
                fsb_map_forget_obstacles(
                    robot->map,
                    fsb_window_around(robot->map, fsb_lerp(from, to, (double)piece / pieces),
                                      radius + ELBOW_ROOM),
                    false);
        }
        to = from;
    }
}

void fsb_forget_movable_obstacles(fsmbot_context *context) {
    fsb_robot *robot = context->robot;
    const fsmbot_grid *grid = fsmbot_radar_map_grid(robot->map);
    const fsmbot_slam *slam = robot->estimator ? robot->config.estimators->slam(robot) : NULL;
    fsb_map_forget_obstacles(robot->map, (fsb_window){0, grid->width - 1, 0, grid->height - 1},
                             true);
    if (slam)
        clear_track(robot, &slam->atlas);
}

void fsb_recall_seen_obstacles(fsmbot_context *context) {
    fsmbot_radar_map *map = fsmbot_context_map(context);
    fsb_moment at = {.now = fsb_stamp(fsmbot_context_now(context))};
    fsb_obstacle obstacle;
    for (fsb_obstacle_cursor cursor = {.within = FSB_CLEAR_SIGHT};
         fsb_next_obstacle(context->robot, &cursor, &obstacle);) {
        const fsb_window cell = fsb_window_around(map, obstacle.at, 0);
        // One cell is enough for a thing that noise spreads over several.
        if (obstacle.is_exact && cell.left == cell.right && cell.bottom == cell.top &&
            fsmbot_radar_map_line_is_free(map, obstacle.at, obstacle.at, NOISE))
            fsb_add_evidence(map, cell.left, cell.bottom, FSB_MAX_EVIDENCE, &at);
    }
}

void fsb_forget_near_obstacles(fsmbot_context *context, double reach) {
    fsmbot_radar_map *map = fsmbot_context_map(context);
    fsb_map_forget_obstacles(map, fsb_window_around(map, fsb_here(context), reach), false);
}
