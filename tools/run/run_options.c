#include "run/run_options.h"

#include "common/outputs.h"
#include "common/tree_options.h"

#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: fsmbot run [OPTION]...\n"
    "Runs a behaviour on a robot.\n\n"
    "What to run\n"
    "  -c, --config FILE     Wheelly's executor file (default: executor.yml, unless --agent is\n"
    "                        given; built-in settings and a simulated room then serve)\n"
    "      --agent FILE      the behaviour, in place of the executor file's\n"
    "      --robot FILE      the robot, in place of the executor file's\n"
    "      --resume FILE     go on from a checkpoint of the same behaviour\n"
    "      --map FILE        the map that the robot starts with (ROS or Moving AI)\n"
    "      --revise-map      let readings change that map's walls and floor\n"
    "      --learning FILE   what plans and reflexes have learned: read if it exists, and saved\n"
    "  -t, --time SECONDS    robot time to run for (default: 43200); also --localTime\n"
    "      --strict          treat warnings as errors\n"
    "      --library DIR     a folder in which subtrees are found (repeatable; the first wins)\n"
    "      --tree ID         the tree to run, in place of the file's main one\n\n"
    "Behaviours of your own\n" EXTENSION_OPTIONS_HELP "\n"
    "A real robot (a Wheelly needs only a robot file of class RealRobot or MqttRobot)\n"
    "      --driver FILE.so  drive the robot that --robot describes through this driver\n"
    "      --driver-option KEY=VALUE\n"
    "                        passed on to the driver (repeatable)\n\n"
    "The simulator\n"
    "      --world FILE      the room: a floor plan, a ROS map or a Moving AI map\n"
    "      --start X,Y,YAW   where the robot begins, in metres and radians\n"
    "      --seed N          in place of the robot file's seeds\n"
    "      --speed X         run at X times real time (default: flat out); also to keep up\n"
    "                        with 'fsmbot emulate --speed X'\n\n"
    "The viewer\n" VIEW_OPTIONS_HELP "\n"
    "Results\n"
    "      --json            print the summary as JSON\n"
    "      --plot FILE.svg   draw the world, the robot's map and its track\n"
    "      --trace FILE      write a JSON line for each step\n"
    "  -d, --dump FILE       record the run as MCAP, for 'fsmbot replay' and 'fsmbot view'\n"
    "      --save-map FILE   write the robot's map, as ROS YAML and an image\n"
    "      --checkpoint FILE keep a snapshot for --resume: every 5 s, and at the end\n"
    "      --overwrite       let a map, a recording or a checkpoint replace a file that exists\n"
    "  -s, --silent          show no progress and no summary but --json's\n"
    "  -v, --version         print the version\n";

enum {
    AGENT = 256,
    ROBOT,
    MAP,
    REVISE_MAP,
    LEARNING,
    STRICT,
    WORLD,
    START,
    SEED,
    SPEED,
    JSON,
    PLOT,
    TRACE,
    SAVE_MAP,
    DRIVER,
    DRIVER_OPTION,
    RESUME,
    CHECKPOINT,
    OVERWRITE,
};

static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {"config", required_argument, NULL, 'c'},
    {"silent", no_argument, NULL, 's'},
    {"time", required_argument, NULL, 't'},
    {"localTime", required_argument, NULL, 't'},
    {"dump", required_argument, NULL, 'd'},
    {"agent", required_argument, NULL, AGENT},
    {"robot", required_argument, NULL, ROBOT},
    {"map", required_argument, NULL, MAP},
    {"revise-map", no_argument, NULL, REVISE_MAP},
    {"learning", required_argument, NULL, LEARNING},
    {"strict", no_argument, NULL, STRICT},
    {"world", required_argument, NULL, WORLD},
    {"start", required_argument, NULL, START},
    {"seed", required_argument, NULL, SEED},
    {"speed", required_argument, NULL, SPEED},
    {"json", no_argument, NULL, JSON},
    {"plot", required_argument, NULL, PLOT},
    {"trace", required_argument, NULL, TRACE},
    {"save-map", required_argument, NULL, SAVE_MAP},
    {"resume", required_argument, NULL, RESUME},
    {"checkpoint", required_argument, NULL, CHECKPOINT},
    {"overwrite", no_argument, NULL, OVERWRITE},
    {"driver", required_argument, NULL, DRIVER},
    {"driver-option", required_argument, NULL, DRIVER_OPTION},
    {"library", required_argument, NULL, LIBRARY_OPTION},
    {"tree", required_argument, NULL, TREE_OPTION},
    EXTENSION_OPTIONS,
    VIEW_OPTIONS,
    {0}};

static int take_start(run_options *options) {
    double pose[3] = {0, 0, PI / 2};
    options->has_start = parse_numbers(optarg, pose, 3) || parse_numbers(optarg, pose, 2);
    options->start = (fsmbot_pose){pose[0], pose[1], pose[2]};
    return expect_option(options->has_start, "run", "--start", "X,Y or X,Y,YAW");
}

static int take_driver_option(run_options *options) {
    size_t count = 0;
    while (options->driver_options[count])
        count++;
    if (count == MAX_DRIVER_OPTIONS)
        return usage_error("run", "a driver takes at most %d options", MAX_DRIVER_OPTIONS);
    options->driver_options[count] = optarg;
    return expect_option(strchr(optarg, '='), "run", "--driver-option", "KEY=VALUE");
}

static int take_option(int option, run_options *options) {
    switch (option) {
    case 'h': fputs(help, stdout); return EXIT_DONE;
    case 'v': print_version(); return EXIT_DONE;
    case 'c': options->files.executor = optarg; break;
    case 's': options->is_silent = true; break;
    case 't':
        return expect_option(parse_number(optarg, 0, 1e12, &options->seconds), "run", "--time",
                             "a number of seconds");
    case 'd': options->recording.path = optarg; break;
    case TRACE: options->trace = optarg; break;
    case AGENT: options->files.agent = optarg; break;
    case ROBOT: options->files.robot = optarg; break;
    case WORLD: options->files.world = optarg; break;
    case MAP: options->map = optarg; break;
    case REVISE_MAP: options->revises_map = true; break;
    case LEARNING: options->learning = optarg; break;
    case RESUME: options->resume = optarg; break;
    case CHECKPOINT: options->checkpoint = optarg; break;
    case OVERWRITE: options->may_overwrite = true; break;
    case DRIVER: options->driver = optarg; break;
    case DRIVER_OPTION: return take_driver_option(options);
    case STRICT: options->load.strict = true; break;
    case START: return take_start(options);
    case SEED:
        options->has_seed = true;
        return expect_option(parse_seed(optarg, &options->seed), "run", "--seed", "a whole number");
    case SPEED:
        return expect_option(parse_number(optarg, 1e-6, 1e12, &options->speed), "run", "--speed",
                             "a number above 0");
    case JSON: options->wants_json = true; break;
    case PLOT: options->plot = optarg; break;
    case SAVE_MAP:
        options->save_map = optarg;
        return expect_option(!has_suffix(optarg, ".pgm") && !has_suffix(optarg, ".png") &&
                                 !has_suffix(optarg, ".map"),
                             "run", "--save-map", "the name of a YAML file");
    default:
        if (is_view_option(option))
            return take_view_option(option, &options->view);
        if (is_extension_option(option))
            return take_extension_option(option, "run", &options->extensions);
        return take_tree_option(option, &options->load) ? PROCEED : EXIT_USAGE;
    }
    return PROCEED;
}

int parse_run_options(int argc, char **argv, run_options *options) {
    *options = (run_options){
        .files = FSMBOT_INIT(fsmbot_setup_files), .load = reading_options(), .seconds = 43200};
    for (int option; (option = next_option(argc, argv, "hvc:st:d:", long_options)) != -1;) {
        const int status = take_option(option, options);
        if (status != PROCEED)
            return status;
    }
    options->load.actions = extension_actions(options->extensions);
    if (optind < argc)
        return usage_error(
            "run", "unexpected '%s'; a behaviour goes after --agent, an executor file after -c",
            argv[optind]);
    if (options->driver_options[0] && !options->driver)
        return usage_error("run", "--driver-option needs --driver");
    if (options->revises_map && !options->map && !options->resume)
        return usage_error("run", "--revise-map needs --map or --resume");
    if (options->save_map && strchr(options->save_map, '\\'))
        return usage_error("run", "a map's name cannot hold a backslash");
    if (options->resume && (options->has_seed || options->has_start))
        return usage_error("run", "--resume takes the seed and the pose from the checkpoint");
    if (options->files.executor || options->files.agent)
        return PROCEED;
    options->files.executor = "executor.yml";
    if (access(options->files.executor, F_OK) != 0)
        return input_error("there is no executor.yml here; name one with -c FILE, or a behaviour "
                           "with --agent FILE");
    return PROCEED;
}

void release_run_options(run_options *options) {
    release_tree_options(&options->load);
    close_extensions(options->extensions);
    close_view(options->view);
}
