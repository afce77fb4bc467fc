/** @file
 *  The robot: a description of its body, and the callbacks that read and move it.
 */
#ifndef FSMBOT_HAL_H
#define FSMBOT_HAL_H

#include <fsmbot/radar_map.h>
#include <fsmbot/scan.h>

FSMBOT_BEGIN_DECLS

/** The most range sensors that a robot may have. */
#define FSMBOT_MAX_RANGE_SENSORS 64

/** A sensor that gives one distance at a time, such as a sonar. The body's frame has x ahead and y
 * to the left. */
typedef struct fsmbot_range_sensor {
    fsmbot_pose mount; /**< In the body's frame, or in the head's if `on_head`. */
    double half_angle; /**< Of the cone: from 0, a ray, to 1.5. */
    double reach;
    bool on_head;
} fsmbot_range_sensor;

enum {
    /** It may drive against a pressed bumper, as to push something. A cliff still stops it. */
    FSMBOT_ROBOT_MAY_PUSH = 1,
    /** Like a Wheelly, it halts if either wheel moves towards a blocked end, and so cannot turn
     *  there. The run backs it straight off before any turn. */
    FSMBOT_ROBOT_HALTS_WHEN_BLOCKED = 2
};

/** A round robot on two driven wheels. */
typedef struct fsmbot_robot {
    size_t size;
    double radius;        /**< Required. */
    double track;         /**< Between the wheels. Required. */
    double max_speed;     /**< Of a wheel, in m/s. Required. */
    double max_turn_rate; /**< In rad/s. Default: what half of `max_speed` gives, up to 1.5. */
    const fsmbot_range_sensor *sensors; /**< Copied by whoever is given the description. */
    size_t sensor_count;
    fsmbot_point head;        /**< The head's pivot, in the body's frame. */
    double head_limit;        /**< How far the head turns each way. 0: there is no head. */
    double camera_half_angle; /**< The camera looks along the head. Default: 30 degrees. */
    double contact_radius;    /**< How far from the centre a bump marks the map. Radius + 0.1. */
    double stop_gap; /**< With no bumpers, an echo this near the body blocks the way. 0.08 m. */
    /** The standard deviation of a wheel's measured travel after one metre. 0.005 m. */
    double odometry_drift;
    uint64_t flags;                 /**< FSMBOT_ROBOT_MAY_PUSH and its kin. Since 0.2. */
    const fsmbot_scanner *scanners; /**< Its lidars. Copied, as `sensors` is. Since 0.2. */
    size_t scanner_count;
    /** How fast a wheel can speed up and brake, in m/s^2. Default: 1. Since 0.2. */
    double max_acceleration;
    /** In rad/s^2. Default: what the wheels' acceleration gives. Since 0.2. */
    double max_turn_acceleration;
} fsmbot_robot;

/** Fill `pose` for `read_pose`, or the two travels for `read_wheels`. Later releases may append
 *  fields, preset to their defaults. */
typedef struct fsmbot_odometry {
    int64_t time_ms; /**< When it was measured. Preset to the step's time. */
    fsmbot_pose pose;
    double speed; /**< Optional, m/s ahead: carries a pose forward between reports. */
    /** Metres that each wheel has rolled in all, forwards positive. A leap that no wheel could
     * make, as when a counter wraps, ends the run. A pose may leap, since a host may correct it. */
    double left, right;
    /** Change it when the robot has lost its frame, as in a reboot: the map and the labels are
     *  then forgotten, and the behaviour goes back to its beginning with its variables kept.
     *  fsmbot_radar_map_save() can still write the map as it was. SLAM instead goes on from the
     *  last pose. On a given map the robot is lost until the localizer finds it, and a run with no
     *  localizer ends. */
    uint32_t epoch;
} fsmbot_odometry;

/** One echo, or the lack of one. Later releases may append fields. */
typedef struct fsmbot_range_reading {
    int64_t time_ms; /**< Preset to the step's time. */
    uint32_t sensor; /**< Index in the description. */
    bool has_pose;   /**< If not, the library works out where the robot was at `time_ms`. */
    fsmbot_pose pose;
    double head_angle; /**< Preset to the angle last asked for. */
    double distance;   /**< From the sensor. 0: no echo. */
} fsmbot_range_reading;

/** What the camera saw in one frame. Give one for each label in it, or one with no name.
 *  Later releases may append fields. */
typedef struct fsmbot_sighting {
    int64_t time_ms; /**< Preset to the step's time. */
    char name[FSMBOT_LABEL_SIZE];
    double bearing;  /**< From the camera's axis. */
    double distance; /**< 0: take it from a range sensor that covers the bearing. */
} fsmbot_sighting;

/** Bits for `read_contacts`. A pressed bumper also blocks its side, and the run does not drive
 *  towards it. */
enum {
    FSMBOT_FRONT_BLOCKED = 1,
    FSMBOT_REAR_BLOCKED = 2,
    FSMBOT_FRONT_BUMPER = 4,
    FSMBOT_REAR_BUMPER = 8
};

/** The hardware. Give one way to drive and one way to read odometry; the rest may be NULL.
 *
 *  A callback gets the host's pointer, must not block and must not call the run. It returns
 *  FSMBOT_OK, or any negative number, which stops the motors and ends the run. A reader returns
 *  FSMBOT_PENDING when it has nothing new. */
typedef struct fsmbot_hal {
    size_t size;
    /** Opens each step. FSMBOT_PENDING (the link is down) holds the behaviour and the motors. */
    fsmbot_status (*poll)(void *host, int64_t now_ms);

    /** Wheel speeds in m/s. The library closes the heading loop. */
    fsmbot_status (*drive_wheels)(void *host, double left, double right);
    /** For a robot that steers itself: a heading in the pose's frame, and m/s. Speed 0 turns on
     *  the spot. It needs `stop`. */
    fsmbot_status (*drive_heading)(void *host, double heading, double speed);
    /** Default: `drive_wheels(0, 0)`. */
    fsmbot_status (*stop)(void *host);
    /** Turns the head. Without it the robot scans by turning its body. */
    fsmbot_status (*aim_head)(void *host, double angle);

    fsmbot_status (*read_pose)(void *host, fsmbot_odometry *odometry);
    fsmbot_status (*read_wheels)(void *host, fsmbot_odometry *odometry);
    /** Takes the oldest queued reading. It is called until it has none. After 4,096 in one step
     *  the rest wait for the next, and so does the robot. */
    fsmbot_status (*read_range)(void *host, fsmbot_range_reading *reading);
    /** Without it, near echoes, a lidar's near points and stalled wheels say that the way is
     * blocked. */
    fsmbot_status (*read_contacts)(void *host, uint32_t *contacts);
    /** Takes the oldest queued sighting. It is called as `read_range` is. */
    fsmbot_status (*read_label)(void *host, fsmbot_sighting *sighting);
    /** The floor under the line sensor, from 0 (black) to 1 (white). */
    fsmbot_status (*read_line)(void *host, double *reflectance);
    /** A named quantity, such as "supply". FSMBOT_NOT_FOUND if the robot has none so named.
     *  It gives the latest value at every call, and FSMBOT_PENDING only before the first.
     *  The run itself asks for "cliff" before it drives forwards, and for "rearCliff" before it
     *  drives backwards, and does so only if that is 0 or absent. */
    fsmbot_status (*read_signal)(void *host, const char *name, double *value);

    /** Plays an animation, a light or a sound. */
    fsmbot_status (*cue)(void *host, const char *name);
    fsmbot_status (*power_off)(void *host);

    /** Takes the oldest queued turn of a lidar, or part of one. It is called until it has none, or
     *  has given 64 turns in one step, as `read_range` is. Points within the body are ignored. The
     * scan's size and time are preset, and its points must last until the next call. Since 0.2. */
    fsmbot_status (*read_scan)(void *host, fsmbot_scan *scan);
} fsmbot_hal;

FSMBOT_END_DECLS
#endif
