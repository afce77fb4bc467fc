// The simulator's home, through the vtable.
#include "test.h"

#include <math.h>

static const fsmbot_robot robot = {
    .size = sizeof robot, .radius = 0.1, .track = 0.2, .max_speed = 0.5};

static fsmbot_sim_config config_with(fsmbot_home *home) {
    if (home)
        home->size = sizeof *home;
    return (fsmbot_sim_config){
        .size = sizeof(fsmbot_sim_config), .robot = &robot, .acceleration = 100, .home = home};
}

static fsmbot_sim *started(fsmbot_sim_config config, double speed) {
    fsmbot_sim *sim;
    ASSERT_OK(fsmbot_sim_new(&config, NULL, &sim, NULL));
    ASSERT_OK(fsmbot_sim_hal(sim)->poll(sim, 0));
    ASSERT_OK(fsmbot_sim_hal(sim)->drive_wheels(sim, speed, speed));
    return sim;
}

static double at(fsmbot_sim *sim, int64_t now_ms, const char *name) {
    double value = NAN;
    REQUIRE(fsmbot_sim_hal(sim)->poll(sim, now_ms) == FSMBOT_OK, "poll");
    REQUIRE(fsmbot_sim_hal(sim)->read_signal(sim, name, &value) == FSMBOT_OK, "no %s", name);
    return value;
}

static bool is_on(fsmbot_sim *sim, int64_t now_ms, const char *name) {
    return at(sim, now_ms, name) != 0;
}

TEST(a_home_leaves_the_other_noise_as_it_was) {
    fsmbot_home home = {.level_noise = 0.1, .has_charger = true};
    fsmbot_sim *sims[2];
    for (int i = 0; i < 2; i++) {
        fsmbot_sim_config config = config_with(i ? &home : NULL);
        config.motor_noise = 0.1;
        sims[i] = started(config, 0.2);
        ASSERT_OK(fsmbot_sim_hal(sims[i])->poll(sims[i], 5000));
    }
    ck_assert(!fsmbot_sim_hal(sims[0])->read_signal && !fsmbot_sim_hal(sims[0])->power_off);
    ck_assert(fsmbot_sim_truth(sims[0])->pose.x == fsmbot_sim_truth(sims[1])->pose.x);
    ck_assert(at(sims[1], 5000, "light") != at(sims[1], 5100, "light"));
    fsmbot_sim_free(sims[0]);
    fsmbot_sim_free(sims[1]);
}

TEST(driving_drains_the_battery_faster_and_a_flat_one_stops_the_wheels) {
    fsmbot_home home = {.idle_life_ms = 100000, .driving_life_ms = 4000};
    fsmbot_sim *resting = started(config_with(&home), 0);
    fsmbot_sim *driving = started(config_with(&home), 0.5);
    ASSERT_NEAR(at(resting, 2000, "battery"), 0.98, 1e-9);
    ASSERT_NEAR(at(driving, 2000, "battery"), 0.5, 1e-9);
    ASSERT_NEAR(at(driving, 8000, "battery"), 0, 1e-9);
    ck_assert(fsmbot_sim_truth(driving)->is_flat);
    ASSERT_NEAR(fsmbot_sim_truth(driving)->distance, 2, 0.06);
    fsmbot_sim_free(resting);
    fsmbot_sim_free(driving);
}

TEST(charging_stops_when_hot_and_resumes_when_cooler) {
    fsmbot_home home = {.levels = &(fsmbot_level){"battery", 0},
                        .level_count = 1,
                        .has_charger = true,
                        .charge_ms = 100000,
                        .charging_heat = 46,
                        .cooling_ms = 20000};
    fsmbot_sim *sim = started(config_with(&home), 0);
    ASSERT_NEAR(at(sim, 10000, "battery"), 0.1, 1e-9);
    ASSERT_NEAR(at(sim, 10000, "temperature"), 22 + 46 * (1 - exp(-0.5)), 0.1);
    // Half of the 46 degrees takes 20 s * ln 2.
    ck_assert(is_on(sim, 13700, "charging") && !is_on(sim, 13700, "tooHotToCharge"));
    ck_assert(!is_on(sim, 14000, "charging") && is_on(sim, 14000, "tooHotToCharge"));
    ck_assert(!is_on(sim, 15000, "charging") && is_on(sim, 15000, "onCharger"));
    ck_assert(is_on(sim, 16200, "charging"));
    fsmbot_sim_free(sim);
}

TEST(the_beacon_is_noisy_and_reaches_a_metre) {
    fsmbot_home home = {.has_charger = true, .charger = {0, 0.99}};
    fsmbot_sim *sim = started(config_with(&home), 0);
    double sum = 0, squares = 0, distance = 0;
    for (int64_t i = 1; i <= 1000; i++) {
        const double error = at(sim, 100 * i, "beaconBearing") - PI / 2;
        sum += error;
        squares += error * error;
        distance += at(sim, 100 * i, "beaconDistance");
    }
    ASSERT_NEAR(sum / 1000, 0, 0.01);
    ASSERT_NEAR(sqrt(squares / 1000), 0.05, 0.01);
    ASSERT_NEAR(distance / 1000, 0.99, 0.01);
    ASSERT_OK(fsmbot_sim_hal(sim)->drive_wheels(sim, 0.2, 0.2));
    ck_assert(!is_on(sim, 101000, "beacon"));
    fsmbot_sim_free(sim);
}

TEST(a_wall_hides_the_beacon) {
    fsmbot_home home = {.has_charger = true, .charger = {0, 0.8}};
    fsmbot_sim_config config = config_with(&home);
    config.floor_plans = &(fsmbot_floor_plan){&(fsmbot_obstacle){{0, 0.4}, 0, 0.1, 0.05, ""}, 1};
    config.floor_plan_count = 1;
    fsmbot_sim *sim = started(config, 0.2);
    ck_assert(!is_on(sim, 0, "beacon") && is_on(sim, 2000, "beacon"));
    fsmbot_sim_free(sim);
}

TEST(a_cliff_is_seen_before_the_fall) {
    fsmbot_home home = {.cliffs = &(fsmbot_area){{1, -1}, {2, 1}}, .cliff_count = 1};
    fsmbot_sim *sim = started(config_with(&home), 0.1);
    const fsmbot_truth *truth = fsmbot_sim_truth(sim);
    ck_assert(!is_on(sim, 8800, "cliff"));
    ck_assert(is_on(sim, 9200, "cliff") && !is_on(sim, 9200, "rearCliff") && !truth->has_fallen);
    at(sim, 20000, "cliff");
    ck_assert(truth->has_fallen);
    ASSERT_NEAR(truth->pose.x, 1, 0.02);
    fsmbot_sim_free(sim);
}

TEST(events_override_zones_which_override_levels) {
    const fsmbot_zone zones[] = {{{{1, -1}, {9, 1}}, {"light", 0.9}},
                                 {{{2, -1}, {9, 1}}, {"light", 0.7}}};
    const fsmbot_sim_event events[] = {{7000, 300, {"light", 1}}, {6000, 0, {"light", 0.1}}};
    fsmbot_home home = {.zones = zones, .zone_count = 2, .events = events, .event_count = 2};
    fsmbot_sim *sim = started(config_with(&home), 0.5);
    const double course[][2] = {{1000, 0.5}, {3000, 0.9}, {5900, 0.7}, {6000, 0.1},
                                {7000, 1},   {7200, 1},   {7300, 0.1}};
    for (size_t i = 0; i < COUNT(course); i++)
        ASSERT_NEAR(at(sim, (int64_t)course[i][0], "light"), course[i][1], 1e-9);
    double value;
    ck_assert_int_eq(fsmbot_sim_hal(sim)->read_signal(sim, "smell", &value), FSMBOT_NOT_FOUND);
    fsmbot_sim_free(sim);
}

TEST(a_lifted_robot_goes_nowhere_and_sees_no_floor) {
    fsmbot_home home = {.events = &(fsmbot_sim_event){1000, 2000, {"pickedUp", 1}},
                        .event_count = 1};
    fsmbot_sim *sim = started(config_with(&home), 0.5);
    ck_assert(is_on(sim, 2000, "cliff") && !is_on(sim, 4000, "cliff"));
    ASSERT_NEAR(fsmbot_sim_truth(sim)->distance, 1, 1e-6);
    fsmbot_sim_free(sim);
}

TEST(a_bad_home_is_refused) {
    fsmbot_home homes[] = {{.charge_ms = -1},
                           {.beacon_noise = NAN},
                           {.zone_count = 1},
                           {.levels = &(fsmbot_level){"cliff", 1}, .level_count = 1},
                           {.cliffs = &(fsmbot_area){{1, 1}, {0, 2}}, .cliff_count = 1},
                           {.events = &(fsmbot_sim_event){0, 0, {"buton", 1}}, .event_count = 1}};
    for (size_t i = 0; i < COUNT(homes); i++) {
        const fsmbot_sim_config config = config_with(&homes[i]);
        fsmbot_sim *sim;
        ck_assert_int_eq(fsmbot_sim_new(&config, NULL, &sim, NULL), FSMBOT_E_ARGUMENT);
    }
}
