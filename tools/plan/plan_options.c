#include "plan/plan_options.h"

#include <string.h>

static const char help[] =
    "usage: fsmbot plan MAP --from X,Y --to X,Y [OPTION]...\n"
    "       fsmbot plan MAP --scen FILE [OPTION]...\n"
    "Plans on a ROS map (its YAML file; metres) or a Moving AI map (*.map; cells, row 0 on "
    "top).\n\n"
    "      --from X,Y, --to X,Y  the start and the goal\n"
    "      --scen FILE           every query of a Moving AI scenario file; all lengths are cells\n"
    "      --radius R            the clearance to keep (default: 0)\n"
    "      --unknown WHAT        blocked (the default) or free\n"
    "      --growth D            the tree's longest edge (default: 32 cells)\n"
    "      --seed N              of the tree's samples (default: 0)\n"
    "      --max-iterations N    give up after this many attempts to extend the tree\n"
    "      --max-search-time MS  give up after the work that stands for this time\n"
    "      --unguided            the classic RRT, without A*\n"
    "      --json                print a JSON line for each query\n"
    "      --plot FILE.svg       draw the map and the paths\n";

enum {
    FROM = 256,
    TO,
    SCEN,
    RADIUS,
    UNKNOWN,
    GROWTH,
    SEED,
    MAX_ITERATIONS,
    MAX_SEARCH_TIME,
    UNGUIDED,
    JSON,
    PLOT
};

static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},
    {"from", required_argument, NULL, FROM},
    {"to", required_argument, NULL, TO},
    {"scen", required_argument, NULL, SCEN},
    {"radius", required_argument, NULL, RADIUS},
    {"unknown", required_argument, NULL, UNKNOWN},
    {"growth", required_argument, NULL, GROWTH},
    {"seed", required_argument, NULL, SEED},
    {"max-iterations", required_argument, NULL, MAX_ITERATIONS},
    {"max-search-time", required_argument, NULL, MAX_SEARCH_TIME},
    {"unguided", no_argument, NULL, UNGUIDED},
    {"json", no_argument, NULL, JSON},
    {"plot", required_argument, NULL, PLOT},
    {0}};

static int take_point(const char *option, fsmbot_point *point, bool *is_given) {
    double xy[2] = {0, 0};
    *is_given = parse_numbers(optarg, xy, 2);
    *point = (fsmbot_point){xy[0], xy[1]};
    return expect_option(*is_given, "plan", option, "X,Y");
}

static int take_limit(const char *option, int64_t *limit) {
    double number = 0;
    const bool is_good = parse_number(optarg, 1, 1e15, &number);
    *limit = is_good ? (int64_t)number : 0;
    return expect_option(is_good, "plan", option, "a number, 1 or more");
}

static int take_option(int option, plan_options *options) {
    fsmbot_query *query = &options->query;
    switch (option) {
    case 'h': fputs(help, stdout); return EXIT_DONE;
    case FROM: return take_point("--from", &query->start, &options->has_start);
    case TO: return take_point("--to", &query->goal, &options->has_goal);
    case SCEN: options->scen = optarg; break;
    case RADIUS:
        return expect_option(parse_number(optarg, 0, 1e9, &query->radius), "plan", "--radius",
                             "a number, 0 or more");
    case UNKNOWN:
        options->unknown_is_free = strcmp(optarg, "free") == 0;
        return expect_option(options->unknown_is_free || strcmp(optarg, "blocked") == 0, "plan",
                             "--unknown", "free or blocked");
    case GROWTH:
        return expect_option(parse_number(optarg, 1e-6, 1e9, &query->growth_distance), "plan",
                             "--growth", "a number above 0");
    case SEED:
        return expect_option(parse_seed(optarg, &query->seed), "plan", "--seed", "a whole number");
    case MAX_ITERATIONS: return take_limit("--max-iterations", &query->max_iterations);
    case MAX_SEARCH_TIME: return take_limit("--max-search-time", &query->max_search_ms);
    case UNGUIDED: query->unguided = true; break;
    case JSON: options->wants_json = true; break;
    case PLOT: options->plot = optarg; break;
    default: return EXIT_USAGE;
    }
    return PROCEED;
}

int parse_plan_options(int argc, char **argv, plan_options *options) {
    *options = (plan_options){.query = FSMBOT_INIT(fsmbot_query)};
    for (int option; (option = next_option(argc, argv, "h", long_options)) != -1;) {
        const int status = take_option(option, options);
        if (status != PROCEED)
            return status;
    }
    if (optind + 1 != argc)
        return usage_error("plan", "give one map");
    options->map = argv[optind];
    if (options->scen ? options->has_start || options->has_goal
                      : !options->has_start || !options->has_goal)
        return usage_error("plan", "give --from and --to, or else --scen");
    return PROCEED;
}
