// One physics step of a round robot on two wheels.
//
// Each wheel's speed approaches its command at the set acceleration, and within the robot's limit
// for turning. The robot then rolls along an arc, in pieces no longer than its radius, and stops
// short of any obstacle, so it never moves into one. Odometry counts what the wheels turned, which
// slip and drift make differ from the truth.
#include "sim/state.h"

// A bumper closes when an obstacle is this near.
#define SKIN 0.004

// Slip that changed in every step would average out, and the more so the shorter the step.
#define SLIP_PATCH 0.02
#define WORST_SLIP 0.9

uint32_t fsb_sim_contacts(const fsmbot_sim *sim) {
    return sim->touching |
           (sim->touching & FSMBOT_FRONT_BUMPER || sim->echo_blocks ? FSMBOT_FRONT_BLOCKED : 0) |
           (sim->touching & FSMBOT_REAR_BUMPER ? FSMBOT_REAR_BLOCKED : 0);
}

static fsb_wheels wanted_speeds(const fsmbot_sim *sim) {
    if (!sim->has_heading)
        return sim->wheels;
    const double seconds = (double)sim->config.interval_ms / 1000;
    return fsb_steer(&sim->robot, fsb_wrap(sim->heading - sim->odometry.pose.yaw), sim->speed,
                     fsb_max(10 * FSB_DEGREE, 3 * sim->robot.max_turn_rate * seconds));
}

void fsb_sim_halt_if_blocked(fsmbot_sim *sim) {
    const uint32_t contacts = fsb_sim_contacts(sim);
    if (!contacts || !(sim->robot.flags & FSMBOT_ROBOT_HALTS_WHEN_BLOCKED))
        return;
    const fsb_wheels wheels = wanted_speeds(sim);
    if ((contacts & FSMBOT_FRONT_BLOCKED && fsb_max(wheels.left, wheels.right) > 0) ||
        (contacts & FSMBOT_REAR_BLOCKED && fsb_min(wheels.left, wheels.right) < 0)) {
        sim->has_heading = false;
        sim->wheels = (fsb_wheels){0, 0};
    }
}

static double noisy(fsmbot_sim *sim, double value, double deviation) {
    return value == 0 || deviation == 0 ? value : value + deviation * fsb_gaussian(&sim->random);
}

static fsmbot_pose rolled(const fsmbot_sim *sim, double forward, double turn) {
    return fsb_integrate_wheels(sim->truth.pose, forward - turn, forward + turn, sim->robot.track);
}

// How far the body at `point` is from touching, or some distance that is certainly not.
static double room_among_obstacles(fsmbot_sim *sim, fsmbot_point point) {
    fsb_room *room = &sim->room;
    const double at_least =
        room->open_radius - fsb_distance(room->open_centre, point) - sim->robot.radius;
    if (at_least > SKIN)
        return at_least;
    room->open_centre = point;
    room->open_radius = fsb_room_gap(room, point);
    return room->open_radius - sim->robot.radius;
}

static double room_at(fsmbot_sim *sim, fsmbot_point point) {
    const double room = room_among_obstacles(sim, point);
    return sim->movers.shapes ? fsb_min(room, fsb_movers_gap(sim, point) - sim->robot.radius)
                              : room;
}

// The part of `forward` that fits before an obstacle. A round robot can always turn.
static double travel_that_fits(fsmbot_sim *sim, double forward, double turn) {
    if (forward == 0 || room_at(sim, fsb_position(rolled(sim, forward, turn))) >= 0)
        return forward;
    double fits = 0, tried = forward;
    for (int halvings = 0; halvings < 8; halvings++) {
        tried /= 2;
        if (room_at(sim, fsb_position(rolled(sim, fits + tried, turn))) >= 0)
            fits += tried;
    }
    return fits;
}

static bool has_true_wheels(const fsmbot_sim_config *config) {
    return config->wheel_slip == 0 && config->left_wheel_error == 0 &&
           config->right_wheel_error == 0;
}

// The ground that a wheel covers for each metre that its encoder counts.
static double wheel_scale(fsmbot_sim *sim, fsb_grip *grip, double size_error, double travel) {
    if (sim->config.wheel_slip > 0 && grip->travel_left <= 0)
        *grip = (fsb_grip){
            fsb_min(-sim->config.wheel_slip * fsb_log(1 - fsb_uniform(&sim->random)), WORST_SLIP),
            SLIP_PATCH};
    grip->travel_left -= fabs(travel);
    return (1 + size_error) * (1 - grip->slip);
}

static void count_travel(fsmbot_sim *sim, double left, double right) {
    const double drift = sim->config.odometry_drift;
    left = noisy(sim, left, drift * sqrt(fabs(left)));
    right = noisy(sim, right, drift * sqrt(fabs(right)));
    sim->odometry.left += left;
    sim->odometry.right += right;
    sim->odometry.pose =
        drift == 0 && !sim->was_carried && has_true_wheels(&sim->config)
            ? sim->truth.pose
            : fsb_integrate_wheels(sim->odometry.pose, left, right, sim->robot.track);
}

// Returns false if the robot ran into something.
static bool advance(fsmbot_sim *sim, double forward, double turn) {
    fsb_wheels yield = {1, 1};
    if (!has_true_wheels(&sim->config)) {
        yield.left =
            wheel_scale(sim, &sim->left_grip, sim->config.left_wheel_error, forward - turn);
        yield.right =
            wheel_scale(sim, &sim->right_grip, sim->config.right_wheel_error, forward + turn);
        const fsb_wheels ground = {(forward - turn) * yield.left, (forward + turn) * yield.right};
        forward = (ground.left + ground.right) / 2;
        turn = (ground.right - ground.left) / 2;
    }
    const double made = travel_that_fits(sim, forward, turn);
    FSB_ASSERT(fabs(made) <= fabs(forward));
    sim->truth.pose = rolled(sim, made, turn);
    sim->truth.distance += fabs(made);
    count_travel(sim, (made - turn) / yield.left, (made + turn) / yield.right);
    fsb_room_update(sim);
    return made == forward;
}

static void roll(fsmbot_sim *sim, double seconds) {
    fsmbot_truth *truth = &sim->truth;
    const double speed = (truth->left_speed + truth->right_speed) / 2;
    const double spin = (truth->right_speed - truth->left_speed) / 2;
    const double forward = noisy(sim, speed, fabs(speed) * sim->config.motor_noise) * seconds;
    const double turn = noisy(sim, spin, fabs(spin) * sim->config.motor_noise) * seconds;
    // No piece is long enough to jump a thin wall.
    const int pieces = 1 + (int)fsb_min(fabs(forward) / sim->robot.radius, 10000);
    for (int piece = 0; piece < pieces; piece++)
        if (!advance(sim, forward / pieces, turn / pieces)) {
            truth->left_speed = -spin;
            truth->right_speed = spin;
            return;
        }
}

static uint32_t bumper_towards(const fsmbot_sim *sim, fsmbot_point point) {
    const fsmbot_point towards = fsb_sub(point, fsb_position(sim->truth.pose));
    return fsb_dot(towards, fsb_direction(sim->truth.pose.yaw)) >= 0 ? FSMBOT_FRONT_BUMPER
                                                                     : FSMBOT_REAR_BUMPER;
}

static void feel(fsmbot_sim *sim) {
    const fsmbot_point centre = fsb_position(sim->truth.pose);
    uint32_t touching = 0;
    if (room_at(sim, centre) <= SKIN) {
        for (size_t i = 0; i < sim->room.near_count; i++)
            if (fsb_gap(sim->room.near[i], centre) - sim->robot.radius <= SKIN)
                touching |= bumper_towards(sim, fsb_core_point(sim->room.near[i], centre));
        FSB_EACH_MOVER(mover, sim) {
            if (fsb_mover_gap(mover, centre) - sim->robot.radius <= SKIN)
                touching |= bumper_towards(sim, fsb_mover_core_point(mover, centre));
        }
    }
    sim->truth.contacts += touching && !sim->touching;
    sim->touching = touching;
}

// A limit for turning that only follows from the wheels' is no limit of its own.
static void accelerate(fsmbot_sim *sim, double seconds) {
    fsmbot_truth *truth = &sim->truth;
    const fsmbot_robot *robot = &sim->robot;
    const double change = sim->config.acceleration * seconds;
    const fsb_wheels wanted = wanted_speeds(sim), was = {truth->left_speed, truth->right_speed};
    truth->left_speed = fsb_clamp(wanted.left, was.left - change, was.left + change);
    truth->right_speed = fsb_clamp(wanted.right, was.right - change, was.right + change);
    if (robot->max_turn_acceleration >= 2 * robot->max_acceleration / robot->track)
        return;
    const double most = robot->max_turn_acceleration * seconds * robot->track / 2,
                 spun = (was.right - was.left) / 2,
                 spin = fsb_clamp((truth->right_speed - truth->left_speed) / 2, spun - most,
                                  spun + most),
                 fastest = robot->max_speed - fabs(spin),
                 speed = fsb_clamp((truth->left_speed + truth->right_speed) / 2, -fastest, fastest);
    truth->left_speed = speed - spin;
    truth->right_speed = speed + spin;
}

void fsb_sim_move(fsmbot_sim *sim) {
    fsmbot_truth *truth = &sim->truth;
    const double seconds = (double)sim->config.interval_ms / 1000;
    sim->moved_from = truth->pose;
    accelerate(sim, seconds);
    if (sim->home.exists && fsb_home_stops_wheels(sim))
        truth->left_speed = truth->right_speed = 0;
    if (truth->left_speed != 0 || truth->right_speed != 0)
        roll(sim, seconds);
    fsb_room_update(sim);
    feel(sim);
    const uint32_t both = FSMBOT_FRONT_BLOCKED | FSMBOT_REAR_BLOCKED;
    if ((fsb_sim_contacts(sim) & both) != both)
        sim->free_ms = truth->time_ms;
    else if (truth->time_ms - sim->free_ms >= sim->config.stalemate_ms)
        fsb_room_rescue(sim);
}
