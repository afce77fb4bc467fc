// The obstacles: a floor plan, and those that are scattered over it.
//
// A drawing of the room lays the labelled obstacles first, so that the camera looks at only those.
// The obstacles that the robot could touch or hear are kept in a list of near ones, which is
// gathered anew once it has moved NEAR_MARGIN. A robot that a new drawing lands on is lifted free.
#include "sim/state.h"

#include "base/report.h"

#include <string.h>

#define SCATTER 3.0
#define OBSTACLE_SIZE 0.2
#define KEPT_FREE 1.0 // Around the robot.
#define NEAR_MARGIN 1.0
enum { PLACING_ATTEMPTS = 200, MISSES_OF_A_FULL_FLOOR = 8 };

static const fsmbot_floor_plan *present_plan(const fsmbot_sim *sim) {
    FSB_ASSERT(sim->room.plan < sim->config.floor_plan_count);
    return &sim->config.floor_plans[sim->room.plan];
}

static void add_obstacle(fsmbot_sim *sim, const fsmbot_obstacle *obstacle) {
    FSB_ASSERT(sim->truth.obstacle_count < sim->room.capacity);
    sim->room.obstacles[sim->truth.obstacle_count++] = *obstacle;
}

// Walls may be only the outlines of solid things, so a place counts as inside the room if the
// start can see it.
static bool is_free_place(const fsmbot_sim *sim, fsmbot_point place, double gap) {
    const fsmbot_point start = fsb_position(sim->config.start);
    const double distance = fsb_distance(start, place);
    const fsmbot_point direction = fsb_direction(fsb_bearing(start, place));
    const fsmbot_floor_plan *plan = present_plan(sim);
    for (size_t i = 0; i < plan->count; i++)
        if (fsb_gap(&plan->obstacles[i], place) < gap ||
            fsb_ray_distance(&plan->obstacles[i], start, direction) < distance)
            return false;
    for (size_t i = 0; i < sim->truth.obstacle_count; i++)
        if (fsb_gap(&sim->room.obstacles[i], place) < gap)
            return false;
    return true;
}

static fsmbot_point somewhere(const fsmbot_sim *sim, uint64_t *random) {
    const double x = sim->config.start.x + SCATTER * (2 * fsb_uniform(random) - 1);
    return (fsmbot_point){x, sim->config.start.y + SCATTER * (2 * fsb_uniform(random) - 1)};
}

static bool place_one(fsmbot_sim *sim, const char *label) {
    const double half = OBSTACLE_SIZE / 2;
    for (int attempt = 0; attempt < PLACING_ATTEMPTS; attempt++) {
        fsmbot_obstacle o = {.centre = somewhere(sim, &sim->room.random), .radius = half};
        if (sim->config.square_obstacles)
            o = (fsmbot_obstacle){
                .centre = {floor(o.centre.x / OBSTACLE_SIZE + 0.5) * OBSTACLE_SIZE,
                           floor(o.centre.y / OBSTACLE_SIZE + 0.5) * OBSTACLE_SIZE},
                .half_width = half,
                .half_height = half};
        if (fsb_distance(o.centre, fsb_position(sim->truth.pose)) >
                fsb_max(KEPT_FREE, 2 * sim->robot.radius) &&
            is_free_place(sim, o.centre, 0.99 * half)) {
            memcpy(o.label, label, strlen(label));
            add_obstacle(sim, &o);
            return true;
        }
    }
    return false;
}

// It gives up once the floor is full.
static void scatter(fsmbot_sim *sim, const char *label, int32_t count) {
    for (int32_t i = 0, misses = 0; i < count && misses < MISSES_OF_A_FULL_FLOOR; i++)
        misses = place_one(sim, label) ? 0 : misses + 1;
}

static void add_plan(fsmbot_sim *sim, bool labelled) {
    const fsmbot_floor_plan *plan = present_plan(sim);
    for (size_t i = 0; i < plan->count; i++)
        if ((plan->obstacles[i].label[0] != '\0') == labelled)
            add_obstacle(sim, &plan->obstacles[i]);
}

void fsb_room_gather_near(fsmbot_sim *sim) {
    fsb_room *room = &sim->room;
    double reach = sim->robot.radius;
    for (size_t i = 0; i < sim->robot.sensor_count; i++) {
        const fsmbot_range_sensor *sensor = &sim->robot.sensors[i];
        reach = fsb_max(reach, sensor->reach + fabs(sensor->mount.x) + fabs(sensor->mount.y));
    }
    reach += fabs(sim->robot.head.x) + fabs(sim->robot.head.y) + sim->robot.radius + NEAR_MARGIN;
    room->near_centre = fsb_position(sim->truth.pose);
    room->near_count = 0;
    room->open_radius = 0;
    for (size_t i = 0; i < sim->truth.obstacle_count; i++)
        if (fsb_gap(&room->obstacles[i], room->near_centre) < reach)
            room->near[room->near_count++] = &room->obstacles[i];
}

void fsb_room_list_obstacles(fsmbot_sim *sim) {
    if (sim->room.rays.capacity > 0)
        fsb_ray_grid_fill(&sim->room.rays, sim->room.obstacles, sim->truth.obstacle_count);
    fsb_room_gather_near(sim);
}

static void draw(fsmbot_sim *sim, bool with_plan) {
    if (with_plan)
        sim->room.plan = (size_t)(fsb_random(&sim->room.random) % sim->config.floor_plan_count);
    sim->truth.obstacle_count = 0;
    add_plan(sim, true);
    scatter(sim, "A", sim->config.random_labels);
    sim->truth.label_count = sim->truth.obstacle_count;
    scatter(sim, "", sim->config.random_obstacles);
    add_plan(sim, false);
    fsb_room_list_obstacles(sim);
}

static bool robot_fits(const fsmbot_sim *sim) {
    return fsb_room_gap(&sim->room, fsb_position(sim->truth.pose)) >= sim->robot.radius;
}

fsmbot_status fsb_room_init(fsmbot_sim *sim, fsmbot_diagnostic *error) {
    const fsmbot_sim_config *config = &sim->config;
    fsb_room *room = &sim->room;
    for (size_t i = 0; i < config->floor_plan_count; i++)
        if (config->floor_plans[i].count > room->capacity)
            room->capacity = config->floor_plans[i].count;
    room->capacity += (size_t)config->random_labels + (size_t)config->random_obstacles;
    sim->truth.obstacles = room->obstacles =
        fsb_reserve(&sim->env, room->capacity, sizeof *room->obstacles);
    room->near = fsb_reserve(&sim->env, room->capacity, sizeof(const fsmbot_obstacle *));
    if (!room->obstacles || !room->near)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory for the simulated room");
    room->random = config->world_seed;
    draw(sim, true);
    if (!robot_fits(sim))
        return fsb_set_error(error, FSMBOT_E_INPUT,
                             "the simulated robot would start inside an obstacle, at (%g, %g)",
                             config->start.x, config->start.y);
    return FSMBOT_OK;
}

size_t fsb_room_max_labels(const fsmbot_sim *sim) {
    size_t count = (size_t)sim->config.random_labels;
    for (size_t p = 0; p < sim->config.floor_plan_count; p++)
        for (size_t i = 0; i < sim->config.floor_plans[p].count; i++)
            count += sim->config.floor_plans[p].obstacles[i].label[0] != '\0';
    return count;
}

void fsb_room_release(fsmbot_sim *sim) {
    fsb_release(&sim->env, sim->room.obstacles);
    fsb_release(&sim->env, (void *)sim->room.near);
    fsb_ray_grid_release(&sim->room.rays, &sim->env);
}

static int64_t after_random_wait(fsmbot_sim *sim, int64_t mean_ms) {
    if (mean_ms == 0)
        return INT64_MAX;
    const double wait = -fsb_log(1 - fsb_uniform(&sim->room.random)) * (double)mean_ms;
    return sim->truth.time_ms + (int64_t)fsb_min(wait, 1e18);
}

void fsb_room_start(fsmbot_sim *sim) {
    sim->room.next_plan_ms = after_random_wait(sim, sim->config.floor_plan_period_ms);
    sim->room.next_obstacles_ms = after_random_wait(sim, sim->config.obstacle_period_ms);
}

void fsb_room_update(fsmbot_sim *sim) {
    fsb_room *room = &sim->room;
    const bool plan_is_due = sim->truth.time_ms >= room->next_plan_ms;
    if (plan_is_due || sim->truth.time_ms >= room->next_obstacles_ms) {
        draw(sim, plan_is_due);
        fsb_room_start(sim);
        sim->truth.redraws++;
        if (!robot_fits(sim))
            fsb_room_rescue(sim);
    } else if (fsb_distance_squared(room->near_centre, fsb_position(sim->truth.pose)) >
               NEAR_MARGIN * NEAR_MARGIN) {
        fsb_room_gather_near(sim);
    }
}

double fsb_room_gap(const fsb_room *room, fsmbot_point point) {
    double least = HUGE_VAL;
    for (size_t i = 0; i < room->near_count; i++)
        least = fsb_min(least, fsb_gap(room->near[i], point));
    return least;
}

void fsb_room_rescue(fsmbot_sim *sim) {
    fsmbot_point place = fsb_position(sim->config.start);
    for (int attempt = 0; attempt < PLACING_ATTEMPTS; attempt++) {
        const fsmbot_point tried = somewhere(sim, &sim->random);
        if (is_free_place(sim, tried, 2 * sim->robot.radius) &&
            fsb_movers_gap(sim, tried) >= 2 * sim->robot.radius) {
            place = tried;
            break;
        }
    }
    sim->odometry.pose.x += place.x - sim->truth.pose.x;
    sim->odometry.pose.y += place.y - sim->truth.pose.y;
    sim->truth.pose.x = place.x;
    sim->truth.pose.y = place.y;
    sim->moved_from = sim->truth.pose;
    sim->truth.rescues++;
    sim->free_ms = sim->truth.time_ms;
    fsb_room_gather_near(sim);
}

fsmbot_status fsmbot_sim_carry(fsmbot_sim *sim, fsmbot_pose pose) {
    if (!sim || !fsb_is_sane_pose(pose) ||
        fsb_movers_gap(sim, fsb_position(pose)) < sim->robot.radius)
        return FSMBOT_E_ARGUMENT;
    for (size_t i = 0; i < sim->truth.obstacle_count; i++)
        if (fsb_gap(&sim->room.obstacles[i], fsb_position(pose)) < sim->robot.radius)
            return FSMBOT_E_ARGUMENT;
    sim->truth.pose = (fsmbot_pose){pose.x, pose.y, fsb_wrap(pose.yaw)};
    sim->moved_from = sim->truth.pose;
    sim->was_carried = true;
    fsb_room_gather_near(sim);
    return FSMBOT_OK;
}
