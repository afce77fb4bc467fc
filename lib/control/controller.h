// The local controller: the speeds that take a round robot along a path, past what it sees.
//
// It takes plain values and commands nothing itself. Actions call it through
// actions/common/driving.h.
#ifndef FSB_CONTROLLER_H
#define FSB_CONTROLLER_H

#include "control/steering.h"
#include "control/surroundings.h"

// No robot stops more exactly than this.
#define FSB_ARRIVED 0.04

// What to follow, and how. Any number may be left 0 for its default.
typedef struct fsb_route {
    const fsmbot_point *points; // In the map's frame. The robot drives to the first from anywhere.
    uint32_t count;
    double max_speed; // Default: the robot's.
    double tolerance; // The end counts as reached from this far. At least FSB_ARRIVED.
    bool has_yaw;     // There the robot turns to `yaw`...
    double yaw;
    double yaw_tolerance; // ...to within this. 3 degrees.
    double corner_cut;    // How far inside a corner it may pass, where there is room. 0.15 m.
    double comfort;       // It leaves the path to have this much room beside its body. 0.2 m.
    double swerve;        // It leaves the path by about this much at most. 0.7 m or so.
} fsb_route;

// What the controller knows of the robot in one step.
typedef struct fsb_situation {
    const fsmbot_robot *robot;
    fsmbot_pose pose;
    fsb_velocity velocity; // What it was last told.
    double seconds;        // How long a step lasts.
    uint32_t contacts;     // FSMBOT_FRONT_BLOCKED and its twin, for the ends that cannot advance.
    const fsb_surroundings *surroundings;
} fsb_situation;

typedef enum fsb_progress {
    FSB_ON_COURSE,
    FSB_AT_END,      // It stands at the end, and at the heading if there is one.
    FSB_WAY_BLOCKED, // It has stood for a second before something that it cannot get round.
    FSB_NO_PROGRESS  // It has not got 0.1 m along the path in 10 s and the time of a half turn.
} fsb_progress;

// Zeroed, it is at the start of a path. It holds no time and nothing that is relative to the robot,
// so its action needs no `move` or `resume` for it. It may be stepped on after it has given up.
typedef struct fsb_controller {
    uint32_t index; // The point being driven to.
    bool has_begun;
    fsmbot_point reached; // How far along the path the robot has come.
    bool is_at_end;       // It only has to stop and turn.
    bool sees_block;      // Within about 2 m there is no way on: the time to plan anew.
    bool has_bulge;       // It is going round something...
    fsmbot_point bulge;   // ...on the side of this place.
    double gained;        // Along the path...
    double stalled;       // ...in these seconds.
    double blocked;       // For so many seconds.
    double backing;       // The travel that is left of a retreat from a contact.
} fsb_controller;

// What the robot is to do in one step.
typedef struct fsb_motion {
    fsb_velocity velocity; // Within its limits of speed and acceleration.
    double turn;           // The angle that is left to its aim, for a robot that steers itself.
} fsb_motion;

// For a path that replaces another, or was planned a while ago: the robot goes on from the first
// leg that is about as near as any. The time without progress goes on counting.
void fsb_join_path(fsb_controller *controller, const fsb_route *route, fsmbot_point here);

// One step. There is a `motion` whatever is returned.
fsb_progress fsb_control(fsb_controller *controller, const fsb_situation *now,
                         const fsb_route *route, fsb_motion *motion);

// Obstacles farther than this from the robot's centre make no difference.
double fsb_controller_horizon(const fsmbot_robot *robot);

// Along the path, from where the robot is.
double fsb_length_left(const fsb_controller *controller, const fsb_route *route, fsmbot_point here);

// A phrase such as "the way is blocked", or "" for what is no failure.
const char *fsb_progress_text(fsb_progress progress);

void fsb_persist_controller(fsmbot_archive *archive, const char *name, fsb_controller *controller);

#endif
