// Wheelly's executor file, the controller and modeller files that it names, and the setup's handle.
//
// fsmbot_setup_load() reads the executor file first, and then the robot and the world that the host
// gives in place of that file's. A file that is checked alone is read into a default setup, which
// is then thrown away.
#include "load/config/setup.h"

#include "base/maths.h"
#include "load/maps/readers.h"
#include "map/settings.h"

#include <string.h>

static fsb_reporter *reporter_of(const fsb_setup *setup) {
    return &setup->loader->reporter;
}

static void read_controller(fsb_setup *setup, const fsb_doc_node *root) {
    fsb_reporter *reporter = reporter_of(setup);
    if (!fsb_expect_class(reporter, root, "RobotController", "a controller"))
        return;
    fsb_section section = fsb_section_open_root(reporter, root, "the controller");
    fsb_read_setup_keys(setup, &section, FSB_GROUPS("controller"));
    const fsb_doc_node *readings = fsb_lookup(root, "supplyValues");
    if (readings && reporter->status == FSMBOT_OK &&
        setup->wheelly.supply_readings[0] == setup->wheelly.supply_readings[1])
        FSB_ERROR(reporter, readings->location, "bad-value", "the two 'supplyValues' must differ");
    fsb_section_close(&section);
}

static void read_modeller(fsb_setup *setup, const fsb_doc_node *root) {
    if (!fsb_expect_class(reporter_of(setup), root, "WorldModeller", "a modeller"))
        return;
    fsb_section section = fsb_section_open_root(reporter_of(setup), root, "the modeller");
    setup->has_own_grid = fsb_lookup(root, "radarWidth") || fsb_lookup(root, "radarHeight");
    setup->has_own_cells = fsb_lookup(root, "radarGrid");
    fsb_read_setup_keys(setup, &section, FSB_GROUPS("modeller"));
    fsb_centre_grid(&setup->map.grid);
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

static void make_room_for_house(fsb_setup *setup) {
    fsmbot_grid grid = fsb_house_grid(fsb_position(setup->sim.start));
    if (setup->has_own_cells) {
        const double span = grid.width * grid.cell_size;
        grid.cell_size = setup->map.grid.cell_size;
        grid.width = grid.height = (int32_t)fsb_min(ceil(span / grid.cell_size), grid.width);
        fsb_centre_grid(&grid);
        grid.origin = fsb_along(grid.origin, fsb_position(setup->sim.start), 1);
    }
    setup->map.grid = grid;
}

static fsb_setup *default_setup(fsb_loader *loader) {
    fsb_setup *setup =
        fsb_check_alloc(&loader->reporter, fsb_allocate(&loader->reporter.env, 1, sizeof *setup));
    if (!setup)
        return NULL;
    setup->loader = loader;
    setup->env = loader->reporter.env;
    setup->shown = (fsmbot_setup){.run = &setup->run, .map = &setup->map};
    setup->run =
        (fsmbot_run_config){.size = sizeof setup->run, .robot = &setup->robot, .map = &setup->map};
    setup->map = (fsmbot_radar_map_config){.size = sizeof setup->map};
    setup->wheelly = (fsmbot_wheelly_config){.size = sizeof setup->wheelly, .robot = &setup->robot};
    fsb_preset_setup_keys(setup, FSB_GROUPS("controller", "modeller"));
    fsb_centre_grid(&setup->map.grid);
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
    if (setup->robot.scanner_count && !setup->has_own_grid)
        make_room_for_house(setup);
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
    fsb_release_blocks(&whole->blocks, &env);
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
