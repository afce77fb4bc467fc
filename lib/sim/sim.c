// The simulator's handle and its vtable.
#include "sim/sim.h"

#include "base/report.h"

// A host whose clock leaps does not wait while all the time between is simulated.
enum { MAX_STEPS_A_POLL = 100000 };

static fsmbot_status poll_world(void *host, int64_t now_ms) {
    fsmbot_sim *sim = host;
    const int64_t interval = sim->config.interval_ms;
    if (now_ms < 0 || now_ms > INT64_MAX / 4)
        return FSMBOT_E_ARGUMENT;
    if (!sim->is_started) {
        sim->is_started = true;
        sim->truth.time_ms = sim->free_ms = sim->home.start_ms = now_ms;
        sim->next_odometry_ms = sim->next_range_ms = sim->next_camera_ms = now_ms;
        fsb_room_start(sim);
        fsb_home_update(sim, 0);
        fsb_sim_measure(sim);
    }
    if (now_ms - sim->truth.time_ms > MAX_STEPS_A_POLL * interval)
        sim->truth.time_ms = now_ms - MAX_STEPS_A_POLL * interval;
    while (sim->truth.time_ms + interval <= now_ms) {
        sim->truth.time_ms += interval;
        fsb_sim_move(sim);
        fsb_home_update(sim, interval);
        fsb_sim_measure(sim);
    }
    return FSMBOT_OK;
}

static fsmbot_status drive_wheels(void *host, double left, double right) {
    fsmbot_sim *sim = host;
    if (!fsb_is_sane(left) || !fsb_is_sane(right))
        return FSMBOT_E_ARGUMENT;
    sim->has_heading = false;
    sim->wheels = fsb_limit_wheels(&sim->robot, (fsb_wheels){left, right});
    fsb_sim_halt_if_blocked(sim);
    return FSMBOT_OK;
}

static fsmbot_status drive_heading(void *host, double heading, double speed) {
    fsmbot_sim *sim = host;
    if (!fsb_is_sane(heading) || !fsb_is_sane(speed))
        return FSMBOT_E_ARGUMENT;
    sim->has_heading = true;
    sim->heading = heading;
    sim->speed = speed;
    fsb_sim_halt_if_blocked(sim);
    return FSMBOT_OK;
}

static fsmbot_status stop(void *host) {
    return drive_wheels(host, 0, 0);
}

static fsmbot_status aim_head(void *host, double angle) {
    fsmbot_sim *sim = host;
    sim->truth.head_angle = fsb_clamp(angle, -sim->robot.head_limit, sim->robot.head_limit);
    return FSMBOT_OK;
}

static fsmbot_status read_odometry(void *host, fsmbot_odometry *odometry) {
    fsmbot_sim *sim = host;
    if (!sim->has_report)
        return FSMBOT_PENDING;
    sim->has_report = false;
    *odometry = sim->reported;
    return FSMBOT_OK;
}

static fsmbot_status read_range(void *host, fsmbot_range_reading *reading) {
    fsmbot_sim *sim = host;
    if (sim->next_reading == sim->robot.sensor_count)
        return FSMBOT_PENDING;
    *reading = sim->readings[sim->next_reading++];
    return FSMBOT_OK;
}

static fsmbot_status read_contacts(void *host, uint32_t *contacts) {
    *contacts = fsb_sim_contacts(host);
    return FSMBOT_OK;
}

static fsmbot_status read_label(void *host, fsmbot_sighting *sighting) {
    fsmbot_sim *sim = host;
    if (sim->next_sighting == sim->sighting_count)
        return FSMBOT_PENDING;
    *sighting = sim->sightings[sim->next_sighting++];
    return FSMBOT_OK;
}

static fsmbot_status read_line(void *host, double *reflectance) {
    *reflectance = ((const fsmbot_sim *)host)->reflectance;
    return FSMBOT_OK;
}

static fsmbot_status read_signal(void *host, const char *name, double *value) {
    const fsb_signals *signals = &((const fsmbot_sim *)host)->home.signals;
    const uint32_t index = fsb_signal_index(signals, name);
    if (index == FSB_NONE)
        return FSMBOT_NOT_FOUND;
    *value = signals->items[index].reading;
    return FSMBOT_OK;
}

static fsmbot_status cue(void *host, const char *name) {
    const fsmbot_home *home = &((const fsmbot_sim *)host)->home.config;
    if (home->on_cue)
        home->on_cue(home->data, name);
    return FSMBOT_OK;
}

static fsmbot_status power_off(void *host) {
    ((fsmbot_sim *)host)->truth.is_powered_off = true;
    return FSMBOT_OK;
}

static fsmbot_hal hal_for(const fsmbot_sim *sim) {
    const uint32_t parts = sim->config.parts;
    const bool steers = parts & FSMBOT_SIM_STEERS_ITSELF;
    return (fsmbot_hal){.size = sizeof(fsmbot_hal),
                        .poll = poll_world,
                        .drive_wheels = steers ? NULL : drive_wheels,
                        .drive_heading = steers ? drive_heading : NULL,
                        .stop = stop,
                        .aim_head = sim->robot.head_limit > 0 ? aim_head : NULL,
                        .read_pose = steers ? read_odometry : NULL,
                        .read_wheels = steers ? NULL : read_odometry,
                        .read_range = read_range,
                        .read_contacts = parts & FSMBOT_SIM_BUMPERS ? read_contacts : NULL,
                        .read_label = parts & FSMBOT_SIM_CAMERA ? read_label : NULL,
                        .read_line = parts & FSMBOT_SIM_LINE_SENSOR ? read_line : NULL,
                        .read_signal = sim->home.exists ? read_signal : NULL,
                        .cue = sim->home.exists ? cue : NULL,
                        .power_off = sim->home.exists ? power_off : NULL};
}

static bool default_period(int64_t *field, int64_t fallback) {
    if (*field == 0)
        *field = fallback;
    return *field >= 0 && *field <= INT64_MAX / 4 / MAX_STEPS_A_POLL;
}

static bool is_amount(double value) {
    return value >= 0 && fsb_is_sane(value);
}

static bool complete_line_sensor(fsmbot_sim_config *config) {
    if (config->floor_reflectance == 0)
        config->floor_reflectance = 0.75;
    if (config->line_spot_radius == 0)
        config->line_spot_radius = 0.008;
    return is_amount(config->floor_reflectance) && config->floor_reflectance <= 1 &&
           fsb_is_sane_point(config->line_sensor) && is_amount(config->line_spot_radius) &&
           is_amount(config->line_noise);
}

static bool has_possible_wheels(const fsmbot_sim_config *config) {
    return config->wheel_slip >= 0 && config->wheel_slip <= 0.5 &&
           fabs(config->left_wheel_error) <= 0.5 && fabs(config->right_wheel_error) <= 0.5;
}

static bool complete(fsmbot_sim_config *config) {
    if (config->acceleration == 0)
        config->acceleration = 1;
    return default_period(&config->interval_ms, 100) &&
           default_period(&config->odometry_interval_ms, config->interval_ms) &&
           default_period(&config->range_interval_ms, config->interval_ms) &&
           default_period(&config->camera_interval_ms, config->interval_ms) &&
           default_period(&config->stalemate_ms, 60000) && config->floor_plan_period_ms >= 0 &&
           config->obstacle_period_ms >= 0 && fsb_is_sane_pose(config->start) &&
           is_amount(config->acceleration) && is_amount(config->blocking_range) &&
           is_amount(config->range_noise) && is_amount(config->motor_noise) &&
           is_amount(config->odometry_drift) && complete_line_sensor(config) &&
           has_possible_wheels(config);
}

static fsmbot_status build(fsmbot_sim *sim, fsmbot_diagnostic *error) {
    fsmbot_status status = fsb_copy_description(&sim->robot, sim->config.robot, &sim->env, error);
    if (status == FSMBOT_OK)
        status = fsb_floor_init(sim, error);
    if (status == FSMBOT_OK)
        status = fsb_home_init(sim, error);
    if (status != FSMBOT_OK)
        return status;
    sim->readings = fsb_allocate(&sim->env, sim->robot.sensor_count, sizeof *sim->readings);
    if (!sim->readings)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    sim->next_reading = sim->robot.sensor_count;
    sim->hal = hal_for(sim);
    // The same number for both seeds must not make the noise a copy of the room.
    sim->random = fsb_mix64(~sim->config.robot_seed);
    sim->truth.pose = sim->odometry.pose = sim->config.start;
    status = fsb_room_init(sim, error);
    if (status != FSMBOT_OK)
        return status;
    sim->sighting_capacity = 1 + fsb_room_max_labels(sim);
    sim->sightings = fsb_allocate(&sim->env, sim->sighting_capacity, sizeof *sim->sightings);
    return sim->sightings ? FSMBOT_OK : fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
}

fsmbot_status fsmbot_sim_new(const fsmbot_sim_config *config, const fsmbot_env *env,
                             fsmbot_sim **out, fsmbot_diagnostic *error) {
    fsmbot_sim_config own;
    fsmbot_env own_env;
    if (out)
        *out = NULL;
    if (!out || !config || !fsb_copy_env(&own_env, env) ||
        !fsb_copy_sized(&own, sizeof own, config))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (!complete(&own))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "a setting of the simulator is out of range");
    fsmbot_sim *sim = fsb_allocate(&own_env, 1, sizeof *sim);
    if (!sim)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    sim->config = own;
    sim->env = own_env;
    const fsmbot_status status = build(sim, error);
    if (status == FSMBOT_OK)
        *out = sim;
    else
        fsmbot_sim_free(sim);
    return status;
}

const fsmbot_hal *fsmbot_sim_hal(const fsmbot_sim *sim) {
    return sim ? &sim->hal : NULL;
}

const fsmbot_truth *fsmbot_sim_truth(const fsmbot_sim *sim) {
    return sim ? &sim->truth : NULL;
}

void fsmbot_sim_free(fsmbot_sim *sim) {
    if (!sim)
        return;
    const fsmbot_env env = sim->env;
    fsb_room_release(sim);
    fsb_floor_release(sim);
    fsb_home_release(sim);
    fsb_release(&env, sim->readings);
    fsb_release(&env, sim->sightings);
    fsb_release_description(&sim->robot, &env);
    fsb_release(&env, sim);
}
