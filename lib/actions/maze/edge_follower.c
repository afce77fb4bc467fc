#include "actions/maze/edge_follower.h"

// A bareness this near to 0 or 1 does not say how far away the edge is.
#define BLIND_MARGIN 0.2

// The goal marker begins as the end of a line does. A robot that spun at once would never see
// enough of it, so at first it turns gently.
#define WARY_TURN 50

bool fsb_is_at_line(const fsb_edge_follower *follower, const fsb_line_robot *robot) {
    return !follower->has_seen_goal && robot->calm_bareness < 1 - BLIND_MARGIN;
}

static void watch_edge(fsb_edge_follower *follower, const fsb_line_robot *robot) {
    const bool is_on_floor = robot->bareness > 0.5;
    const bool has_crossed = is_on_floor != follower->was_on_floor;
    follower->was_on_floor = is_on_floor;
    follower->blind_travel += fabs(robot->advance);
    follower->blind_turn -= follower->side * robot->turn;
    if (has_crossed || fabs(robot->calm_bareness - 0.5) < 0.5 - BLIND_MARGIN) {
        follower->blind_travel = follower->blind_turn = 0;
        follower->is_looking_back = false;
    }
}

static void steer(const fsb_edge_follower *follower, fsb_line_robot *robot) {
    const double side = follower->side;
    if (follower->is_looking_back) {
        fsmbot_pilot_steer(&robot->pilot, side * FSB_SPIN);
    } else if (follower->blind_travel > robot->settings.line_width / 2) {
        fsmbot_pilot_steer(&robot->pilot, (follower->was_on_floor ? -side : side) * FSB_SPIN);
    } else {
        robot->steering.min_output = side > 0 ? -WARY_TURN : -FSB_SPIN;
        robot->steering.max_output = side > 0 ? FSB_SPIN : WARY_TURN;
        fsb_line_robot_steer(robot, side * (2 * robot->bareness - 1), robot->settings.speed);
    }
}

fsb_progress fsb_follow_edge(fsb_edge_follower *follower, fsb_line_robot *robot) {
    const fsb_line_settings *settings = &robot->settings;
    if (!follower->has_seen_goal && fsb_line_robot_sees_goal(robot)) {
        follower->has_seen_goal = true;
        fsmbot_pilot_travel(&robot->pilot, settings->sensor_offset + settings->line_width);
    }
    if (follower->has_seen_goal)
        return robot->pilot.is_moving ? FSB_UNDER_WAY : FSB_THERE;

    watch_edge(follower, robot);
    // After a full turn there is nowhere left to look.
    if (follower->blind_turn <= -follower->search_angle || follower->blind_turn >= 2 * FSB_PI)
        return FSB_LINE_LOST;
    follower->is_looking_back |= follower->blind_turn >= follower->search_angle;
    steer(follower, robot);
    return FSB_UNDER_WAY;
}
