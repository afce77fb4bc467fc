// A maze as a drawing: rows of posts and rows of cells by turns, with north at the top.
#include "load/maps/maze_file.h"

enum { SIDE = FSMBOT_MAX_MAZE_SIDE, MAX_ROWS = 2 * SIDE + 1, WIDEST_CELL = 8 };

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

bool fsb_is_maze_wall(const char *line) {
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

static fsb_location place_of(const drawing *d, int32_t row, int32_t column) {
    return (fsb_location){d->first_line + row, d->indent + column + 1};
}

static bool refuse_at(const drawing *d, int32_t row, int32_t column, const char *code,
                      const char *text) {
    FSB_ERROR(d->reporter, place_of(d, row, column), code, "%s", text);
    return false;
}

static int32_t length_of(const char *row) {
    size_t length = strcspn(row, "\r\n");
    while (row[length - 1] == ' ' || row[length - 1] == '\t')
        length--;
    return (int32_t)length;
}

static bool measure_top_row(drawing *d, const char *line) {
    const char *row = past_indent(line);
    d->indent = (int32_t)(row - line);
    d->column_count = length_of(row);
    d->pitch = 1 + (int32_t)strspn(row + 1, "-");
    if (!fsb_is_maze_wall(row) || d->pitch > WIDEST_CELL || (d->column_count - 1) % d->pitch != 0)
        return refuse_at(d, 0, d->column_count, "wrong-size",
                         "the top row must be a closed wall of equal cells, such as +---+---+");
    return d->column_count <= d->pitch * SIDE + 1 ||
           refuse_at(d, 0, d->pitch * SIDE + 1, "limit", FSB_MAZE_TOO_LARGE);
}

static bool add_row(drawing *d, const char *line) {
    if (d->row_count == MAX_ROWS)
        return refuse_at(d, d->row_count, 0, "limit", FSB_MAZE_TOO_LARGE);
    if (past_indent(line) < line + d->indent)
        return refuse_at(d, d->row_count, 0, "syntax",
                         "this row is indented less than the top row");
    const int32_t length = length_of(line + d->indent);
    if (length != d->column_count) {
        FSB_ERROR(d->reporter,
                  place_of(d, d->row_count, length < d->column_count ? length : d->column_count),
                  "wrong-size", "this row has %d characters, and the top row has %d", (int)length,
                  (int)d->column_count);
        return false;
    }
    d->rows[d->row_count++] = line + d->indent;
    return true;
}

static bool split_rows(drawing *d, const char *line) {
    for (; *line && !is_row(line); d->first_line++)
        line = fsb_next_line(line);
    if (!*line) {
        d->first_line = 1;
        return refuse_at(d, 0, 0, "syntax",
                         "a maze is drawn from a row such as o---o---o or +---+---+ on, or has a "
                         "line 'x y north east south west' for each cell");
    }
    if (!measure_top_row(d, line))
        return false;
    for (; is_row(line); line = fsb_next_line(line))
        if (!add_row(d, line))
            return false;
    if (d->row_count < 3 || d->row_count % 2 == 0)
        return refuse_at(
            d, d->row_count, 0, "truncated",
            "the maze ends before its bottom wall; each row begins with a post or '|'");
    for (int32_t row = d->row_count; *line; row++, line = fsb_next_line(line))
        if (fsb_is_maze_wall(line))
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
static void read_cell(const drawing *d, fsb_maze_plan *plan, int32_t x, int32_t y) {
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

bool fsb_read_maze_drawing(fsb_reporter *reporter, const char *text, fsb_maze_plan *plan) {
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
