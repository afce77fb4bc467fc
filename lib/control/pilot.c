// A pilot makes a move of a given distance and angle, from the travel of the two wheels alone.
//
// Each move is a straight line in the plane of the two wheels' travels. A wheel that lags behind
// that line is sped up, and both slow down so as to stop at its end.
#include <fsmbot/pilot.h>

#include "base/maths.h"

// A move has ended when the faster wheel has this little left to go.
#define ARRIVED 0.0003

// A wheel that lags its share of the move makes it up over about this much travel.
#define CATCH_UP_TRAVEL 0.05

void fsmbot_pilot_stop(fsmbot_pilot *pilot) {
    if (!pilot)
        return;
    pilot->is_moving = false;
    pilot->left_speed = pilot->right_speed = 0;
    pilot->left_goal = pilot->right_goal = pilot->left_done = pilot->right_done = 0;
}

static bool stop_unless_usable(fsmbot_pilot *pilot, double first, double second) {
    if (pilot && pilot->track > 0 && pilot->speed > 0 && pilot->deceleration >= 0 &&
        fsb_is_sane(pilot->track + pilot->speed + pilot->deceleration) && fsb_is_sane(first) &&
        fsb_is_sane(second))
        return true;
    fsmbot_pilot_stop(pilot);
    return false;
}

static void pace_move(fsmbot_pilot *pilot) {
    const double length = fsb_max(fabs(pilot->left_goal), fabs(pilot->right_goal));
    if (length <= ARRIVED) {
        fsmbot_pilot_stop(pilot);
        return;
    }
    // Each wheel's travel is one coordinate, so that every move is a straight line.
    const fsmbot_point way = {pilot->left_goal / length, pilot->right_goal / length};
    const fsmbot_point done = {pilot->left_done, pilot->right_done};
    const double progress = fsb_dot(done, way) / fsb_dot(way, way);
    if (length - progress <= ARRIVED) {
        fsmbot_pilot_stop(pilot);
        return;
    }
    const fsmbot_point lag = fsb_along((fsmbot_point){-done.x, -done.y}, way, progress);
    const fsmbot_point ratio = fsb_along(way, lag, 1 / CATCH_UP_TRAVEL);
    const double deceleration = pilot->deceleration > 0 ? pilot->deceleration : 1;
    const double speed = fsb_min(pilot->speed, sqrt(2 * deceleration * (length - progress)));
    const double fastest = fsb_max(fabs(ratio.x), fabs(ratio.y));
    pilot->left_speed = speed * ratio.x / fastest;
    pilot->right_speed = speed * ratio.y / fastest;
    pilot->is_moving = true;
}

static fsmbot_status begin_move(fsmbot_pilot *pilot, double distance, double angle) {
    if (!stop_unless_usable(pilot, distance, angle))
        return FSMBOT_E_ARGUMENT;
    fsmbot_pilot_stop(pilot);
    pilot->left_goal = distance - angle * pilot->track / 2;
    pilot->right_goal = distance + angle * pilot->track / 2;
    pace_move(pilot);
    return FSMBOT_OK;
}

fsmbot_status fsmbot_pilot_travel(fsmbot_pilot *pilot, double distance) {
    return begin_move(pilot, distance, 0);
}

fsmbot_status fsmbot_pilot_rotate(fsmbot_pilot *pilot, double angle) {
    return begin_move(pilot, 0, angle);
}

fsmbot_status fsmbot_pilot_arc(fsmbot_pilot *pilot, double radius, double angle) {
    return begin_move(pilot, radius * angle, angle);
}

fsmbot_status fsmbot_pilot_steer(fsmbot_pilot *pilot, double turn_rate) {
    if (!stop_unless_usable(pilot, turn_rate, 0))
        return FSMBOT_E_ARGUMENT;
    fsmbot_pilot_stop(pilot);
    const double inner = pilot->speed * (1 - fsb_min(fabs(turn_rate), 200) / 100);
    pilot->left_speed = turn_rate > 0 ? inner : pilot->speed;
    pilot->right_speed = turn_rate > 0 ? pilot->speed : inner;
    pilot->is_moving = true;
    return FSMBOT_OK;
}

fsmbot_status fsmbot_pilot_update(fsmbot_pilot *pilot, double left, double right) {
    if (!stop_unless_usable(pilot, left, right))
        return FSMBOT_E_ARGUMENT;
    pilot->pose = fsb_integrate_wheels(pilot->pose, left, right, pilot->track);
    if (pilot->left_goal != 0 || pilot->right_goal != 0) {
        pilot->left_done += left;
        pilot->right_done += right;
        pace_move(pilot);
    }
    return FSMBOT_OK;
}
