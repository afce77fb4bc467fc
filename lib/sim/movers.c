// People and doors: the obstacles that do not stay where they are.
//
// A person walks in straight legs, along a route or at random. A random leg ends short of the first
// obstacle that the person's body would meet, so only a door or the robot can get in the way.
// Whoever is held up waits a little, and then turns. People pass through each other.
//
// Nothing moves into the robot's lane, which is its body and the floor that it needs to stop: a
// person keeps a little way off, and a door waits. So every contact is one that the robot drove
// into.
#include "sim/state.h"

#include "base/report.h"

#define PERSONAL_SPACE 0.1
#define REACTION_TIME 0.3 // That the robot is allowed before it brakes, in seconds.
#define DOOR_THICKNESS 0.04
#define LONGEST_LEG 6.0
#define ROAMING_RANGE 15.0 // From the robot's start, for a world that has no outer walls.
#define WALL_GAP 0.02
#define KEPT_FREE 1.0 // Around the robot's start.
enum { PATIENCE_MS = 2000, DIRECTIONS_TRIED = 3, PLACING_LEGS = 20, PLACING_ATTEMPTS = 100 };

static fsmbot_mover *door_shape(const fsmbot_sim *sim, size_t door) {
    return &sim->movers.shapes[sim->config.person_count + door];
}

double fsb_movers_gap(const fsmbot_sim *sim, fsmbot_point point) {
    double least = HUGE_VAL;
    FSB_EACH_MOVER(mover, sim) {
        least = fsb_min(least, fsb_mover_gap(mover, point));
    }
    return least;
}

double fsb_movers_ray(const fsmbot_sim *sim, fsmbot_point from, fsmbot_point direction,
                      double limit) {
    FSB_EACH_MOVER(mover, sim) {
        limit = fsb_min(limit, fsb_mover_ray_distance(mover, from, direction));
    }
    return limit;
}

static fsmbot_mover robot_lane(const fsmbot_sim *sim) {
    const double speed = (sim->truth.left_speed + sim->truth.right_speed) / 2;
    const double seconds = REACTION_TIME + fabs(speed) / (2 * sim->config.acceleration);
    const fsmbot_point centre = fsb_position(sim->truth.pose);
    return (fsmbot_mover){centre,
                          fsb_along(centre, fsb_direction(sim->truth.pose.yaw), speed * seconds),
                          sim->robot.radius, true};
}

// A box is grown as a box, which keeps a person a little farther from its corners. Whoever is too
// near an obstacle already may walk away from it.
static double room_to_walk(const fsmbot_sim *sim, fsmbot_point from, fsmbot_point direction,
                           double radius) {
    double room = LONGEST_LEG;
    for (size_t i = 0; i < sim->truth.obstacle_count; i++) {
        const fsmbot_obstacle *o = &sim->truth.obstacles[i];
        fsmbot_obstacle grown = {o->centre, o->radius + radius, 0, 0, ""};
        if (o->radius == 0)
            grown = (fsmbot_obstacle){o->centre, 0, o->half_width + radius, o->half_height + radius,
                                      ""};
        const double distance = fsb_ray_distance(&grown, from, direction);
        if (distance < room &&
            (distance > 0 || fsb_dot(fsb_sub(fsb_core_point(o, from), from), direction) > 0))
            room = distance;
    }
    return fsb_max(room - WALL_GAP, 0);
}

// The longest of a few, which leads through a doorway now and then.
static fsmbot_point end_of_random_leg(fsmbot_sim *sim, const fsmbot_mover *body) {
    fsmbot_point best = body->from;
    for (int i = 0; i < DIRECTIONS_TRIED; i++) {
        const fsmbot_point direction = fsb_direction(2 * FSB_PI * fsb_uniform(&sim->movers.random));
        const double share = 0.5 + fsb_uniform(&sim->movers.random) / 2;
        const fsmbot_point end = fsb_along(
            body->from, direction, share * room_to_walk(sim, body->from, direction, body->radius));
        if (fsb_distance(body->from, end) > fsb_distance(body->from, best) &&
            fsb_distance(fsb_position(sim->config.start), end) < ROAMING_RANGE)
            best = end;
    }
    return best;
}

// At either end of a route, and when held up, a person turns round.
static void begin_leg(fsmbot_sim *sim, size_t index, bool is_held_up) {
    const fsmbot_person *person = &sim->config.people[index];
    fsb_walker *walker = &sim->movers.walkers[index];
    walker->waited_ms = 0;
    if (person->route_count == 0) {
        walker->target = end_of_random_leg(sim, &sim->movers.shapes[index]);
        return;
    }
    if (is_held_up || walker->stop == 0 || walker->stop + 1 == person->route_count)
        walker->is_returning =
            walker->stop > 0 && (walker->stop + 1 == person->route_count || !walker->is_returning);
    if (person->route_count > 1)
        walker->stop = walker->is_returning ? walker->stop - 1 : walker->stop + 1;
    walker->target = person->route[walker->stop];
}

static bool draws_too_near(const fsmbot_mover *other, const fsmbot_mover *body, fsmbot_point next) {
    const double gap = fsb_mover_gap(other, next);
    return other->is_there && gap < body->radius + PERSONAL_SPACE &&
           gap < fsb_mover_gap(other, body->from);
}

static bool may_step(const fsmbot_sim *sim, const fsmbot_mover *body, fsmbot_point next,
                     const fsmbot_mover *lane) {
    const fsmbot_mover robot = {lane->from, lane->from, lane->radius, true};
    for (size_t i = 0; i < sim->config.door_count; i++)
        if (draws_too_near(door_shape(sim, i), body, next))
            return false;
    return !draws_too_near(lane, body, next) && !draws_too_near(&robot, body, next);
}

static void walk(fsmbot_sim *sim, size_t index, const fsmbot_mover *lane) {
    fsmbot_mover *body = &sim->movers.shapes[index];
    fsb_walker *walker = &sim->movers.walkers[index];
    const double way = sim->config.people[index].speed * (double)sim->config.interval_ms / 1000;
    // No stride is long enough to jump the robot or a door.
    const int strides = 1 + (int)fsb_min(way / PERSONAL_SPACE, 100);
    for (int i = 0; i < strides; i++) {
        const double left = fsb_distance(body->from, walker->target),
                     stride = fsb_min(way / strides, PERSONAL_SPACE);
        const fsmbot_point next =
            left <= stride ? walker->target : fsb_lerp(body->from, walker->target, stride / left);
        if (!may_step(sim, body, next, lane)) {
            walker->waited_ms += sim->config.interval_ms;
            if (walker->waited_ms >= PATIENCE_MS)
                begin_leg(sim, index, true);
            return;
        }
        body->from = body->to = next;
        if (left <= stride)
            begin_leg(sim, index, false);
    }
}

static bool is_due_to_be_closed(const fsmbot_door *door, int64_t since_ms) {
    if (since_ms < 0 || door->closed_ms == 0)
        return since_ms >= 0;
    return (door->open_ms ? since_ms % (door->closed_ms + door->open_ms) : since_ms) <
           door->closed_ms;
}

static bool is_doorway_clear(const fsmbot_sim *sim, const fsmbot_mover *door,
                             const fsmbot_mover *lane) {
    for (size_t i = 0; i < sim->config.person_count; i++)
        if (fsb_gap_between(door, &sim->movers.shapes[i]) < 0)
            return false;
    return fsb_gap_between(door, lane) >= PERSONAL_SPACE;
}

static void swing_doors(fsmbot_sim *sim, const fsmbot_mover *lane) {
    for (size_t i = 0; i < sim->config.door_count; i++) {
        fsmbot_mover *shape = door_shape(sim, i);
        const int64_t since_ms =
            sim->truth.time_ms - sim->home.start_ms - sim->movers.closings_ms[i];
        shape->is_there = is_due_to_be_closed(&sim->config.doors[i], since_ms) &&
                          (shape->is_there || is_doorway_clear(sim, shape, lane));
    }
}

void fsb_movers_update(fsmbot_sim *sim, bool has_time_passed) {
    if (sim->truth.mover_count == 0)
        return;
    const fsmbot_mover lane = robot_lane(sim);
    swing_doors(sim, &lane);
    for (size_t i = 0; i < sim->config.person_count && has_time_passed; i++)
        walk(sim, i, &lane);
}

// Somewhere on the route, or where a walk from the robot's start has led, which is in its room.
static void try_place(fsmbot_sim *sim, size_t index, int legs) {
    const fsmbot_person *person = &sim->config.people[index];
    fsmbot_mover *body = &sim->movers.shapes[index];
    fsb_walker *walker = &sim->movers.walkers[index];
    for (int i = 0; i < legs && person->route_count == 0; i++)
        body->from = end_of_random_leg(sim, body);
    if (person->route_count > 0) {
        const uint64_t bits = fsb_random(&sim->movers.random);
        *walker = (fsb_walker){.stop = (size_t)(bits / 2 % person->route_count),
                               .is_returning = bits & 1};
        body->from = person->route[walker->stop];
    }
    begin_leg(sim, index, false);
    body->from = body->to = fsb_lerp(body->from, walker->target, fsb_uniform(&sim->movers.random));
}

// Well away from the robot if that can be, and else at least clear of it.
static bool place_person(fsmbot_sim *sim, size_t index) {
    fsmbot_mover *body = &sim->movers.shapes[index];
    const fsmbot_point start = fsb_position(sim->config.start);
    *body = (fsmbot_mover){start, start, sim->config.people[index].radius, true};
    for (int attempt = 0; attempt < 2 * PLACING_ATTEMPTS; attempt++) {
        try_place(sim, index, attempt == 0 ? PLACING_LEGS : 1);
        if (fsb_mover_gap(body, start) - sim->robot.radius >=
            (attempt < PLACING_ATTEMPTS ? KEPT_FREE : WALL_GAP))
            return true;
    }
    return false;
}

static void hang_door(fsmbot_sim *sim, size_t index) {
    const fsmbot_door *door = &sim->config.doors[index];
    const bool has_drawn_phase = door->closes_ms == 0 && door->closed_ms > 0 && door->open_ms > 0;
    *door_shape(sim, index) = (fsmbot_mover){door->from, door->to, DOOR_THICKNESS / 2, false};
    sim->movers.closings_ms[index] = has_drawn_phase
                                         ? -(int64_t)(fsb_random(&sim->movers.random) %
                                                      (uint64_t)(door->closed_ms + door->open_ms))
                                         : door->closes_ms;
}

fsmbot_status fsb_movers_init(fsmbot_sim *sim, fsmbot_diagnostic *error) {
    fsb_movers *movers = &sim->movers;
    const size_t people = sim->config.person_count, doors = sim->config.door_count;
    if (people + doors == 0)
        return FSMBOT_OK;
    movers->shapes = fsb_allocate(&sim->env, people + doors, sizeof *movers->shapes);
    movers->walkers = fsb_allocate(&sim->env, people, sizeof *movers->walkers);
    movers->closings_ms = fsb_allocate(&sim->env, doors, sizeof *movers->closings_ms);
    if (!movers->shapes || !movers->walkers || !movers->closings_ms)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory for the people and the doors");
    sim->truth.movers = movers->shapes;
    sim->truth.mover_count = people + doors;
    movers->random = fsb_mix64(sim->config.world_seed + 2);
    for (size_t i = 0; i < doors; i++)
        hang_door(sim, i);
    for (size_t i = 0; i < people; i++)
        if (!place_person(sim, i))
            return fsb_set_error(
                error, FSMBOT_E_INPUT,
                "person %u has nowhere to stand that is clear of the robot's start",
                (unsigned)i + 1);
    return FSMBOT_OK;
}

void fsb_movers_release(fsmbot_sim *sim) {
    fsb_release(&sim->env, sim->movers.shapes);
    fsb_release(&sim->env, sim->movers.walkers);
    fsb_release(&sim->env, sim->movers.closings_ms);
}
