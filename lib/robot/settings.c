#include "robot/settings.h"

// Recordings store a sensor's members in the order of these rows, without names.
#define FSB_STRUCT fsmbot_range_sensor
static const fsb_field sensor_rows[] = {
    FSB_REAL_ROW(
        mount.x, NULL, "m", -FSB_SANE, FSB_SANE, 0,
        "The sensor lies this far ahead of the body's centre, or of the head's pivot.",
        FSB_KEYS(FSB_KEY("sensors", "x", -100, 100),
                 FSB_KEY("wheelly", "frontLidarDistance", -1, 1,
                         .about = "The front sensor lies this far ahead of the head's pivot.",
                         .default_text = "0; with lidars, 0.015"),
                 FSB_KEY("wheelly rear", "rearLidarDistance", -1, 1, FSB_AS_NEGATIVE,
                         .about = "The rear lidar lies this far behind the head's pivot.",
                         .preset = 0.015, .default_text = "with lidars, 0.015"))),
    FSB_REAL_ROW(
        mount.y, NULL, "m", -FSB_SANE, FSB_SANE, 0,
        "The sensor lies this far to the left of the body's centre, or of the head's pivot.",
        FSB_KEYS(FSB_KEY("sensors", "y", -100, 100))),
    FSB_REAL_ROW(mount.yaw, NULL, "rad", -FSB_SANE, FSB_SANE, 0,
                 "The sensor points this way, counter-clockwise from straight ahead.",
                 FSB_KEYS(FSB_KEY("sensors", "yawDeg", -360, 360, FSB_AS_DEGREES))),
    FSB_REAL_ROW(
        half_angle, NULL, "rad", 0, 1.5, 0,
        "The sensor's cone spreads this far to each side of its axis.",
        FSB_KEYS(FSB_KEY("sensors", "halfAngleDeg", 0, 85, FSB_AS_DEGREES, .preset = 15),
                 FSB_KEY("wheelly", "sensorReceptiveAngle", 0, 85, FSB_AS_DEGREES, .preset = 15,
                         .may_differ = true,
                         .about = "The sonar's cone spreads this far to each side of its "
                                  "axis. A Wheelly with lidars ignores this key."),
                 FSB_KEY("wheelly", "lidarFOV", 0, 170, FSB_AS_FULL_ANGLE, .may_differ = true,
                         .about = "This key gives a Wheelly a front and a rear lidar, each "
                                  "with a cone this wide. Schema 3 gives it them too.",
                         .default_text = "15, in schema 3"))),
    FSB_REAL_ROW(reach, NULL, "m", 1e-3, 1000, 0, "The sensor measures up to this distance.",
                 FSB_KEYS(FSB_KEY("sensors", "reach", 0.01, 1000, .is_required = true),
                          FSB_KEY("wheelly", "maxRadarDistance", 0.01, 1000,
                                  .default_text = "3; with lidars, 2"))),
    FSB_FLAG_ROW(on_head, NULL, "The sensor is mounted on the head, and turns with it.",
                 FSB_KEYS(FSB_KEY("sensors", "onHead"))),
};
const fsb_field_table fsb_range_sensor_fields = FSB_TABLE(sensor_rows, "a sensor", NULL);
#undef FSB_STRUCT

#define FSB_STRUCT fsmbot_scanner
static const fsb_field scanner_rows[] = {
    FSB_REAL_ROW(mount.x, "mount.x", "m", -100, 100, 0,
                 "The lidar lies this far ahead of the body's centre.",
                 FSB_KEYS(FSB_KEY("scanners", "x"))),
    FSB_REAL_ROW(mount.y, "mount.y", "m", -100, 100, 0,
                 "The lidar lies this far to the left of the body's centre.",
                 FSB_KEYS(FSB_KEY("scanners", "y"))),
    FSB_REAL_ROW(mount.yaw, "mount.yaw", "rad", -FSB_SANE, FSB_SANE, 0,
                 "The lidar's axis points this way, counter-clockwise from straight ahead.",
                 FSB_KEYS(FSB_KEY("scanners", "yawDeg", -360, 360, FSB_AS_DEGREES))),
    // The range lets 2 pi be rounded up.
    FSB_REAL_ROW(
        field_of_view, "field_of_view", "rad", 0.01, 6.3, 2 * FSB_PI,
        "The lidar sweeps this angle, which is centred on its axis.",
        .default_text = "all the way round",
        FSB_KEYS(FSB_KEY("scanners", "fovDeg", 1, 360, FSB_AS_DEGREES, .is_required = true))),
    FSB_REAL_ROW(reach, "reach", "m", 1e-3, 1000, 0, "The lidar measures up to this distance.",
                 FSB_KEYS(FSB_KEY("scanners", "reach", 0.01, 1000, .is_required = true))),
    FSB_REAL_ROW(rate, "rate", "Hz", 0.1, 1000, 10, "The lidar makes this many turns in a second.",
                 FSB_KEYS(FSB_KEY("scanners", "rateHz", .is_required = true))),
    FSB_WHOLE_ROW(beams, "beams", NULL, 1, 100000, 360,
                  "A turn has about this many points. In the simulator it has exactly this many.",
                  FSB_KEYS(FSB_KEY("scanners", "beams", .is_required = true))),
};
static const fsb_field_table scanner_fields = FSB_TABLE(scanner_rows, "a scanner", NULL);
#undef FSB_STRUCT

static const char *finish_robot(void *owner) {
    fsmbot_robot *robot = owner;
    if (robot->max_turn_rate == 0)
        robot->max_turn_rate = fsb_min(robot->max_speed / robot->track, 1.5);
    if (robot->contact_radius == 0)
        robot->contact_radius = robot->radius + 0.1;
    if (robot->max_turn_acceleration == 0)
        robot->max_turn_acceleration = 2 * robot->max_acceleration / robot->track;
    return NULL;
}

#define FSB_STRUCT fsmbot_robot
static const fsb_field robot_rows[] = {
    FSB_REAL_ROW(radius, "radius", "m", 1e-3, 100, 0, "The robot's body is a disc of this radius.",
                 FSB_KEYS(FSB_KEY("body", "radius", .is_required = true))),
    FSB_REAL_ROW(track, "track", "m", 1e-3, 100, 0, "The two wheels are this far apart.",
                 FSB_KEYS(FSB_KEY("body", "track", .is_required = true))),
    FSB_REAL_ROW(max_speed, "max_speed", "m/s", 1e-3, 100, 0,
                 "No wheel is driven faster than this.",
                 FSB_KEYS(FSB_KEY("body", "maxSpeed", .is_required = true),
                          FSB_KEY("wheelly", "maxSpeed", 1, FSB_MAX_PPS, FSB_AS_PPS,
                                  .preset = FSB_MAX_PPS))),
    FSB_REAL_ROW(max_turn_rate, "max_turn_rate", "rad/s", 0, 1000, 0,
                 "The robot turns towards a heading no faster than this.",
                 .default_text = "max_speed / track, at most 1.5",
                 FSB_KEYS(FSB_KEY("body", "maxTurnRateDeg", 1, 3600, FSB_AS_DEGREES,
                                  .default_text = "what half of maxSpeed gives, at most 86"),
                          FSB_KEY("wheelly", "maxRotPps", 1, FSB_MAX_TURN_PPS, FSB_AS_TURN_PPS,
                                  .aliases = {"maxAngularSpeed"}, .preset = 5,
                                  .about = "In a turn on the spot, each wheel runs at this speed.",
                                  .default_text = "5; in schema 3.2, 20"))),
    // Recordings store this list apart from the named settings. A later list takes a stored name.
    FSB_LIST_ROW(sensors, sensor_count, NULL, &fsb_range_sensor_fields, FSMBOT_MAX_RANGE_SENSORS,
                 "These are the robot's range sensors.", FSB_KEYS(FSB_KEY("body", "sensors"))),
    FSB_REAL_ROW(
        head.x, "head.x", "m", -FSB_SANE, FSB_SANE, 0,
        "The head's pivot lies this far ahead of the body's centre.",
        FSB_KEYS(FSB_KEY("body", "head", .form = FSB_AS_PAIR,
                         .about = "The head's pivot lies at this [x, y], with x ahead of "
                                  "the body's centre and y to its left.",
                         .default_text = "the centre"),
                 FSB_KEY("wheelly", "headY", -1, 1, .default_text = "0; with lidars, 0.03"))),
    FSB_REAL_ROW(head.y, "head.y", "m", -FSB_SANE, FSB_SANE, 0,
                 "The head's pivot lies this far to the left of the body's centre.",
                 FSB_KEYS(FSB_KEY("wheelly", "headX", -1, 1, FSB_AS_NEGATIVE,
                                  .about = "The head's pivot lies this far to the right of the "
                                           "body's centre."))),
    FSB_REAL_ROW(head_limit, "head_limit", "rad", 0, FSB_PI, 0,
                 "The head turns this far each way. With 0 the robot has no head.",
                 FSB_KEYS(FSB_KEY("body", "headLimitDeg", 0, 180, FSB_AS_DEGREES),
                          FSB_KEY("wheelly", "headFOV", 0, 180, FSB_AS_FULL_ANGLE,
                                  .about = "The head sweeps this angle from one side to the other.",
                                  .default_text = "180; with lidars, 130"))),
    FSB_REAL_ROW(camera_half_angle, "camera_half_angle", "rad", 0, FSB_PI, FSB_CAMERA_HALF_ANGLE,
                 "The camera sees this far to each side of where the head looks.",
                 FSB_KEYS(FSB_KEY("body", "cameraHalfAngleDeg", 1, 180, FSB_AS_DEGREES),
                          FSB_KEY("wheelly", "cameraFOV", 1, 179, FSB_AS_FULL_ANGLE,
                                  .aliases = {"cameraViewAngle"},
                                  .about = "The camera's view is this wide."))),
    FSB_REAL_ROW(contact_radius, "contact_radius", "m", 0, 100, 0,
                 "A bump marks the map out to this distance from the body's centre.",
                 .default_text = "radius + 0.1",
                 FSB_KEYS(FSB_KEY("body", "contactRadius", 0.001, 100),
                          FSB_KEY("wheelly", "contactRadius", 0.01, 10, .preset = 0.28))),
    FSB_REAL_ROW(stop_gap, "stop_gap", "m", 0, 100, 0.08,
                 "On a robot without bumpers, an echo this near to the body blocks the way.",
                 FSB_KEYS(FSB_KEY("body", "stopGap", 0.001, 100))),
    FSB_REAL_ROW(odometry_drift, "odometry_drift", "m", 0, 1, 0.005,
                 "The run expects a wheel's measured travel to have this standard deviation after "
                 "one metre.",
                 FSB_KEYS(FSB_KEY("robot", "expectedDrift", 1e-6, 1))),
    FSB_WHOLE_ROW(flags, "flags", NULL, 0, FSMBOT_ROBOT_MAY_PUSH | FSMBOT_ROBOT_HALTS_WHEN_BLOCKED,
                  0, "These bits are FSMBOT_ROBOT_MAY_PUSH and FSMBOT_ROBOT_HALTS_WHEN_BLOCKED.",
                  FSB_KEYS(FSB_KEY("body", "mayPush", .bit = FSMBOT_ROBOT_MAY_PUSH,
                                   .about = "The robot may drive against a pressed bumper."))),
    FSB_LIST_ROW(scanners, scanner_count, "scanners", &scanner_fields, FSMBOT_MAX_SCANNERS,
                 "These are the robot's lidars.", FSB_KEYS(FSB_KEY("body", "scanners"))),
    FSB_REAL_ROW(max_acceleration, "max_acceleration", "m/s^2", 1e-3, 1000, 1,
                 "A wheel can speed up and brake this fast.",
                 FSB_KEYS(FSB_KEY("body", "maxAcceleration"))),
    FSB_REAL_ROW(max_turn_acceleration, "max_turn_acceleration", "rad/s^2", 0, 1e7, 0,
                 "The robot's rate of turn can change this fast.",
                 .default_text = "2 * max_acceleration / track",
                 FSB_KEYS(FSB_KEY("body", "maxTurnAccelerationDeg", 1, 100000, FSB_AS_DEGREES,
                                  .default_text = "what maxAcceleration gives"))),
};
const fsb_field_table fsb_robot_fields = FSB_TABLE(robot_rows, "the robot", finish_robot);
#undef FSB_STRUCT
