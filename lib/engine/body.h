// The robot's side of a run: what it senses, the map that it keeps, and what it is told to do.
#ifndef FSB_BODY_H
#define FSB_BODY_H

#include "engine/context.h"
#include "robot/description.h"

#include <fsmbot/run.h>

enum { FSB_POSE_HISTORY = 16 };

typedef struct fsb_timed_pose {
    int64_t time_ms;
    fsmbot_pose pose;
} fsb_timed_pose;

typedef struct fsb_odometer {
    fsb_timed_pose history[FSB_POSE_HISTORY]; // A ring.
    uint32_t newest, count;
    fsmbot_odometry last;
    fsmbot_pose frame; // Where corrections have put the robot's own frame, in the map's.
    int64_t
        unreported_ms; // For how long the wheels have been driven, with no change in their travel.
    bool is_adrift;    // Odometry has begun anew, and its next reading stands for the newest pose.
} fsb_odometer;

enum { FSB_VIEW_SECTORS = 60 };

// What every docking action of a run knows. Like the map, it goes when the robot loses its frame.
typedef struct fsb_dock {
    fsmbot_point at;
    bool is_known;
    bool has_view;
    uint16_t view[FSB_VIEW_SECTORS]; // Millimetres, all the way round from +x.
} fsb_dock;

// Notices wheels that are told to turn and do not, for a robot with no bumpers.
typedef struct fsb_stall_watch {
    fsmbot_pose since;
    int64_t since_ms;
    double expected;  // Signed travel that the commands since then should have made.
    uint32_t stalled; // A bumper's bit, while it counts as pressed.
} fsb_stall_watch;

typedef struct fsb_body {
    fsmbot_run_config config;
    fsmbot_robot robot;
    fsmbot_hal hal;
    fsmbot_radar_map *map;
    fsmbot_planner *planner; // NULL unless an action needs it.
    uint32_t needs;          // Of all the behaviour's actions.

    fsmbot_senses senses;
    fsmbot_echo *echoes;
    int64_t ranged_ms;          // The time of the newest reading.
    int64_t line_ms;            // The same for the line sensor, or -1.
    int64_t bearing_only_ms;    // The same for a sighting that had no distance, or -1.
    uint32_t reported_contacts; // The last that the robot gave.
    uint32_t cliffs; // The ends, as FSMBOT_FRONT_BLOCKED and its twin, at which one has stopped the
                     // robot.
    bool awaits_cliff_sensor; // It has not spoken, so this step's drive was withheld.
    int64_t step_ms;          // How long the latest step lasted.
    fsmbot_point trodden;     // Where the footprint was last marked.
    fsb_odometer odometer;
    bool has_new_frame; // The behaviour has yet to hear of it.
    fsb_stall_watch stall;
    fsb_dock dock;

    fsmbot_command wanted; // By the owners of the wheels and the head.
    double speed_limit;    // For this step alone.
    fsmbot_command sent;
    double sent_speed;     // What that command comes to along the body.
    double withheld_speed; // What the interlock took out of it.
    double previous_head_angle;
    int64_t head_moved_ms;
    bool wants_power_off;
} fsb_body;

// run.c. Puts a blank map and a planner of this grid in the place of the body's, whose map keeps
// its address. False, with nothing changed, if there is no memory.
bool fsb_change_grid(fsb_body *body, fsmbot_grid grid);

// Fails the context if a callback did. True if the callback had something to give.
bool fsb_hal_gave(fsmbot_context *context, fsmbot_status status, const char *callback);
// Fails the context unless `is_possible`, which it returns.
bool fsb_hal_check(fsmbot_context *context, bool is_possible, const char *callback);
// Brings a reading's time within the step's: a host's clock may run a little ahead. Fails the
// context, and returns false, if it is far ahead.
bool fsb_hal_time(fsmbot_context *context, int64_t *time_ms, const char *callback);

// robot_context.c. Each fails the context if the robot lacks a signal that is not optional.
bool fsb_read_signal(fsmbot_context *context, const char *name, bool is_optional, double *value);
// Whether the `status` and the `value` that `read_signal` gave are a reading.
bool fsb_signal_gave(fsmbot_context *context, const char *name, fsmbot_status status,
                     bool is_optional, double value);

// The most that a step takes from a queue of readings.
enum { FSB_MAX_QUEUED = 4096 };

// odometry.c
void fsb_read_odometry(fsmbot_context *context);
fsmbot_pose fsb_pose_at(const fsb_body *body, int64_t time_ms);
// Between the map's frame and the robot's own, which no correction moves.
fsmbot_pose fsb_from_robot_frame(const fsb_body *body, fsmbot_pose pose);
fsmbot_pose fsb_to_robot_frame(const fsb_body *body, fsmbot_pose pose);
// The line sensor and each range sensor must then report again before the robot moves.
void fsb_forget_echoes(fsb_body *body);
// As fsmbot_context_correct_pose(), for arguments that have been checked.
void fsb_correct_pose(fsb_body *body, fsmbot_pose axis, double error, double deviation);

static inline double fsb_to_robot_heading(const fsb_body *body, double heading) {
    return fsb_wrap(heading - body->odometer.frame.yaw);
}

// contacts.c
void fsb_read_contacts(fsmbot_context *context);
// Asks the robot. `end` is FSMBOT_FRONT_BLOCKED or FSMBOT_REAR_BLOCKED.
bool fsb_has_floor_beyond(fsmbot_context *context, uint32_t end);

// interlock.c. What is left of a command once nothing in it drives towards a bumper or a cliff.
fsmbot_command fsb_interlock(fsmbot_context *context, fsmbot_command command);

// sightings.c. False if some are still queued.
bool fsb_read_sightings(fsmbot_context *context);

// senses.c. False if the sensors are silent or failed.
bool fsb_sense(fsmbot_context *context);

// motors.c. With `may_move` false the robot is told to stop. False if it refused a stop.
bool fsb_command_motors(fsmbot_context *context, bool may_move);
fsmbot_status fsb_hal_stop(const fsmbot_hal *hal, void *host);

// Along the body, once it has come round to the heading.
static inline double fsb_commanded_speed(const fsmbot_command *command) {
    return command->drive == FSMBOT_DRIVE_WHEELS ? (command->left + command->right) / 2
                                                 : command->speed;
}

// What the behaviour has tried for, even if the interlock held the robot back.
static inline double fsb_attempted_speed(const fsb_body *body) {
    return body->sent_speed + body->withheld_speed;
}

static inline double fsb_head_angle_at(const fsb_body *body, int64_t time_ms) {
    return time_ms > body->head_moved_ms ? body->sent.head_angle : body->previous_head_angle;
}

#endif
