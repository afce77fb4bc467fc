// Wheelly's executor file, and the controller and modeller files that it names.
#include "load/config/setup.h"

#include "load/maps/readers.h"
#include "map/bits.h"

#include <string.h>

static fsb_reporter *reporter_of(const fsb_setup *setup) {
    return &setup->loader->reporter;
}

void fsb_setup_read_file(fsb_setup *setup, const char *path, fsb_setup_reader *read) {
    fsb_reporter *reporter = reporter_of(setup);
    const char *outer = reporter->file;
    fsb_document document;
    reporter->file = path;
    if (fsb_document_load(&document, reporter))
        read(setup, document.root);
    fsb_document_release(&document, &reporter->env);
    reporter->file = outer;
}

static void warn_of_namesake(fsb_setup *setup, const fsb_doc_node *name, const char *found) {
    char beside[FSB_PATH_SIZE];
    if (setup->executor && !setup->loader->options.read_file &&
        fsb_find_from(reporter_of(setup), beside, name->text, setup->executor, 0) &&
        fsb_differ_on_disk(found, beside))
        FSB_WARN(reporter_of(setup), name->location, "two-files",
                 "'%.100s' is taken from the working directory, though there is '%.100s' too",
                 name->text, beside);
}

bool fsb_setup_find(fsb_setup *setup, const fsb_doc_node *name, char found[FSB_PATH_SIZE]) {
    fsb_reporter *reporter = reporter_of(setup);
    if (!name)
        return false;
    if (name->text[0] &&
        (fsb_find_from(reporter, found, name->text, NULL, 0) ||
         (setup->executor && fsb_find_from(reporter, found, name->text, setup->executor, 0)))) {
        warn_of_namesake(setup, name, found);
        return true;
    }
    // A robot file that is used alone names its maps as if from the top of its release.
    for (int levels = 0; name->text[0] && reporter->file != setup->executor && levels <= 2;
         levels++)
        if (fsb_find_from(reporter, found, name->text, reporter->file, levels))
            return true;
    FSB_ERROR(reporter, name->location, "file",
              "cannot find '%.200s', from the working directory or from this file's folder",
              name->text);
    return false;
}

static void read_controller(fsb_setup *setup, const fsb_doc_node *root) {
    fsb_reporter *reporter = reporter_of(setup);
    if (!fsb_expect_class(reporter, root, "RobotController", "a controller"))
        return;
    fsb_section section = fsb_section_open_root(reporter, root, "the controller");
    fsb_take_time(&section, "reactionInterval", 0, &setup->run.reaction_ms);
    int64_t unused;
    fsb_take_time(&section, "interval", 0, &unused);
    fsmbot_wheelly_config *link = &setup->wheelly;
    fsb_take_time(&section, "commandInterval", 1, &link->command_ms);
    fsb_read_numbers(reporter, fsb_take(&section, "voltages"), "voltages", link->supply_volts, 2);
    const fsb_doc_node *readings = fsb_take(&section, "supplyValues");
    if (fsb_read_numbers(reporter, readings, "supplyValues", link->supply_readings, 2) &&
        link->supply_readings[0] == link->supply_readings[1])
        FSB_ERROR(reporter, readings->location, "bad-value", "the two 'supplyValues' must differ");
    fsb_section_close(&section);
}

static void read_modeller(fsb_setup *setup, const fsb_doc_node *root) {
    if (!fsb_expect_class(reporter_of(setup), root, "WorldModeller", "a modeller"))
        return;
    fsb_section section = fsb_section_open_root(reporter_of(setup), root, "the modeller");
    fsmbot_radar_map_config *map = &setup->map;
    fsmbot_grid *grid = &map->grid;
    // Only Wheelly's learning agents use these.
    fsb_accept(&section, (const char *const[]){"gridMapSize", "robotMapSize", NULL});
    setup->has_own_grid = fsb_lookup(root, "radarWidth") || fsb_lookup(root, "radarHeight");
    fsb_take_count(&section, "radarWidth", 1, FSB_MAX_GRID_SIDE, &grid->width);
    fsb_take_count(&section, "radarHeight", 1, FSB_MAX_GRID_SIDE, &grid->height);
    fsb_take_number(&section, "radarGrid", 0.001, 1000, &grid->cell_size);
    grid->origin =
        (fsmbot_point){-grid->width * grid->cell_size / 2, -grid->height * grid->cell_size / 2};
    fsb_take_time(&section, "radarDecay", 1, &map->decay_ms);
    fsb_take_time(&section, "radarCleanInterval", 1, &map->clean_interval_ms);
    fsb_check_synonyms(&section, "echoPersistence", "obstaclePersistence");
    fsb_take_time(&section, "echoPersistence", 1, &map->echo_persistence_ms);
    fsb_take_time(&section, "obstaclePersistence", 1, &map->echo_persistence_ms);
    fsb_take_time(&section, "contactPersistence", 1, &map->contact_persistence_ms);
    fsb_take_time(&section, "markerDecay", 1, &map->label_decay_ms);
    fsb_take_time(&section, "markerCleanDecay", 1, &map->label_clean_decay_ms);
    fsb_take_count(&section, "minNumberEvents", 1, INT32_MAX, &map->label_misses);
    fsb_take_time(&section, "correlationInterval", 1, &setup->run.correlation_ms);
    fsb_take_count(&section, "numSectors", 3, FSMBOT_MAX_SECTORS, &setup->run.sectors);
    if (fsb_take_number(&section, "markerSize", 0, 100, &setup->run.label_size))
        setup->run.label_size = fsb_max(setup->run.label_size, FSMBOT_ZERO);
    if (fsb_take_number(&section, "minRadarDistance", 0, 100, &setup->run.min_obstacle_distance))
        setup->run.min_obstacle_distance = fsb_max(setup->run.min_obstacle_distance, FSMBOT_ZERO);
    fsb_section_close(&section);
}

static void read_named_file(fsb_setup *setup, const fsb_doc_node *name, fsb_setup_reader *read) {
    char path[FSB_PATH_SIZE];
    if (fsb_setup_find(setup, name, path))
        fsb_setup_read_file(setup, path, read);
}

static void read_executor(fsb_setup *setup, const fsb_doc_node *root) {
    if (root->kind != FSB_MAPPING || fsb_lookup(root, "class") || fsb_lookup(root, "flow")) {
        FSB_ERROR(reporter_of(setup), root->location, "wrong-file",
                  "this is not an executor file, which has the keys robot, controller, modeller "
                  "and agent");
        return;
    }
    fsb_section section = fsb_section_open_root(reporter_of(setup), root, "the executor");
    const fsb_doc_node *robot = fsb_take_text(&section, "robot"),
                       *agent = fsb_take_text(&section, "agent");
    if (!setup->has_own_robot)
        read_named_file(setup, robot, fsb_read_robot);
    read_named_file(setup, fsb_take_text(&section, "controller"), read_controller);
    read_named_file(setup, fsb_take_text(&section, "modeller"), read_modeller);
    if (!setup->shown.agent && fsb_setup_find(setup, agent, setup->agent))
        setup->shown.agent = setup->agent;
    fsb_section_close(&section);
}

static void use_map(fsb_setup *setup, fsmbot_radar_map *map) {
    if (map)
        fsb_use_map_as_world(setup, map);
    fsmbot_radar_map_free(map);
}

static void cover_floor_plans(fsb_setup *setup) {
    for (uint32_t i = 0; i < setup->plans.count; i++)
        fsb_cover_floor_plan(&setup->map.grid, &setup->plans.items[i]);
}

static void read_world_plan(fsb_setup *setup, const fsb_doc_node *root) {
    fsb_read_floor_plan(setup, root);
    cover_floor_plans(setup);
}

static void read_world(fsb_setup *setup, const char *path) {
    fsb_input input;
    reporter_of(setup)->file = path;
    const fsb_file_format *format = fsb_input_read(&input, reporter_of(setup))
                                        ? fsb_choose_format(setup->loader, &input, FSB_AS_MAP)
                                        : NULL;
    if (format && format->recognises(&input))
        use_map(setup, format->read_map(setup->loader, &input));
    else if (format)
        read_world_plan(setup, input.root);
    fsb_input_release(&input, &setup->env);
}

static fsb_setup *default_setup(fsb_loader *loader) {
    fsb_setup *setup =
        fsb_check_alloc(&loader->reporter, fsb_allocate(&loader->reporter.env, 1, sizeof *setup));
    if (!setup)
        return NULL;
    setup->loader = loader;
    setup->env = loader->reporter.env;
    setup->shown = (fsmbot_setup){.run = &setup->run, .map = &setup->map};
    setup->run = (fsmbot_run_config){
        .size = sizeof setup->run, .robot = &setup->robot, .map = &setup->map, .reaction_ms = 300};
    setup->map = (fsmbot_radar_map_config){.size = sizeof setup->map,
                                           .grid = {125, 125, 0.1, {-6.25, -6.25}}};
    setup->wheelly = (fsmbot_wheelly_config){.size = sizeof setup->wheelly, .robot = &setup->robot};
    fsb_default_robot(setup);
    return setup;
}

fsmbot_setup *fsb_load_setup(fsb_loader *loader, fsmbot_setup_files files) {
    fsb_setup *setup = default_setup(loader);
    if (!setup)
        return NULL;
    setup->executor = files.executor;
    setup->has_own_robot = files.robot != NULL;
    setup->has_own_world = files.world != NULL;
    if (files.agent)
        setup->shown.agent = memcpy(setup->agent, files.agent, strlen(files.agent));
    if (files.executor)
        fsb_setup_read_file(setup, files.executor, read_executor);
    if (files.robot)
        fsb_setup_read_file(setup, files.robot, fsb_read_robot);
    if (files.world)
        read_world(setup, files.world);
    else if (!setup->has_own_grid)
        cover_floor_plans(setup);
    setup->run.start = setup->sim.start;
    setup->sim.floor_plans = setup->plans.items;
    setup->sim.floor_plan_count = setup->plans.count;
    setup->loader = NULL;
    if (loader->reporter.status == FSMBOT_OK)
        return &setup->shown;
    fsmbot_setup_free(&setup->shown);
    return NULL;
}

void fsmbot_setup_free(fsmbot_setup *setup) {
    if (!setup)
        return;
    fsb_setup *whole = (fsb_setup *)setup;
    const fsmbot_env env = whole->env;
    for (uint32_t i = 0; i < whole->plans.count; i++)
        fsb_release(&env, (void *)whole->plans.items[i].obstacles);
    fsb_release(&env, whole->plans.items);
    for (uint32_t i = 0; i < whole->link_blocks.count; i++)
        fsb_release(&env, whole->link_blocks.items[i]);
    fsb_release(&env, (void *)whole->link_blocks.items);
    fsb_release(&env, whole);
}

static void check_executor(fsb_setup *setup, const fsb_doc_node *root) {
    setup->executor = reporter_of(setup)->file;
    read_executor(setup, root);
    if (setup->shown.agent) {
        reporter_of(setup)->file = setup->shown.agent;
        fsmbot_behaviour_free(fsb_load_behaviour(setup->loader));
        reporter_of(setup)->file = setup->executor;
    }
}

static void report_unknown_kind(fsb_setup *setup, const fsb_doc_node *root) {
    static const char *const classes[] = {"StateMachineAgent", "RobotController", "WorldModeller",
                                          "MapBuilder",        "SimRobot",        "RealRobot",
                                          "MqttRobot",         "Robot",           FSB_ROUTE_CLASS};
    fsb_suggestion suggestion = {.word = fsb_class_of(root)};
    for (size_t i = 0; i < FSB_COUNT(classes); i++)
        fsb_suggestion_offer(&suggestion, classes[i]);
    if (suggestion.word[0])
        FSB_ERROR(reporter_of(setup), fsb_lookup(root, "class")->location, "unknown-class",
                  "unknown class '%.60s'%s", suggestion.word, fsb_suggestion_hint(&suggestion));
    else
        FSB_ERROR(reporter_of(setup), root->location, "wrong-file",
                  "this is no behaviour, configuration or map: it has none of the keys flow, "
                  "class, agent or image");
}

static fsb_setup_reader *reader_for(const fsb_doc_node *root) {
    const char *class_name = fsb_class_of(root);
    if (fsb_is_robot_class(class_name))
        return fsb_read_robot;
    if (strcmp(class_name, "RobotController") == 0)
        return read_controller;
    if (strcmp(class_name, "WorldModeller") == 0)
        return read_modeller;
    if (strcmp(class_name, "MapBuilder") == 0 || fsb_lookup(root, "shapes"))
        return fsb_read_floor_plan;
    const bool names_files = fsb_lookup(root, "agent") || fsb_lookup(root, "robot");
    return !class_name[0] && names_files ? check_executor : report_unknown_kind;
}

void fsb_check_setup_document(fsb_loader *loader, const fsb_input *input) {
    fsb_setup *setup = default_setup(loader);
    if (setup) {
        reader_for(input->root)(setup, input->root);
        fsmbot_setup_free(&setup->shown);
    }
}
