#include "sim/settings.h"
#include "robot/settings.h"

#include "robot/description.h"
#include "sim/shapes.h"

enum { USUAL_STEP_MS = 100, MAX_SCATTERED = 10000 };

#define MAX_PERIOD_MS (INT64_MAX / 4 / FSB_MAX_STEPS_A_POLL)

static const char *finish_obstacle(void *owner) {
    fsmbot_obstacle *obstacle = owner;
    if (!fsb_is_sane(obstacle->radius + obstacle->half_width + obstacle->half_height))
        return "is too large";
    if (obstacle->radius > 0)
        obstacle->half_width = obstacle->half_height = 0;
    return NULL;
}

#define FSB_STRUCT fsmbot_obstacle
static const fsb_field obstacle_rows[] = {
    FSB_STRUCT_ROW(centre, NULL, &fsb_point_fields, "The obstacle's centre lies here."),
    FSB_REAL_ROW(radius, NULL, "m", 0, FSB_SANE, 0,
                 "The obstacle is a disc of this radius. With 0 it is a box along the axes."),
    FSB_REAL_ROW(half_width, NULL, "m", 0, FSB_SANE, 0,
                 "A box reaches this far from its centre along the x axis."),
    FSB_REAL_ROW(half_height, NULL, "m", 0, FSB_SANE, 0,
                 "A box reaches this far from its centre along the y axis."),
    FSB_POINTER_ROW(label, "A camera reads this text on the obstacle. It may be empty."),
};
static const fsb_field_table obstacle_fields =
    FSB_TABLE(obstacle_rows, "an obstacle", finish_obstacle);
#undef FSB_STRUCT

#define FSB_STRUCT fsmbot_floor_plan
static const fsb_field plan_rows[] = {
    FSB_LIST_ROW(obstacles, count, NULL, &obstacle_fields, SIZE_MAX,
                 "These are the fixed obstacles of the room."),
};
static const fsb_field_table plan_fields = FSB_TABLE(plan_rows, "a floor plan", NULL);
#undef FSB_STRUCT

#define FSB_STRUCT fsmbot_floor_mark
static const fsb_field mark_rows[] = {
    FSB_STRUCT_ROW(from, NULL, &fsb_point_fields, "The strip of tape begins here."),
    FSB_STRUCT_ROW(to, NULL, &fsb_point_fields, "The strip of tape ends here."),
    FSB_REAL_ROW(width, NULL, "m", FSB_ABOVE_ZERO, FSB_SANE, 0, "The tape is this wide."),
    FSB_REAL_ROW(reflectance, NULL, NULL, 0, 1, 0, "The tape reflects this share of the light."),
};
static const fsb_field_table mark_fields = FSB_TABLE(mark_rows, "a floor mark", NULL);
#undef FSB_STRUCT

#define LONGEST FSB_MAX_FILE_WHOLE

#define FSB_STRUCT fsmbot_person
static const fsb_field person_rows[] = {
    FSB_LIST_ROW(route, route_count, NULL, &fsb_point_fields, SIZE_MAX,
                 "The person walks to and fro along these points. With one, the person stands.",
                 .default_text = "the person wanders at random",
                 FSB_KEYS(FSB_KEY("people", "route", .form = FSB_BY_HAND))),
    FSB_REAL_ROW(speed, NULL, "m/s", FSB_ABOVE_ZERO, 10, 0.8, "The person walks this fast.",
                 FSB_KEYS(FSB_KEY("people", "speed", 0.01, 10))),
    FSB_REAL_ROW(radius, NULL, "m", FSB_ABOVE_ZERO, 2, 0.2, "The person is a disc of this radius.",
                 FSB_KEYS(FSB_KEY("people", "radius", 0.01, 2))),
};
const fsb_field_table fsb_person_fields = FSB_TABLE(person_rows, "a person", NULL);
#undef FSB_STRUCT

#define FSB_STRUCT fsmbot_door
static const fsb_field door_rows[] = {
    FSB_STRUCT_ROW(from, NULL, &fsb_point_fields, "The closed door begins here.",
                   FSB_KEYS(FSB_KEY("doors", "from", .form = FSB_AS_PAIR, .is_required = true,
                                    .about = "The closed door begins at this [x, y]."))),
    FSB_STRUCT_ROW(to, NULL, &fsb_point_fields, "The closed door ends here.",
                   FSB_KEYS(FSB_KEY("doors", "to", .form = FSB_AS_PAIR, .is_required = true,
                                    .about = "The closed door ends at this [x, y]."))),
    FSB_WHOLE_ROW(closes_ms, NULL, "ms", 0, LONGEST, 0, "The door first closes at this time.",
                  .default_text = "at the start; if it goes on closing, the seed draws the time",
                  FSB_KEYS(FSB_KEY("doors", "closesAt", 1, LONGEST, FSB_AS_DURATION))),
    FSB_WHOLE_ROW(closed_ms, NULL, "ms", 0, LONGEST, 0, "The door stays closed this long.",
                  .default_text = "for ever",
                  FSB_KEYS(FSB_KEY("doors", "closedFor", 1, LONGEST, FSB_AS_DURATION))),
    FSB_WHOLE_ROW(open_ms, NULL, "ms", 0, LONGEST, 0,
                  "The door then stays open this long, and closes again.",
                  .default_text = "for ever",
                  FSB_KEYS(FSB_KEY("doors", "openFor", 1, LONGEST, FSB_AS_DURATION))),
};
static const fsb_field_table door_fields = FSB_TABLE(door_rows, "a door", NULL);
#undef FSB_STRUCT

static const fsmbot_obstacle square_room[] = {{{0, 5}, 0, 5.1, 0.1, ""},
                                              {{0, -5}, 0, 5.1, 0.1, ""},
                                              {{5, 0}, 0, 0.1, 5.1, ""},
                                              {{-5, 0}, 0, 0.1, 5.1, ""}};

static const fsmbot_floor_plan default_plan = {square_room, FSB_COUNT(square_room)};

static const char *finish_sim(void *owner) {
    fsmbot_sim_config *sim = owner;
    int64_t *const intervals[] = {&sim->odometry_interval_ms, &sim->range_interval_ms,
                                  &sim->camera_interval_ms};
    for (size_t i = 0; i < FSB_COUNT(intervals); i++)
        if (*intervals[i] == 0)
            *intervals[i] = sim->interval_ms;
    if (sim->floor_plan_count == 0) {
        sim->floor_plans = &default_plan;
        sim->floor_plan_count = 1;
    }
    return NULL;
}

#define ROBOT_FILES .default_text = "the robot file's"
#define STEP_OR_WHEELLYS .default_text = "every step; on a Wheelly, 500"

#define FSB_STRUCT fsmbot_sim_config
static const fsb_field sim_rows[] = {
    FSB_POINTER_ROW(robot, "This describes the robot. It is required."),
    FSB_WHOLE_ROW(parts, NULL, NULL, 0, UINT32_MAX, 0,
                  "These bits, FSMBOT_SIM_BUMPERS and the like, say which parts the robot has.",
                  FSB_KEYS(FSB_KEY("body", "steersItself", .bit = FSMBOT_SIM_STEERS_ITSELF,
                                   .about = "The robot takes a heading and a speed, and reports "
                                            "its pose."),
                           FSB_KEY("body", "bumpers", .bit = FSMBOT_SIM_BUMPERS,
                                   .about = "The robot has a front and a rear bumper."),
                           FSB_KEY("body", "camera", .bit = FSMBOT_SIM_CAMERA,
                                   .about = "The robot has a camera that reads labels."))),
    FSB_REAL_ROW(start.x, NULL, "m", -FSB_SANE, FSB_SANE, 0, "The robot starts at this x.",
                 FSB_KEYS(FSB_KEY("start", "at", .form = FSB_AS_PAIR,
                                  .about = "The robot starts at this [x, y].",
                                  .default_text = "the origin, or a place with room in a map"))),
    FSB_REAL_ROW(start.y, NULL, "m", -FSB_SANE, FSB_SANE, 0, "The robot starts at this y."),
    FSB_REAL_ROW(start.yaw, NULL, "rad", -FSB_SANE, FSB_SANE, 0,
                 "The robot starts facing this way, counter-clockwise from the x axis.",
                 FSB_KEYS(FSB_KEY("start", "yawDeg", -360, 360, FSB_AS_DEGREES, .preset = 90))),
    FSB_REAL_ROW(
        blocking_range, NULL, "m", 0, FSB_SANE, 0,
        "On a robot with bumpers, an echo this near to the first sensor blocks the front."),
    FSB_REAL_ROW(acceleration, NULL, "m/s^2", 0, FSB_SANE, 0,
                 "A wheel's speed truly changes no faster than this.",
                 .default_text = "the robot's own limit",
                 FSB_KEYS(FSB_KEY("simulation", "acceleration", 0.001, 1000))),

    FSB_LIST_ROW(floor_plans, floor_plan_count, NULL, &plan_fields, SIZE_MAX,
                 "The room is one of these floor plans, drawn at random.",
                 .default_text = "a square room, 10 m wide",
                 FSB_KEYS(FSB_KEY("simulation", "mapFiles", .form = FSB_BY_HAND,
                                  .about = "The room is the floor plan in one of these files, "
                                           "drawn at random."))),
    FSB_WHOLE_ROW(random_obstacles, NULL, NULL, 0, MAX_SCATTERED, 0,
                  "This many obstacles, 0.2 m wide, are scattered within 3 m of the start along "
                  "each axis.",
                  FSB_KEYS(FSB_KEY("simulation", "numObstacles", .aliases = {"numRandomObstacles"}),
                           FSB_KEY("world", "numObstacles"))),
    FSB_WHOLE_ROW(random_labels, NULL, NULL, 0, MAX_SCATTERED, 0,
                  "This many further obstacles are scattered, each with the label A.",
                  FSB_KEYS(FSB_KEY("simulation", "numLabels", .aliases = {"numRandomLabels"}),
                           FSB_KEY("world", "numLabels"))),
    FSB_FLAG_ROW(square_obstacles, NULL,
                 "The scattered obstacles are cells of a grid, and not discs."),
    FSB_WHOLE_ROW(floor_plan_period_ms, NULL, "ms", 0, INT64_MAX, 0,
                  "The whole room is drawn anew after this time on average. With 0 it never is.",
                  FSB_KEYS(FSB_KEY("simulation", "mapPeriod"))),
    FSB_WHOLE_ROW(
        obstacle_period_ms, NULL, "ms", 0, INT64_MAX, 0,
        "The obstacles are scattered anew after this time on average. With 0 they never "
        "are.",
        FSB_KEYS(FSB_KEY("simulation", "randomPeriod", .may_differ = true,
                         .aliases = {"changeObstaclesPeriod", "labelPeriod", "obstaclePeriod"}))),
    FSB_WHOLE_ROW(world_seed, NULL, NULL, 0, UINT64_MAX, 0,
                  "This seed decides the floor plan and the scattered obstacles.",
                  FSB_KEYS(FSB_KEY("simulation", "mapSeed", .form = FSB_AS_SEED))),

    FSB_WHOLE_ROW(robot_seed, NULL, NULL, 0, UINT64_MAX, 0,
                  "This seed decides the noise of the sensors and the motors.",
                  FSB_KEYS(FSB_KEY("simulation", "robotSeed", .form = FSB_AS_SEED))),
    FSB_REAL_ROW(
        range_noise, NULL, "m", 0, FSB_SANE, 0,
        "A range, from a range sensor or a lidar, has an error with this standard deviation.",
        FSB_KEYS(FSB_KEY("simulation", "errSensor", 0, 10),
                 FSB_KEY("noise", "range", 0, 10, ROBOT_FILES))),
    FSB_REAL_ROW(motor_noise, NULL, NULL, 0, FSB_SANE, 0,
                 "The speed and the rate of turn have errors whose standard deviation is this "
                 "share of them.",
                 FSB_KEYS(FSB_KEY("simulation", "errSigma", 0, 1),
                          FSB_KEY("noise", "motor", 0, 1, ROBOT_FILES))),
    FSB_REAL_ROW(odometry_drift, NULL, "m", 0, FSB_SANE, 0,
                 "After one metre, a wheel's measured travel has an error with this standard "
                 "deviation.",
                 FSB_KEYS(FSB_KEY("simulation", "odometryDrift", 0, 1),
                          FSB_KEY("noise", "drift", 0, 1, ROBOT_FILES))),

    FSB_WHOLE_ROW(interval_ms, NULL, "ms", 1, MAX_PERIOD_MS, USUAL_STEP_MS,
                  "The simulator advances in steps of this length.",
                  FSB_KEYS(FSB_KEY("simulation", "interval", .preset = USUAL_STEP_MS),
                           FSB_KEY("scenario", "step", .form = FSB_BY_HAND, ROBOT_FILES))),
    FSB_WHOLE_ROW(odometry_interval_ms, NULL, "ms", 0, MAX_PERIOD_MS, 0,
                  "The robot reports its pose or its wheels' travel this often.",
                  .default_text = "every step",
                  FSB_KEYS(FSB_KEY("wheelly", "sendInterval", 1, FSB_MAX_INTERVAL_MS,
                                   .preset = FSB_WHEELLY_INTERVAL_MS),
                           FSB_KEY("simulation", "motionInterval", 1, LONGEST, STEP_OR_WHEELLYS))),
    FSB_WHOLE_ROW(range_interval_ms, NULL, "ms", 0, MAX_PERIOD_MS, 0,
                  "The range sensors measure this often.", .default_text = "every step",
                  FSB_KEYS(FSB_KEY("wheelly", "scanInterval", 1, FSB_MAX_INTERVAL_MS,
                                   .preset = FSB_WHEELLY_INTERVAL_MS),
                           FSB_KEY("simulation", "rangeInterval", 1, LONGEST, STEP_OR_WHEELLYS,
                                   .aliases = {"proxyInterval", "lidarInterval"}))),
    FSB_WHOLE_ROW(camera_interval_ms, NULL, "ms", 0, MAX_PERIOD_MS, 0,
                  "The camera takes a picture this often.", .default_text = "every step",
                  FSB_KEYS(FSB_KEY("simulation", "cameraInterval", 1, LONGEST, STEP_OR_WHEELLYS))),
    FSB_WHOLE_ROW(stalemate_ms, NULL, "ms", 1, MAX_PERIOD_MS, 60000,
                  "A robot that has been blocked at both ends for this long is lifted free.",
                  FSB_KEYS(FSB_KEY("simulation", "stalemateInterval"))),

    FSB_LIST_ROW(floor_marks, floor_mark_count, NULL, &mark_fields, SIZE_MAX,
                 "These strips of tape lie on the floor, with later ones on top."),
    FSB_REAL_ROW(floor_reflectance, NULL, NULL, FSB_ABOVE_ZERO, 1, 0.75,
                 "The bare floor reflects this share of the light."),
    FSB_STRUCT_ROW(line_sensor, NULL, &fsb_point_fields,
                   "The line sensor looks at this point of the body's frame."),
    FSB_REAL_ROW(line_spot_radius, NULL, "m", FSB_ABOVE_ZERO, FSB_SANE, 0.008,
                 "The line sensor reads the mean of a spot with this radius."),
    FSB_REAL_ROW(
        line_noise, NULL, NULL, 0, FSB_SANE, 0,
        "The line sensor's reading, from 0 to 1, has an error with this standard deviation."),

    FSB_REAL_ROW(wheel_slip, NULL, NULL, 0, 0.5, 0,
                 "On average a wheel loses this share of its travel, which odometry does not see.",
                 FSB_KEYS(FSB_KEY("noise", "slip"))),
    FSB_REAL_ROW(left_wheel_error, NULL, NULL, -FSB_MAX_WHEEL_ERROR, FSB_MAX_WHEEL_ERROR, 0,
                 "The left wheel is larger by this share than odometry takes it to be."),
    FSB_REAL_ROW(right_wheel_error, NULL, NULL, -FSB_MAX_WHEEL_ERROR, FSB_MAX_WHEEL_ERROR, 0,
                 "The right wheel is larger by this share than odometry takes it to be."),
    FSB_POINTER_ROW(home, "This gives the robot signals, cues and a power switch.",
                    .default_text = "no home"),
    FSB_REAL_ROW(wheel_error, NULL, NULL, 0, 0.2, 0,
                 "Each wheel's size has a constant error, whose standard deviation is this share "
                 "of it. The seed draws it once.",
                 FSB_KEYS(FSB_KEY("simulation", "wheelError"))),
    FSB_LIST_ROW(people, person_count, NULL, &fsb_person_fields, FSB_MAX_MOVERS,
                 "These people walk about the room.",
                 FSB_KEYS(FSB_KEY("scenario", "people", .form = FSB_BY_HAND))),
    FSB_LIST_ROW(doors, door_count, NULL, &door_fields, FSB_MAX_MOVERS,
                 "These doors close and open.", FSB_KEYS(FSB_KEY("scenario", "doors"))),
};
const fsb_field_table fsb_sim_fields = FSB_TABLE(sim_rows, "the simulator", finish_sim);
#undef FSB_STRUCT

static const char *finish_area(void *owner) {
    return fsb_is_valid_area(owner) ? NULL : "needs its low corner first";
}

#define FSB_STRUCT fsmbot_area
static const fsb_field area_rows[] = {
    FSB_STRUCT_ROW(low, NULL, &fsb_point_fields, "This corner has the least x and y."),
    FSB_STRUCT_ROW(high, NULL, &fsb_point_fields, "This corner has the greatest x and y."),
};
static const fsb_field_table area_fields = FSB_TABLE(area_rows, "an area", finish_area);
#undef FSB_STRUCT

static const char *finish_home(void *owner) {
    fsmbot_home *home = owner;
    if (home->driving_life_ms == 0)
        home->driving_life_ms = home->idle_life_ms;
    return NULL;
}

// The levels, zones and events refer to signals by name, so sim/signals.c checks and copies them.
#define FSB_STRUCT fsmbot_home
static const fsb_field home_rows[] = {
    FSB_LIST_ROW(levels, level_count, NULL, NULL, SIZE_MAX,
                 "The signals start at these values. A new name adds a signal.",
                 FSB_KEYS(FSB_KEY("home", "signals", .form = FSB_BY_HAND,
                                  .about = "The standard signals start at these values."),
                          FSB_KEY("home", "ownSignals", .form = FSB_BY_HAND,
                                  .about = "The home has these further signals, which start at "
                                           "these values."))),
    FSB_LIST_ROW(zones, zone_count, NULL, NULL, SIZE_MAX,
                 "Each zone sets signals while the robot's centre is in its area. Later ones lie "
                 "on top.",
                 FSB_KEYS(FSB_KEY("home", "zones", .form = FSB_BY_HAND))),
    FSB_LIST_ROW(cliffs, cliff_count, NULL, &area_fields, SIZE_MAX, "These areas have no floor.",
                 FSB_KEYS(FSB_KEY("home", "cliffs", .form = FSB_BY_HAND))),
    FSB_LIST_ROW(events, event_count, NULL, NULL, SIZE_MAX,
                 "These events happen at set times, and may be given in any order.",
                 FSB_KEYS(FSB_KEY("scenario", "events", .form = FSB_BY_HAND))),
    FSB_REAL_ROW(level_noise, NULL, NULL, 0, FSB_SANE, 0,
                 "The signals light, sound and floor have noise with this standard deviation.",
                 FSB_KEYS(FSB_KEY("home", "levelNoise", 0, 1000))),

    FSB_WHOLE_ROW(idle_life_ms, NULL, "ms", 0, INT64_MAX, 0,
                  "A full battery lasts this long at rest.", .default_text = "for ever",
                  FSB_KEYS(FSB_KEY("battery", "idleLife", 1, LONGEST, FSB_AS_DURATION))),
    FSB_WHOLE_ROW(driving_life_ms, NULL, "ms", 0, INT64_MAX, 0,
                  "A full battery lasts this long at full speed.",
                  .default_text = "as long as at rest",
                  FSB_KEYS(FSB_KEY("battery", "drivingLife", 1, LONGEST, FSB_AS_DURATION))),
    FSB_WHOLE_ROW(charge_ms, NULL, "ms", 1, INT64_MAX, 30 * 60000,
                  "An empty battery takes this long to charge.",
                  FSB_KEYS(FSB_KEY("battery", "chargeTime", .form = FSB_AS_DURATION))),

    FSB_FLAG_ROW(has_charger, NULL, "The home has a charger."),
    FSB_STRUCT_ROW(charger, NULL, &fsb_point_fields, "The charger's centre lies here.",
                   FSB_KEYS(FSB_KEY("charger", "at", .form = FSB_AS_PAIR, .is_required = true,
                                    .about = "The charger's centre lies at this [x, y]."))),
    FSB_REAL_ROW(charger_radius, NULL, "m", FSB_ABOVE_ZERO, FSB_SANE, 0.1,
                 "The robot is on the charger while their centres are this near.",
                 FSB_KEYS(FSB_KEY("charger", "radius", 0.001, 100))),
    FSB_REAL_ROW(beacon_reach, NULL, "m", FSB_ABOVE_ZERO, FSB_SANE, 1,
                 "The robot sees the charger's beacon from up to this distance.",
                 FSB_KEYS(FSB_KEY("charger", "beaconReach", 0.001, 1000))),
    FSB_REAL_ROW(beacon_noise, NULL, NULL, FSB_ABOVE_ZERO, FSB_SANE, 0.05,
                 "The beacon's bearing in radians, and its distance as a share, have errors with "
                 "this standard deviation.",
                 FSB_KEYS(FSB_KEY("charger", "beaconNoise", 0, 1))),

    FSB_REAL_ROW(driving_heat, NULL, "degrees Celsius", 0, FSB_SANE, 0,
                 "At full speed the robot settles this far above the ambient temperature.",
                 FSB_KEYS(FSB_KEY("heat", "driving", 0, 1000))),
    FSB_REAL_ROW(charging_heat, NULL, "degrees Celsius", 0, FSB_SANE, 0,
                 "While it charges the robot settles this far above the ambient temperature.",
                 FSB_KEYS(FSB_KEY("heat", "charging", 0, 1000))),
    FSB_WHOLE_ROW(cooling_ms, NULL, "ms", 1, INT64_MAX, 5 * 60000,
                  "The robot's temperature settles with this time constant.",
                  FSB_KEYS(FSB_KEY("heat", "coolingTime", .form = FSB_AS_DURATION))),
    FSB_REAL_ROW(charging_limit, NULL, "degrees Celsius", -FSB_SANE, FSB_SANE, 45,
                 "Charging stops at this temperature, and resumes 2 degrees below it.",
                 FSB_KEYS(FSB_KEY("heat", "chargingLimit", 1, 1000))),
    FSB_POINTER_ROW(on_cue, "This function is called for each cue that the behaviour plays."),
    FSB_POINTER_ROW(data, "This is passed to on_cue."),
};
const fsb_field_table fsb_home_fields = FSB_TABLE(home_rows, "the home", finish_home);
#undef FSB_STRUCT
