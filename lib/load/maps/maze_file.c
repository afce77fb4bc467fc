// Micromouse mazes, in either of two forms. A drawing has rows of posts and rows of cells by turns,
// with north at the top. A table, the `num` format of the simulator mms, has a line
// `x y north east south west` for each cell, in which 1 is a wall.
//
// Both are read into one plan, in which neighbours agree on the way between them and no way leads
// out of the maze. The plan is then laid as tape on a floor, for a line follower.
#include "base/assert.h"
#include "base/maths.h"
#include "load/maps/readers.h"

#include <stdlib.h>
#include <string.h>

enum { SIDE = FSMBOT_MAX_MAZE_SIDE, MAX_ROWS = 2 * SIDE + 1, WIDEST_CELL = 8 };

#define TOO_LARGE "a maze has at most 32 x 32 cells"

// What a file says. It begins as zeros.
typedef struct maze_plan {
    int32_t width, height;
    int32_t start_x, start_y;
    uint8_t cells[SIDE * SIDE];
} maze_plan;

static const char *next_line(const char *line) {
    const char *end = line + strcspn(line, "\n");
    return end + (*end != '\0');
}

static bool is_blank_line(const char *line) {
    return strchr("\n", line[strspn(line, " \t")]) != NULL;
}

typedef struct drawing {
    fsb_reporter *reporter;
    const char *rows[MAX_ROWS]; // Past their indent.
    int32_t row_count, column_count;
    int32_t first_line, indent;
    int32_t pitch; // Columns from one post to the next.
} drawing;

static bool is_post(char c) {
    return c == 'o' || c == '+';
}

static const char *past_indent(const char *line) {
    return line + strspn(line, " \t");
}

static bool is_wall(const char *line) {
    line = past_indent(line);
    return is_post(line[0]) && line[1] == '-' && is_post(line[1 + strspn(line + 1, "-")]);
}

// A title or a remark is none, even if it begins with an 'o' or a '+'.
static bool is_row(const char *line) {
    line = past_indent(line);
    return line[0] == '|' ||
           (is_post(line[0]) &&
            (line[1] == '-' || (line[1] == ' ' && line[1 + strspn(line + 1, " .")] == line[0])));
}

static fsb_location location_of(const drawing *d, int32_t row, int32_t column) {
    return (fsb_location){d->first_line + row, d->indent + column + 1};
}

static bool refuse_at(const drawing *d, int32_t row, int32_t column, const char *code,
                      const char *text) {
    FSB_ERROR(d->reporter, location_of(d, row, column), code, "%s", text);
    return false;
}

static int32_t length_of(const char *row) {
    size_t length = strcspn(row, "\n");
    while (row[length - 1] == ' ' || row[length - 1] == '\t')
        length--;
    return (int32_t)length;
}

static bool measure_top_row(drawing *d, const char *line) {
    const char *row = past_indent(line);
    d->indent = (int32_t)(row - line);
    d->column_count = length_of(row);
    d->pitch = 1 + (int32_t)strspn(row + 1, "-");
    if (!is_wall(row) || d->pitch > WIDEST_CELL || (d->column_count - 1) % d->pitch != 0)
        return refuse_at(d, 0, d->column_count, "wrong-size",
                         "the top row must be a closed wall of equal cells, such as +---+---+");
    return d->column_count <= d->pitch * SIDE + 1 ||
           refuse_at(d, 0, d->pitch * SIDE + 1, "limit", TOO_LARGE);
}

static bool add_row(drawing *d, const char *line) {
    if (d->row_count == MAX_ROWS)
        return refuse_at(d, d->row_count, 0, "limit", TOO_LARGE);
    if (past_indent(line) < line + d->indent)
        return refuse_at(d, d->row_count, 0, "syntax",
                         "this row is indented less than the top row");
    const int32_t length = length_of(line + d->indent);
    if (length != d->column_count) {
        FSB_ERROR(d->reporter,
                  location_of(d, d->row_count, length < d->column_count ? length : d->column_count),
                  "wrong-size", "this row has %d characters, and the top row has %d", (int)length,
                  (int)d->column_count);
        return false;
    }
    d->rows[d->row_count++] = line + d->indent;
    return true;
}

static bool split_rows(drawing *d, const char *line) {
    for (; *line && !is_row(line); d->first_line++)
        line = next_line(line);
    if (!*line) {
        d->first_line = 1;
        return refuse_at(d, 0, 0, "syntax",
                         "a maze is drawn from a row such as o---o---o or +---+---+ on, or has a "
                         "line 'x y north east south west' for each cell");
    }
    if (!measure_top_row(d, line))
        return false;
    for (; is_row(line); line = next_line(line))
        if (!add_row(d, line))
            return false;
    if (d->row_count < 3 || d->row_count % 2 == 0)
        return refuse_at(
            d, d->row_count, 0, "truncated",
            "the maze ends before its bottom wall; each row begins with a post or '|'");
    for (int32_t row = d->row_count; *line; row++, line = next_line(line))
        if (is_wall(line))
            return refuse_at(d, row, 0, "syntax",
                             "the drawing goes on after a break; a file holds one maze, with no "
                             "line between its rows");
    return true;
}

// What is wrong with one character, or NULL. A dot is a wall that nobody has seen.
static const char *fault_at(const drawing *d, int32_t row, int32_t column) {
    const char *text = d->rows[row];
    const char c = text[column];
    const int32_t offset = column % d->pitch;
    if (row % 2 == 0 && offset == 0)
        return is_post(c) ? NULL : "a post, 'o' or '+', belongs here";
    if (row % 2 == 1 && offset != 0)
        return strchr(" SG", c) ? NULL : "a cell is blank, but for an 'S' or a 'G'";
    if (row % 2 == 0 && (!strchr("- .", c) || (c == '-') != (text[column - offset + 1] == '-')))
        return "between two posts come only dashes, or only spaces";
    if (row % 2 == 1 && !strchr("| .", c))
        return "between two cells comes '|' or a space";
    const bool is_border =
        row == 0 || row == d->row_count - 1 || column == 0 || column == d->column_count - 1;
    return is_border && c == ' ' ? "the outer wall has a gap here, or the maze is cut short" : NULL;
}

static bool check_characters(const drawing *d) {
    bool has_start = false;
    for (int32_t row = 0; row < d->row_count; row++)
        for (int32_t column = 0; column < d->column_count; column++) {
            if (fault_at(d, row, column))
                return refuse_at(d, row, column, "syntax", fault_at(d, row, column));
            if (has_start && d->rows[row][column] == 'S')
                return refuse_at(d, row, column, "bad-value", "a maze has only one start 'S'");
            has_start |= d->rows[row][column] == 'S';
        }
    return true;
}

// Only a way that is known to be open gets a line.
static void read_cell(const drawing *d, maze_plan *plan, int32_t x, int32_t y) {
    const int32_t row = 2 * (plan->height - y) - 1, first = d->pitch * x + 1;
    const size_t span = (size_t)d->pitch - 1;
    const char *inside = d->rows[row] + first;
    plan->cells[y * plan->width + x] =
        (uint8_t)((inside[span] == ' ' ? FSMBOT_MAZE_EAST : 0) |
                  (strspn(d->rows[row - 1] + first, " ") == span ? FSMBOT_MAZE_NORTH : 0) |
                  (inside[-1] == ' ' ? FSMBOT_MAZE_WEST : 0) |
                  (strspn(d->rows[row + 1] + first, " ") == span ? FSMBOT_MAZE_SOUTH : 0) |
                  (memchr(inside, 'G', span) ? FSMBOT_MAZE_GOAL : 0));
    if (memchr(inside, 'S', span)) {
        plan->start_x = x;
        plan->start_y = y;
    }
}

static bool read_drawing(fsb_reporter *reporter, const char *text, maze_plan *plan) {
    drawing d = {.reporter = reporter, .first_line = 1};
    if (!split_rows(&d, text) || !check_characters(&d))
        return false;
    plan->width = d.column_count / d.pitch;
    plan->height = d.row_count / 2;
    for (int32_t y = 0; y < plan->height; y++)
        for (int32_t x = 0; x < plan->width; x++)
            read_cell(&d, plan, x, y);
    return true;
}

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
    return is_blank_line(line);
}

static bool is_table(const char *text) {
    unsigned long fields[FIELD_COUNT];
    return parse_line(text + strspn(text, " \t\n"), fields);
}

static bool add_cell(fsb_reporter *reporter, table *t, maze_plan *plan, const char *line,
                     fsb_location location) {
    unsigned long fields[FIELD_COUNT];
    if (!parse_line(line, fields)) {
        FSB_ERROR(reporter, location, "syntax",
                  "each line is 'x y north east south west', with 1 for a wall and 0 for none");
        return false;
    }
    if (fields[X] >= SIDE || fields[Y] >= SIDE) {
        FSB_ERROR(reporter, location, "limit", TOO_LARGE);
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

static bool check_exits(fsb_reporter *reporter, const table *t, const maze_plan *plan, int32_t x,
                        int32_t y) {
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

static bool read_table(fsb_reporter *reporter, const char *text, maze_plan *plan) {
    table t = {0};
    fsb_location location = {1, 1};
    for (; *text; text = next_line(text), location.line++)
        if (!is_blank_line(text) && !add_cell(reporter, &t, plan, text, location))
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

// Black insulating tape, and a disc of foil.
#define USUAL_CELL_SIZE 0.18
#define TAPE_WIDTH 0.019
#define TAPE_REFLECTANCE 0.1
#define MARKER_WIDTH 0.056
#define MARKER_REFLECTANCE 1.0

typedef struct owned_maze {
    fsmbot_maze shown; // First, so that the caller's pointer is ours.
    maze_plan plan;
    FSB_ARRAY(fsmbot_floor_mark) marks;
    fsmbot_env env;
} owned_maze;

static void default_to_central_goal(maze_plan *plan) {
    for (int32_t i = 0; i < plan->width * plan->height; i++)
        if (plan->cells[i] & FSMBOT_MAZE_GOAL)
            return;
    for (int32_t y = (plan->height - 1) / 2; y <= plan->height / 2; y++)
        for (int32_t x = (plan->width - 1) / 2; x <= plan->width / 2; x++)
            plan->cells[y * plan->width + x] |= FSMBOT_MAZE_GOAL;
}

// Lays one piece from cell (x, y) on, for as long as each cell has the exit `onwards`.
static bool lay(owned_maze *maze, int32_t x, int32_t y, unsigned onwards, double width,
                double reflectance) {
    const double size = maze->shown.cell_size;
    const fsmbot_point from = {x * size, y * size};
    while (maze->plan.cells[y * maze->shown.width + x] & onwards) {
        x += onwards == FSMBOT_MAZE_EAST;
        y += onwards == FSMBOT_MAZE_NORTH;
        FSB_ASSERT(x < maze->plan.width && y < maze->plan.height);
    }
    fsmbot_floor_mark *mark = FSB_PUSH(&maze->env, maze->marks);
    if (mark)
        *mark = (fsmbot_floor_mark){from, {x * size, y * size}, width, reflectance};
    return mark;
}

static bool lay_floor(owned_maze *maze) {
    const int32_t width = maze->shown.width, count = width * maze->shown.height;
    bool is_laid = true;
    for (int32_t i = 0; i < count && is_laid; i++)
        for (unsigned way = FSMBOT_MAZE_EAST; way <= FSMBOT_MAZE_NORTH && is_laid; way *= 2)
            if ((maze->plan.cells[i] & (way | way << 2)) == way)
                is_laid = lay(maze, i % width, i / width, way, TAPE_WIDTH, TAPE_REFLECTANCE);
    for (int32_t i = 0; i < count && is_laid; i++)
        if (maze->plan.cells[i] & FSMBOT_MAZE_GOAL)
            is_laid = lay(maze, i % width, i / width, 0, MARKER_WIDTH, MARKER_REFLECTANCE);
    maze->shown.marks = maze->marks.items;
    maze->shown.mark_count = maze->marks.count;
    return is_laid;
}

static fsmbot_maze *parse(fsb_reporter *reporter, const char *text, double cell_size) {
    maze_plan plan = {0};
    if (!(is_table(text) ? read_table : read_drawing)(reporter, text, &plan))
        return NULL;
    default_to_central_goal(&plan);
    owned_maze *maze = fsb_check_alloc(reporter, fsb_allocate(&reporter->env, 1, sizeof *maze));
    if (!maze)
        return NULL;
    maze->env = reporter->env;
    maze->plan = plan;
    maze->shown =
        (fsmbot_maze){.width = plan.width,
                      .height = plan.height,
                      .cells = maze->plan.cells,
                      .cell_size = cell_size,
                      .start = {plan.start_x * cell_size, plan.start_y * cell_size, FSB_PI / 2}};
    if (lay_floor(maze))
        return &maze->shown;
    fsmbot_maze_free(&maze->shown);
    return fsb_check_alloc(reporter, NULL);
}

bool fsb_is_maze(const fsb_input *input) {
    char start[512] = "";
    const size_t length = (size_t)(input->text.end - input->text.at);
    memcpy(start, input->text.at, length < sizeof start ? length : sizeof start - 1);
    for (char *at = start; (at = strchr(at, '\r'));)
        *at = '\n';
    // The other formats may quote a drawing, but only after one of these.
    start[strcspn(start, ":<{[")] = '\0';
    const char *line = start;
    while (*line && !is_wall(line))
        line = next_line(line);
    return *line || is_table(start);
}

fsmbot_maze *fsb_read_maze(fsb_reporter *reporter, const fsb_text *text, double cell_size) {
    size_t length;
    char *lines = fsb_copy_lines(reporter, text, &length);
    fsmbot_maze *maze =
        lines ? parse(reporter, lines, cell_size != 0 ? cell_size : USUAL_CELL_SIZE) : NULL;
    fsb_release(&reporter->env, lines);
    return maze;
}

void fsb_check_maze(fsb_loader *loader, const fsb_input *input) {
    fsmbot_maze_free(fsb_read_maze(&loader->reporter, &input->text, 0));
}

void fsmbot_maze_free(fsmbot_maze *maze) {
    if (!maze)
        return;
    owned_maze *owned = (owned_maze *)maze;
    const fsmbot_env env = owned->env;
    fsb_release(&env, owned->marks.items);
    fsb_release(&env, owned);
}
