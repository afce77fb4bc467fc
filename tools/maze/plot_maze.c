#include "maze/plot_maze.h"

#include "common/svg.h"

#include <math.h>
#include <string.h>

#define TAPE_COLOUR SOLID_COLOUR
#define FIRST_RUN_COLOUR HINDERED_COLOUR

static void draw_floor(const svg *p, const fsmbot_maze *maze) {
    for (size_t i = 0; i < maze->mark_count; i++) {
        const fsmbot_floor_mark *mark = &maze->marks[i];
        const double half = mark->width / 2;
        const fsmbot_point span = {mark->to.x - mark->from.x, mark->to.y - mark->from.y};
        const fsmbot_obstacle tape = {
            .centre = {mark->from.x + span.x / 2, mark->from.y + span.y / 2},
            .half_width = fabs(span.x) / 2 + half,
            .half_height = fabs(span.y) / 2 + half};
        if (span.x != 0 || span.y != 0)
            draw_obstacle(p, &tape, TAPE_COLOUR);
        else
            draw_dot(p, mark->from, half * p->scale, LABEL_COLOUR);
    }
}

void plot_maze(const contest *c, const trial *first, const trial *second, const char *failure,
               FILE *file) {
    const fsmbot_maze *maze = c->maze;
    const double cell = maze->cell_size;
    const char *slash = strrchr(c->options.maze, '/'), *name = slash ? slash + 1 : c->options.maze;
    char title[200], legend[64];
    if (failure)
        snprintf(title, sizeof title, "%.60s: %s", name, failure);
    else
        snprintf(title, sizeof title, "%.60s: solved", name);
    svg p = svg_begin(file, (fsmbot_point){-cell / 2, -cell / 2},
                      (fsmbot_point){(maze->width - 0.5) * cell, (maze->height - 0.5) * cell},
                      false, title);
    const double pixels = fmin(fmax(cell * p.scale / 30, 1), 3);
    draw_floor(&p, maze);
    draw_dot(&p, (fsmbot_point){maze->start.x, maze->start.y}, 0.15 * cell * p.scale, START_COLOUR);
    add_legend(&p, TAPE_COLOUR, "line");
    add_legend(&p, START_COLOUR, "start");
    add_legend(&p, LABEL_COLOUR, "goal");
    if (first->track.count > 0) {
        draw_line(&p, first->track.points, first->track.count, FIRST_RUN_COLOUR, pixels);
        snprintf(legend, sizeof legend, "exploring: %zu moves", moves_of(first));
        add_legend(&p, FIRST_RUN_COLOUR, legend);
    }
    if (second->track.count > 0) {
        draw_line(&p, second->track.points, second->track.count, PATH_COLOUR, 2.5 * pixels);
        snprintf(legend, sizeof legend, "driving the route: %zu moves", moves_of(second));
        add_legend(&p, PATH_COLOUR, legend);
    }
    svg_end(&p, "m");
}
