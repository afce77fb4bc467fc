// `fsmbot maze`: explores a line maze in the simulator, then drives the learned route.
#include "common/json.h"
#include "common/outputs.h"
#include "maze/plot_maze.h"
#include "maze/solver_text.h"

#include <math.h>
#include <string.h>

typedef struct session {
    contest contest;
    fsmbot_point saved_points[FSMBOT_MAX_ROUTE_CELLS];
    fsmbot_value route;
    trial first, second;
    const char *failure; // NULL if the maze is solved.
} session;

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
    int status = parse_maze_options(argc, argv, &s.contest.options);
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
