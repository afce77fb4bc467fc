/** @file
 *  A lidar, what it measures, and what SLAM or a localizer makes of that. Since 0.2.
 */
#ifndef FSMBOT_SCAN_H
#define FSMBOT_SCAN_H

#include <fsmbot/base.h>

FSMBOT_BEGIN_DECLS

/** The most lidars that a robot may have. */
#define FSMBOT_MAX_SCANNERS 4

/** A lidar that sweeps the plane of the floor. */
typedef struct fsmbot_scanner {
    fsmbot_pose mount;    /**< In the body's frame, which has x ahead and y to the left. */
    double field_of_view; /**< Centred on the mount's axis. 2 pi for one that sees all round. */
    double reach;
    double rate;    /**< Turns in a second. */
    uint32_t beams; /**< About how many points a turn has. A turn may have any number. */
} fsmbot_scanner;

/** One measurement. A range of NaN, 0 or less says nothing. A range of the scanner's reach or more,
 *  such as infinity, says that the beam met nothing. The library keeps a range to 1 mm, an angle to
 *  1/65,536 of a turn and an age to 1/8 ms. */
typedef struct fsmbot_scan_point {
    float angle;  /**< Counter-clockwise from the scanner's axis. */
    float range;  /**< From the scanner. */
    float age_ms; /**< How long before the scan's time it was measured. 0 if that is not known. */
} fsmbot_scan_point;

/** A turn of a lidar, or the next part of one, in the order in which it was measured. */
typedef struct fsmbot_scan {
    size_t size;
    int64_t time_ms; /**< Of the last point. */
    const fsmbot_scan_point *points;
    size_t count;
    uint32_t scanner; /**< Index in the list of scanners. */
    bool is_partial;  /**< More of this turn is to come. */
} fsmbot_scan;

enum {
    FSMBOT_LOCATED = 0,  /**< The pose is right, to about its covariance. */
    FSMBOT_LOST = 1,     /**< What the robot senses fits no place that it has found on the map. */
    FSMBOT_AMBIGUOUS = 2 /**< It fits several places. */
};

/** Where the robot is on the map. The handle that gives it owns it, and may append fields. */
typedef struct fsmbot_estimate {
    int32_t state; /**< FSMBOT_LOCATED or its kin. In any other state the pose is only a guess. */
    fsmbot_pose pose;
    fsmbot_pose odometry;    /**< What odometry said when the robot was at that pose. */
    double covariance[3][3]; /**< Of x, y and yaw. */
} fsmbot_estimate;

FSMBOT_END_DECLS
#endif
