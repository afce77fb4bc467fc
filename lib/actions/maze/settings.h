// The parameters that the line and maze actions share.
#ifndef FSB_SETTINGS_H
#define FSB_SETTINGS_H

#include "actions/common/driving.h"

// These ports come first in each of the actions, and in the maze actions the next ones follow.
enum {
    FSB_SPEED_PORT,
    FSB_DECELERATION_PORT,
    FSB_KP_PORT,
    FSB_KI_PORT,
    FSB_KD_PORT,
    FSB_LINE_LEVEL_PORT,
    FSB_FLOOR_LEVEL_PORT,
    FSB_GOAL_LEVEL_PORT,
    FSB_SENSOR_OFFSET_PORT,
    FSB_LINE_WIDTH_PORT,
    FSB_LINE_PORT_COUNT
};

enum {
    FSB_STRATEGY_PORT = FSB_LINE_PORT_COUNT,
    FSB_CELL_SIZE_PORT,
    FSB_SPOT_RADIUS_PORT,
    FSB_READING_INTERVAL_PORT,
    FSB_READINGS_PER_SAMPLE_PORT,
    FSB_MAZE_PORT_COUNT
};

// clang-format off
#define FSB_SETTING(name, fallback, min, max) \
    {name, FSMBOT_NUMBER, FSMBOT_PORT_IN, fallback, min, max}

#define FSB_LINE_PORTS                              \
    FSB_SETTING("speed", NULL, 0.001, 100),         \
    FSB_SETTING("deceleration", "1.5", 0.001, 100), \
    FSB_SETTING("kp", "200", 0, 1e6),               \
    FSB_SETTING("ki", "0", 0, 1e6),                 \
    FSB_SETTING("kd", "0", 0, 1e6),                 \
    FSB_SETTING("lineLevel", "0.1", 0, 1),          \
    FSB_SETTING("floorLevel", "0.75", 0, 1),        \
    FSB_SETTING("goalLevel", "0.88", 0, 1),         \
    FSB_SETTING("sensorOffset", "0.07", 0.001, 10), \
    FSB_SETTING("lineWidth", "0.019", 0.001, 1)

#define FSB_MAZE_PORTS                                          \
    FSB_LINE_PORTS,                                             \
    {"strategy", FSMBOT_TEXT, FSMBOT_PORT_IN, "graph", 0, 0},   \
    FSB_SETTING("cellSize", "0.18", 0.01, 100),                 \
    FSB_SETTING("spotRadius", "0.008", 0.0001, 1),              \
    FSB_WHOLE("readingInterval", "10", 0, 1e6),                 \
    FSB_WHOLE("readingsPerSample", "10", 1, 1e6)
// clang-format on

// An action's parameters, as it read them on entry.
typedef struct fsb_line_settings {
    double speed, deceleration;
    double kp, ki, kd;
    double line_level, floor_level, goal_level;
    double sensor_offset, line_width;

    // Only in a maze.
    bool samples_directions;
    double cell_size, spot_radius;
    int64_t reading_interval_ms;
    uint32_t readings_per_sample;
} fsb_line_settings;

// Each reports parameters that contradict one another.
void fsb_check_line_ports(fsmbot_draft *draft);
void fsb_check_maze_ports(fsmbot_draft *draft);

// Each fails the run for the same faults, since a program may have changed a parameter.
fsb_line_settings fsb_read_line_ports(fsmbot_context *context);
fsb_line_settings fsb_read_maze_ports(fsmbot_context *context);

// Whether `value` is that word.
bool fsb_is_word(fsmbot_value value, const char *word);

#endif
