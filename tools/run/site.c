#include "run/site.h"

#include "run/margin.h"

#include <string.h>

static bool load_scenario(site *s, robot_options *options, const fsmbot_load_options *load) {
    fsmbot_diagnostic error;
    if (fsmbot_scenario_load_setup(options->scenario, &options->files, load, &s->cases, NULL) !=
        FSMBOT_OK)
        return false;
    s->scenario = s->cases;
    while (s->scenario && options->case_name && strcmp(s->scenario->name, options->case_name) != 0)
        s->scenario = s->scenario->next;
    if (!s->scenario) {
        input_error("'%s' has no case '%s'", options->scenario, options->case_name);
        return false;
    }
    if (!check_status(fsmbot_trial_new(
                          s->scenario, options->has_seed ? options->seed : s->scenario->first_seed,
                          options->has_start ? &options->start : NULL, &s->trial, &error),
                      &error))
        return false;
    s->setup = s->trial->setup;
    options->map = options->map ? options->map : s->scenario->map;
    options->places = options->places ? options->places : s->scenario->places;
    options->is_lost = options->is_lost || s->setup->run->flags & FSMBOT_RUN_LOST;
    return true;
}

static int check_map_options(const robot_options *options) {
    if ((options->extends_map || options->is_lost) && !options->map)
        return usage_error("%s needs --map", options->is_lost ? "--lost" : "--extend-map");
    if (options->extends_map && options->is_lost)
        return usage_error("--extend-map needs the robot's place on the map, so it cannot go with "
                           "--lost");
    return PROCEED;
}

static bool load_places(site *s, const char *path, const fsmbot_load_options *load) {
    const fsmbot_radar_map_config one_cell = {.size = sizeof one_cell, .grid = {1, 1, 1, {0, 0}}};
    fsmbot_diagnostic error;
    // A map that is saved takes them along.
    snprintf(s->map_source.places, sizeof s->map_source.places, "%s", path);
    return check_status(fsmbot_radar_map_new(&one_cell, NULL, &s->places, &error), &error) &&
           fsmbot_radar_map_load_places(s->places, path, load, NULL) == FSMBOT_OK;
}

int site_load(site *s, robot_options *options, const fsmbot_load_options *load) {
    if (options->scenario ? !load_scenario(s, options, load)
                          : fsmbot_setup_load(&options->files, load, &s->setup, NULL) != FSMBOT_OK)
        return EXIT_BAD_INPUT;
    const int status = check_map_options(options);
    if (status != PROCEED)
        return status;
    return (!options->map ||
            load_map_files(options->map, *load, &s->map_source, &s->starting_map)) &&
                   (!options->extends_map || add_margin(&s->starting_map, &s->unwidened)) &&
                   (!options->places || load_places(s, options->places, load))
               ? PROCEED
               : EXIT_BAD_INPUT;
}

static bool can_locate(const fsmbot_run_config *run, const robot_options *options) {
    const bool has_lidar = run->robot->scanner_count > 0 && run->hal->read_scan;
    if (options->extends_map && !has_lidar)
        input_error("--extend-map needs a lidar, and this robot has none");
    else if ((options->extends_map || options->is_lost) && run->flags & FSMBOT_RUN_TRUSTS_ODOMETRY)
        input_error("%s cannot work, since the robot's file sets 'trustOdometry'",
                    options->is_lost ? "--lost" : "--extend-map");
    else
        return true;
    return false;
}

bool site_configure(const site *s, const robot_options *options) {
    fsmbot_run_config *run = s->setup->run;
    if (s->starting_map)
        s->setup->map->grid = *fsmbot_radar_map_grid(s->starting_map);
    s->setup->map->flags |= options->revises_map ? FSMBOT_MAP_REVISES_GIVEN : 0;
    run->flags |= options->extends_map ? FSMBOT_RUN_EXTENDS_MAP : 0;
    if (options->is_lost) {
        // Not even its first guess may come from the simulator.
        run->flags |= FSMBOT_RUN_LOST | FSMBOT_RUN_AT_START;
        run->start = (fsmbot_pose){0, 0, 0};
    }
    run->heap_bytes = HEAP_BYTES;
    return can_locate(run, options);
}

bool site_give_places(const site *s, fsmbot_radar_map *map) {
    fsmbot_diagnostic error;
    const fsmbot_radar_map *from = s->places;
    if (!from && s->starting_map && s->map_source.places[0])
        from = s->starting_map;
    return !from || check_status(fsmbot_radar_map_copy_places(map, from, &error), &error);
}

bool site_give_map(const site *s, fsmbot_radar_map *map) {
    fsmbot_diagnostic error;
    return (!s->starting_map ||
            check_status(fsmbot_radar_map_set_cells(map, s->starting_map, &error), &error)) &&
           site_give_places(s, map);
}

bool site_note_step(const site *s, fsmbot_run *run, int64_t now_ms) {
    fsmbot_diagnostic error;
    return !s->trial || check_status(fsmbot_trial_step(s->trial, run, now_ms, &error), &error);
}

const char *site_power_failure(const site *s) {
    const fsmbot_truth *truth = s->trial ? fsmbot_sim_truth(s->trial->sim) : NULL;
    return !truth                  ? NULL
           : truth->is_flat        ? "the battery is empty"
           : truth->is_powered_off ? "the behaviour has cut the power"
                                   : NULL;
}

void site_close(site *s) {
    fsmbot_radar_map_free(s->starting_map);
    fsmbot_radar_map_free(s->places);
    if (!s->trial)
        fsmbot_setup_free(s->setup);
    fsmbot_trial_free(s->trial);
    fsmbot_scenario_free(s->cases);
}
