// `fsmbot maze` has a simulated robot explore a line maze, and then drive the route that it
// learned. The second run is a new robot with other noise, which is given the route and nothing
// else. The maze is solved only if that robot ends in a goal cell.
#include "common/json.h"
#include "common/options.h"
#include "common/outputs.h"
#include "common/svg.h"
#include "maze/solver_text.h"
#include "maze/trial.h"

#include <math.h>
#include <string.h>

typedef struct session {
    contest contest;
    fsmbot_point saved_points[FSMBOT_MAX_ROUTE_CELLS];
    fsmbot_value route;
    trial first, second;
    const char *failure; // NULL if the maze is solved.
} session;

static int take_strategy(void *strategy, const char *value) {
    *(const char **)strategy = value;
    return strcmp(value, "graph") == 0 || strcmp(value, "sampling") == 0 ? PROCEED : BAD_VALUE;
}

static int read_arguments(int argc, char **argv, maze_options *options) {
    *options = (maze_options){.line_noise = 0.05, .wheel_slip = 0.02, .wheel_error = 0.01};
    // clang-format off
    const option_row rows[] = {
        HELP_TEXT("usage: fsmbot maze FILE [OPTION]...\n"
                  "Lays a micromouse text file out as lines on a floor. A simulated robot explores "
                  "it, is put\nback at the start, and drives the route that it learned.\n\n"),
        {"--strategy NAME", "graph (the default), or sampling for a maze without loops",
         .take = take_strategy, .data = &options->strategy, .wanted = "graph or sampling"},
        {"--agent FILE", "in place of the built-in one, which is examples/maze/solver.yml",
         .text = &options->agent},
        {"--save-route FILE", "keep the learned route", .text = &options->save_route},
        {"--overwrite", "let that replace a file that exists", .flag = &options->may_overwrite},
        {"--route FILE", "drive a saved route, and do not explore", .text = &options->route},
        {"--seed N", "of the noise (default: 0)", .seed = &options->seed},
        {"--noise SHARE", "of the line sensor, in full scales (default: 0.05)",
         .number = &options->line_noise, .max = 1, .wanted = "a number from 0 to 1"},
        {"--slip SHARE", "of each wheel's travel (default: 0.02)",
         .number = &options->wheel_slip, .max = 0.5, .wanted = "a number from 0 to 0.5"},
        {"--wheel-error E", "how much larger the left wheel is than believed (default: 0.01)",
         .number = &options->wheel_error, .min = -0.5, .max = 0.5,
         .wanted = "a number from -0.5 to 0.5"},
        {"--json", "print the result as JSON", .flag = &options->wants_json},
        {"--plot FILE.svg", "draw the maze and both runs", .text = &options->plot},
    };
    // clang-format on
    const int status = parse_options(argc, argv, rows, COUNT(rows));
    if (status != PROCEED)
        return status;
    if (optind + 1 != argc)
        return usage_error("give one maze file");
    options->maze = argv[optind];
    if (options->route && options->save_route)
        return usage_error("with --route nothing is learned, so there is no route to save");
    return PROCEED;
}

static bool find_state(const contest *c, const char *action, const char **name) {
    fsmbot_node_info node = FSMBOT_INIT(fsmbot_node_info);
    size_t count = 0;
    for (size_t i = 0; fsmbot_behaviour_node(c->agent, i, &node); i++)
        if (strcmp(node.action, action) == 0) {
            *name = node.name;
            count++;
        }
    if (count != 1)
        input_error("'%s' must have one state of class %s, and has %zu", c->options.agent, action,
                    count);
    return count == 1;
}

static bool load_files(session *s) {
    const fsmbot_load_options load = reading_options();
    contest *c = &s->contest;
    const maze_options *options = &c->options;
    return fsmbot_maze_load(options->maze, 0, &load, &c->maze, NULL) == FSMBOT_OK &&
           (options->agent
                ? fsmbot_behaviour_load(options->agent, &load, &c->agent, NULL)
                : fsmbot_behaviour_load_text(SOLVER_TEXT, strlen(SOLVER_TEXT), "solver.yml", &load,
                                             &c->agent, NULL)) == FSMBOT_OK &&
           find_state(c, "ExploreMaze", &c->explorer) && find_state(c, "DriveRoute", &c->driver) &&
           (!options->route || fsmbot_route_load(options->route, &load, s->saved_points, &s->route,
                                                 NULL) == FSMBOT_OK);
}

static bool starts_on_goal(const fsmbot_maze *maze) {
    const fsmbot_point start = {round(maze->start.x / maze->cell_size),
                                round(maze->start.y / maze->cell_size)};
    return cell_bits(maze, start) & FSMBOT_MAZE_GOAL;
}

static bool run_both(session *s) {
    static const fsmbot_point start = {0, 0};
    const contest *c = &s->contest;
    // That marker lies under the robot, where its sensor does not look.
    if (s->route.type == FSMBOT_UNSET && starts_on_goal(c->maze))
        s->route = fsmbot_path(&start, 1);
    if (s->route.type == FSMBOT_UNSET) {
        if (!run_trial(c, s->route, &s->first))
            return false;
        s->failure = s->first.failure;
        if (s->failure)
            return true;
        s->route = fsmbot_path(s->first.learned.points, (uint32_t)s->first.learned.count);
    }
    if (!run_trial(c, s->route, &s->second))
        return false;
    s->failure = s->second.failure;
    if (!s->failure &&
        !(cell_bits(c->maze, s->second.cells.points[moves_of(&s->second)]) & FSMBOT_MAZE_GOAL))
        s->failure = "the robot stopped in a cell that is no goal";
    return true;
}

static void print_result(const session *s) {
    if (s->contest.options.wants_json) {
        json_t *result = json_pack(
            "{sbsIsososo}", "solved", !s->failure, "explore_moves", (json_int_t)moves_of(&s->first),
            "route", path_json(s->second.cells.points, s->second.cells.count), "explore_time_s",
            number_json(s->first.seconds), "route_time_s", number_json(s->second.seconds));
        if (s->failure)
            json_object_set_new(result, "reason", json_string(s->failure));
        print_json(result);
        return;
    }
    if (s->first.cells.count > 0)
        printf("exploring:         %4zu moves in %.1f s\n", moves_of(&s->first), s->first.seconds);
    if (s->second.cells.count > 0)
        printf("driving the route: %4zu moves in %.1f s\n", moves_of(&s->second),
               s->second.seconds);
    if (s->failure)
        printf("not solved: %s\n", s->failure);
    else
        puts("solved");
}

#define TAPE_COLOUR SOLID_COLOUR
#define FIRST_RUN_COLOUR HINDERED_COLOUR

static void draw_floor(const svg *p, const fsmbot_maze *maze) {
    for (size_t i = 0; i < maze->mark_count; i++) {
        const fsmbot_floor_mark *mark = &maze->marks[i];
        const double half = mark->width / 2;
        const fsmbot_point span = {mark->to.x - mark->from.x, mark->to.y - mark->from.y};
        const fsmbot_obstacle tape = {
            .centre = {mark->from.x + span.x / 2, mark->from.y + span.y / 2},
            .half_width = fabs(span.x) / 2 + half,
            .half_height = fabs(span.y) / 2 + half};
        if (span.x != 0 || span.y != 0)
            draw_obstacle(p, &tape, TAPE_COLOUR);
        else
            draw_dot(p, mark->from, half * p->scale, LABEL_COLOUR);
    }
}

// `failure` is NULL if the maze was solved.
static void plot_maze(const contest *c, const trial *first, const trial *second,
                      const char *failure, FILE *file) {
    const fsmbot_maze *maze = c->maze;
    const double cell = maze->cell_size;
    const char *slash = strrchr(c->options.maze, '/'), *name = slash ? slash + 1 : c->options.maze;
    char title[200], legend[64];
    if (failure)
        snprintf(title, sizeof title, "%.60s: %s", name, failure);
    else
        snprintf(title, sizeof title, "%.60s: solved", name);
    svg p = svg_begin(file, (fsmbot_point){-cell / 2, -cell / 2},
                      (fsmbot_point){(maze->width - 0.5) * cell, (maze->height - 0.5) * cell},
                      false, title);
    const double pixels = fmin(fmax(cell * p.scale / 30, 1), 3);
    draw_floor(&p, maze);
    draw_dot(&p, (fsmbot_point){maze->start.x, maze->start.y}, 0.15 * cell * p.scale, START_COLOUR);
    add_legend(&p, TAPE_COLOUR, "line");
    add_legend(&p, START_COLOUR, "start");
    add_legend(&p, LABEL_COLOUR, "goal");
    if (first->track.count > 0) {
        draw_line(&p, first->track.points, first->track.count, FIRST_RUN_COLOUR, pixels);
        snprintf(legend, sizeof legend, "exploring: %zu moves", moves_of(first));
        add_legend(&p, FIRST_RUN_COLOUR, legend);
    }
    if (second->track.count > 0) {
        draw_line(&p, second->track.points, second->track.count, PATH_COLOUR, 2.5 * pixels);
        snprintf(legend, sizeof legend, "driving the route: %zu moves", moves_of(second));
        add_legend(&p, PATH_COLOUR, legend);
    }
    svg_end(&p, "m");
}

static bool write_files(session *s) {
    const maze_options *options = &s->contest.options;
    fsmbot_diagnostic error;
    FILE *plot;
    const bool is_open = open_output(options->plot, &plot);
    if (plot)
        plot_maze(&s->contest, &s->first, &s->second, s->failure, plot);
    const bool has_plot = is_open && close_output(options->plot, &plot);
    const bool has_route = !options->save_route || s->failure ||
                           fsmbot_route_save(s->route, options->save_route, &error) == FSMBOT_OK;
    if (!has_route)
        print_diagnostic(&error);
    return has_plot && has_route;
}

static int run_session(session *s) {
    const maze_options *options = &s->contest.options;
    if (!load_files(s) || !claim_report(options->plot, SVG_REPORT) ||
        !claim_saved(options->save_route, NULL, NULL, options->may_overwrite))
        return EXIT_BAD_INPUT;
    if (!run_both(s))
        return EXIT_FAULT;
    print_result(s);
    return !write_files(s) ? EXIT_FAULT : s->failure ? EXIT_BAD_INPUT : EXIT_DONE;
}

static int execute(int argc, char **argv) {
    session s = {0};
    int status = read_arguments(argc, argv, &s.contest.options);
    if (status != PROCEED)
        return status;
    status = run_session(&s);
    release_trial(&s.first);
    release_trial(&s.second);
    fsmbot_behaviour_free(s.contest.agent);
    fsmbot_maze_free(s.contest.maze);
    return status;
}

const command maze_command = {"maze", execute,
                              "explore a line maze, then drive the shortest route"};
