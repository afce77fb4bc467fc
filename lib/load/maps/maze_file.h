// The two forms of a maze's file, each read from terminated text.
#ifndef FSB_MAZE_FILE_H
#define FSB_MAZE_FILE_H

#include "base/report.h"

#include <fsmbot/maze.h>
#include <string.h>

// What a file says. It begins as zeros.
typedef struct fsb_maze_plan {
    int32_t width, height;
    int32_t start_x, start_y;
    uint8_t cells[FSMBOT_MAX_MAZE_SIDE * FSMBOT_MAX_MAZE_SIDE];
} fsb_maze_plan;

#define FSB_MAZE_TOO_LARGE "a maze has at most 32 x 32 cells"

static inline const char *fsb_next_line(const char *line) {
    const char *end = line + strcspn(line, "\r\n");
    return end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
}

static inline bool fsb_is_blank_line(const char *line) {
    return strchr("\r\n", line[strspn(line, " \t")]) != NULL;
}

// drawing_file.c. The first says whether the line begins as a drawing's top row does.
bool fsb_is_maze_wall(const char *line);
bool fsb_read_maze_drawing(fsb_reporter *reporter, const char *text, fsb_maze_plan *plan);

// table_file.c
bool fsb_is_maze_table(const char *text);
bool fsb_read_maze_table(fsb_reporter *reporter, const char *text, fsb_maze_plan *plan);

#endif
