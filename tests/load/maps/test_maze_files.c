// Micromouse files and saved routes.
#include "test.h"

#include <fsmbot/maze.h>

static fsmbot_maze *must_read(const char *text) {
    fsmbot_maze *maze;
    fsmbot_diagnostic error;
    if (fsmbot_maze_load(write_scratch_text("maze.txt", text), 0.5, NULL, &maze, &error) !=
        FSMBOT_OK)
        ck_abort_msg("%d:%d: %s", error.line, error.column, error.text);
    return maze;
}

TEST(maze_has_its_cells_marks_and_start) {
    fsmbot_maze *maze = must_read("o---o---o---o\n"
                                  "| G         |\n"
                                  "o---o---o   o\n"
                                  "|   | S     |\n"
                                  "o---o---o---o\n");
    enum {
        E = FSMBOT_MAZE_EAST,
        N = FSMBOT_MAZE_NORTH,
        W = FSMBOT_MAZE_WEST,
        S = FSMBOT_MAZE_SOUTH
    };
    static const uint8_t cells[] = {0, E, W | N, E | FSMBOT_MAZE_GOAL, E | W, W | S};
    ck_assert(maze->width == 3 && maze->height == 2);
    ck_assert_mem_eq(maze->cells, cells, sizeof cells);
    ck_assert(maze->start.x == 0.5 && maze->start.y == 0 && maze->start.yaw == PI / 2);
    // One piece of tape for each straight, and then the marker.
    ck_assert_uint_eq(maze->mark_count, 4);
    ck_assert(maze->marks[2].from.x == 0 && maze->marks[2].to.x == 1 && maze->marks[2].to.y == 0.5);
    ck_assert(maze->marks[3].to.x == 0 && maze->marks[3].reflectance == 1);
    fsmbot_maze_free(maze);
}

TEST(maze_may_be_saved_in_other_ways) {
    static const char *const texts[] = {
        "o---o---o---o\r\n|           |\r\no---o---o---o\r\n",
        "o---o---o---o\r|           |\ro---o---o---o",
        "\xef\xbb\xbf\n  \no---o---o---o \n|           |\t\no---o---o---o\n",
        "o---o---o---o\n|           |\no---o---o---o\n\no--- a remark\n",
        "o---o---o---o\n|           |\no---o---o---o\nof no contest\n"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        fsmbot_maze *maze = must_read(texts[i]);
        ck_assert(maze->width == 3 && maze->height == 1 && maze->start.x == 0);
        ck_assert_uint_eq(maze->cells[1], FSMBOT_MAZE_EAST | FSMBOT_MAZE_WEST | FSMBOT_MAZE_GOAL);
        fsmbot_maze_free(maze);
    }
}

TEST(each_form_of_a_maze_gives_the_same_cells) {
    static const char *const texts[] = {
        "+---+---+---+\n|     G |   |\n+   +---+   +\n| S   G     |\n+---+---+---+\n",
        "+--+--+--+\n|   G |  |\n+  +--+  +\n|S   G   |\n+--+--+--+\n",
        "+-+-+-+\n|  G| |\n+ +-+ +\n|S G  |\n+-+-+-+\n",
        "Finals\n-----\n\n  +-+-+-+\n  |   | |\n  + +-+ +\n  |     |\n  +-+-+-+\n+1\n",
        // Nobody has seen these two walls.
        "+---+---+---+\n|       .   |\n+   + . +   +\n|           |\n+---+---+---+\n",
        "0 0 0 0 1 1\n0 1 1 0 0 1\n1 0 1 0 1 0\n1 1 1 1 1 0\n2 0 0 1 1 0\r\n2 1 1 1 0 1 \n\n"};
    enum {
        E = FSMBOT_MAZE_EAST,
        N = FSMBOT_MAZE_NORTH,
        W = FSMBOT_MAZE_WEST,
        S = FSMBOT_MAZE_SOUTH
    };
    static const uint8_t cells[] = {E | N, E | W | FSMBOT_MAZE_GOAL, W | N,
                                    E | S, W | FSMBOT_MAZE_GOAL,     S};
    for (size_t i = 0; i < COUNT(texts); i++) {
        fsmbot_maze *maze = must_read(texts[i]);
        ck_assert(maze->width == 3 && maze->height == 2 && maze->start.x == 0 &&
                  maze->start.y == 0);
        ck_assert_mem_eq(maze->cells, cells, sizeof cells);
        fsmbot_maze_free(maze);
        // The simulator mms names its drawings as Moving AI names its maps.
        ASSERT_OK(fsmbot_check_file(write_scratch_text("maze.map", texts[i]), NULL, NULL));
    }
}

TEST(a_drawing_that_another_file_quotes_is_no_maze) {
    fsmbot_diagnostic error;
    const char *path =
        write_scratch_text("a.yml", "class: SimRobot\n$id: |\n  +---+\nmaxSpeed: 0\n");
    ck_assert_int_eq(fsmbot_check_file(path, NULL, &error), FSMBOT_E_INPUT);
    ASSERT_HAS(error.text, "'maxSpeed'");
}

typedef struct bad_file {
    const char *text;
    int line, column;
    const char *code;
} bad_file;

static void assert_fault(const fsmbot_diagnostic *error, const bad_file *file) {
    ck_assert_msg(error->line == file->line && error->column == file->column &&
                      strcmp(error->code, file->code) == 0,
                  "%s\ngave %d:%d: %s [%s]", file->text, error->line, error->column, error->text,
                  error->code);
}

TEST(maze_faults_are_located) {
    static const bad_file files[] = {
        {"", 1, 1, "empty-file"},
        {"#####\n#   #\n#####\n", 1, 1, "syntax"},
        {"+   +---+\n|       |\n+---+---+\n|       |\n+---+---+\n", 1, 10, "wrong-size"},
        {"  +-+\n | |\n  +-+\n", 2, 3, "syntax"},
        {"+-+\n| |\n+-+\n\n+-+\n| |\n+-+\n", 5, 1, "syntax"},
        {"0 0 1 1 1 1\n1 0 1 1 1 2\n", 2, 1, "syntax"},
        {"0 0 1 1 1 1\n0 0 1 1 1 1\n", 2, 1, "duplicate-key"},
        {"0 0 1 1 1 1\n32 0 1 1 1 1\n", 2, 1, "limit"},
        {"0 0 1 1 1 1\n1 1 1 1 1 1\n", 3, 1, "truncated"},
        {"0 0 1 1 1 1\n1 0 1 1 1 0\n", 2, 1, "bad-value"},
        {"0 0 0 1 1 1\n", 1, 1, "bad-value"},
        {"o---o--\n", 1, 8, "wrong-size"},
        {"o---o---o\n|     |\no---o---o\n", 2, 8, "wrong-size"},
        {"\no---o\n|   |\no---o---o\n", 4, 6, "wrong-size"},
        {"o---o\n|   |\n", 3, 1, "truncated"},
        {"o---o\n", 2, 1, "truncated"},
        {"o---o\n|   |\no   o\n", 3, 2, "syntax"},
        {"o---o\n|   |\no- -o\n", 3, 3, "syntax"},
        {"o---o---o\n|   #   |\no---o---o\n", 2, 5, "syntax"},
        {"o---o---o\n|       |\no-------o\n", 3, 5, "syntax"},
        {"o---o---o\n|*      |\no---o---o\n", 2, 2, "syntax"},
        {"o---o---o\n| S   S |\no---o---o\n", 2, 7, "bad-value"}};
    for (size_t i = 0; i < COUNT(files); i++) {
        fsmbot_maze *maze;
        fsmbot_diagnostic error;
        ck_assert_int_lt(
            fsmbot_maze_load(write_scratch_text("bad.txt", files[i].text), 0, NULL, &maze, &error),
            0);
        ck_assert_ptr_null(maze);
        assert_fault(&error, &files[i]);
    }
}

TEST(maze_survives_each_failed_allocation) {
    fsmbot_status status = FSMBOT_E_MEMORY;
    for (long failing = 1; status != FSMBOT_OK; failing++) {
        spy s;
        spy_init(&s);
        s.failing_allocation = failing;
        const fsmbot_load_options options = {.size = sizeof options, .env = &s.env};
        fsmbot_maze *maze;
        status = fsmbot_maze_load(example_path("maze/loops.txt"), 0, &options, &maze, NULL);
        ck_assert_int_eq(status, s.allocations < failing ? FSMBOT_OK : FSMBOT_E_MEMORY);
        fsmbot_maze_free(maze);
        ck_assert_int_eq(s.live_blocks, 0);
    }
}

TEST(route_is_read_as_it_was_saved) {
    static fsmbot_point longest[FSMBOT_MAX_ROUTE_CELLS], points[FSMBOT_MAX_ROUTE_CELLS];
    for (int i = 1; i < FSMBOT_MAX_ROUTE_CELLS; i++)
        longest[i] = (fsmbot_point){longest[i - 1].x + i % 2, longest[i - 1].y - !(i % 2)};
    fsmbot_value route;
    ASSERT_OK(
        fsmbot_route_save(fsmbot_path(longest, COUNT(longest)), scratch_path("r.json"), NULL));
    ASSERT_OK(fsmbot_route_load(scratch_path("r.json"), NULL, points, &route, NULL));
    ck_assert_uint_eq(route.count, COUNT(longest));
    ck_assert_mem_eq(route.as.path, longest, sizeof longest);
    ck_assert_int_eq(fsmbot_route_save(fsmbot_unset(), scratch_path("r.json"), NULL),
                     FSMBOT_E_ARGUMENT);
    ck_assert_int_eq(fsmbot_route_save(route, scratch_path("no/r.json"), NULL), FSMBOT_E_FILE);
}

TEST(route_faults_are_located) {
    static const bad_file files[] = {
        {"[1, 2]", 1, 1, "wrong-file"},
        {"class: Robot", 1, 8, "unknown-class"},
        {"cells: [[0, 0]]", 1, 1, "missing-key"},
        {"version: 1", 1, 1, "missing-key"},
        {"version: 2\nlegs: []", 1, 10, "version"},
        {"version: 1\ncells: []", 2, 8, "bad-value"},
        {"version: 1\ncells: [[1, 0]]", 2, 9, "bad-value"},
        {"version: 1\ncells: [[0, 0], null]", 2, 17, "bad-value"},
        {"version: 1\ncells: [[0, 0], [1, 1]]", 2, 17, "bad-value"},
        {"version: 1\ncells: [[0, 0], [0, 0]]", 2, 17, "bad-value"},
        {"version: 1\ncells: [[0, 0], [0.5, 0]]", 2, 17, "bad-value"},
        {"version: 1\ncells: [[0, 0], [0, 1024]]", 2, 17, "bad-value"},
        {"version: 1\ncells: [[0, 0], [2, 0], [1, 0]]", 2, 25, "bad-value"}};
    static fsmbot_point points[FSMBOT_MAX_ROUTE_CELLS];
    for (size_t i = 0; i < COUNT(files); i++) {
        fsmbot_value route;
        fsmbot_diagnostic error;
        ck_assert_int_lt(fsmbot_route_load(write_scratch_text("bad.yml", files[i].text), NULL,
                                           points, &route, &error),
                         0);
        ck_assert_int_eq(route.type, FSMBOT_UNSET);
        assert_fault(&error, &files[i]);
    }
}
