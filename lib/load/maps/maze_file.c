// Micromouse text files, laid out as tape on a floor.
#include "load/maps/maze_file.h"

#include "base/maths.h"
#include "load/load.h"
#include "load/text/text.h"

// Black insulating tape, and a disc of foil.
#define USUAL_CELL_SIZE 0.18
#define TAPE_WIDTH 0.019
#define TAPE_REFLECTANCE 0.1
#define MARKER_WIDTH 0.056
#define MARKER_REFLECTANCE 1.0

typedef struct owned_maze {
    fsmbot_maze shown; // First, so that the caller's pointer is ours.
    fsb_maze_plan plan;
    FSB_ARRAY(fsmbot_floor_mark) marks;
    fsmbot_env env;
} owned_maze;

static void default_to_central_goal(fsb_maze_plan *plan) {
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

static fsmbot_maze *parse(fsb_reporter *reporter, fsb_bytes bytes, double cell_size) {
    fsb_maze_plan plan = {0};
    if (!(fsb_is_maze_table(bytes.items) ? fsb_read_maze_table
                                         : fsb_read_maze_drawing)(reporter, bytes.items, &plan))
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

bool fsb_is_maze(const char *text, size_t length) {
    // Its first ASCII characters, which leaves out a byte-order mark and the zeros of UTF-16.
    char start[512] = "";
    for (size_t at = 0, count = 0; at < length && count + 1 < sizeof start; at++)
        if (text[at] && (unsigned char)text[at] < 0x80)
            start[count++] = text[at];
    // The other formats may quote a drawing, but only after one of these.
    start[strcspn(start, ":<{[")] = '\0';
    const char *line = start;
    while (*line && !fsb_is_maze_wall(line))
        line = fsb_next_line(line);
    return *line || fsb_is_maze_table(start);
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
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (cell_size != 0 && !(cell_size >= 0.05 && cell_size <= 10))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a maze's cells measure from 0.05 to 10 m");
    fsb_bytes bytes = {0};
    if (fsb_read_text(&loader.reporter, &bytes))
        *out = parse(&loader.reporter, bytes, cell_size != 0 ? cell_size : USUAL_CELL_SIZE);
    fsb_release(&loader.reporter.env, bytes.items);
    return fsb_load_status(&loader.reporter, error);
}

void fsmbot_maze_free(fsmbot_maze *maze) {
    if (!maze)
        return;
    owned_maze *owned = (owned_maze *)maze;
    const fsmbot_env env = owned->env;
    fsb_release(&env, owned->marks.items);
    fsb_release(&env, owned);
}
