// A line-following robot as the line and maze actions see it: their shared parameters, one sensor,
// a pilot, and a PID controller that keeps the sensor on an edge of the line.
//
// An action reads its parameters once, on entry. Every pose is in the pilot's frame, whose origin
// is where the action began.
#ifndef FSB_LINE_ROBOT_H
#define FSB_LINE_ROBOT_H

#include "actions/common/driving.h"

#include <fsmbot/pid.h>
#include <fsmbot/pilot.h>

// These ports come first in each of the actions, and in the maze actions the next ones follow.
enum {
    FSB_SPEED_PORT,
    FSB_DECELERATION_PORT,
    FSB_KP_PORT,
    FSB_KI_PORT,
    FSB_KD_PORT,
    FSB_LINE_LEVEL_PORT,
    FSB_FLOOR_LEVEL_PORT,
    FSB_GOAL_LEVEL_PORT,
    FSB_SENSOR_OFFSET_PORT,
    FSB_LINE_WIDTH_PORT,
    FSB_LINE_PORT_COUNT
};

enum {
    FSB_STRATEGY_PORT = FSB_LINE_PORT_COUNT,
    FSB_CELL_SIZE_PORT,
    FSB_SPOT_RADIUS_PORT,
    FSB_READING_INTERVAL_PORT,
    FSB_READINGS_PER_SAMPLE_PORT,
    FSB_MAZE_PORT_COUNT
};

// clang-format off
#define FSB_LINE_PORTS \
    FSB_QUANTITY("speed", 0, NULL, 0.001, 100, "m/s", \
                 "The faster wheel runs at up to this speed. The default is 0.15, or 0.25 in a " \
                 "maze with the strategy `graph`."), \
    FSB_QUANTITY("deceleration", 0, "1.5", 0.001, 100, "m/s²", \
                 "The robot slows down at this rate before a planned stop."), \
    FSB_QUANTITY("kp", 0, "200", 0, 1e6, "factor", \
                 "It is the proportional gain of the steering."), \
    FSB_QUANTITY("ki", 0, "0", 0, 1e6, "factor", "It is the integral gain of the steering."), \
    FSB_QUANTITY("kd", 0, "0", 0, 1e6, "factor", "It is the derivative gain of the steering."), \
    FSB_QUANTITY("lineLevel", 0, "0.1", 0, 1, "share", \
                 "The sensor reads this on the line, which may be darker or brighter than the " \
                 "floor."), \
    FSB_QUANTITY("floorLevel", 0, "0.75", 0, 1, "share", \
                 "The sensor reads this on the bare floor."), \
    FSB_QUANTITY("goalLevel", 0, "0.88", 0, 1, "share", \
                 "A smoothed reading above this is the goal marker. It must be above the other " \
                 "two levels. With 1 there is no marker."), \
    FSB_QUANTITY("sensorOffset", 0, "0.07", 0.001, 10, "m", \
                 "The sensor is this far ahead of the axle. In a maze it must be from 2.5 " \
                 "times `lineWidth` to half of `cellSize`."), \
    FSB_QUANTITY("lineWidth", 0, "0.019", 0.001, 1, "m", "The line is this wide.")

#define FSB_MAZE_PORTS \
    FSB_LINE_PORTS, \
    FSB_INPUT("strategy", FSMBOT_TEXT, 0, "graph", \
              "It is `graph` or `sampling`. Either can drive a route that the other has " \
              "learned."), \
    FSB_QUANTITY("cellSize", 0, "0.18", 0.01, 100, "m", \
                 "The centres of two neighbouring cells are this far apart."), \
    FSB_QUANTITY("spotRadius", 0, "0.008", 0.0001, 1, "m", \
                 "The sensor sees a patch of floor of this radius. Only `graph` uses it."), \
    FSB_QUANTITY("readingInterval", FSMBOT_PORT_TRUNCATED, "10", 0, 1e6, "ms", \
                 "The sensor's position is read this often. Only `sampling` uses it."), \
    FSB_QUANTITY("readingsPerSample", FSMBOT_PORT_TRUNCATED, "10", 1, 1e6, "count", \
                 "A sample is the mean of this many readings. Only `sampling` uses it.")
// clang-format on

// An action's parameters, as it read them on entry.
typedef struct fsb_line_settings {
    double speed, deceleration;
    double kp, ki, kd;
    double line_level, floor_level, goal_level;
    double sensor_offset, line_width;

    // Only in a maze.
    bool samples_directions;
    double cell_size, spot_radius;
    int64_t reading_interval_ms;
    uint32_t readings_per_sample;
} fsb_line_settings;

// Each reports parameters that contradict one another.
void fsb_check_line_ports(fsmbot_draft *draft);
void fsb_check_maze_ports(fsmbot_draft *draft);

// Each fails the run for the same faults, since a program may have changed a parameter.
fsb_line_settings fsb_read_line_ports(fsmbot_context *context);
fsb_line_settings fsb_read_maze_ports(fsmbot_context *context);

// Whether `value` is that word.
bool fsb_is_word(fsmbot_value value, const char *word);

// Wheels slip and never gain, so the ground covered is a little less than odometry says.
#define FSB_ODOMETRY_SCALE 0.993

// The pilot's turn rate for a spin on the spot.
#define FSB_SPIN 200

typedef enum fsb_line_progress {
    FSB_UNDER_WAY,
    FSB_THERE,
    FSB_LINE_LOST,
    FSB_NO_GOAL
} fsb_line_progress;

typedef struct fsb_line_robot {
    fsb_line_settings settings;
    fsmbot_pilot pilot; // Its pose is (0, 0, 0) where the action began.
    fsmbot_pid steering;
    int32_t signal; // Once given, it is given again in every step.

    int64_t now_ms, step_ms;
    fsmbot_pose odometry;
    double advance, turn;  // In the latest step.
    double floor_share;    // 0 on the line, 1 on the bare floor.
    double smoothed_share; // The same, with less noise and some delay.
} fsb_line_robot;

void fsb_line_robot_begin(fsb_line_robot *robot, fsmbot_context *context,
                          fsb_line_settings settings);

// One step of an action whose state begins with its line robot: senses, lets `decide` give the
// pilot its orders or return a signal, and drives.
int32_t fsb_line_robot_step(fsb_line_robot *robot, fsmbot_context *context,
                            int32_t (*decide)(fsmbot_context *context, void *state));

// The `resume` of an action whose state begins with a line robot.
void fsb_line_robot_resume(fsmbot_context *context, void *state, int64_t away_ms);
// And its `move`.
void fsb_line_robot_move(void *state, fsmbot_pose motion);

bool fsb_line_robot_sees_goal(const fsb_line_robot *robot);

// Steers to close `offset`, which is 1 when the sensor is well to the left of where it should be.
void fsb_line_robot_steer(fsb_line_robot *robot, double offset, double speed);

static inline fsmbot_point fsb_line_robot_sensor_at(const fsb_line_robot *robot, fsmbot_pose pose) {
    return fsb_along(fsb_position(pose), fsb_direction(pose.yaw), robot->settings.sensor_offset);
}

// Keeps the sensor on one edge of a line, wherever that leads. On the left edge it takes the
// leftmost branch of each junction.
typedef struct fsb_edge_follower {
    double side;         // 1 for the left edge, -1 for the right.
    double search_angle; // How far it looks each way for a lost line.

    bool was_on_floor;
    double blind_travel, blind_turn; // Since the sensor last met the edge.
    bool is_looking_back;
    bool has_seen_goal;
} fsb_edge_follower;

// A follower for a maze: its search takes it round the end of a line, and back the way it came.
static inline fsb_edge_follower fsb_left_hand_follower(void) {
    return (fsb_edge_follower){.side = 1, .search_angle = 2 * FSB_PI};
}

// FSB_THERE once the robot has seen the goal marker and rolled on to it.
fsb_line_progress fsb_follow_edge(fsb_edge_follower *follower, fsb_line_robot *robot);

// Whether the sensor's place says where the line is.
bool fsb_is_at_line(const fsb_edge_follower *follower, const fsb_line_robot *robot);

void fsb_persist_line_robot(fsmbot_archive *archive, const char *name, fsb_line_robot *robot);
void fsb_persist_edge_follower(fsmbot_archive *archive, const char *name,
                               fsb_edge_follower *follower);

#endif
