/** @file
 *  A simulated robot in a simulated room, behind the same vtable as a real one.
 */
#ifndef FSMBOT_SIM_H
#define FSMBOT_SIM_H

#include <fsmbot/hal.h>

FSMBOT_BEGIN_DECLS

typedef struct fsmbot_sim fsmbot_sim;

/** A disc if `radius` is not 0, else a box along the axes. */
typedef struct fsmbot_obstacle {
    fsmbot_point centre;
    double radius;
    double half_width, half_height;
    char label[FSMBOT_LABEL_SIZE]; /**< What a camera reads on it; may be empty. */
} fsmbot_obstacle;

/** The fixed obstacles of one room. */
typedef struct fsmbot_floor_plan {
    const fsmbot_obstacle *obstacles;
    size_t count;
} fsmbot_floor_plan;

/** Tape on the floor, with round ends. If its ends are the same point, it is a disc. */
typedef struct fsmbot_floor_mark {
    fsmbot_point from, to;
    double width;
    double reflectance; /**< From 0 (black) to 1. */
} fsmbot_floor_mark;

/** Someone who walks about. The robot's sensors see a disc. Since 0.2. */
typedef struct fsmbot_person {
    /** Walked to and fro, through any wall; copied. With none, the person wanders at random. */
    const fsmbot_point *route;
    size_t route_count;
    double speed;  /**< 0.8 m/s. */
    double radius; /**< 0.2 m. */
} fsmbot_person;

/** A thin wall that is there while it is closed. It waits for a clear doorway. Since 0.2. */
typedef struct fsmbot_door {
    fsmbot_point from, to;
    /** When it first closes, from the first poll. With 0 it begins closed, unless it has both of
     * the next two: `world_seed` then draws how far through its cycle it begins. */
    int64_t closes_ms;
    int64_t closed_ms, open_ms; /**< How long it stays so. Default: for ever. */
} fsmbot_door;

/** A person or a door as it is now: all within `radius` of a segment. Since 0.2. */
typedef struct fsmbot_mover {
    fsmbot_point from, to; /**< The same point, for a person. */
    double radius;
    bool is_there; /**< False for an open door. */
} fsmbot_mover;

/** A rectangle of floor along the axes. */
typedef struct fsmbot_area {
    fsmbot_point low, high;
} fsmbot_area;

/** A value of a named signal. */
typedef struct fsmbot_level {
    char signal[FSMBOT_LABEL_SIZE];
    double value;
} fsmbot_level;

/** The level that a signal has while the robot's centre is in the area. */
typedef struct fsmbot_zone {
    fsmbot_area area;
    fsmbot_level level;
} fsmbot_zone;

/** Overrides a signal. With no duration, "battery" and "temperature" go on from the new value. */
typedef struct fsmbot_sim_event {
    int64_t time_ms;     /**< From the first poll. */
    int64_t duration_ms; /**< 0: for good. */
    fsmbot_level level;
} fsmbot_sim_event;

/** What stands behind `read_signal`, `cue` and `power_off`. The lists are copied.
 *
 *  The signals are "battery", "charging", "onCharger", "tooHotToCharge", "temperature", "ambient",
 *  "beacon", "beaconBearing", "beaconDistance", "cliff", "rearCliff", "light", "sound", "floor",
 *  "button", "touch", "pickedUp" and "voice"; doc/testing/scenarios.md describes them. */
typedef struct fsmbot_home {
    size_t size;
    const fsmbot_level *levels; /**< Starting values. A new name adds a signal. */
    size_t level_count;
    const fsmbot_zone *zones; /**< Later ones lie on top. */
    size_t zone_count;
    const fsmbot_area *cliffs;
    size_t cliff_count;
    const fsmbot_sim_event *events; /**< In any order. */
    size_t event_count;
    double level_noise; /**< Standard deviation of "light", "sound" and "floor". */

    int64_t idle_life_ms;    /**< How long a full battery lasts at rest. Default: for ever. */
    int64_t driving_life_ms; /**< The same at full speed. Default: as at rest. */
    int64_t charge_ms;       /**< From flat to full. 30 minutes. */

    bool has_charger;
    fsmbot_point charger;
    double charger_radius; /**< The robot's centre must be this near. 0.1 m. */
    double beacon_reach;   /**< 1 m. */
    double beacon_noise;   /**< Standard deviation: radians, and a share of the distance. 0.05. */

    double driving_heat;   /**< Degrees Celsius above "ambient" at which full speed settles. */
    double charging_heat;  /**< The same for charging. */
    int64_t cooling_ms;    /**< The temperature's time constant. 5 minutes. */
    double charging_limit; /**< Charging stops here, and resumes 2 degrees below. 45. */

    void (*on_cue)(void *data, const char *name); /**< May be NULL. */
    void *data;
} fsmbot_home;

/** What the simulated robot has, beyond its description. */
enum {
    FSMBOT_SIM_STEERS_ITSELF = 1, /**< Takes a heading and reports a pose; else wheels for both. */
    FSMBOT_SIM_BUMPERS = 2,
    FSMBOT_SIM_CAMERA = 4,
    FSMBOT_SIM_LINE_SENSOR = 8
};

typedef struct fsmbot_sim_config {
    size_t size;
    const fsmbot_robot *robot; /**< Required; copied. */
    uint32_t parts;
    fsmbot_pose start;
    /** With bumpers: an echo this near to the first sensor also blocks the front. */
    double blocking_range;
    double acceleration; /**< Of a wheel, in m/s². Default: the robot's `max_acceleration`. */

    /** One is drawn at random; copied. Default: a 10 m square room around the origin. */
    const fsmbot_floor_plan *floor_plans;
    size_t floor_plan_count;
    int32_t random_obstacles;     /**< 0.2 m wide, within 3 m of the start along each axis. */
    int32_t random_labels;        /**< The same, labelled "A". */
    bool square_obstacles;        /**< Those are cells of a 0.2 m grid, not discs. */
    int64_t floor_plan_period_ms; /**< The mean time until all is drawn anew. Default: never. */
    int64_t obstacle_period_ms;   /**< The same for the random obstacles and labels. */
    uint64_t world_seed;

    uint64_t robot_seed;
    double range_noise;    /**< Standard deviation, in metres. */
    double motor_noise;    /**< Standard deviation, as a share of the speed and the turn. */
    double odometry_drift; /**< Standard deviation of a wheel's error after a metre, in metres. */

    int64_t interval_ms;          /**< The physics step. 100. */
    int64_t odometry_interval_ms; /**< This and the next two default to the physics step. */
    int64_t range_interval_ms;
    int64_t camera_interval_ms;
    int64_t stalemate_ms; /**< A robot held at both ends this long is lifted free. 60 s. */

    const fsmbot_floor_mark *floor_marks; /**< Later ones lie on top; copied. */
    size_t floor_mark_count;
    double floor_reflectance; /**< Of the bare floor. 0.75. */
    fsmbot_point line_sensor; /**< Where it looks, in the body's frame. */
    double line_spot_radius;  /**< It sees the mean of a spot this large. 0.008 m. */
    double line_noise;        /**< Standard deviation, as a share of full scale. */

    /** The share of its travel that a wheel loses, unseen by odometry. It is drawn anew for each
     *  2 cm, with this mean and this standard deviation. At most 0.5. */
    double wheel_slip;
    /** How much larger each wheel is than odometry takes it to be: 0.01 is 1%. Within 0.5. */
    double left_wheel_error, right_wheel_error;

    const fsmbot_home *home; /**< Copied. NULL: no signals, no cues and no power switch. */

    /** The standard deviation of a further constant error in each wheel's size, as a share of it.
     *  `robot_seed` draws the two errors. At most 0.2. Since 0.2. */
    double wheel_error;

    /** Copied; at most 100 of each. Neither moves into the robot, or into the floor that it needs
     * to stop, so a contact with one is the robot's doing. Since 0.2. */
    const fsmbot_person *people;
    size_t person_count;
    const fsmbot_door *doors;
    size_t door_count;
} fsmbot_sim_config;

/** What is really so. The simulator owns it, and later releases may append fields. */
typedef struct fsmbot_truth {
    int64_t time_ms;
    fsmbot_pose pose;
    double left_speed, right_speed;
    double head_angle;
    double distance;                  /**< Driven in all. */
    int64_t contacts;                 /**< Bumps begun. */
    int64_t rescues;                  /**< Times that the robot had to be lifted free. */
    int64_t redraws;                  /**< Times that the obstacles were drawn anew. */
    const fsmbot_obstacle *obstacles; /**< Those with labels come first. */
    size_t obstacle_count;
    size_t label_count;
    /** In a home. Each of these stops the wheels; the last two do so for good. */
    bool is_flat, has_fallen, is_powered_off;
    int64_t dockings; /**< Times that it has come onto the charger and stayed for a minute. */
    const fsmbot_mover *movers; /**< The people, and then the doors. Since 0.2. */
    size_t mover_count;
} fsmbot_truth;

/** @p env may be NULL. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_sim_new(const fsmbot_sim_config *config,
                                                         const fsmbot_env *env, fsmbot_sim **out,
                                                         fsmbot_diagnostic *error);

/** The vtable, whose `host` is @p sim. Its `poll` moves the world on to the time given. */
FSMBOT_API const fsmbot_hal *fsmbot_sim_hal(const fsmbot_sim *sim);

/** The pointer lasts as long as the simulator. */
FSMBOT_API const fsmbot_truth *fsmbot_sim_truth(const fsmbot_sim *sim);

/** Puts the robot down at @p pose, as if it had been carried there: its odometry does not notice.
 *  Since 0.2.
 *  @retval FSMBOT_E_ARGUMENT it does not fit there, and has stayed where it was. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_sim_carry(fsmbot_sim *sim, fsmbot_pose pose);

/** Free it after any run that uses it. */
FSMBOT_API void fsmbot_sim_free(fsmbot_sim *sim);

FSMBOT_END_DECLS
#endif
