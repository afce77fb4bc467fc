#include "maze/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STEP_MS = 10, MAX_MS_A_CELL = 120000 };

#define TRACK_SPACING 0.008

// A small robot with its sensor where the actions expect one by default.
static const fsmbot_robot robot = {
    .size = sizeof robot, .radius = 0.08, .track = 0.12, .max_speed = 0.5};
static const fsmbot_point line_sensor = {0.07, 0};
#define ACCELERATION 4

static void append(point_list *list, fsmbot_point point) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->points = reallocate(list->points, list->capacity, sizeof point);
    }
    list->points[list->count++] = point;
}

unsigned cell_bits(const fsmbot_maze *maze, fsmbot_point cell) {
    const bool is_inside =
        cell.x >= 0 && cell.x < maze->width && cell.y >= 0 && cell.y < maze->height;
    return is_inside ? maze->cells[(int)cell.y * maze->width + (int)cell.x] : 0;
}

static bool are_joined(const fsmbot_maze *maze, fsmbot_point from, fsmbot_point to) {
    const unsigned way = to.x > from.x   ? FSMBOT_MAZE_EAST
                         : to.x < from.x ? FSMBOT_MAZE_WEST
                         : to.y > from.y ? FSMBOT_MAZE_NORTH
                                         : FSMBOT_MAZE_SOUTH;
    return fabs(to.x - from.x) + fabs(to.y - from.y) == 1 && cell_bits(maze, from) & way;
}

static double distance_from_last(const point_list *list, fsmbot_point point) {
    if (list->count == 0)
        return HUGE_VAL;
    const fsmbot_point last = list->points[list->count - 1];
    return fabs(point.x - last.x) + fabs(point.y - last.y);
}

// The robot is judged by where it is, not by where it thinks it is.
static void note_place(const contest *c, fsmbot_pose pose, trial *t) {
    const fsmbot_point place = {pose.x, pose.y};
    const fsmbot_point cell = {floor(pose.x / c->maze->cell_size + 0.5),
                               floor(pose.y / c->maze->cell_size + 0.5)};
    if (c->options.plot && distance_from_last(&t->track, place) > TRACK_SPACING)
        append(&t->track, place);
    if (distance_from_last(&t->cells, cell) == 0)
        return;
    if (t->cells.count > 0 && !are_joined(c->maze, t->cells.points[t->cells.count - 1], cell))
        t->failure = "the robot strayed from the lines";
    append(&t->cells, cell);
}

static bool is_last_state(const fsmbot_behaviour *agent, int32_t state) {
    fsmbot_transition_info transition = FSMBOT_INIT(fsmbot_transition_info);
    for (size_t i = 0; fsmbot_behaviour_transition(agent, i, &transition); i++)
        if (transition.from == state)
            return false;
    return true;
}

static const char *failure_for(const char *signal) {
    static const char *const meanings[][2] = {
        {"completed", NULL},
        {"noRoute", "the robot found no route to a goal"},
        {"lostLine", "the robot lost the line"},
        {"missedGoal", "there is no goal at the end of the route"}};
    for (size_t i = 0; i < COUNT(meanings); i++)
        if (strcmp(signal, meanings[i][0]) == 0)
            return meanings[i][1];
    return "the agent gave up";
}

// Until the state `awaited` gives its signal, or the agent comes to a state that it cannot leave.
static bool step_until_done(const contest *c, fsmbot_run *run, const fsmbot_sim *sim,
                            const char *awaited, trial *t) {
    const fsmbot_report *report = fsmbot_run_report(run);
    const int64_t end_ms = (int64_t)MAX_MS_A_CELL * c->maze->width * c->maze->height;
    for (int64_t now_ms = 0; !t->failure; now_ms += STEP_MS) {
        if (fsmbot_run_step(run, now_ms) < 0)
            return false;
        note_place(c, fsmbot_sim_truth(sim)->pose, t);
        t->seconds = (double)now_ms / 1000;
        const bool is_verdict = report->signal && strcmp(report->state_name, awaited) == 0;
        if (is_verdict && !failure_for(report->signal))
            break;
        if (report->entered ? is_last_state(c->agent, report->next_state) : is_verdict)
            t->failure = failure_for(is_verdict ? report->signal : "");
        else if (now_ms >= end_ms)
            t->failure = "the robot ran out of time";
    }
    return true;
}

static char *variable_name(const char *state, const char *key) {
    const size_t size = strlen(state) + strlen(key) + 2;
    char *name = allocate(size, 1);
    snprintf(name, size, "%s.%s", state, key);
    return name;
}

static bool set_parameter(fsmbot_run *run, const char *state, const char *key, fsmbot_value value) {
    char *name = variable_name(state, key);
    const fsmbot_status status = fsmbot_store_set(fsmbot_run_store(run), name, value);
    if (status != FSMBOT_OK)
        input_error("cannot set '%s': %s", name, fsmbot_status_text(status));
    free(name);
    return status == FSMBOT_OK;
}

static bool brief_agent(const contest *c, fsmbot_run *run, fsmbot_value route) {
    const fsmbot_value strategy = fsmbot_text(c->options.strategy);
    return set_parameter(run, c->driver, "route", route) &&
           (!c->options.strategy || (set_parameter(run, c->explorer, "strategy", strategy) &&
                                     set_parameter(run, c->driver, "strategy", strategy)));
}

static void keep_learned_route(const contest *c, fsmbot_run *run, trial *t) {
    char *name = variable_name(c->explorer, "route");
    const fsmbot_value route = fsmbot_store_get(fsmbot_run_store(run), name);
    free(name);
    for (uint32_t i = 0; route.type == FSMBOT_PATH && i < route.count; i++)
        append(&t->learned, route.as.path[i]);
}

static fsmbot_sim_config world_of(const contest *c, bool is_second_run) {
    static const fsmbot_floor_plan no_walls = {NULL, 0};
    return (fsmbot_sim_config){.size = sizeof(fsmbot_sim_config),
                               .robot = &robot,
                               .parts = FSMBOT_SIM_LINE_SENSOR,
                               .start = c->maze->start,
                               .acceleration = ACCELERATION,
                               .floor_plans = &no_walls,
                               .floor_plan_count = 1,
                               .robot_seed = is_second_run ? ~c->options.seed : c->options.seed,
                               .interval_ms = STEP_MS,
                               .floor_marks = c->maze->marks,
                               .floor_mark_count = c->maze->mark_count,
                               .line_sensor = line_sensor,
                               .line_noise = c->options.line_noise,
                               .wheel_slip = c->options.wheel_slip,
                               .left_wheel_error = c->options.wheel_error};
}

bool run_trial(const contest *c, fsmbot_value route, trial *t) {
    // The robot has no range sensor, so its radar map may be as small as can be.
    static const fsmbot_radar_map_config map = {.size = sizeof map,
                                                .grid = {1, 1, 1, {-1e3, -1e3}}};
    const bool has_route = route.type != FSMBOT_UNSET;
    const fsmbot_sim_config world = world_of(c, has_route);
    fsmbot_sim *sim = NULL;
    fsmbot_run *run = NULL;
    fsmbot_diagnostic error;
    bool is_well = fsmbot_sim_new(&world, NULL, &sim, &error) == FSMBOT_OK;
    const fsmbot_run_config config = {.size = sizeof config,
                                      .robot = &robot,
                                      .hal = fsmbot_sim_hal(sim),
                                      .host = sim,
                                      .map = &map};
    is_well = is_well && fsmbot_run_new(c->agent, &config, NULL, &run, &error) == FSMBOT_OK;
    if (!is_well)
        print_diagnostic(&error);
    is_well = is_well && brief_agent(c, run, route) &&
              step_until_done(c, run, sim, has_route ? c->driver : c->explorer, t);
    if (fsmbot_run_error(run))
        print_diagnostic(fsmbot_run_error(run));
    if (is_well)
        keep_learned_route(c, run, t);
    fsmbot_run_free(run);
    fsmbot_sim_free(sim);
    return is_well;
}

void release_trial(trial *t) {
    free(t->cells.points);
    free(t->track.points);
    free(t->learned.points);
}
