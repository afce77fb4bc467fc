// Nav2's decorators. Most are gates that go on from one tick to the next after their child has
// ended, so they keep their state and start afresh only when they were idle.
#include "tree/nodes.h"

#include "core/maths.h"

typedef struct gate {
    int64_t since_ms;
    fsmbot_point from;
    double period_ms;
    uint64_t goal_print;
} gate;

static void persist_gate(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    gate *g = state;
    (void)context;
    fsmbot_archive_time(archive, "sinceMs", &g->since_ms);
    fsmbot_archive_point(archive, "from", &g->from);
    fsb_archive_measure(archive, "periodMs", &g->period_ms);
    fsb_archive_word(archive, "goalPrint", &g->goal_print);
}

// Without a robot nothing moves.
static fsmbot_point position_of(const fsmbot_context *context) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    return senses ? fsb_position(senses->pose) : (fsmbot_point){0, 0};
}

static void restart(const fsmbot_context *context, gate *g) {
    g->since_ms = context->now_ms;
    g->from = position_of(context);
}

static uint64_t print_of(fsmbot_context *context, size_t port, uint64_t print) {
    const fsmbot_value value = fsmbot_context_get(context, port);
    size_t size = sizeof value.as.number;
    const unsigned char *bytes = value.type == FSMBOT_NUMBER ? (const void *)&value.as.number
                                                             : fsb_value_blob(&value, &size);
    for (size_t i = 0; i < size; i++)
        print = fsb_scramble(print + bytes[i] + 1);
    return fsb_scramble(print + (uint64_t)value.type + 1);
}

// Whether the first two ports, the goal and the goals, differ from when this was last asked.
static bool goal_has_changed(fsmbot_context *context, gate *g) {
    const uint64_t earlier = g->goal_print;
    g->goal_print = print_of(context, 1, print_of(context, 0, 0));
    return g->goal_print != earlier;
}

static bool child_is_running(const fsmbot_context *context) {
    return fsb_child_status(context, context->node, 0) == FSMBOT_RUNNING;
}

static bool period_is_over(fsmbot_context *context, const gate *g) {
    if ((double)(context->now_ms - g->since_ms) >= g->period_ms)
        return true;
    fsmbot_context_wake_at(context, g->since_ms + (int64_t)ceil(g->period_ms));
    return false;
}

// The wait starts again at each success of the child.
static int32_t pass_if(fsmbot_context *context, gate *g, bool is_open) {
    if (context->is_fresh)
        restart(context, g);
    else if (!is_open && !child_is_running(context))
        return FSMBOT_RUNNING;
    const int32_t status = fsb_tick_only_child(context);
    if (status == FSMBOT_SUCCESS)
        restart(context, g);
    return status;
}

static int32_t step_rate(fsmbot_context *context, void *state) {
    gate *g = state;
    g->period_ms = 1000 / fsb_max(fsmbot_context_number(context, 0), 1e-6);
    return pass_if(context, g, !context->is_fresh && period_is_over(context, g));
}

static int32_t step_distance(fsmbot_context *context, void *state) {
    gate *g = state;
    return pass_if(context, g,
                   fsb_distance(g->from, position_of(context)) >=
                       fsmbot_context_number(context, 0));
}

static int32_t step_goal_updated(fsmbot_context *context, void *state) {
    return pass_if(context, state, goal_has_changed(context, state));
}

enum { MIN_RATE = 2, MAX_RATE, MIN_SPEED, MAX_SPEED };

static double period_at(fsmbot_context *context, double speed) {
    const double min_rate = fsmbot_context_number(context, MIN_RATE),
                 max_rate = fsmbot_context_number(context, MAX_RATE);
    const double slow = fsmbot_context_number(context, MIN_SPEED),
                 fast = fsmbot_context_number(context, MAX_SPEED);
    const double share = fast > slow ? fsb_clamp((speed - slow) / (fast - slow), 0, 1) : 1;
    return 1000 / fsb_max(min_rate + (max_rate - min_rate) * share, 1e-6);
}

// The speed is the mean over the period that has just ended.
static int32_t step_speed(fsmbot_context *context, void *state) {
    gate *g = state;
    const bool is_new = goal_has_changed(context, g) || context->is_fresh;
    if (is_new || period_is_over(context, g)) {
        const double seconds = (double)(context->now_ms - g->since_ms) / 1000;
        g->period_ms = period_at(
            context, is_new ? HUGE_VAL : fsb_distance(g->from, position_of(context)) / seconds);
        restart(context, g);
    } else if (!child_is_running(context)) {
        return FSMBOT_RUNNING;
    }
    return fsb_tick_only_child(context);
}

static int32_t step_single_trigger(fsmbot_context *context, void *state) {
    bool *has_run = state;
    if (*has_run && !context->is_fresh)
        return FSMBOT_FAILURE;
    const int32_t status = fsb_tick_only_child(context);
    *has_run = fsb_has_ended(status);
    return status;
}

// Each of the two has these ports, in this order.
enum { UPDATER_INPUT, UPDATER_UPDATE, UPDATER_OUTPUT, UPDATER_PORTS };

static int32_t step_goal_updater(fsmbot_context *context, void *state) {
    (void)state;
    fsb_cell *cells = context->store.cells;
    for (size_t first = 0; first < context->node->action->port_count; first += UPDATER_PORTS) {
        const fsb_cell *update = &cells[fsb_slot(context, first + UPDATER_UPDATE)];
        const fsb_cell *newest = update->type != FSMBOT_UNSET
                                     ? update
                                     : &cells[fsb_slot(context, first + UPDATER_INPUT)];
        fsb_cell *output = &cells[fsb_slot(context, first + UPDATER_OUTPUT)];
        if (newest->type != FSMBOT_UNSET) {
            fsb_cell_copy(output, newest);
            output->writes++;
        }
    }
    return fsb_tick_only_child(context);
}

typedef struct approach {
    bool has_path;
    fsmbot_point end;
    double length;
} approach;

static void persist_approach(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    approach *old = state;
    (void)context;
    fsmbot_archive_flag(archive, "hasPath", &old->has_path);
    fsmbot_archive_point(archive, "end", &old->end);
    fsmbot_archive_number(archive, "length", &old->length);
}

static approach measure_path(fsmbot_context *context) {
    const fsmbot_value path = fsmbot_context_get(context, 0);
    approach measured = {.has_path = path.type == FSMBOT_PATH && path.count > 0};
    for (uint32_t i = 0; measured.has_path && i < path.count; i++) {
        measured.length += i > 0 ? fsb_distance(measured.end, path.as.path[i]) : 0;
        measured.end = path.as.path[i];
    }
    return measured;
}

static int32_t step_path_longer(fsmbot_context *context, void *state) {
    approach *old = state;
    const approach latest = measure_path(context);
    const bool is_detour = !context->is_fresh && old->has_path && latest.has_path &&
                           fsb_distance(old->end, latest.end) < 1e-6 &&
                           old->length < fsmbot_context_number(context, 1) &&
                           latest.length > fsmbot_context_number(context, 2) * old->length;
    const int32_t status = is_detour ? fsb_tick_only_child(context) : FSMBOT_SUCCESS;
    if (status != FSMBOT_RUNNING)
        *old = latest;
    return status;
}

#define AMOUNT(name, fallback, min)                                                                \
    { name, FSMBOT_NUMBER, FSMBOT_PORT_IN, fallback, min, 1e9 }
#define GOALS FSB_INPUT("goal", FSMBOT_UNSET, "{goal}"), FSB_INPUT("goals", FSMBOT_UNSET, "{goals}")

static const fsmbot_port rate_ports[] = {AMOUNT("hz", "10", 1e-6)};
static const fsmbot_port distance_ports[] = {AMOUNT("distance", "1", 0),
                                             FSB_INPUT("global_frame", FSMBOT_TEXT, NULL),
                                             FSB_INPUT("robot_base_frame", FSMBOT_TEXT, NULL)};
static const fsmbot_port goal_ports[] = {GOALS};
static const fsmbot_port speed_ports[] = {
    GOALS, AMOUNT("min_rate", "0.1", 1e-6), AMOUNT("max_rate", "1", 1e-6),
    AMOUNT("min_speed", "0", 0), AMOUNT("max_speed", "0.5", 0)};
static const fsmbot_port updater_ports[] = {
    FSB_INPUT("input_goal", FSMBOT_UNSET, NULL),
    FSB_INPUT("goal_update", FSMBOT_UNSET, "{@goal_update}"),
    FSB_OUTPUT("output_goal", FSMBOT_UNSET),
    FSB_INPUT("input_goals", FSMBOT_UNSET, NULL),
    FSB_INPUT("goals_update", FSMBOT_UNSET, "{@goals_update}"),
    FSB_OUTPUT("output_goals", FSMBOT_UNSET)};
static const fsmbot_port approach_ports[] = {FSB_INPUT("path", FSMBOT_PATH, NULL),
                                             AMOUNT("prox_len", "3", 0),
                                             AMOUNT("length_factor", "2", 0)};

#define DECORATOR(name, step) FSB_NODE(name, FSMBOT_KIND_DECORATOR, 0, step)

const fsb_node_type fsb_nav2_decorators[] = {
    {.action = {DECORATOR("RateController", step_rate), FSB_PORTS(rate_ports), FSB_KEPT(gate),
                .persist = persist_gate}},
    {.action = {DECORATOR("DistanceController", step_distance), FSB_PORTS(distance_ports),
                FSB_KEPT(gate), .persist = persist_gate}},
    {.action = {DECORATOR("SpeedController", step_speed), FSB_PORTS(speed_ports), FSB_KEPT(gate),
                .persist = persist_gate}},
    {.action = {DECORATOR("GoalUpdatedController", step_goal_updated), FSB_PORTS(goal_ports),
                FSB_KEPT(gate), .persist = persist_gate}},
    {.action = {DECORATOR("SingleTrigger", step_single_trigger), FSB_KEPT(bool),
                .persist = fsb_persist_flag}},
    {.action = {DECORATOR("GoalUpdater", step_goal_updater), FSB_PORTS(updater_ports)}},
    {.action = {DECORATOR("PathLongerOnApproach", step_path_longer), FSB_PORTS(approach_ports),
                FSB_KEPT(approach), .persist = persist_approach}},
    FSB_LAST_NODE};
