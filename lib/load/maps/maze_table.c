// A maze as a table, the `num` format of the simulator mms: a line `x y north east south west` for
// each cell, in which 1 is a wall.
#include "base/memory.h"
#include "load/maps/maze_file.h"

#include <stdlib.h>

enum { SIDE = FSMBOT_MAX_MAZE_SIDE };
enum { X, Y, FIRST_WALL, FIELD_COUNT = FIRST_WALL + 4 };

// In the order of the columns, so that opposite ways are two apart.
static const struct {
    const char *name;
    uint8_t exit;
    int32_t dx, dy;
} ways[] = {{"north", FSMBOT_MAZE_NORTH, 0, 1},
            {"east", FSMBOT_MAZE_EAST, 1, 0},
            {"south", FSMBOT_MAZE_SOUTH, 0, -1},
            {"west", FSMBOT_MAZE_WEST, -1, 0}};

typedef struct table {
    int32_t lines[SIDE][SIDE]; // By y and x; 0 for a cell that has none.
    uint8_t exits[SIDE][SIDE];
} table;

static bool parse_line(const char *line, unsigned long fields[FIELD_COUNT]) {
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        char *end;
        line += strspn(line, " \t");
        if (*line < '0' || *line > '9')
            return false;
        fields[i] = strtoul(line, &end, 10);
        line = end;
        if (i >= FIRST_WALL && fields[i] > 1)
            return false;
    }
    return fsb_is_blank_line(line);
}

bool fsb_is_maze_table(const char *text) {
    unsigned long fields[FIELD_COUNT];
    return parse_line(text + strspn(text, " \t\r\n"), fields);
}

static bool add_cell(fsb_reporter *reporter, table *t, fsb_maze_plan *plan, const char *line,
                     fsb_location location) {
    unsigned long fields[FIELD_COUNT];
    if (!parse_line(line, fields)) {
        FSB_ERROR(reporter, location, "syntax",
                  "each line is 'x y north east south west', with 1 for a wall and 0 for none");
        return false;
    }
    if (fields[X] >= SIDE || fields[Y] >= SIDE) {
        FSB_ERROR(reporter, location, "limit", FSB_MAZE_TOO_LARGE);
        return false;
    }
    const int32_t x = (int32_t)fields[X], y = (int32_t)fields[Y];
    if (t->lines[y][x]) {
        FSB_ERROR(reporter, location, "duplicate-key",
                  "this cell is given twice, first on line %d; a file holds one maze",
                  (int)t->lines[y][x]);
        return false;
    }
    t->lines[y][x] = location.line;
    for (size_t way = 0; way < FSB_COUNT(ways); way++)
        t->exits[y][x] |= fields[FIRST_WALL + way] ? 0 : ways[way].exit;
    plan->width = x < plan->width ? plan->width : x + 1;
    plan->height = y < plan->height ? plan->height : y + 1;
    return true;
}

static bool check_exits(fsb_reporter *reporter, const table *t, const fsb_maze_plan *plan,
                        int32_t x, int32_t y) {
    for (size_t way = 0; way < FSB_COUNT(ways); way++) {
        const int32_t to_x = x + ways[way].dx, to_y = y + ways[way].dy;
        const bool is_inside = to_x >= 0 && to_x < plan->width && to_y >= 0 && to_y < plan->height;
        if (!(t->exits[y][x] & ways[way].exit) ||
            (is_inside && t->exits[to_y][to_x] & ways[way ^ 2].exit))
            continue;
        FSB_ERROR(reporter, ((fsb_location){t->lines[y][x], 1}), "bad-value",
                  "this cell is open to the %s, where %s", ways[way].name,
                  is_inside ? "its neighbour has a wall" : "the outer wall belongs");
        return false;
    }
    return true;
}

bool fsb_read_maze_table(fsb_reporter *reporter, const char *text, fsb_maze_plan *plan) {
    table t = {0};
    fsb_location location = {1, 1};
    for (; *text; text = fsb_next_line(text), location.line++)
        if (!fsb_is_blank_line(text) && !add_cell(reporter, &t, plan, text, location))
            return false;
    for (int32_t i = 0; i < plan->width * plan->height; i++) {
        const int32_t x = i % plan->width, y = i / plan->width;
        if (!t.lines[y][x]) {
            FSB_ERROR(reporter, location, "truncated", "there is no line for the cell %d %d",
                      (int)x, (int)y);
            return false;
        }
        plan->cells[i] = t.exits[y][x];
    }
    for (int32_t i = 0; i < plan->width * plan->height; i++)
        if (!check_exits(reporter, &t, plan, i % plan->width, i / plan->width))
            return false;
    return true;
}
