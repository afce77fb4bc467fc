/** @file
 *  A pilot for two driven wheels: it turns moves into wheel speeds, and wheel travel into a pose.
 *  It is a plain value, so it can live in an action's state, and it never waits.
 */
#ifndef FSMBOT_PILOT_H
#define FSMBOT_PILOT_H

#include <fsmbot/base.h>

FSMBOT_BEGIN_DECLS

/** Start it from FSMBOT_INIT. Order a move; then, until `is_moving` is false, give the motors
 *  `left_speed` and `right_speed` and call fsmbot_pilot_update().
 *
 *  An order replaces the one before. If its numbers or the settings are out of range, a call stops
 *  the pilot and returns FSMBOT_E_ARGUMENT. */
typedef struct fsmbot_pilot {
    size_t size;
    double track;        /**< Between the wheels. Required. */
    double speed;        /**< Of the faster wheel, in m/s. Required. */
    double deceleration; /**< Towards the end of a move, in m/s². 1. */
    fsmbot_pose pose;    /**< By dead reckoning. The host may set it. */

    /* The pilot writes the rest. */
    double left_speed, right_speed;
    bool is_moving;
    double left_goal, right_goal; /**< Each wheel's travel in the whole move; 0 while steering. */
    double left_done, right_done;
} fsmbot_pilot;

/** Drives straight: backwards if @p distance is negative. */
FSMBOT_API fsmbot_status fsmbot_pilot_travel(fsmbot_pilot *pilot, double distance);

/** Turns on the spot: to the left if @p angle is positive. It may exceed a full turn. */
FSMBOT_API fsmbot_status fsmbot_pilot_rotate(fsmbot_pilot *pilot, double angle);

/** Turns by @p angle about a point @p radius to the left, or to the right if that is negative.
 *  The robot goes forwards if the two have the same sign. */
FSMBOT_API fsmbot_status fsmbot_pilot_arc(fsmbot_pilot *pilot, double radius, double angle);

/** Drives on until the next order. The inner wheel is slower by @p turn_rate per cent: 0 is
 *  straight, 100 pivots on the left wheel, and 200 or more spins. Negative turns right. */
FSMBOT_API fsmbot_status fsmbot_pilot_steer(fsmbot_pilot *pilot, double turn_rate);

/** Drops the order, and sets both speeds to 0. */
FSMBOT_API void fsmbot_pilot_stop(fsmbot_pilot *pilot);

/** Takes the metres that each wheel has rolled since the last update, forwards positive. */
FSMBOT_API fsmbot_status fsmbot_pilot_update(fsmbot_pilot *pilot, double left, double right);

FSMBOT_END_DECLS
#endif
