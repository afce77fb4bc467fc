#include "actions/maze/line_robot.h"

#include <string.h>

// Following an edge round a corner takes a lower speed than knowing where the corner is.
#define EDGE_SPEED 0.15
#define GRAPH_SPEED 0.25

typedef struct fault {
    size_t port;
    const char *text; // NULL if there is none.
} fault;

bool fsb_is_word(fsmbot_value value, const char *word) {
    return value.type == FSMBOT_TEXT && strcmp(value.as.text, word) == 0;
}

// A value that is not known yet fails every comparison, and so gives no fault.
static double number_at(const fsmbot_value *values, size_t port) {
    return values[port].type == FSMBOT_NUMBER ? values[port].as.number : (double)NAN;
}

static fault fault_in(const fsmbot_value *values, size_t count) {
    const double line = number_at(values, FSB_LINE_LEVEL_PORT);
    const double floor = number_at(values, FSB_FLOOR_LEVEL_PORT);
    const double goal = number_at(values, FSB_GOAL_LEVEL_PORT);
    if (fabs(floor - line) < 0.01)
        return (fault){FSB_LINE_LEVEL_PORT, "'lineLevel' and 'floorLevel' must differ"};
    if (goal < 1 && (goal <= line || goal <= floor))
        return (fault){FSB_GOAL_LEVEL_PORT,
                       "'goalLevel' must be above 'lineLevel' and 'floorLevel', or 1 for no goal"};
    if (count == FSB_LINE_PORT_COUNT)
        return (fault){0, NULL};
    const fsmbot_value strategy = values[FSB_STRATEGY_PORT];
    if (strategy.type == FSMBOT_TEXT && !fsb_is_word(strategy, "graph") &&
        !fsb_is_word(strategy, "sampling"))
        return (fault){FSB_STRATEGY_PORT, "'strategy' must be graph or sampling"};
    const double offset = number_at(values, FSB_SENSOR_OFFSET_PORT);
    const double width = number_at(values, FSB_LINE_WIDTH_PORT);
    if (offset < 2.5 * width || offset > number_at(values, FSB_CELL_SIZE_PORT) / 2)
        return (fault){FSB_SENSOR_OFFSET_PORT,
                       "'sensorOffset' must be from 2.5 times 'lineWidth' to half of 'cellSize', "
                       "or the sensor cannot tell the lines of a junction apart"};
    return (fault){0, NULL};
}

static void check_ports(fsmbot_draft *draft, size_t count) {
    FSB_ASSERT(count == FSB_LINE_PORT_COUNT || count == FSB_MAZE_PORT_COUNT);
    fsmbot_value values[FSB_MAZE_PORT_COUNT];
    for (size_t port = 0; port < count; port++)
        values[port] = fsmbot_draft_get(draft, port);
    fsb_check_speed(draft, FSB_SPEED_PORT);
    const fault found = fault_in(values, count);
    if (found.text)
        fsmbot_draft_report(draft, FSMBOT_SEVERITY_ERROR, found.port, "bad-value", found.text);
}

void fsb_check_line_ports(fsmbot_draft *draft) {
    check_ports(draft, FSB_LINE_PORT_COUNT);
}

void fsb_check_maze_ports(fsmbot_draft *draft) {
    check_ports(draft, FSB_MAZE_PORT_COUNT);
}

static fsb_line_settings read_ports(fsmbot_context *context, size_t count, double usual_speed) {
    fsmbot_value values[FSB_MAZE_PORT_COUNT];
    for (size_t port = 0; port < count; port++)
        values[port] = fsmbot_context_get(context, port);
    const fault found = fault_in(values, count);
    if (found.text)
        fsmbot_context_fail(context, found.text);
    const fsmbot_value speed = values[FSB_SPEED_PORT];
    return (fsb_line_settings){
        .speed = fsb_min(speed.type == FSMBOT_NUMBER ? speed.as.number : usual_speed,
                         fsmbot_context_senses(context)->robot->max_speed),
        .deceleration = fsmbot_context_number(context, FSB_DECELERATION_PORT),
        .kp = fsmbot_context_number(context, FSB_KP_PORT),
        .ki = fsmbot_context_number(context, FSB_KI_PORT),
        .kd = fsmbot_context_number(context, FSB_KD_PORT),
        .line_level = fsmbot_context_number(context, FSB_LINE_LEVEL_PORT),
        .floor_level = fsmbot_context_number(context, FSB_FLOOR_LEVEL_PORT),
        .goal_level = fsmbot_context_number(context, FSB_GOAL_LEVEL_PORT),
        .sensor_offset = fsmbot_context_number(context, FSB_SENSOR_OFFSET_PORT),
        .line_width = fsmbot_context_number(context, FSB_LINE_WIDTH_PORT)};
}

fsb_line_settings fsb_read_line_ports(fsmbot_context *context) {
    return read_ports(context, FSB_LINE_PORT_COUNT, EDGE_SPEED);
}

fsb_line_settings fsb_read_maze_ports(fsmbot_context *context) {
    const bool samples = fsb_is_word(fsmbot_context_get(context, FSB_STRATEGY_PORT), "sampling");
    fsb_line_settings settings =
        read_ports(context, FSB_MAZE_PORT_COUNT, samples ? EDGE_SPEED : GRAPH_SPEED);
    settings.samples_directions = samples;
    settings.cell_size = fsmbot_context_number(context, FSB_CELL_SIZE_PORT);
    settings.spot_radius = fsmbot_context_number(context, FSB_SPOT_RADIUS_PORT);
    settings.reading_interval_ms =
        (int64_t)fsmbot_context_number(context, FSB_READING_INTERVAL_PORT);
    settings.readings_per_sample =
        (uint32_t)fsmbot_context_number(context, FSB_READINGS_PER_SAMPLE_PORT);
    return settings;
}

enum { SMOOTHING_MS = 30 };

void fsb_line_robot_begin(fsb_line_robot *robot, fsmbot_context *context,
                          fsb_line_settings settings) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    *robot = (fsb_line_robot){.settings = settings,
                              .pilot = {.size = sizeof(fsmbot_pilot),
                                        .track = senses->robot->track,
                                        .speed = settings.speed,
                                        .deceleration = settings.deceleration},
                              .steering = {.size = sizeof(fsmbot_pid),
                                           .kp = settings.kp,
                                           .ki = settings.ki,
                                           .kd = settings.kd,
                                           .min_output = -FSB_SPIN,
                                           .max_output = FSB_SPIN},
                              .signal = FSMBOT_RUNNING,
                              .now_ms = fsmbot_context_now(context),
                              .odometry = senses->pose,
                              .smoothed_share = 0.5};
}

static double floor_share_of(const fsb_line_settings *settings, double reflectance) {
    return (reflectance - settings->line_level) / (settings->floor_level - settings->line_level);
}

static void sense(fsb_line_robot *robot, const fsmbot_context *context) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    robot->step_ms = fsmbot_context_now(context) - robot->now_ms;
    robot->now_ms += robot->step_ms;
    robot->turn = fsb_wrap(senses->pose.yaw - robot->odometry.yaw);
    robot->advance = fsb_dot(fsb_sub(fsb_position(senses->pose), fsb_position(robot->odometry)),
                             fsb_direction(robot->odometry.yaw + robot->turn / 2));
    robot->odometry = senses->pose;
    const double sweep = robot->turn * robot->pilot.track / 2;
    fsmbot_pilot_update(&robot->pilot, robot->advance - sweep, robot->advance + sweep);
    robot->floor_share = floor_share_of(&robot->settings, senses->line);
    robot->smoothed_share += (robot->floor_share - robot->smoothed_share) * (double)robot->step_ms /
                             (double)(robot->step_ms + SMOOTHING_MS);
}

int32_t fsb_line_robot_step(fsb_line_robot *robot, fsmbot_context *context,
                            int32_t (*decide)(fsmbot_context *context, void *state)) {
    if (robot->signal != FSMBOT_RUNNING)
        return robot->signal;
    sense(robot, context);
    robot->signal = decide(context, robot);
    if (robot->signal == FSMBOT_RUNNING)
        fsmbot_context_drive_wheels(context, robot->pilot.left_speed, robot->pilot.right_speed);
    return robot->signal;
}

void fsb_line_robot_resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)context;
    ((fsb_line_robot *)state)->now_ms += away_ms;
}

bool fsb_line_robot_sees_goal(const fsb_line_robot *robot) {
    const fsb_line_settings *settings = &robot->settings;
    const double contrast = settings->floor_level - settings->line_level;
    return settings->goal_level < 1 &&
           settings->line_level + robot->smoothed_share * contrast > settings->goal_level;
}

void fsb_line_robot_steer(fsb_line_robot *robot, double offset, double speed) {
    robot->pilot.speed = fsb_min(speed, robot->settings.speed);
    fsmbot_pilot_steer(&robot->pilot, fsmbot_pid_update(&robot->steering, offset, robot->step_ms));
    robot->pilot.speed = robot->settings.speed;
}

// A floor share this near to 0 or 1 does not say how far away the edge is.
#define BLIND_MARGIN 0.2

// The goal marker begins as the end of a line does. A robot that spun at once would never see
// enough of it, so at first it turns gently.
#define GENTLE_TURN 50

bool fsb_is_at_line(const fsb_edge_follower *follower, const fsb_line_robot *robot) {
    return !follower->has_seen_goal && robot->smoothed_share < 1 - BLIND_MARGIN;
}

static void watch_edge(fsb_edge_follower *follower, const fsb_line_robot *robot) {
    const bool is_on_floor = robot->floor_share > 0.5;
    const bool has_crossed = is_on_floor != follower->was_on_floor;
    follower->was_on_floor = is_on_floor;
    follower->blind_travel += fabs(robot->advance);
    follower->blind_turn -= follower->side * robot->turn;
    if (has_crossed || fabs(robot->smoothed_share - 0.5) < 0.5 - BLIND_MARGIN) {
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
        robot->steering.min_output = side > 0 ? -GENTLE_TURN : -FSB_SPIN;
        robot->steering.max_output = side > 0 ? FSB_SPIN : GENTLE_TURN;
        fsb_line_robot_steer(robot, side * (2 * robot->floor_share - 1), robot->settings.speed);
    }
}

fsb_line_progress fsb_follow_edge(fsb_edge_follower *follower, fsb_line_robot *robot) {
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

static void persist_settings(fsmbot_archive *archive, const char *name,
                             fsb_line_settings *settings) {
    fsmbot_archive_begin(archive, name);
    fsb_archive_measure(archive, "speed", &settings->speed);
    fsb_archive_measure(archive, "deceleration", &settings->deceleration);
    fsb_archive_measure(archive, "kp", &settings->kp);
    fsb_archive_measure(archive, "ki", &settings->ki);
    fsb_archive_measure(archive, "kd", &settings->kd);
    fsb_archive_measure(archive, "lineLevel", &settings->line_level);
    fsb_archive_measure(archive, "floorLevel", &settings->floor_level);
    fsb_archive_measure(archive, "goalLevel", &settings->goal_level);
    fsb_archive_measure(archive, "sensorOffset", &settings->sensor_offset);
    fsb_archive_measure(archive, "lineWidth", &settings->line_width);
    fsmbot_archive_flag(archive, "samplesDirections", &settings->samples_directions);
    fsb_archive_measure(archive, "cellSize", &settings->cell_size);
    fsb_archive_measure(archive, "spotRadius", &settings->spot_radius);
    FSB_ARCHIVE_INTEGER(archive, "readingIntervalMs", settings->reading_interval_ms, 0, INT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "readingsPerSample", settings->readings_per_sample, 0, INT32_MAX);
    fsmbot_archive_end(archive);
}

static void persist_pilot(fsmbot_archive *archive, const char *name, fsmbot_pilot *pilot) {
    fsmbot_archive_begin(archive, name);
    pilot->size = sizeof *pilot;
    fsb_archive_measure(archive, "track", &pilot->track);
    fsb_archive_measure(archive, "speed", &pilot->speed);
    fsb_archive_measure(archive, "deceleration", &pilot->deceleration);
    fsmbot_archive_pose(archive, "pose", &pilot->pose);
    fsb_archive_measure(archive, "leftSpeed", &pilot->left_speed);
    fsb_archive_measure(archive, "rightSpeed", &pilot->right_speed);
    fsmbot_archive_flag(archive, "isMoving", &pilot->is_moving);
    fsb_archive_measure(archive, "leftGoal", &pilot->left_goal);
    fsb_archive_measure(archive, "rightGoal", &pilot->right_goal);
    fsb_archive_measure(archive, "leftDone", &pilot->left_done);
    fsb_archive_measure(archive, "rightDone", &pilot->right_done);
    fsmbot_archive_end(archive);
}

static void persist_pid(fsmbot_archive *archive, const char *name, fsmbot_pid *pid) {
    fsmbot_archive_begin(archive, name);
    pid->size = sizeof *pid;
    fsmbot_archive_number(archive, "setpoint", &pid->setpoint);
    fsmbot_archive_number(archive, "kp", &pid->kp);
    fsmbot_archive_number(archive, "ki", &pid->ki);
    fsmbot_archive_number(archive, "kd", &pid->kd);
    fsmbot_archive_number(archive, "deadband", &pid->deadband);
    fsmbot_archive_number(archive, "minOutput", &pid->min_output);
    fsmbot_archive_number(archive, "maxOutput", &pid->max_output);
    fsmbot_archive_number(archive, "maxIntegral", &pid->max_integral);
    fsmbot_archive_number(archive, "integral", &pid->integral);
    fsmbot_archive_number(archive, "error", &pid->error);
    fsmbot_archive_number(archive, "output", &pid->output);
    fsmbot_archive_flag(archive, "hasError", &pid->has_error);
    fsmbot_archive_end(archive);
}

void fsb_line_robot_move(void *state, fsmbot_pose motion) {
    fsb_line_robot *robot = state;
    robot->odometry = fsb_compose(motion, robot->odometry);
}

void fsb_persist_line_robot(fsmbot_archive *archive, const char *name, fsb_line_robot *robot) {
    fsmbot_archive_begin(archive, name);
    persist_settings(archive, "settings", &robot->settings);
    persist_pilot(archive, "pilot", &robot->pilot);
    persist_pid(archive, "steering", &robot->steering);
    FSB_ARCHIVE_INTEGER(archive, "signal", robot->signal, FSMBOT_RUNNING, INT8_MAX);
    fsmbot_archive_time(archive, "nowMs", &robot->now_ms);
    fsmbot_archive_time(archive, "stepMs", &robot->step_ms);
    fsmbot_archive_pose(archive, "odometry", &robot->odometry);
    fsb_archive_measure(archive, "advance", &robot->advance);
    fsb_archive_measure(archive, "turn", &robot->turn);
    fsb_archive_measure(archive, "bareness", &robot->floor_share);
    fsb_archive_measure(archive, "calmBareness", &robot->smoothed_share);
    fsmbot_archive_end(archive);
}

void fsb_persist_edge_follower(fsmbot_archive *archive, const char *name,
                               fsb_edge_follower *follower) {
    fsmbot_archive_begin(archive, name);
    fsb_archive_measure(archive, "side", &follower->side);
    fsb_archive_measure(archive, "searchAngle", &follower->search_angle);
    fsmbot_archive_flag(archive, "wasOnFloor", &follower->was_on_floor);
    fsb_archive_measure(archive, "blindTravel", &follower->blind_travel);
    fsb_archive_measure(archive, "blindTurn", &follower->blind_turn);
    fsmbot_archive_flag(archive, "isLookingBack", &follower->is_looking_back);
    fsmbot_archive_flag(archive, "hasSeenGoal", &follower->has_seen_goal);
    fsmbot_archive_end(archive);
}
