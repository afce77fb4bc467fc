// Robot files: Wheelly's, simulated or real, and the description of any other robot.
#include "actions/wheelly/wheelly.h"
#include "load/config/firmware_limits.h"
#include "load/config/setup.h"

#include <string.h>

#define WHEELLY_TRACK 0.136

static double turn_rate_of(double wheel_pps) {
    return 2 * wheel_pps * FSB_PULSE / WHEELLY_TRACK;
}

static void blank_robot(fsb_setup *setup, const char *class_name) {
    setup->robot = (fsmbot_robot){.size = sizeof setup->robot, .sensors = setup->sensors};
    setup->sim = (fsmbot_sim_config){.size = sizeof setup->sim,
                                     .robot = &setup->robot,
                                     .start.yaw = FSB_PI / 2,
                                     .interval_ms = 100};
    setup->shown.robot_class = class_name;
    setup->shown.sim = &setup->sim;
}

static void blank_wheelly(fsb_setup *setup, const char *class_name, bool has_lidars) {
    blank_robot(setup, class_name);
    fsmbot_robot *robot = &setup->robot;
    robot->radius = has_lidars ? 0.18 : 0.15;
    robot->track = WHEELLY_TRACK;
    robot->max_speed = 60 * FSB_PULSE;
    robot->max_turn_rate = turn_rate_of(5);
    robot->contact_radius = 0.28;
    robot->flags = FSMBOT_ROBOT_HALTS_WHEN_BLOCKED;
    robot->head_limit = (has_lidars ? 65 : 90) * FSB_DEGREE;
    robot->head.x = has_lidars ? 0.03 : 0;
    robot->sensor_count = has_lidars ? 2 : 1;
    setup->sensors[0] = has_lidars ? (fsmbot_range_sensor){{0.015, 0, 0}, 7.5 * FSB_DEGREE, 2, true}
                                   : (fsmbot_range_sensor){{0, 0, 0}, 15 * FSB_DEGREE, 3, true};
    setup->sensors[1] = (fsmbot_range_sensor){{-0.015, 0, FSB_PI}, 7.5 * FSB_DEGREE, 2, true};
    fsmbot_sim_config *sim = &setup->sim;
    sim->parts = FSMBOT_SIM_STEERS_ITSELF | FSMBOT_SIM_BUMPERS | FSMBOT_SIM_CAMERA;
    sim->blocking_range = 0.2;
    sim->square_obstacles = !has_lidars;
    sim->odometry_interval_ms = sim->range_interval_ms = sim->camera_interval_ms = 500;
}

void fsb_default_robot(fsb_setup *setup) {
    blank_wheelly(setup, "SimRobot", false);
    setup->sim.random_labels = 1;
}

static void read_wheelly_head(fsb_setup *setup, fsb_section *section, bool has_lidars) {
    fsmbot_robot *robot = &setup->robot;
    fsmbot_range_sensor *front = &setup->sensors[0], *rear = &setup->sensors[1];
    double angle, distance;
    fsb_take_number(section, "maxRadarDistance", 0.01, 1000, &front->reach);
    if (fsb_take_degrees(section, "sensorReceptiveAngle", 0, 85, &angle) && !has_lidars)
        front->half_angle = angle;
    if (fsb_take_degrees(section, "lidarFOV", 0, 170, &angle))
        front->half_angle = angle / 2;
    rear->reach = front->reach;
    rear->half_angle = front->half_angle;
    if (fsb_take_degrees(section, "headFOV", 0, 180, &angle))
        robot->head_limit = angle / 2;
    fsb_check_synonyms(section, "cameraViewAngle", "cameraFOV");
    if (fsb_take_degrees(section, "cameraViewAngle", 1, 179, &angle))
        robot->camera_half_angle = angle / 2;
    if (fsb_take_degrees(section, "cameraFOV", 1, 179, &angle))
        robot->camera_half_angle = angle / 2;
    // Wheelly's body frame has y ahead and x to the right.
    fsb_take_number(section, "headY", -1, 1, &robot->head.x);
    if (fsb_take_number(section, "headX", -1, 1, &distance))
        robot->head.y = -distance;
    fsb_take_number(section, "frontLidarDistance", -1, 1, &front->mount.x);
    if (fsb_take_number(section, "rearLidarDistance", -1, 1, &distance))
        rear->mount.x = -distance;
    fsb_take_number(section, "cameraDistance", -1, 1, &distance);
    if (!has_lidars) {
        fsb_refuse_idle_key(section, "lidarFOV", "on a RealRobot, which has a sonar");
        fsb_refuse_idle_key(section, "rearLidarDistance", "on a Wheelly that has no lidars");
    }
}

static bool schema_has(const fsb_section *section, const char *part) {
    const fsb_doc_node *schema = fsb_lookup(section->mapping, "$schema");
    return schema && strstr(schema->text, part);
}

// These tune the firmware's own drive to a point, which only a real robot's link uses.
static void check_firmware_drive(fsb_section *section) {
    const double farthest = floor(100 * FSB_MAX_GOAL_PULSES * FSB_PULSE) / 100;
    double distance, tolerance = FSB_USUAL_DIRECTION_RANGE, widest = FSB_USUAL_ROTATION_RANGE;
    fsb_take_number(section, "targetRange", 0, farthest, &distance);
    fsb_take_number(section, "decelerateDistance", 0, farthest, &distance);
    fsb_take_number(section, "directionRange", 0, FSB_MAX_TURN_ANGLE, &tolerance);
    fsb_take_number(section, "maxRotRange", 0, FSB_MAX_TURN_ANGLE, &widest);
    if (tolerance > widest)
        FSB_ERROR(section->reporter, section->location, "reversed-range",
                  "'directionRange' is %g, which is greater than the 'maxRotRange' of %g",
                  tolerance, widest);
}

static void read_interval(fsb_section *section, const char *key, int64_t *interval_ms) {
    int32_t given;
    if (fsb_take_count(section, key, 1, FSB_MAX_INTERVAL_MS, &given))
        *interval_ms = given;
}

static void read_wheelly(fsb_setup *setup, fsb_section *section, const char *class_name) {
    // The firmware that speaks TCP has one sonar, and a run waits for each sensor.
    const bool has_lidars =
        strcmp(class_name, "RealRobot") != 0 &&
        (fsb_lookup(section->mapping, "lidarFOV") || schema_has(section, "sim-robot-schema-3"));
    blank_wheelly(setup, class_name, has_lidars);
    fsmbot_robot *robot = &setup->robot;
    double pps;
    fsb_take_number(section, "contactRadius", 0.01, 10, &robot->contact_radius);
    read_wheelly_head(setup, section, has_lidars);
    if (schema_has(section, "sim-robot-schema-3.2"))
        robot->max_turn_rate = turn_rate_of(20);
    fsb_check_synonyms(section, "maxAngularSpeed", "maxRotPps");
    if (fsb_take_number(section, "maxAngularSpeed", 1, FSB_MAX_TURN_PPS, &pps))
        robot->max_turn_rate = turn_rate_of(pps);
    if (fsb_take_number(section, "maxRotPps", 1, FSB_MAX_TURN_PPS, &pps))
        robot->max_turn_rate = turn_rate_of(pps);
    if (fsb_take_number(section, "maxSpeed", 1, FSB_MAX_PPS, &pps))
        robot->max_speed = pps * FSB_PULSE;
    read_interval(section, "sendInterval", &setup->sim.odometry_interval_ms);
    read_interval(section, "scanInterval", &setup->sim.range_interval_ms);
    check_firmware_drive(section);
    fsb_refuse_keys(section,
                    (const char *const[]){"radius", "track", "maxTurnRateDeg", "stopGap", "sensors",
                                          "head", "headLimitDeg", "camera", "cameraHalfAngleDeg",
                                          "bumpers", "steersItself", NULL},
                    "that is a key of the class Robot");
}

static void read_floor_plans(fsb_setup *setup, const fsb_doc_node *files) {
    char path[FSB_PATH_SIZE];
    for (uint32_t i = 0; files && i < files->count && !setup->has_own_world &&
                         !fsb_is_overspent(&setup->loader->budget);
         i++)
        if (fsb_is_kind(&setup->loader->reporter, fsb_item(files, i), FSB_SCALAR, "mapFiles") &&
            fsb_setup_find(setup, fsb_item(files, i), path))
            fsb_setup_read_file(setup, path, fsb_read_floor_plan);
}

// Several keys have another name in each release.
static void read_simulation(fsb_setup *setup, fsb_section *section) {
    fsmbot_sim_config *sim = &setup->sim;
    static const char *const range_keys[] = {"proxyInterval", "lidarInterval", "rangeInterval"};
    static const char *const period_keys[] = {"changeObstaclesPeriod", "labelPeriod",
                                              "obstaclePeriod", "randomPeriod"};
    int64_t pace;
    fsb_take_seed(section, "mapSeed", &sim->world_seed);
    fsb_take_seed(section, "robotSeed", &sim->robot_seed);
    fsb_check_synonyms(section, "numRandomObstacles", "numObstacles");
    fsb_check_synonyms(section, "numRandomLabels", "numLabels");
    fsb_take_count(section, "numRandomObstacles", 0, 10000, &sim->random_obstacles);
    fsb_take_count(section, "numObstacles", 0, 10000, &sim->random_obstacles);
    fsb_take_count(section, "numRandomLabels", 0, 10000, &sim->random_labels);
    fsb_take_count(section, "numLabels", 0, 10000, &sim->random_labels);
    for (size_t i = 0; i < FSB_COUNT(period_keys); i++)
        fsb_take_time(section, period_keys[i], 0, &sim->obstacle_period_ms);
    fsb_take_time(section, "mapPeriod", 0, &sim->floor_plan_period_ms);
    read_floor_plans(setup, fsb_take_list(section, "mapFiles"));

    fsb_take_number(section, "errSensor", 0, 10, &sim->range_noise);
    fsb_take_number(section, "errSigma", 0, 1, &sim->motor_noise);
    fsb_take_number(section, "odometryDrift", 0, 1, &sim->odometry_drift);
    fsb_take_number(section, "acceleration", 0.001, 1000, &sim->acceleration);
    fsb_take_time(section, "interval", 1, &sim->interval_ms);
    fsb_check_synonyms(section, "sendInterval", "motionInterval");
    for (size_t i = 0; i < FSB_COUNT(range_keys); i++) {
        fsb_check_synonyms(section, "scanInterval", range_keys[i]);
        fsb_check_synonyms(section, range_keys[i], range_keys[(i + 1) % FSB_COUNT(range_keys)]);
    }
    fsb_take_time(section, "motionInterval", 1, &sim->odometry_interval_ms);
    for (size_t i = 0; i < FSB_COUNT(range_keys); i++)
        fsb_take_time(section, range_keys[i], 1, &sim->range_interval_ms);
    fsb_take_time(section, "cameraInterval", 1, &sim->camera_interval_ms);
    fsb_take_time(section, "stalemateInterval", 1, &sim->stalemate_ms);
    // The host sets the pace of a simulation.
    fsb_take_time(section, "tickInterval", 0, &pace);
    fsb_take_time(section, "simulationInterval", 0, &pace);
    // Slow sensors must not look dead.
    const int64_t slowest = sim->range_interval_ms > sim->odometry_interval_ms
                                ? sim->range_interval_ms
                                : sim->odometry_interval_ms;
    setup->run.stale_ms = 3000 + slowest + sim->interval_ms;
}

// A part may jut out, but one that lies this far off was measured in another unit.
static void check_on_body(const fsb_section *section, const fsmbot_robot *robot, const char *part,
                          fsmbot_point location) {
    const double distance = fsb_distance(location, (fsmbot_point){0, 0});
    if (robot->radius > 0 && distance > 2 * robot->radius)
        FSB_ERROR(section->reporter, section->location, "out-of-range",
                  "%s is %g m from the centre of a robot whose 'radius' is %g m", part, distance,
                  robot->radius);
}

static void read_sensor(fsb_reporter *reporter, const fsb_doc_node *node, const fsmbot_robot *robot,
                        fsmbot_range_sensor *sensor) {
    fsb_section section = fsb_section_open(reporter, node, "a sensor");
    *sensor = (fsmbot_range_sensor){.half_angle = 15 * FSB_DEGREE};
    fsb_require(&section, (const char *const[]){"reach", NULL});
    fsb_take_number(&section, "x", -100, 100, &sensor->mount.x);
    fsb_take_number(&section, "y", -100, 100, &sensor->mount.y);
    fsb_take_degrees(&section, "yawDeg", -360, 360, &sensor->mount.yaw);
    fsb_take_degrees(&section, "halfAngleDeg", 0, 85, &sensor->half_angle);
    fsb_take_number(&section, "reach", 0.01, 1000, &sensor->reach);
    if (fsb_take_bool(&section, "onHead", &sensor->on_head) && sensor->on_head &&
        robot->head_limit == 0)
        fsb_refuse_idle_key(&section, "onHead",
                            "on a robot with no head; 'headLimitDeg' gives it one");
    check_on_body(&section, robot, "this sensor", fsb_position(sensor->mount));
    fsb_section_close(&section);
}

static void read_part(fsb_setup *setup, fsb_section *section, const char *key, uint32_t part) {
    bool is_present = false;
    if (fsb_take_bool(section, key, &is_present) && is_present)
        setup->sim.parts |= part;
}

// A part that the file switches off may keep its settings.
static void check_parts(const fsb_setup *setup, const fsb_section *section) {
    const fsmbot_robot *robot = &setup->robot;
    bool is_head_empty = !(setup->sim.parts & FSMBOT_SIM_CAMERA);
    for (size_t i = 0; i < robot->sensor_count; i++)
        is_head_empty = is_head_empty && !robot->sensors[i].on_head;
    if (robot->head_limit > 0 && is_head_empty)
        fsb_refuse_idle_key(section, "headLimitDeg",
                            "with no camera, and no sensor that is 'onHead'");
    if (!fsb_lookup(section->mapping, "headLimitDeg"))
        fsb_refuse_idle_key(section, "head",
                            "without 'headLimitDeg', which gives the robot a head");
    if (!fsb_lookup(section->mapping, "camera"))
        fsb_refuse_idle_key(section, "cameraHalfAngleDeg", "without 'camera: true'");
    if (setup->sim.parts & FSMBOT_SIM_BUMPERS)
        fsb_refuse_idle_key(section, "stopGap", "on a robot with bumpers");
    if (robot->contact_radius > 0 && robot->contact_radius < robot->radius)
        fsb_refuse_idle_key(section, "contactRadius", "where it is less than 'radius'");
    check_on_body(section, robot, "each wheel, by 'track',", (fsmbot_point){0, robot->track / 2});
    check_on_body(section, robot, "'head'", robot->head);
}

static void read_description(fsb_setup *setup, fsb_section *section) {
    blank_robot(setup, "Robot");
    fsmbot_robot *robot = &setup->robot;
    fsb_require(section, (const char *const[]){"radius", "track", "maxSpeed", NULL});
    fsb_take_number(section, "radius", 0.001, 100, &robot->radius);
    fsb_take_number(section, "track", 0.001, 100, &robot->track);
    fsb_take_number(section, "maxSpeed", 0.001, 100, &robot->max_speed);
    fsb_take_degrees(section, "maxTurnRateDeg", 1, 3600, &robot->max_turn_rate);
    fsb_take_number(section, "contactRadius", 0.001, 100, &robot->contact_radius);
    fsb_take_number(section, "stopGap", 0.001, 100, &robot->stop_gap);
    fsb_read_point(section->reporter, fsb_take(section, "head"), "head", &robot->head);
    fsb_take_degrees(section, "headLimitDeg", 0, 180, &robot->head_limit);
    fsb_take_degrees(section, "cameraHalfAngleDeg", 1, 180, &robot->camera_half_angle);
    bool may_push = false;
    fsb_take_bool(section, "mayPush", &may_push);
    robot->flags = may_push ? FSMBOT_ROBOT_MAY_PUSH : 0;
    read_part(setup, section, "steersItself", FSMBOT_SIM_STEERS_ITSELF);
    read_part(setup, section, "bumpers", FSMBOT_SIM_BUMPERS);
    read_part(setup, section, "camera", FSMBOT_SIM_CAMERA);
    const fsb_doc_node *sensors = fsb_take_list(section, "sensors");
    if (sensors && sensors->count > FSMBOT_MAX_RANGE_SENSORS)
        FSB_ERROR(section->reporter, sensors->location, "limit", "a robot has at most %d sensors",
                  FSMBOT_MAX_RANGE_SENSORS);
    else if (sensors)
        for (uint32_t i = 0; i < sensors->count; i++)
            read_sensor(section->reporter, fsb_item(sensors, i), robot,
                        &setup->sensors[robot->sensor_count++]);
    // After a fault, a part would only seem to be absent.
    if (section->reporter->status == FSMBOT_OK)
        check_parts(setup, section);
    fsb_refuse_keys(section,
                    (const char *const[]){"maxAngularSpeed", "maxRotPps", "maxRadarDistance",
                                          "sensorReceptiveAngle", "lidarFOV", "headFOV", "headX",
                                          "headY", "cameraFOV", "cameraViewAngle", "sendInterval",
                                          "scanInterval", NULL},
                    "that is a key of Wheelly's classes");
}

static const char *const robot_classes[] = {"SimRobot", "Robot", "RealRobot", "MqttRobot"};
enum { SIM_ROBOT, ANY_ROBOT, TCP_ROBOT, MQTT_ROBOT };

static size_t class_index(const char *class_name) {
    size_t index = 0;
    while (index < FSB_COUNT(robot_classes) && strcmp(robot_classes[index], class_name) != 0)
        index++;
    return index;
}

bool fsb_is_robot_class(const char *class_name) {
    return class_index(class_name) < FSB_COUNT(robot_classes);
}

void fsb_read_robot(fsb_setup *setup, const fsb_doc_node *root) {
    fsb_reporter *reporter = &setup->loader->reporter;
    const size_t kind = class_index(fsb_class_of(root));
    if (kind == FSB_COUNT(robot_classes)) {
        const fsb_doc_node *given = fsb_lookup(root, "class");
        fsb_suggestion suggestion = {.word = fsb_class_of(root)};
        for (size_t i = 0; i < FSB_COUNT(robot_classes); i++)
            fsb_suggestion_offer(&suggestion, robot_classes[i]);
        FSB_ERROR(reporter, given ? given->location : root->location, "unknown-class",
                  "a robot file has class SimRobot, Robot, RealRobot or MqttRobot, not '%.60s'%s",
                  suggestion.word, fsb_suggestion_hint(&suggestion));
        return;
    }
    fsb_section section = fsb_section_open_root(reporter, root, robot_classes[kind]);
    if (kind == ANY_ROBOT)
        read_description(setup, &section);
    else
        read_wheelly(setup, &section, robot_classes[kind]);
    fsb_take_number(&section, "expectedDrift", 1e-6, 1, &setup->robot.odometry_drift);
    if (kind == SIM_ROBOT || kind == ANY_ROBOT) {
        read_simulation(setup, &section);
        fsb_refuse_keys(&section, (const char *const[]){"robotHost", "brokerUrl", "robotId", NULL},
                        "a real robot has the class RealRobot or MqttRobot");
    } else {
        (kind == TCP_ROBOT ? fsb_read_tcp_link : fsb_read_mqtt_link)(setup, &section);
        setup->shown.wheelly = &setup->wheelly;
        setup->shown.stand_in = &setup->sim;
        setup->shown.sim = NULL;
    }
    fsb_section_close(&section);
}
