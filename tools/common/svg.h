// This draws a piece of floor as SVG, with a title, a scale and a legend. Places are in the floor's
// own units and sizes are in pixels. Each shape is written as it is drawn, over those before it.
#ifndef SVG_H
#define SVG_H

#include "common/cli.h"

#define UNKNOWN_COLOUR "#dfe3e8"
#define EMPTY_COLOUR "#ffffff"
#define HINDERED_COLOUR "#f0a24b"
#define SOLID_COLOUR "#2b3440"
#define PATH_COLOUR "#1f6fd0"
#define TREE_COLOUR "#8bbd8b"
#define START_COLOUR "#1f9d55"
#define LABEL_COLOUR "#d6336c"

typedef struct svg {
    FILE *file;
    fsmbot_point low, high; // The corners of what is shown.
    bool is_y_down;
    double scale; // Pixels to a unit.
    double legend_x, legend_y;
} svg;

svg svg_begin(FILE *file, fsmbot_point low, fsmbot_point high, bool is_y_down, const char *title);
void svg_end(const svg *p, const char *unit);

// The cells of `map` in the state given.
void draw_cells(const svg *p, const fsmbot_radar_map *map, int32_t state, const char *colour);
// The same for a large grid, in far fewer bytes: the cells, row after row, of `least` or more.
void draw_raster(const svg *p, const fsmbot_grid *grid, const uint8_t *cells, uint8_t least,
                 const char *colour);
void draw_obstacle(const svg *p, const fsmbot_obstacle *obstacle, const char *colour);
void draw_line(const svg *p, const fsmbot_point *points, size_t count, const char *colour,
               double pixels);
// Radii are in pixels.
void draw_dot(const svg *p, fsmbot_point at, double radius, const char *colour);
void draw_ring(const svg *p, fsmbot_point at, double radius, const char *colour);
void draw_text(const svg *p, fsmbot_point at, const char *text, const char *colour);
void add_legend(svg *p, const char *colour, const char *meaning);

#endif
