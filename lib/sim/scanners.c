// The simulated lidars.
//
// A scanner turns counter-clockwise, and casts each beam from where the robot truly is at that
// beam's own time, between two physics steps. So a turn is skewed by the robot's motion as a real
// one is. A turn that is complete waits to be read until the next replaces it. The first is
// complete at the first poll, as if the lidar had been turning while the robot stood.
#include "sim/state.h"

#include "base/report.h"

// A range is never so short that it would say nothing.
#define NEAREST_RETURN 0.001

fsmbot_status fsb_scanners_init(fsmbot_sim *sim, fsmbot_diagnostic *error) {
    const size_t count = sim->robot.scanner_count;
    if (count == 0)
        return FSMBOT_OK;
    sim->scanners = fsb_allocate(&sim->env, count, sizeof *sim->scanners);
    bool has_memory =
        sim->scanners && fsb_ray_grid_init(&sim->room.rays, sim->room.capacity, &sim->env);
    for (size_t i = 0; i < count && has_memory; i++) {
        fsb_sim_scanner *own = &sim->scanners[i];
        own->random = fsb_mix64(sim->random + 1 + i);
        own->points = fsb_allocate(&sim->env, sim->robot.scanners[i].beams, sizeof *own->points);
        own->finished = fsb_allocate(&sim->env, sim->robot.scanners[i].beams, sizeof *own->points);
        has_memory = own->points && own->finished;
    }
    if (!has_memory)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory for the simulated lidars");
    fsb_room_list_obstacles(sim);
    return FSMBOT_OK;
}

void fsb_scanners_release(fsmbot_sim *sim) {
    for (size_t i = 0; sim->scanners && i < sim->robot.scanner_count; i++) {
        fsb_release(&sim->env, sim->scanners[i].points);
        fsb_release(&sim->env, sim->scanners[i].finished);
    }
    fsb_release(&sim->env, sim->scanners);
}

// A lidar that turns all the way round does not measure at the same angles in each turn.
static void begin_turn(fsb_sim_scanner *own, const fsmbot_scanner *scanner, int64_t end_ms) {
    own->end_ms = end_ms;
    own->count = 0;
    own->phase = fsb_sees_all_round(scanner) ? fsb_uniform(&own->random) : 0.5;
}

void fsb_scanners_start(fsmbot_sim *sim) {
    sim->moved_from = sim->truth.pose;
    for (size_t i = 0; i < sim->robot.scanner_count; i++)
        begin_turn(&sim->scanners[i], &sim->robot.scanners[i], sim->truth.time_ms);
}

// The sum of four uniform numbers, scaled to a standard deviation of 1. It is close to a Gaussian,
// which would cost more than casting the beam.
static double noise_from(uint64_t *random) {
    const uint64_t bits = fsb_random(random), mask = UINT64_C(0x0000ffff0000ffff);
    const uint64_t pairs = (bits & mask) + (bits >> 16 & mask);
    return ((double)(uint32_t)(pairs + (pairs >> 32)) - 2 * 65535) * (1.7320508075688772 / 65536);
}

static float range_along(const fsmbot_sim *sim, fsb_sim_scanner *own, fsmbot_point from,
                         fsmbot_point direction, double reach) {
    double range = fsb_cast_ray(&sim->room.rays, from, direction, reach);
    if (sim->movers.shapes)
        range = fsb_movers_ray(sim, from, direction, range);
    if (range < reach && sim->config.range_noise > 0)
        range += sim->config.range_noise * noise_from(&own->random);
    return range < reach ? (float)fsb_max(range, NEAREST_RETURN) : INFINITY;
}

// Casts those beams of the present turn whose time has come.
static void sweep(const fsmbot_sim *sim, fsb_sim_scanner *own, const fsmbot_scanner *scanner,
                  int64_t period_ms) {
    const fsmbot_pose now = fsb_compose(sim->truth.pose, scanner->mount),
                      before = fsb_compose(sim->moved_from, scanner->mount);
    const double turn = fsb_wrap(before.yaw - now.yaw);
    const double spacing = scanner->field_of_view / scanner->beams;
    const double beam_ms = (double)period_ms * spacing / (2 * FSB_PI);
    const double until_end_ms = (double)(own->end_ms - sim->truth.time_ms);
    const double steps_a_ms = 1 / (double)sim->config.interval_ms;
    fsb_fan fan = FSB_NEW_FAN;
    for (; own->count < scanner->beams; own->count++) {
        const double age_ms = (scanner->beams - 1 - own->count) * beam_ms;
        if (age_ms < until_end_ms)
            return;
        const double share = fsb_min((age_ms - until_end_ms) * steps_a_ms, 1);
        const double angle = (own->count + own->phase) * spacing - scanner->field_of_view / 2;
        const fsmbot_point from = fsb_lerp(fsb_position(now), fsb_position(before), share);
        own->points[own->count] = (fsmbot_scan_point){
            (float)angle,
            range_along(sim, own, from, fsb_fan_direction(&fan, now.yaw + share * turn + angle),
                        scanner->reach),
            (float)age_ms};
    }
}

static void advance(const fsmbot_sim *sim, fsb_sim_scanner *own, const fsmbot_scanner *scanner) {
    const int64_t period_ms = (int64_t)(1000 / scanner->rate + 0.5), now_ms = sim->truth.time_ms;
    // Of the turns that end in one step, only the last could be read.
    if (now_ms - own->end_ms >= period_ms)
        begin_turn(own, scanner, now_ms - (now_ms - own->end_ms) % period_ms);
    sweep(sim, own, scanner, period_ms);
    if (own->count < scanner->beams)
        return;
    fsmbot_scan_point *spare = own->finished;
    own->finished = own->points;
    own->points = spare;
    own->finished_ms = own->end_ms;
    own->has_finished = true;
    begin_turn(own, scanner, own->end_ms + period_ms);
    sweep(sim, own, scanner, period_ms);
}

void fsb_scanners_measure(fsmbot_sim *sim) {
    for (size_t i = 0; i < sim->robot.scanner_count; i++)
        advance(sim, &sim->scanners[i], &sim->robot.scanners[i]);
}

fsmbot_status fsb_sim_read_scan(void *host, fsmbot_scan *scan) {
    fsmbot_sim *sim = host;
    for (uint32_t i = 0; i < sim->robot.scanner_count; i++) {
        fsb_sim_scanner *own = &sim->scanners[i];
        if (!own->has_finished)
            continue;
        own->has_finished = false;
        scan->time_ms = own->finished_ms;
        scan->points = own->finished;
        scan->count = sim->robot.scanners[i].beams;
        scan->scanner = i;
        scan->is_partial = false;
        return FSMBOT_OK;
    }
    return FSMBOT_PENDING;
}
