#include "actions/navigation/stale.h"

#include "localization/slam/slam.h"
#include "map/evidence.h"
#include "robot/estimator.h"

#define NOISE 0.03
// A door is opened this much wider than the robot.
#define ELBOW_ROOM 0.1

static fsmbot_point place_of(const fsb_atlas *atlas, uint32_t index) {
    const fsb_keyframe *keyframe = &atlas->keyframes.items[index];
    return fsb_compose_point(atlas->submaps.items[keyframe->submap].pose,
                             fsb_position(keyframe->pose));
}

void fsb_forget_obstacles_across(fsmbot_context *context, fsmbot_point from, fsmbot_point to) {
    fsmbot_radar_map *map = fsmbot_context_map(context);
    const double radius = fsmbot_context_senses(context)->robot->radius,
                 length = fsb_distance(from, to);
    if (fsmbot_radar_map_line_is_free(map, from, to, radius + NOISE))
        return;
    const int32_t pieces = 1 + (int32_t)(length / ELBOW_ROOM);
    for (int32_t piece = 0; piece <= pieces; piece++) {
        const fsmbot_point at = fsb_lerp(from, to, (double)piece / pieces);
        if (fsmbot_radar_map_line_is_free(map, at, at, radius + ELBOW_ROOM / 2))
            continue;
        // An echo's arc would fill unknown cells again from afar, but it spares floor.
        if (context->robot->lidars.count > 0)
            fsb_map_forget_obstacles(map, fsb_window_around(map, at, radius + ELBOW_ROOM), false);
        else if (fsmbot_radar_map_add_footprint(map, at, radius + ELBOW_ROOM,
                                                fsmbot_context_now(context)) != FSMBOT_OK)
            return;
    }
}

void fsb_forget_movable_obstacles(fsmbot_context *context) {
    fsb_robot *robot = context->robot;
    const fsmbot_grid *grid = fsmbot_radar_map_grid(robot->map);
    const fsmbot_slam *slam = robot->estimator ? robot->config.estimators->slam(robot) : NULL;
    fsb_map_forget_obstacles(robot->map, (fsb_window){0, grid->width - 1, 0, grid->height - 1},
                             true);
    fsmbot_point to = fsb_here(context);
    for (uint32_t i = slam ? slam->atlas.keyframes.count : 0; i-- > 0;) {
        if (fsb_distance(place_of(&slam->atlas, i), to) < FSB_LONGEST_STRIDE)
            fsb_forget_obstacles_across(context, place_of(&slam->atlas, i), to);
        to = place_of(&slam->atlas, i);
    }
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
