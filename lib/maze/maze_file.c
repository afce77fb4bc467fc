// Micromouse text files: rows of posts and rows of cells by turns, with north at the top.
#include "core/maths.h"
#include "load/load.h"
#include "load/text.h"

#include <fsmbot/maze.h>
#include <string.h>

// Black insulating tape, and a disc of foil.
#define USUAL_CELL_SIZE 0.18
#define TAPE_WIDTH 0.019
#define TAPE_REFLECTANCE 0.1
#define MARKER_WIDTH 0.056
#define MARKER_REFLECTANCE 1.0

enum { SIDE = FSMBOT_MAX_MAZE_SIDE, MOST_ROWS = 2 * SIDE + 1 };

typedef struct owned_maze {
    fsmbot_maze shown; // First, so that the caller's pointer is ours.
    uint8_t cells[SIDE * SIDE];
    FSB_ARRAY(fsmbot_floor_mark) marks;
    fsmbot_env env;
} owned_maze;

typedef struct drawing {
    fsb_reporter *reporter;
    const char *rows[MOST_ROWS];
    int32_t row_count, column_count;
    int32_t first_line;
} drawing;

static bool refuse_at(const drawing *d, int32_t row, int32_t column, const char *code,
                      const char *text) {
    FSB_ERROR(d->reporter, ((fsb_place){d->first_line + row, column + 1}), code, "%s", text);
    return false;
}

static bool add_row(drawing *d, const char *line) {
    int32_t length = (int32_t)strcspn(line, "\r\n");
    while (line[length - 1] == ' ' || line[length - 1] == '\t')
        length--;
    if (d->row_count == MOST_ROWS || (d->row_count == 0 && length > 4 * SIDE + 1))
        return refuse_at(d, d->row_count, d->row_count ? 0 : 4 * SIDE + 1, "limit",
                         "a maze has at most 32 x 32 cells");
    if (d->row_count == 0 && (length < 5 || length % 4 != 1))
        return refuse_at(d, 0, length, "wrong-size",
                         "the top row must be a post 'o', then '---o' for each cell");
    if (d->row_count == 0)
        d->column_count = length;
    if (length != d->column_count) {
        const int32_t column = length < d->column_count ? length : d->column_count;
        FSB_ERROR(d->reporter, ((fsb_place){d->first_line + d->row_count, column + 1}),
                  "wrong-size", "this row has %d characters, and the top row has %d", (int)length,
                  (int)d->column_count);
        return false;
    }
    d->rows[d->row_count++] = line;
    return true;
}

static const char *next_line(const char *line) {
    const char *end = line + strcspn(line, "\r\n");
    return end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
}

// Whatever follows the drawing is a remark, even if it begins with an 'o'.
static bool is_row(const char *line) {
    return line[0] == '|' || (line[0] == 'o' && !(line[1] >= 'a' && line[1] <= 'z'));
}

static bool split_rows(drawing *d, const char *line) {
    for (d->first_line = 1; strchr("\r\n", line[strspn(line, " \t")]) && *line; d->first_line++)
        line = next_line(line);
    for (; is_row(line); line = next_line(line))
        if (!add_row(d, line))
            return false;
    if (d->row_count == 0)
        return refuse_at(d, 0, 0, "syntax",
                         "a micromouse maze begins with a row such as o---o---o");
    if (d->row_count < 3 || d->row_count % 2 == 0)
        return refuse_at(d, d->row_count, 0, "truncated",
                         "the maze ends before its bottom wall; each row begins with 'o' or '|'");
    for (int32_t row = d->row_count; *line; row++, line = next_line(line))
        if (strncmp(line, "o---o", 5) == 0)
            return refuse_at(d, row, 0, "syntax",
                             "the drawing goes on after a break; a file holds one maze, with no "
                             "line between its rows");
    return true;
}

// What is wrong with one character, or NULL.
static const char *fault_at(const drawing *d, int32_t row, int32_t column) {
    const char *text = d->rows[row];
    const char c = text[column];
    if (row % 2 == 0 && column % 4 == 0)
        return c == 'o' ? NULL : "a post 'o' belongs here";
    if (row % 2 == 1 && column % 4 != 0)
        return c == ' ' || (column % 4 == 2 && (c == 'S' || c == 'G'))
                   ? NULL
                   : "a cell is blank, but for an 'S' or a 'G' at its centre";
    if (row % 2 == 0 && ((c != '-' && c != ' ') || c != text[column - column % 4 + 1]))
        return "between two posts come '---' or three spaces";
    if (row % 2 == 1 && c != '|' && c != ' ')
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

static void read_cells(const drawing *d, owned_maze *maze) {
    fsmbot_maze *shown = &maze->shown;
    const int32_t width = shown->width = d->column_count / 4,
                  height = shown->height = d->row_count / 2;
    bool has_goal = false;
    for (int32_t y = 0; y < height; y++)
        for (int32_t x = 0; x < width; x++) {
            const int32_t row = 2 * (height - y) - 1, column = 4 * x + 2;
            const char mark = d->rows[row][column];
            maze->cells[y * width + x] =
                (uint8_t)((d->rows[row][column + 2] == ' ' ? FSMBOT_MAZE_EAST : 0) |
                          (d->rows[row - 1][column] == ' ' ? FSMBOT_MAZE_NORTH : 0) |
                          (d->rows[row][column - 2] == ' ' ? FSMBOT_MAZE_WEST : 0) |
                          (d->rows[row + 1][column] == ' ' ? FSMBOT_MAZE_SOUTH : 0) |
                          (mark == 'G' ? FSMBOT_MAZE_GOAL : 0));
            has_goal |= mark == 'G';
            if (mark == 'S')
                shown->start =
                    (fsmbot_pose){x * shown->cell_size, y * shown->cell_size, FSB_PI / 2};
        }
    for (int32_t y = (height - 1) / 2; y <= height / 2 && !has_goal; y++)
        for (int32_t x = (width - 1) / 2; x <= width / 2; x++)
            maze->cells[y * width + x] |= FSMBOT_MAZE_GOAL;
}

// Lays one piece from cell (x, y) on, for as long as each cell has the exit `onwards`.
static bool lay(owned_maze *maze, int32_t x, int32_t y, unsigned onwards, double width,
                double reflectance) {
    const double size = maze->shown.cell_size;
    const fsmbot_point from = {x * size, y * size};
    while (maze->cells[y * maze->shown.width + x] & onwards) {
        x += onwards == FSMBOT_MAZE_EAST;
        y += onwards == FSMBOT_MAZE_NORTH;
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
            if ((maze->cells[i] & (way | way << 2)) == way)
                is_laid = lay(maze, i % width, i / width, way, TAPE_WIDTH, TAPE_REFLECTANCE);
    for (int32_t i = 0; i < count && is_laid; i++)
        if (maze->cells[i] & FSMBOT_MAZE_GOAL)
            is_laid = lay(maze, i % width, i / width, 0, MARKER_WIDTH, MARKER_REFLECTANCE);
    maze->shown.marks = maze->marks.items;
    maze->shown.mark_count = maze->marks.count;
    return is_laid;
}

static fsmbot_maze *parse(fsb_reporter *reporter, fsb_bytes bytes, double cell_size) {
    drawing d = {.reporter = reporter, .first_line = 1};
    if (!split_rows(&d, bytes.items) || !check_characters(&d))
        return NULL;
    owned_maze *maze = fsb_got(reporter, fsb_allocate(&reporter->env, 1, sizeof *maze));
    if (!maze)
        return NULL;
    maze->env = reporter->env;
    maze->shown =
        (fsmbot_maze){.cells = maze->cells, .cell_size = cell_size, .start.yaw = FSB_PI / 2};
    read_cells(&d, maze);
    if (lay_floor(maze))
        return &maze->shown;
    fsmbot_maze_free(&maze->shown);
    return fsb_got(reporter, NULL);
}

bool fsb_is_maze(const char *text, size_t length) {
    // Past a byte-order mark, blanks, and the zeros of UTF-16.
    const char *start = "o---";
    for (size_t at = 0; at < length && *start; at++)
        if (!strchr("\xef\xbb\xbf\xfe\xff \t\r\n", text[at]) && text[at] != *start++)
            return false;
    return !*start;
}

void fsb_check_maze(fsb_reporter *reporter, fsb_bytes *bytes) {
    if (fsb_make_text(reporter, bytes))
        fsmbot_maze_free(parse(reporter, *bytes, USUAL_CELL_SIZE));
}

fsmbot_status fsmbot_maze_load(const char *path, double cell_size,
                               const fsmbot_load_options *options, fsmbot_maze **out,
                               fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (out)
        *out = NULL;
    if (!out || !path || !fsb_loader_init(&loader, options, path))
        return fsb_refuse(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (cell_size != 0 && !(cell_size >= 0.05 && cell_size <= 10))
        return fsb_refuse(error, FSMBOT_E_ARGUMENT, "a maze's cells measure from 0.05 to 10 m");
    fsb_bytes bytes = {0};
    if (fsb_read_text(&loader.reporter, &bytes))
        *out = parse(&loader.reporter, bytes, cell_size != 0 ? cell_size : USUAL_CELL_SIZE);
    fsb_release(&loader.reporter.env, bytes.items);
    return fsb_conclude(&loader.reporter, error);
}

void fsmbot_maze_free(fsmbot_maze *maze) {
    if (!maze)
        return;
    owned_maze *owned = (owned_maze *)maze;
    const fsmbot_env env = owned->env;
    fsb_release(&env, owned->marks.items);
    fsb_release(&env, owned);
}
