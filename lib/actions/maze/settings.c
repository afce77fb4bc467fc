#include "actions/maze/settings.h"

#include <string.h>

// Following an edge round a corner takes a lower speed than knowing where the corner is.
#define EDGE_SPEED 0.15
#define GRAPH_SPEED 0.25

typedef struct fault {
    size_t port;
    const char *text; // NULL if there is none.
} fault;

bool fsb_is_word(fsmbot_value value, const char *word) {
    return value.type == FSMBOT_TEXT && strcmp(value.as.text, word) == 0;
}

// A value that is not known yet fails every comparison, and so gives no fault.
static double number_at(const fsmbot_value *values, size_t port) {
    return values[port].type == FSMBOT_NUMBER ? values[port].as.number : (double)NAN;
}

static fault fault_in(const fsmbot_value *values, size_t count) {
    const double line = number_at(values, FSB_LINE_LEVEL_PORT);
    const double floor = number_at(values, FSB_FLOOR_LEVEL_PORT);
    const double goal = number_at(values, FSB_GOAL_LEVEL_PORT);
    if (fabs(floor - line) < 0.01)
        return (fault){FSB_LINE_LEVEL_PORT, "'lineLevel' and 'floorLevel' must differ"};
    if (goal < 1 && (goal <= line || goal <= floor))
        return (fault){FSB_GOAL_LEVEL_PORT,
                       "'goalLevel' must be above 'lineLevel' and 'floorLevel', or 1 for no goal"};
    if (count == FSB_LINE_PORT_COUNT)
        return (fault){0, NULL};
    const fsmbot_value strategy = values[FSB_STRATEGY_PORT];
    if (strategy.type == FSMBOT_TEXT && !fsb_is_word(strategy, "graph") &&
        !fsb_is_word(strategy, "sampling"))
        return (fault){FSB_STRATEGY_PORT, "'strategy' must be graph or sampling"};
    const double offset = number_at(values, FSB_SENSOR_OFFSET_PORT);
    const double width = number_at(values, FSB_LINE_WIDTH_PORT);
    if (offset < 2.5 * width || offset > number_at(values, FSB_CELL_SIZE_PORT) / 2)
        return (fault){FSB_SENSOR_OFFSET_PORT,
                       "'sensorOffset' must be from 2.5 times 'lineWidth' to half of 'cellSize', "
                       "or the sensor cannot tell the lines of a junction apart"};
    return (fault){0, NULL};
}

static void check_ports(fsmbot_draft *draft, size_t count) {
    fsmbot_value values[FSB_MAZE_PORT_COUNT];
    for (size_t port = 0; port < count; port++)
        values[port] = fsmbot_draft_get(draft, port);
    fsb_check_speed(draft, FSB_SPEED_PORT);
    const fault found = fault_in(values, count);
    if (found.text)
        fsmbot_draft_report(draft, FSMBOT_SEVERITY_ERROR, found.port, "bad-value", found.text);
}

void fsb_check_line_ports(fsmbot_draft *draft) {
    check_ports(draft, FSB_LINE_PORT_COUNT);
}

void fsb_check_maze_ports(fsmbot_draft *draft) {
    check_ports(draft, FSB_MAZE_PORT_COUNT);
}

static fsb_line_settings read_ports(fsmbot_context *context, size_t count, double usual_speed) {
    fsmbot_value values[FSB_MAZE_PORT_COUNT];
    for (size_t port = 0; port < count; port++)
        values[port] = fsmbot_context_get(context, port);
    const fault found = fault_in(values, count);
    if (found.text)
        fsmbot_context_fail(context, found.text);
    const fsmbot_value speed = values[FSB_SPEED_PORT];
    return (fsb_line_settings){
        .speed = fsb_min(speed.type == FSMBOT_NUMBER ? speed.as.number : usual_speed,
                         fsmbot_context_senses(context)->robot->max_speed),
        .deceleration = fsmbot_context_number(context, FSB_DECELERATION_PORT),
        .kp = fsmbot_context_number(context, FSB_KP_PORT),
        .ki = fsmbot_context_number(context, FSB_KI_PORT),
        .kd = fsmbot_context_number(context, FSB_KD_PORT),
        .line_level = fsmbot_context_number(context, FSB_LINE_LEVEL_PORT),
        .floor_level = fsmbot_context_number(context, FSB_FLOOR_LEVEL_PORT),
        .goal_level = fsmbot_context_number(context, FSB_GOAL_LEVEL_PORT),
        .sensor_offset = fsmbot_context_number(context, FSB_SENSOR_OFFSET_PORT),
        .line_width = fsmbot_context_number(context, FSB_LINE_WIDTH_PORT)};
}

fsb_line_settings fsb_read_line_ports(fsmbot_context *context) {
    return read_ports(context, FSB_LINE_PORT_COUNT, EDGE_SPEED);
}

fsb_line_settings fsb_read_maze_ports(fsmbot_context *context) {
    const bool samples = fsb_is_word(fsmbot_context_get(context, FSB_STRATEGY_PORT), "sampling");
    fsb_line_settings settings =
        read_ports(context, FSB_MAZE_PORT_COUNT, samples ? EDGE_SPEED : GRAPH_SPEED);
    settings.samples_directions = samples;
    settings.cell_size = fsmbot_context_number(context, FSB_CELL_SIZE_PORT);
    settings.spot_radius = fsmbot_context_number(context, FSB_SPOT_RADIUS_PORT);
    settings.reading_interval_ms =
        (int64_t)fsmbot_context_number(context, FSB_READING_INTERVAL_PORT);
    settings.readings_per_sample =
        (uint32_t)fsmbot_context_number(context, FSB_READINGS_PER_SAMPLE_PORT);
    return settings;
}
