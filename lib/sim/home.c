// The physics of a home: the charger and its beacon, the battery, heat and cliffs.
//
// Each step works out the levels of the signals from the robot's true pose and speed. The battery
// drains and fills linearly, and stays between 0 and 1. The temperature approaches the value that
// the robot's work would settle at. Events and zones may override any level (see signals.h), and
// the physics then acts on the overridden value.
#include "sim/state.h"

#include "base/report.h"
#include "sim/settings.h"

// Without it, charging would stop and start in every step at the limit.
#define CHARGING_HYSTERESIS 2.0

// A robot that only drives across the charger has not docked.
enum { DOCKING_STAY_MS = 60000 };

fsmbot_status fsb_home_init(fsmbot_sim *sim, fsmbot_diagnostic *error) {
    fsb_home *home = &sim->home;
    fsmbot_home given;
    if (!sim->config.home)
        return FSMBOT_OK;
    if (!fsb_copy_sized(&given, sizeof given, sim->config.home))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    const fsmbot_status status =
        fsb_complete_with_lists(&fsb_home_fields, &given, &sim->env, error);
    if (status != FSMBOT_OK)
        return status;
    home->config = given;
    home->exists = true;
    home->random = fsb_mix64(fsb_mix64(~sim->config.robot_seed));
    return fsb_signals_init(&home->signals, &home->config, &sim->env, error);
}

void fsb_home_release(fsmbot_sim *sim) {
    fsb_signals_release(&sim->home.signals, &sim->env);
    fsb_release_lists(&fsb_home_fields, &sim->home.config, &sim->env);
}

static double *level_of(fsb_home *home, uint32_t signal) {
    FSB_ASSERT(signal < home->signals.count);
    return &home->signals.items[signal].level.value;
}

static bool is_on(const fsb_home *home, uint32_t signal) {
    return fsb_signal_value(&home->signals, signal) != 0;
}

bool fsb_home_stops_wheels(const fsmbot_sim *sim) {
    return sim->truth.is_flat || sim->truth.has_fallen || sim->truth.is_powered_off ||
           is_on(&sim->home, FSB_PICKED_UP);
}

static bool is_over_cliff(const fsb_home *home, fsmbot_point point) {
    for (size_t i = 0; i < home->config.cliff_count; i++)
        if (fsb_area_has(&home->config.cliffs[i], point))
            return true;
    return false;
}

// Three sensors on each half of the rim, so that an edge met at a slant is seen before the centre
// is over it.
static bool sees_cliff(const fsmbot_sim *sim, double side) {
    for (int i = -1; i <= 1 && sim->home.config.cliff_count > 0; i++) {
        const fsmbot_point outwards = fsb_direction(sim->truth.pose.yaw + side + i * FSB_PI / 3);
        if (is_over_cliff(&sim->home,
                          fsb_along(fsb_position(sim->truth.pose), outwards, sim->robot.radius)))
            return true;
    }
    return false;
}

static void watch_cliffs(fsmbot_sim *sim) {
    fsb_home *home = &sim->home;
    const bool is_lifted = is_on(home, FSB_PICKED_UP);
    *level_of(home, FSB_CLIFF) = is_lifted || sees_cliff(sim, 0);
    *level_of(home, FSB_REAR_CLIFF) = is_lifted || sees_cliff(sim, FSB_PI);
    if (is_over_cliff(home, fsb_position(sim->truth.pose)))
        sim->truth.has_fallen = true;
}

static bool is_in_sight(const fsmbot_sim *sim, double bearing, double distance) {
    const fsmbot_point direction = fsb_direction(bearing);
    for (size_t i = 0; i < sim->truth.obstacle_count; i++)
        if (fsb_ray_distance(&sim->truth.obstacles[i], fsb_position(sim->truth.pose), direction) <
            distance)
            return false;
    return fsb_movers_ray(sim, fsb_position(sim->truth.pose), direction, distance) >= distance;
}

static void watch_charger(fsmbot_sim *sim) {
    fsb_home *home = &sim->home;
    const fsmbot_home *config = &home->config;
    const fsmbot_point here = fsb_position(sim->truth.pose);
    const double distance = config->has_charger ? fsb_distance(here, config->charger) : HUGE_VAL;
    *level_of(home, FSB_ON_CHARGER) =
        distance <= config->charger_radius && !is_on(home, FSB_PICKED_UP);
    *level_of(home, FSB_BEACON) = 0;
    *level_of(home, FSB_BEACON_BEARING) = *level_of(home, FSB_BEACON_DISTANCE) = 0;
    if (distance > config->beacon_reach)
        return;
    const double bearing = fsb_bearing(here, config->charger);
    if (distance > sim->robot.radius && !is_in_sight(sim, bearing, distance))
        return;
    *level_of(home, FSB_BEACON) = 1;
    *level_of(home, FSB_BEACON_BEARING) = fsb_wrap(
        bearing - sim->truth.pose.yaw + config->beacon_noise * fsb_gaussian(&home->random));
    *level_of(home, FSB_BEACON_DISTANCE) =
        distance * fsb_max(1 + config->beacon_noise * fsb_gaussian(&home->random), 0);
}

static void count_dockings(fsmbot_sim *sim, int64_t elapsed_ms) {
    int64_t *left_ms = &sim->home.stay_left_ms;
    if (!is_on(&sim->home, FSB_ON_CHARGER)) {
        *left_ms = DOCKING_STAY_MS;
    } else if (*left_ms > 0) {
        *left_ms = *left_ms > elapsed_ms ? *left_ms - elapsed_ms : 0;
        sim->truth.dockings += *left_ms == 0;
    }
}

static double share_of(int64_t elapsed_ms, int64_t whole_ms) {
    return whole_ms ? (double)elapsed_ms / (double)whole_ms : 0;
}

static void use_energy(fsmbot_sim *sim, int64_t elapsed_ms) {
    fsb_home *home = &sim->home;
    const fsmbot_home *config = &home->config;
    double *battery = level_of(home, FSB_BATTERY), *temperature = level_of(home, FSB_TEMPERATURE);
    const double effort =
        (fabs(sim->truth.left_speed) + fabs(sim->truth.right_speed)) / (2 * sim->robot.max_speed);
    const bool is_charging = is_on(home, FSB_CHARGING);
    if (is_charging)
        *battery += share_of(elapsed_ms, config->charge_ms);
    else if (!sim->truth.is_powered_off)
        *battery -= (1 - effort) * share_of(elapsed_ms, config->idle_life_ms) +
                    effort * share_of(elapsed_ms, config->driving_life_ms);
    const double settled = fsb_signal_value(&home->signals, FSB_AMBIENT) +
                           effort * config->driving_heat +
                           (is_charging && *battery < 1 ? config->charging_heat : 0);
    *temperature += (settled - *temperature) * fsb_min(share_of(elapsed_ms, config->cooling_ms), 1);
}

static void regulate_charging(fsmbot_sim *sim) {
    fsb_home *home = &sim->home;
    double *too_hot = level_of(home, FSB_TOO_HOT_TO_CHARGE), *battery = level_of(home, FSB_BATTERY);
    const bool is_docked = is_on(home, FSB_ON_CHARGER);
    const double limit = home->config.charging_limit - *too_hot * CHARGING_HYSTERESIS;
    *too_hot = is_docked && fsb_signal_value(&home->signals, FSB_TEMPERATURE) >= limit;
    *level_of(home, FSB_CHARGING) = is_docked && !is_on(home, FSB_TOO_HOT_TO_CHARGE);
    *battery = fsb_clamp(*battery, 0, 1);
    sim->truth.is_flat = *battery == 0;
}

static void take_readings(fsb_home *home) {
    for (uint32_t i = 0; i < home->signals.count; i++)
        home->signals.items[i].reading = fsb_signal_value(&home->signals, i);
    for (uint32_t i = FSB_LIGHT; i <= FSB_FLOOR && home->config.level_noise > 0; i++)
        home->signals.items[i].reading += home->config.level_noise * fsb_gaussian(&home->random);
}

void fsb_home_update(fsmbot_sim *sim, int64_t elapsed_ms) {
    fsb_home *home = &sim->home;
    if (!home->exists)
        return;
    use_energy(sim, elapsed_ms);
    fsb_signals_advance(&home->signals, sim->truth.time_ms - home->start_ms,
                        fsb_position(sim->truth.pose));
    watch_cliffs(sim);
    watch_charger(sim);
    count_dockings(sim, elapsed_ms);
    regulate_charging(sim);
    take_readings(home);
}
