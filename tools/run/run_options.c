#include "run/run_options.h"

#include "common/map_files.h"
#include "common/outputs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int take_version(void *unused, const char *none) {
    (void)unused, (void)none;
    print_version();
    return EXIT_DONE;
}

static int take_start(void *start, const char *value) {
    double pose[3] = {0, 0, PI / 2};
    if (!parse_numbers(value, pose, 3) && !parse_numbers(value, pose, 2))
        return BAD_VALUE;
    *(fsmbot_pose *)start = (fsmbot_pose){pose[0], pose[1], pose[2]};
    return PROCEED;
}

static int take_driver_option(void *data, const char *value) {
    const char **list = data;
    size_t count = 0;
    while (list[count])
        count++;
    if (count == MAX_DRIVER_OPTIONS)
        return usage_error("a driver takes at most %d options", MAX_DRIVER_OPTIONS);
    list[count] = value;
    return strchr(value, '=') ? PROCEED : BAD_VALUE;
}

static int take_options(int argc, char **argv, run_options *o) {
    // clang-format off
    const option_row rows[] = {
        HELP_TEXT("usage: fsmbot run [OPTION]...\nRuns a behaviour on a robot.\n"),
        HELP_HEADING("What to run"),
        {"-c, --config FILE", "Wheelly's executor file (default: executor.yml, unless --agent is "
         "given; built-in settings and a simulated room then serve)", .text = &o->files.executor},
        {"--agent FILE", "the behaviour, in place of the executor file's", .text = &o->files.agent},
        {"--robot FILE", "the robot, in place of the executor file's", .text = &o->files.robot},
        SET_OPTION(&o->overrides),
        {"--resume FILE", "go on from a checkpoint of the same behaviour", .text = &o->resume},
        {"--map FILE", "the map that the robot starts with (ROS or Moving AI)", .text = &o->map},
        {"--revise-map", "let readings change that map's walls and floor", .flag = &o->revises_map},
        {"--extend-map", "add to that map by SLAM, which needs a lidar", .flag = &o->extends_map},
        {"--start X,Y,YAW", "where the robot begins, in metres and radians",
         .take = take_start, .data = &o->start, .wanted = "X,Y or X,Y,YAW",
         .is_given = &o->has_start},
        {"--lost", "the robot is not told where it begins, and must find itself on --map",
         .flag = &o->is_lost},
        {"--learning FILE", "what plans and reflexes have learned: read if it exists, and saved",
         .text = &o->learning},
        {"-t, --time SECONDS", "robot time to run for (default: 43200); also --localTime",
         .number = &o->seconds, .max = 1e12, .wanted = "a number of seconds", .alias = "localTime"},
        STRICT_OPTION(&o->load),
        LIBRARY_OPTION(&o->load),
        {"--tree ID", "the tree to run, in place of the file's main one", .text = &o->load.tree},

        HELP_HEADING("Behaviours of your own"),
        EXTENSION_OPTIONS(&o->extensions),

        HELP_HEADING("A real robot (a Wheelly needs only a robot file of class RealRobot or "
                     "MqttRobot)"),
        {"--driver FILE.so", "drive the robot that --robot describes through this driver",
         .text = &o->driver},
        {"--driver-option KEY=VALUE", "passed on to the driver (repeatable)",
         .take = take_driver_option, .data = o->driver_options, .wanted = "KEY=VALUE"},

        HELP_HEADING("The simulator"),
        {"--world FILE", "the room: a floor plan, a ROS map or a Moving AI map",
         .text = &o->files.world},
        {"--seed N", "in place of the robot file's seeds",
         .seed = &o->seed, .is_given = &o->has_seed},
        {"--speed X", "run at X times real time (default: flat out); also to keep up with "
         "'fsmbot emulate --speed X'",
         .number = &o->speed, .min = 1e-6, .max = 1e12, .wanted = "a number above 0"},

        HELP_HEADING("The viewer"),
        {"--view", "show the run in a browser, in real time unless --speed is given; the page "
         "outlasts the run, until an interrupt", .flag = &o->view.is_wanted},
        {"--paused", "hold a simulated run after its first step", .flag = &o->view.is_paused},
        HTTP_OPTIONS(&o->view.http),

        HELP_HEADING("Results"),
        {"--json", "print the summary as JSON", .flag = &o->wants_json},
        {"--plot FILE.svg", "draw the world, the robot's map and its track", .text = &o->plot},
        {"--trace FILE", "write a JSON line for each step", .text = &o->trace},
        {"--time-steps", "add the CPU time of the longest step to the summary",
         .flag = &o->times_steps},
        {"-d, --dump FILE", "record the run as MCAP, for 'fsmbot replay' and 'fsmbot view'",
         .text = &o->recording},
        SAVE_MAP_OPTION(&o->save_map, "write the robot's map, as ROS YAML and an image"),
        {"--checkpoint FILE", "keep a snapshot for --resume: every 5 s, and at the end",
         .text = &o->checkpoint},
        {"--overwrite", "let a map, a recording or a checkpoint replace a file that exists",
         .flag = &o->may_overwrite},
        {"-s, --silent", "show no progress and no summary but --json's", .flag = &o->is_silent},
        {"-v, --version", "print the version", .take = take_version},
    };
    // clang-format on
    return parse_options(argc, argv, rows, COUNT(rows));
}

int parse_run_options(int argc, char **argv, run_options *options) {
    *options = (run_options){
        .files = FSMBOT_INIT(fsmbot_setup_files), .load = reading_options(), .seconds = 43200};
    const int status = take_options(argc, argv, options);
    if (status != PROCEED)
        return status;
    if (has_view_option(&options->view) && !has_viewer)
        return input_error("this fsmbot has no viewer: it was built without libmicrohttpd");
    options->load.actions = extension_actions(options->extensions);
    if (optind < argc)
        return usage_error(
            "unexpected '%s'; a behaviour goes after --agent, an executor file after -c",
            argv[optind]);
    if (options->driver_options[0] && !options->driver)
        return usage_error("--driver-option needs --driver");
    if (options->revises_map && !options->map && !options->resume)
        return usage_error("--revise-map needs --map or --resume");
    if ((options->extends_map || options->is_lost) && !options->map)
        return usage_error("%s needs --map", options->is_lost ? "--lost" : "--extend-map");
    if (options->extends_map && options->is_lost)
        return usage_error("--extend-map needs the robot's place on the map, so it cannot go with "
                           "--lost");
    if (options->resume && (options->has_seed || options->has_start || options->is_lost))
        return usage_error("--resume takes the seed and the pose from the checkpoint");
    if (options->resume && options->overrides.count > 0)
        return usage_error(
            "--resume takes the variables from the checkpoint, so --set is not for it");
    if (options->files.executor || options->files.agent)
        return PROCEED;
    options->files.executor = "executor.yml";
    if (access(options->files.executor, F_OK) != 0)
        return input_error("there is no executor.yml here; name one with -c FILE, or a behaviour "
                           "with --agent FILE");
    return PROCEED;
}

void release_run_options(run_options *options) {
    release_load_options(&options->load);
    free(options->overrides.items);
    close_extensions(options->extensions);
}
