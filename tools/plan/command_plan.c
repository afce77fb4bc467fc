// `fsmbot plan` answers one query on a map, or each query of a Moving AI scenario file. The map is
// inflated before the first of them, so the CPU time that is printed is that of the search alone.
#include "common/json.h"
#include "common/options.h"
#include "common/outputs.h"
#include "common/svg.h"
#include "plan/scen.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DEFAULT_GROWTH_CELLS 32

typedef struct plan_options {
    const char *map, *scen, *plot;
    fsmbot_query query;
    bool has_start, has_goal;
    bool unknown_is_free, wants_json;
} plan_options;

typedef struct planning {
    plan_options options;
    fsmbot_radar_map *map;
    fsmbot_planner *planner;
    scen queries;
    FILE *plot;
    svg svg;
} planning;

static int take_point(void *point, const char *value) {
    double xy[2];
    if (!parse_numbers(value, xy, 2))
        return BAD_VALUE;
    *(fsmbot_point *)point = (fsmbot_point){xy[0], xy[1]};
    return PROCEED;
}

static int take_limit(void *limit, const char *value) {
    double number;
    if (!parse_number(value, 1, 1e15, &number))
        return BAD_VALUE;
    *(int64_t *)limit = (int64_t)number;
    return PROCEED;
}

static int take_unknown(void *is_free, const char *value) {
    *(bool *)is_free = strcmp(value, "free") == 0;
    return *(bool *)is_free || strcmp(value, "blocked") == 0 ? PROCEED : BAD_VALUE;
}

static int read_arguments(int argc, char **argv, plan_options *options) {
    fsmbot_query *query = &options->query;
    // clang-format off
    const option_row rows[] = {
        HELP_TEXT("usage: fsmbot plan MAP --from X,Y --to X,Y [OPTION]...\n"
                  "       fsmbot plan MAP --scen FILE [OPTION]...\n"
                  "Plans on a ROS map (its YAML file; metres) or a Moving AI map (*.map; cells, "
                  "row 0 on top).\n\n"),
        {"--from X,Y", "the start",
         .take = take_point, .data = &query->start, .wanted = "X,Y",
         .is_given = &options->has_start},
        {"--to X,Y", "the goal",
         .take = take_point, .data = &query->goal, .wanted = "X,Y", .is_given = &options->has_goal},
        {"--scen FILE", "every query of a Moving AI scenario file; all lengths are cells",
         .text = &options->scen},
        {"--radius R", "the clearance to keep (default: 0)",
         .number = &query->radius, .max = 1e9, .wanted = "a number, 0 or more"},
        {"--clearance C", "the room beyond the radius that the path keeps where it can (default: 0)",
         .number = &query->clearance, .max = 1e9, .wanted = "a number, 0 or more"},
        {"--unknown WHAT", "blocked (the default) or free",
         .take = take_unknown, .data = &options->unknown_is_free, .wanted = "free or blocked"},
        {"--growth D", "the tree's longest edge (default: 32 cells)",
         .number = &query->growth_distance, .min = 1e-6, .max = 1e9, .wanted = "a number above 0"},
        {"--seed N", "of the tree's samples (default: 0)", .seed = &query->seed},
        {"--max-iterations N", "give up after this many attempts to extend the tree",
         .take = take_limit, .data = &query->max_iterations, .wanted = "a number, 1 or more"},
        {"--max-search-time MS", "give up after the work that stands for this time",
         .take = take_limit, .data = &query->max_search_ms, .wanted = "a number, 1 or more"},
        {"--unguided", "the classic RRT, without A*", .flag = &query->unguided},
        {"--json", "print a JSON line for each query", .flag = &options->wants_json},
        {"--plot FILE.svg", "draw the map and the paths", .text = &options->plot},
    };
    // clang-format on
    const int status = parse_options(argc, argv, rows, COUNT(rows));
    if (status != PROCEED)
        return status;
    if (optind + 1 != argc)
        return usage_error("give one map");
    options->map = argv[optind];
    if (options->scen ? options->has_start || options->has_goal
                      : !options->has_start || !options->has_goal)
        return usage_error("give --from and --to, or else --scen");
    return PROCEED;
}

static bool counts_cells(const planning *p) {
    return p->options.scen || has_suffix(p->options.map, ".map");
}

static const char *unit_of(const planning *p) {
    return counts_cells(p) ? "cells" : "m";
}

static bool prepare(planning *p) {
    fsmbot_load_options load = reading_options();
    load.flags = p->options.scen ? FSMBOT_LOAD_MAP_IN_PIXELS : 0;
    if (fsmbot_radar_map_load(p->options.map, &load, &p->map, NULL) != FSMBOT_OK)
        return false;
    const fsmbot_planner_config config = {.size = sizeof config,
                                          .grid = *fsmbot_radar_map_grid(p->map)};
    note_input(p->options.scen);
    if (p->options.scen &&
        !load_scen(p->options.scen, config.grid.width, config.grid.height, &p->queries))
        return false;
    fsmbot_diagnostic error;
    if (fsmbot_planner_new(&config, NULL, &p->planner, &error) != FSMBOT_OK) {
        print_diagnostic(&error);
        return false;
    }
    if (p->options.query.growth_distance == 0)
        p->options.query.growth_distance = DEFAULT_GROWTH_CELLS * config.grid.cell_size;
    // A query that goes nowhere inflates the map, so that no real one is charged for it.
    fsmbot_query nowhere = {.size = sizeof nowhere,
                            .start = config.grid.origin,
                            .goal = config.grid.origin,
                            .radius = p->options.query.radius};
    return fsmbot_planner_set_map(p->planner, p->map, !p->options.unknown_is_free) == FSMBOT_OK &&
           fsmbot_planner_start(p->planner, &nowhere, NULL) == FSMBOT_OK &&
           fsmbot_planner_step(p->planner, INT64_MAX) >= 0 &&
           claim_report(p->options.plot, SVG_REPORT) && open_output(p->options.plot, &p->plot);
}

static double cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void print_result(const planning *p, const fsmbot_query *query, double cpu_us) {
    const fsmbot_plan *plan = fsmbot_planner_plan(p->planner);
    const bool is_found = plan->outcome == FSMBOT_PLAN_FOUND;
    if (p->options.wants_json) {
        json_t *result = json_pack("{sssososo}", "status", is_found ? "completed" : "notFound",
                                   "length", number_json(plan->length), "cpu_us",
                                   number_json((double)(int64_t)(cpu_us * 1000) / 1000), "path",
                                   path_json(plan->path, plan->count));
        if (!is_found)
            json_object_set_new(result, "reason", json_string(plan->reason));
        print_json(result);
        return;
    }
    printf("(%g, %g) to (%g, %g): ", query->start.x, query->start.y, query->goal.x, query->goal.y);
    if (is_found)
        printf("%.3f %s through %u points, in %.0f us\n", plan->length, unit_of(p), plan->count,
               cpu_us);
    else
        printf("not found: %s\n", plan->reason);
    for (uint32_t i = 0; i < plan->count && !p->options.scen; i++)
        printf("  %.4f, %.4f\n", plan->path[i].x, plan->path[i].y);
}

static void begin_svg(planning *p) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(p->map);
    const fsmbot_point far = {grid->origin.x + grid->width * grid->cell_size,
                              grid->origin.y + grid->height * grid->cell_size};
    const char *slash = strrchr(p->options.map, '/');
    char title[160];
    snprintf(title, sizeof title, "%.100s, radius %g %s", slash ? slash + 1 : p->options.map,
             p->options.query.radius, unit_of(p));
    p->svg = svg_begin(p->plot, grid->origin, far, counts_cells(p), title);
    draw_cells(&p->svg, p->map, FSMBOT_CELL_EMPTY, EMPTY_COLOUR);
    draw_cells(&p->svg, p->map, FSMBOT_CELL_HINDERED, SOLID_COLOUR);
    add_legend(&p->svg, UNKNOWN_COLOUR, "unknown");
    add_legend(&p->svg, SOLID_COLOUR, "blocked");
    if (!p->options.scen)
        add_legend(&p->svg, TREE_COLOUR, "search tree");
    add_legend(&p->svg, PATH_COLOUR, "path");
    add_legend(&p->svg, START_COLOUR, "start");
    add_legend(&p->svg, LABEL_COLOUR, "goal");
}

static void draw_result(const planning *p, const fsmbot_query *query) {
    enum { MAX_EDGES = 50000 };
    const fsmbot_plan *plan = fsmbot_planner_plan(p->planner);
    const double weight = p->options.scen ? 1 : 2;
    fsmbot_point edge[2];
    for (uint32_t i = 0; !p->options.scen && i < MAX_EDGES &&
                         fsmbot_planner_tree_edge(p->planner, i, &edge[0], &edge[1]);
         i++)
        draw_line(&p->svg, edge, 2, TREE_COLOUR, 1.2);
    draw_line(&p->svg, plan->path, plan->count, PATH_COLOUR, weight);
    draw_dot(&p->svg, query->start, 2.5 * weight, START_COLOUR);
    draw_dot(&p->svg, query->goal, 2.5 * weight, LABEL_COLOUR);
}

static bool answer(planning *p, const fsmbot_query *query) {
    const double began = cpu_microseconds();
    if (fsmbot_planner_start(p->planner, query, NULL) != FSMBOT_OK) {
        input_error("a coordinate is beyond 1e9");
        return false;
    }
    const fsmbot_status status = fsmbot_planner_step(p->planner, INT64_MAX);
    print_result(p, query, cpu_microseconds() - began);
    if (p->plot)
        draw_result(p, query);
    return status == FSMBOT_OK;
}

static int answer_all(planning *p) {
    fsmbot_query query = p->options.query;
    const size_t count = p->options.scen ? p->queries.count : 1;
    size_t solved = 0;
    if (p->plot)
        begin_svg(p);
    for (size_t i = 0; i < count; i++) {
        if (p->options.scen) {
            query.start = p->queries.queries[i].start;
            query.goal = p->queries.queries[i].goal;
        }
        solved += answer(p, &query);
    }
    if (p->options.scen && !p->options.wants_json)
        printf("%zu of %zu solved\n", solved, count);
    if (p->plot)
        svg_end(&p->svg, unit_of(p));
    if (!close_output(p->options.plot, &p->plot))
        return EXIT_FAULT;
    return solved == count ? EXIT_DONE : EXIT_BAD_INPUT;
}

static int execute(int argc, char **argv) {
    planning p = {.options.query = FSMBOT_INIT(fsmbot_query)};
    int status = read_arguments(argc, argv, &p.options);
    if (status != PROCEED)
        return status;
    status = prepare(&p) ? answer_all(&p) : EXIT_BAD_INPUT;
    free(p.queries.queries);
    fsmbot_planner_free(p.planner);
    fsmbot_radar_map_free(p.map);
    return status;
}

const command plan_command = {"plan", execute, "plan a path on a map"};
