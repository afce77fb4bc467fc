#include "actions/maze/route_follower.h"

void fsb_replay_begin(fsb_replay *replay, const fsb_legs *legs, uint32_t agreeing_samples,
                      uint32_t settling_samples) {
    *replay = (fsb_replay){.agreeing_samples = agreeing_samples,
                           .settling_samples = settling_samples,
                           .phase = FSB_NEARING_JUNCTION,
                           .wanted = legs->items[0].way};
}

static void rotate_to(const fsb_replay *replay, fsb_line_robot *robot, double heading) {
    fsmbot_pilot_rotate(&robot->pilot,
                        fsb_wrap(heading + replay->sampler.north - robot->pilot.pose.yaw));
}

static void go_on_turning(fsb_replay *replay, fsb_line_robot *robot) {
    if (replay->phase == FSB_AIMING_AT_JUNCTION) {
        replay->phase = FSB_NEARING_JUNCTION;
        fsmbot_pilot_travel(&robot->pilot, replay->approach);
    } else if (replay->phase == FSB_NEARING_JUNCTION) {
        // From between this line and the next, the follower swings right and meets its left edge.
        replay->phase = FSB_TURNING_TO_LINE;
        rotate_to(replay, robot, fsb_way_angle(replay->wanted) + FSB_PI / 4);
    } else {
        replay->phase = FSB_FOLLOWING;
        replay->follower = fsb_left_hand_follower();
        replay->settling = replay->settling_samples;
        fsb_sampler_interrupt(&replay->sampler);
        fsmbot_pid_reset(&robot->steering);
    }
}

// Turns at the leg's cell `cell`. To be back there a second time means that the line is missing.
static fsb_progress begin_turn(fsb_replay *replay, fsb_line_robot *robot, fsb_way way, double cell,
                               fsb_way wanted) {
    if (cell <= replay->turned_at)
        return FSB_LINE_LOST;
    replay->turned_at = cell;
    replay->wanted = wanted;
    const fsmbot_point axle = fsb_along(
        replay->place, fsb_sampler_step_to(&replay->sampler, fsb_position(robot->pilot.pose)), 1);
    const fsmbot_point junction =
        fsb_along((fsmbot_point){0, 0}, fsb_way_vector(way), cell * robot->settings.cell_size);
    replay->approach = fsb_dot(fsb_sub(junction, axle), fsb_way_vector(way));
    double heading = fsb_way_angle(way);
    if (replay->approach > robot->settings.line_width) {
        heading = fsb_bearing(axle, junction);
        replay->approach = fsb_distance(axle, junction);
    }
    replay->phase = FSB_AIMING_AT_JUNCTION;
    rotate_to(replay, robot, heading);
    return FSB_UNDER_WAY;
}

// Sets how far `place` lies along `way`.
static void pin(fsmbot_point *place, fsb_way way, double distance) {
    *place =
        fsb_along(*place, fsb_way_vector(way), distance - fsb_dot(*place, fsb_way_vector(way)));
}

// Enough samples agree on a way.
static fsb_progress judge(fsb_replay *replay, fsb_line_robot *robot, const fsb_legs *legs) {
    const fsb_line_settings *settings = &robot->settings;
    const fsb_leg leg = legs->items[replay->leg];
    const fsb_way seen = replay->sampler.way, left = fsb_turned(leg.way, 1);
    const fsb_way next =
        replay->leg + 1 < legs->count ? legs->items[replay->leg + 1].way : FSB_NO_WAY;
    const double along = fsb_dot(replay->place, fsb_way_vector(leg.way));
    const double cell = floor(along / settings->cell_size + 0.5);
    const bool is_at_end = cell >= leg.cells;
    if (seen == leg.way) {
        pin(&replay->place, left, settings->line_width / 2);
        // From the left edge a branch to the right cannot be seen; only the distance tells.
        if (along < leg.cells * settings->cell_size + settings->sensor_offset)
            return FSB_UNDER_WAY;
        return next == FSB_NO_WAY ? FSB_NO_GOAL
                                  : begin_turn(replay, robot, leg.way, leg.cells, next);
    }
    if (is_at_end && next == FSB_NO_WAY)
        return FSB_NO_GOAL;
    if (is_at_end && seen == next) {
        pin(&replay->place, leg.way, 0);
        replay->leg++;
        replay->turned_at = 0;
        return FSB_UNDER_WAY;
    }
    // The follower tries the branches from left to right, so any other has passed the one wanted.
    if (seen != left)
        return FSB_LINE_LOST;
    pin(&replay->place, leg.way, cell * settings->cell_size - settings->line_width / 2);
    return begin_turn(replay, robot, leg.way, cell, is_at_end ? next : leg.way);
}

fsb_progress fsb_replay_step(fsb_replay *replay, fsb_line_robot *robot, const fsb_legs *legs) {
    if (replay->phase != FSB_FOLLOWING) {
        if (!robot->pilot.is_moving)
            go_on_turning(replay, robot);
        return FSB_UNDER_WAY;
    }
    const fsb_progress progress = fsb_follow_edge(&replay->follower, robot);
    if (progress != FSB_UNDER_WAY || !fsb_is_at_line(&replay->follower, robot) ||
        !fsb_sampler_read(&replay->sampler, robot))
        return progress;
    replay->place = fsb_along(replay->place, replay->sampler.step, 1);
    if (replay->settling > 0) {
        replay->settling--;
        fsb_sampler_interrupt(&replay->sampler);
    }
    if (replay->sampler.agreeing < replay->agreeing_samples || replay->sampler.way == FSB_NO_WAY)
        return FSB_UNDER_WAY;
    return judge(replay, robot, legs);
}
