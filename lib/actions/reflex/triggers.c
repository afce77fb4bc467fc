// The conditions that set off reflexes.
//
// Bumped and ObjectNear look only at the present. Stuck, SignalChanged and ValueChanged depend on
// the past, so they are watchers: they measure once as each step begins, and each holds for just
// the step in which it fires.
#include "actions/common/nodes.h"

#include "builder/draft.h"
#include "engine/robot_context.h"
#include "robot/sight.h"

static int32_t step_bumped(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_status_for(context->robot->senses.contacts &
                          (FSMBOT_FRONT_BUMPER | FSMBOT_REAR_BUMPER));
}

enum { GAP, HALF_ANGLE, MIN_SPEED, BEARING };

static const fsmbot_port near_ports[] = {
    FSB_QUANTITY("distance", 0, "0.25", 0, 1e6, "m",
                 "An echo counts if it is within this distance of the robot's rim."),
    FSB_QUANTITY("halfAngleDeg", 0, "60", 0, 180, "deg",
                 "An echo counts if it is within this angle of straight ahead."),
    FSB_QUANTITY(
        "minSpeed", 0, "0.02", -1e6, 1e6, "m/s",
        "The condition holds only while the robot is commanded forwards at this speed or more."),
    FSB_OUTPUT("bearingDeg", FSMBOT_NUMBER, "deg",
               "It receives the bearing of the nearest such echo, positive to the left."),
};

static int32_t step_near(fsmbot_context *context, void *state) {
    (void)state;
    const fsb_robot *robot = context->robot;
    if (fsb_attempted_speed(robot) < fsmbot_context_number(context, MIN_SPEED))
        return FSMBOT_FAILURE;
    const fsmbot_point centre = fsb_position(robot->senses.pose);
    const double widest = fsmbot_context_number(context, HALF_ANGLE) * FSB_DEGREE;
    double nearest = robot->description.radius + fsmbot_context_number(context, GAP);
    bool is_near = false;
    fsb_obstacle obstacle;
    for (fsb_obstacle_cursor cursor = {.within = nearest};
         fsb_next_obstacle(robot, &cursor, &obstacle);) {
        if (obstacle.distance > nearest)
            continue;
        const double bearing = fsb_wrap(fsb_bearing(centre, obstacle.at) - robot->senses.pose.yaw);
        if (fabs(bearing) <= widest) {
            is_near = true;
            nearest = obstacle.distance;
            fsmbot_context_set_number(context, BEARING, bearing / FSB_DEGREE);
        }
    }
    return fsb_status_for(is_near);
}

static void prepare_near(fsmbot_draft *draft) {
    fsb_check_speed(draft, MIN_SPEED);
}

enum { TRAVEL, RADIUS };

static const fsmbot_port stuck_ports[] = {
    FSB_QUANTITY("travel", 0, "1", 0.01, 1e6, "m",
                 "The wheels must have been commanded to drive this far."),
    FSB_QUANTITY("radius", 0, "0.3", 0.01, 1e6, "m",
                 "The robot must have stayed within this distance of one spot meanwhile. It may "
                 "not be greater than `travel`."),
};

typedef struct stuck_watch {
    fsmbot_point centre;
    double travel; // What the wheels have been asked for since the robot was there.
    bool has_centre, is_stuck;
} stuck_watch;

static int32_t step_stuck(fsmbot_context *context, void *state) {
    stuck_watch *watch = state;
    if (!context->is_watching)
        return fsb_status_for(watch->is_stuck);
    const fsb_robot *robot = context->robot;
    const fsmbot_point here = fsb_position(robot->senses.pose);
    watch->travel += fabs(fsb_attempted_speed(robot)) * (double)robot->step_ms / 1000;
    if (!watch->has_centre || watch->is_stuck ||
        fsb_distance(here, watch->centre) > fsmbot_context_number(context, RADIUS))
        *watch = (stuck_watch){.centre = here, .has_centre = true};
    watch->is_stuck = watch->travel >= fsmbot_context_number(context, TRAVEL);
    return fsb_status_for(watch->is_stuck);
}

static void move_stuck(void *state, fsmbot_pose motion) {
    stuck_watch *watch = state;
    watch->centre = fsb_compose_point(motion, watch->centre);
}

static void persist_stuck(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    stuck_watch *watch = state;
    (void)context;
    fsmbot_archive_point(archive, "centre", &watch->centre);
    fsb_archive_measure(archive, "travel", &watch->travel);
    fsmbot_archive_flag(archive, "hasCentre", &watch->has_centre);
    fsmbot_archive_flag(archive, "isStuck", &watch->is_stuck);
}

enum { SUBJECT, RISE, FALL, WITHIN, CHANGE, IS_OPTIONAL };

// clang-format off
#define CHANGE_PORTS \
    FSB_QUANTITY("rise", 0, NULL, 1e-9, 1e9, "level", \
                 "The condition holds when the level is this far above its usual level."), \
    FSB_QUANTITY("fall", 0, NULL, 1e-9, 1e9, "level", \
                 "The condition holds when the level is this far below its usual level."), \
    FSB_DURATION("within_ms", 0, "0", 0, \
                 "The usual level follows the level with this time constant, so that only " \
                 "sudden changes count. With 0 it does not follow."), \
    FSB_OUTPUT("change", FSMBOT_NUMBER, "level", \
               "It receives the size of the change, which is negative for a fall.")
// clang-format on

static const fsmbot_port signal_ports[] = {
    FSB_INPUT("signal", FSMBOT_TEXT, FSMBOT_PORT_REQUIRED, NULL,
              "It names one of the robot's signals."),
    CHANGE_PORTS,
    FSB_INPUT("optional", FSMBOT_BOOL, 0, "false",
              "If it is true, the condition does not hold on a robot that lacks the signal. "
              "Otherwise the run fails on such a robot."),
};
static const fsmbot_port value_ports[] = {
    FSB_QUANTITY("value", FSMBOT_PORT_REQUIRED, NULL, 0, 0, "level",
                 "It is the number to watch, usually an entry."),
    CHANGE_PORTS,
};

typedef struct change_watch {
    double usual;
    int64_t read_ms;
    bool has_usual, has_changed;
} change_watch;

static bool read_subject(fsmbot_context *context, double *level) {
    const fsmbot_value subject = fsmbot_context_get(context, SUBJECT);
    if (subject.type == FSMBOT_TEXT)
        return fsb_read_signal(context, subject.as.text, fsb_need_flag(context, IS_OPTIONAL),
                               level);
    *level = subject.type == FSMBOT_NUMBER ? subject.as.number : 0;
    return subject.type == FSMBOT_NUMBER && isfinite(*level);
}

static void watch_level(fsmbot_context *context, change_watch *watch, double level) {
    const double change = level - watch->usual, within = fsmbot_context_number(context, WITHIN);
    const fsmbot_value wanted = fsmbot_context_get(context, change > 0 ? RISE : FALL);
    watch->has_changed =
        watch->has_usual && wanted.type == FSMBOT_NUMBER && fabs(change) >= wanted.as.number;
    if (watch->has_changed)
        fsmbot_context_set_number(context, CHANGE, change);
    // A change that is not watched for is taken as usual at once.
    if (watch->has_changed || !watch->has_usual || wanted.type != FSMBOT_NUMBER)
        watch->usual = level;
    else if (within > 0)
        watch->usual =
            level - change * fsb_exp((double)(watch->read_ms - context->now_ms) / within);
    watch->has_usual = true;
    watch->read_ms = context->now_ms;
}

static int32_t step_changed(fsmbot_context *context, void *state) {
    change_watch *watch = state;
    double level;
    if (context->is_watching) {
        watch->has_changed = false;
        if (read_subject(context, &level))
            watch_level(context, watch, level);
    }
    return fsb_status_for(watch->has_changed);
}

static void persist_changed(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    change_watch *watch = state;
    (void)context;
    fsmbot_archive_number(archive, "usual", &watch->usual);
    fsmbot_archive_time(archive, "readMs", &watch->read_ms);
    fsmbot_archive_flag(archive, "hasUsual", &watch->has_usual);
    fsmbot_archive_flag(archive, "hasChanged", &watch->has_changed);
}

static void check_changed(fsmbot_builder *builder) {
    if (!fsb_is_given(builder, RISE) && !fsb_is_given(builder, FALL))
        FSB_ERROR(&builder->reporter, builder->location, "missing-key", "%s needs 'rise' or 'fall'",
                  fsb_open_node(builder)->action->name);
}

// A robot that drives freely would be found stuck.
static void prepare_stuck(fsmbot_draft *draft) {
    fsb_check_order(draft, RADIUS, TRAVEL);
}

const fsb_node_type fsb_bumped_node = {
    .action = {FSB_CONDITION("Bumped", step_bumped,
                             "It holds while a bumper is pressed. On a robot that has no bumpers, "
                             "it holds while the wheels are stalled.\n" FSB_STATUSES_OF_CONDITION),
               .needs = FSMBOT_NEEDS_ROBOT},
    .is_test = true};

const fsb_node_type fsb_object_near_node = {
    .action = {FSB_CONDITION("ObjectNear", step_near,
                             "It holds while the robot drives towards something near. It sees only "
                             "what the range sensors cover, so a robot with one sonar can still "
                             "hit things at its sides.\n" FSB_STATUSES_OF_CONDITION),
               FSB_PORTS(near_ports), .needs = FSMBOT_NEEDS_RANGE, .prepare = prepare_near},
    .is_test = true};

const fsb_node_type fsb_stuck_node = {
    .action = {FSB_CONDITION("Stuck", step_stuck,
                             "It holds for one step, when the robot has tried to drive some way "
                             "and has stayed near one spot. It goes by odometry, so it does not "
                             "notice wheels that spin in place.\n" FSB_STATUSES_OF_CONDITION),
               FSB_PORTS(stuck_ports), FSB_KEPT(stuck_watch), .needs = FSMBOT_NEEDS_ROBOT,
               .prepare = prepare_stuck, .move = move_stuck, .persist = persist_stuck},
    .is_watcher = fsb_always_watches,
    .is_test = true};

const fsb_node_type fsb_signal_changed_node = {
    .action = {FSB_CONDITION(
                   "SignalChanged", step_changed,
                   "It holds for one step, when one of the robot's signals leaves its usual level. "
                   "The usual level is the first that it reads, and after that the level at the "
                   "last change. Give `rise`, `fall` or both. If you give only one, the usual "
                   "level follows a change the other way at once.\n" FSB_STATUSES_OF_CONDITION),
               FSB_PORTS(signal_ports), FSB_KEPT(change_watch), .needs = FSMBOT_NEEDS_SIGNALS,
               .persist = persist_changed},
    .check = check_changed,
    .is_watcher = fsb_always_watches,
    .is_test = true};

const fsb_node_type fsb_value_changed_node = {
    .action = {FSB_CONDITION("ValueChanged", step_changed,
                             "It holds for one step, when a number leaves its usual level. It "
                             "works as [SignalChanged](#signalchanged) does, and needs `rise`, "
                             "`fall` or both.\n" FSB_STATUSES_OF_CONDITION),
               FSB_PORTS(value_ports), FSB_KEPT(change_watch), .persist = persist_changed},
    .check = check_changed,
    .is_watcher = fsb_always_watches,
    .is_test = true};
