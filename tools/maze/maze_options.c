#include "maze/maze_options.h"

#include <string.h>

static const char help[] =
    "usage: fsmbot maze FILE [OPTION]...\n"
    "Lays a micromouse text file out as lines on a floor. A simulated robot explores it, is put\n"
    "back at the start, and drives the route that it learned.\n\n"
    "      --strategy NAME    graph (the default), or sampling for a maze without loops\n"
    "      --agent FILE       in place of the built-in one, which is examples/maze/solver.yml\n"
    "      --save-route FILE  keep the learned route\n"
    "      --overwrite        let that replace a file that exists\n"
    "      --route FILE       drive a saved route, and do not explore\n"
    "      --seed N           of the noise (default: 0)\n"
    "      --noise SHARE      of the line sensor, in full scales (default: 0.05)\n"
    "      --slip SHARE       of each wheel's travel (default: 0.02)\n"
    "      --wheel-error E    how much larger the left wheel is than believed (default: 0.01)\n"
    "      --json             print the result as JSON\n"
    "      --plot FILE.svg    draw the maze and both runs\n";

enum {
    STRATEGY = 256,
    AGENT,
    SAVE_ROUTE,
    OVERWRITE,
    ROUTE,
    SEED,
    NOISE,
    SLIP,
    WHEEL_ERROR,
    JSON,
    PLOT
};

static const struct option long_options[] = {{"help", no_argument, NULL, 'h'},
                                             {"strategy", required_argument, NULL, STRATEGY},
                                             {"agent", required_argument, NULL, AGENT},
                                             {"save-route", required_argument, NULL, SAVE_ROUTE},
                                             {"overwrite", no_argument, NULL, OVERWRITE},
                                             {"route", required_argument, NULL, ROUTE},
                                             {"seed", required_argument, NULL, SEED},
                                             {"noise", required_argument, NULL, NOISE},
                                             {"slip", required_argument, NULL, SLIP},
                                             {"wheel-error", required_argument, NULL, WHEEL_ERROR},
                                             {"json", no_argument, NULL, JSON},
                                             {"plot", required_argument, NULL, PLOT},
                                             {0}};

static int take_option(int option, maze_options *options) {
    switch (option) {
    case 'h': fputs(help, stdout); return EXIT_DONE;
    case STRATEGY:
        options->strategy = optarg;
        return expect_option(strcmp(optarg, "graph") == 0 || strcmp(optarg, "sampling") == 0,
                             "maze", "--strategy", "graph or sampling");
    case AGENT: options->agent = optarg; break;
    case SAVE_ROUTE: options->save_route = optarg; break;
    case OVERWRITE: options->may_overwrite = true; break;
    case ROUTE: options->route = optarg; break;
    case SEED:
        return expect_option(parse_seed(optarg, &options->seed), "maze", "--seed",
                             "a whole number");
    case NOISE:
        return expect_option(parse_number(optarg, 0, 1, &options->line_noise), "maze", "--noise",
                             "a number from 0 to 1");
    case SLIP:
        return expect_option(parse_number(optarg, 0, 0.5, &options->wheel_slip), "maze", "--slip",
                             "a number from 0 to 0.5");
    case WHEEL_ERROR:
        return expect_option(parse_number(optarg, -0.5, 0.5, &options->wheel_error), "maze",
                             "--wheel-error", "a number from -0.5 to 0.5");
    case JSON: options->wants_json = true; break;
    case PLOT: options->plot = optarg; break;
    default: return EXIT_USAGE;
    }
    return PROCEED;
}

int parse_maze_options(int argc, char **argv, maze_options *options) {
    *options = (maze_options){.line_noise = 0.05, .wheel_slip = 0.02, .wheel_error = 0.01};
    for (int option; (option = next_option(argc, argv, "h", long_options)) != -1;) {
        const int status = take_option(option, options);
        if (status != PROCEED)
            return status;
    }
    if (optind + 1 != argc)
        return usage_error("maze", "give one maze file");
    options->maze = argv[optind];
    if (options->route && options->save_route)
        return usage_error("maze", "with --route nothing is learned, so there is no route to save");
    return PROCEED;
}
