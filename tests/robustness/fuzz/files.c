// Configuration files, scenarios, routes, maps and mazes. An input is a bundle.
#include "fuzz.h"
#include "plan/scen.h"

#include <fsmbot/maze.h>
#include <fsmbot/scenario.h>
#include <stdlib.h>

static void try_setup(fsmbot_setup_files files, const fsmbot_load_options *options) {
    static const char wanderer[] = "flow: {entry: a, states: {a: {class: MoveTo, x: 1, y: 1}}}";
    static fsmbot_behaviour *behaviour;
    fsmbot_diagnostic error;
    fsmbot_setup *setup;
    fsmbot_sim *sim;
    files.size = sizeof files;
    PROMISE(behaviour || fsmbot_behaviour_load_text(wanderer, strlen(wanderer), "", NULL,
                                                    &behaviour, NULL) == FSMBOT_OK);
    if (!succeeded(fsmbot_setup_load(&files, options, &setup, &error), &error))
        return;
    if (succeeded(
            fsmbot_sim_new(setup->sim ? setup->sim : setup->stand_in, &fuzz_env, &sim, &error),
            &error)) {
        setup->run->hal = fsmbot_sim_hal(sim);
        setup->run->host = sim;
        drive(behaviour, setup->run, 3);
        fsmbot_sim_free(sim);
    }
    fsmbot_setup_free(setup);
}

static void try_learning(const char *name, const fsmbot_load_options *options) {
    static const char agent[] =
        "{behaviorID: p, behaviorClass: ChoosePlan, behaviors: [{behaviorID: "
        "a, behaviorClass: Plan, behavior: {behaviorClass: Wait}}]}";
    static fsmbot_behaviour *behaviour;
    fsmbot_diagnostic error;
    fsmbot_tree *tree;
    PROMISE(behaviour || fsmbot_behaviour_load_text(agent, strlen(agent), "", NULL, &behaviour,
                                                    NULL) == FSMBOT_OK);
    PROMISE(fsmbot_tree_new(behaviour, NULL, NULL, &tree, NULL) == FSMBOT_OK);
    if (succeeded(fsmbot_learning_load(behaviour, fsmbot_tree_store(tree), name, options, &error),
                  &error))
        PROMISE(fsmbot_tree_tick(tree, 0) == FSMBOT_OK);
    fsmbot_tree_free(tree);
}

// The first letter of the first file's name says what it is read as.
void fuzz_settings(const char *data, size_t size) {
    static fsmbot_point cells[FSMBOT_MAX_ROUTE_CELLS];
    bundle b;
    if (!bundle_parse(&b, data, size))
        return;
    const fsmbot_load_options options = bundle_options(&b, &fuzz_env);
    const char *name = b.files[0].name;
    fsmbot_diagnostic error;
    fsmbot_scenario *scenario;
    fsmbot_value route;
    switch (name[0]) {
    case 'e': try_setup((fsmbot_setup_files){.executor = name}, &options); break;
    case 'r': try_setup((fsmbot_setup_files){.robot = name}, &options); break;
    case 'w': try_setup((fsmbot_setup_files){.world = name}, &options); break;
    case 'p': succeeded(fsmbot_route_load(name, &options, cells, &route, &error), &error); break;
    case 'l': try_learning(name, &options); break;
    case 's':
        succeeded(fsmbot_scenario_load(name, &options, &scenario, &error), &error);
        fsmbot_scenario_free(scenario);
        break;
    default: succeeded(fsmbot_check_file(name, &options, &error), &error);
    }
}

void fuzz_maps(const char *data, size_t size) {
    bundle b;
    if (!bundle_parse(&b, data, size))
        return;
    const fsmbot_load_options options = bundle_options(&b, &fuzz_env);
    const char *name = b.files[0].name;
    fsmbot_diagnostic error;
    if (strstr(name, ".txt")) {
        fsmbot_maze *maze;
        if (succeeded(fsmbot_maze_load(name, 0, &options, &maze, &error), &error))
            PROMISE(maze->width >= 1 && maze->width <= FSMBOT_MAX_MAZE_SIDE && maze->height >= 1 &&
                    maze->height <= FSMBOT_MAX_MAZE_SIDE);
        fsmbot_maze_free(maze);
    } else if (strstr(name, ".scen")) {
        scen queries;
        const bool is_read =
            load_scen(as_file(b.files[0].bytes, b.files[0].length), 4, 3, &queries);
        PROMISE(!is_read || queries.count > 0);
        free(queries.queries);
    } else {
        fsmbot_radar_map *map;
        if (succeeded(fsmbot_radar_map_load(name, &options, &map, &error), &error))
            try_setup((fsmbot_setup_files){.world = name}, &options);
        fsmbot_radar_map_free(map);
    }
}
