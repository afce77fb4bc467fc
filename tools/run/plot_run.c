// The picture of a run: the robot's map, the true world over it, and the track.
#include "common/svg.h"
#include "run/statistics.h"

#include <math.h>
#include <string.h>

typedef struct bounds {
    fsmbot_point low, high;
} bounds;

static void include(bounds *b, fsmbot_point point, double x_margin, double y_margin) {
    b->low = (fsmbot_point){fmin(b->low.x, point.x - x_margin), fmin(b->low.y, point.y - y_margin)};
    b->high =
        (fsmbot_point){fmax(b->high.x, point.x + x_margin), fmax(b->high.y, point.y + y_margin)};
}

static bounds bounds_of(const statistics *j) {
    const fsmbot_radar_map *map = fsmbot_run_map(j->run);
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    const fsmbot_pose pose = statistics_pose(j);
    bounds b = {{pose.x - 1, pose.y - 1}, {pose.x + 1, pose.y + 1}};
    for (size_t i = 0; i < j->track_count; i++)
        include(&b, j->track[i], 0.3, 0.3);
    for (size_t i = 0; j->truth && i < j->truth->obstacle_count; i++) {
        const fsmbot_obstacle *o = &j->truth->obstacles[i];
        include(&b, o->centre, o->radius + o->half_width + 0.2, o->radius + o->half_height + 0.2);
    }
    for (int32_t row = 0; row < grid->height; row++)
        for (int32_t column = 0; column < grid->width; column++)
            if (fsmbot_radar_map_cell(map, column, row) != FSMBOT_CELL_UNKNOWN)
                include(&b,
                        (fsmbot_point){grid->origin.x + (column + 0.5) * grid->cell_size,
                                       grid->origin.y + (row + 0.5) * grid->cell_size},
                        grid->cell_size, grid->cell_size);
    return b;
}

static void draw_robot(const svg *p, fsmbot_pose pose, double radius) {
    const double shown = fmax(radius, 5 / p->scale);
    const fsmbot_point nose[] = {{pose.x, pose.y},
                                 {pose.x + shown * cos(pose.yaw), pose.y + shown * sin(pose.yaw)}};
    draw_dot(p, nose[0], shown * p->scale, PATH_COLOUR);
    draw_line(p, nose, 2, "#fff", 2.5);
}

void plot_run(const statistics *j, const char *agent, FILE *file) {
    const fsmbot_radar_map *map = fsmbot_run_map(j->run);
    const bounds b = bounds_of(j);
    const char *slash = strrchr(agent, '/');
    char title[256], time[48];
    snprintf(title, sizeof title, "%.80s after %s: %.1f m driven, in state %.60s",
             slash ? slash + 1 : agent, format_duration(statistics_seconds(j), time), j->distance,
             j->report->state_name);
    svg p = svg_begin(file, b.low, b.high, false, title);
    draw_cells(&p, map, FSMBOT_CELL_EMPTY, EMPTY_COLOUR);
    draw_cells(&p, map, FSMBOT_CELL_HINDERED, HINDERED_COLOUR);
    for (size_t i = 0; j->truth && i < j->truth->obstacle_count; i++)
        draw_obstacle(&p, &j->truth->obstacles[i],
                      i < j->truth->label_count ? LABEL_COLOUR : SOLID_COLOUR);
    draw_line(&p, j->track, j->track_count, PATH_COLOUR, 1.5);
    if (j->track_count > 0)
        draw_dot(&p, j->track[0], 5, START_COLOUR);
    draw_robot(&p, statistics_pose(j), j->report->senses->robot->radius);
    for (size_t i = 0; fsmbot_radar_map_label(map, i); i++) {
        const fsmbot_label *label = fsmbot_radar_map_label(map, i);
        draw_ring(&p, label->position, 16, LABEL_COLOUR);
        draw_text(&p, label->position, label->name, LABEL_COLOUR);
    }
    add_legend(&p, UNKNOWN_COLOUR, "unknown");
    add_legend(&p, EMPTY_COLOUR, "seen empty");
    add_legend(&p, HINDERED_COLOUR, "seen hindered");
    if (j->truth)
        add_legend(&p, SOLID_COLOUR, "true obstacle");
    add_legend(&p, LABEL_COLOUR, "label (ring: as seen)");
    add_legend(&p, START_COLOUR, "start");
    add_legend(&p, PATH_COLOUR, "track");
    svg_end(&p, "m");
}
