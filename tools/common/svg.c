#include "common/svg.h"

#include "common/outputs.h"

#include <math.h>
#include <string.h>

enum { SIDE = 860, MARGIN = 20, TITLE_HEIGHT = 44, FOOTER_HEIGHT = 74 };

static double x_of(const svg *p, double x) {
    return MARGIN + (x - p->low.x) * p->scale;
}

static double y_of(const svg *p, double y) {
    return TITLE_HEIGHT + (p->is_y_down ? y - p->low.y : p->high.y - y) * p->scale;
}

static double floor_height(const svg *p) {
    return (p->high.y - p->low.y) * p->scale;
}

static void write_text(FILE *file, double x, double y, int size, const char *colour,
                       const char *text) {
    fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%d\" fill=\"%s\">", x, y, size, colour);
    write_xml_text(file, text);
    fputs("</text>\n", file);
}

svg svg_begin(FILE *file, fsmbot_point low, fsmbot_point high, bool is_y_down, const char *title) {
    svg p = {file, low, high, is_y_down, SIDE / fmax(high.x - low.x, high.y - low.y), MARGIN, 0};
    const int width = SIDE + 2 * MARGIN,
              height = (int)ceil(floor_height(&p)) + TITLE_HEIGHT + FOOTER_HEIGHT;
    p.legend_y = height - 18;
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" "
            "font-family=\"sans-serif\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
            "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%.1f\" fill=\"" UNKNOWN_COLOUR
            "\"/>\n",
            width, height, width, height, MARGIN, TITLE_HEIGHT, (high.x - low.x) * p.scale,
            floor_height(&p));
    write_text(file, MARGIN, 28, 16, SOLID_COLOUR, title);
    return p;
}

void svg_end(const svg *p, const char *unit) {
    const double length = pow(10, floor(log10(SIDE / 4.0 / p->scale)));
    const double y = TITLE_HEIGHT + floor_height(p) + 20;
    char caption[64];
    snprintf(caption, sizeof caption, "%g %s", length, unit);
    fprintf(p->file, "<path d=\"M%d %.1fv5h%.1fv-5\" fill=\"none\" stroke=\"" SOLID_COLOUR "\"/>\n",
            MARGIN, y - 5, length * p->scale);
    write_text(p->file, MARGIN + length * p->scale + 8, y + 2, 13, SOLID_COLOUR, caption);
    fputs("</svg>\n", p->file);
}

void draw_cells(const svg *p, const fsmbot_radar_map *map, int32_t state, const char *colour) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    const double side = grid->cell_size * p->scale;
    fprintf(p->file, "<path transform=\"matrix(%.6f 0 0 %.6f %.2f %.2f)\" fill=\"%s\" d=\"", side,
            p->is_y_down ? side : -side, x_of(p, grid->origin.x), y_of(p, grid->origin.y), colour);
    for (int32_t row = 0; row < grid->height; row++)
        for (int32_t column = 0; column < grid->width; column++) {
            const int32_t first = column;
            while (column < grid->width && fsmbot_radar_map_cell(map, column, row) == state)
                column++;
            if (column > first)
                fprintf(p->file, "M%d %dh%dv1h%dz\n", first, row, column - first, first - column);
        }
    fputs("\"/>\n", p->file);
}

// Each run of cells is a stroke, which is placed from the end of the one before it.
void draw_raster(const svg *p, const fsmbot_grid *grid, const uint8_t *cells, uint8_t least,
                 const char *colour) {
    const double side = grid->cell_size * p->scale;
    int32_t pen_column = 0, pen_row = 0;
    fprintf(p->file,
            "<path transform=\"matrix(%.6f 0 0 %.6f %.2f %.2f)\" fill=\"none\" stroke=\"%s\" "
            "d=\"M0 .5",
            side, p->is_y_down ? side : -side, x_of(p, grid->origin.x), y_of(p, grid->origin.y),
            colour);
    for (int32_t row = 0; row < grid->height; row++, cells += grid->width)
        for (int32_t column = 0; column < grid->width; column++) {
            const int32_t first = column;
            while (column < grid->width && cells[column] >= least)
                column++;
            if (column == first)
                continue;
            fprintf(p->file, "%sm%d %dh%d", row > pen_row ? "\n" : "", first - pen_column,
                    row - pen_row, column - first);
            pen_column = column;
            pen_row = row;
        }
    fputs("\"/>\n", p->file);
}

void draw_obstacle(const svg *p, const fsmbot_obstacle *obstacle, const char *colour) {
    const double width = obstacle->half_width * p->scale, height = obstacle->half_height * p->scale;
    if (obstacle->radius > 0)
        draw_dot(p, obstacle->centre, obstacle->radius * p->scale, colour);
    else
        fprintf(p->file,
                "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"%s\"/>\n",
                x_of(p, obstacle->centre.x) - width, y_of(p, obstacle->centre.y) - height,
                2 * width, 2 * height, colour);
}

void draw_line(const svg *p, const fsmbot_point *points, size_t count, const char *colour,
               double pixels) {
    fprintf(p->file,
            "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" stroke-linejoin=\"round\" "
            "points=\"",
            colour, pixels);
    for (size_t i = 0; i < count; i++)
        fprintf(p->file, "%.1f,%.1f%c", x_of(p, points[i].x), y_of(p, points[i].y),
                i % 8 == 7 ? '\n' : ' ');
    fputs("\"/>\n", p->file);
}

void draw_dot(const svg *p, fsmbot_point at, double radius, const char *colour) {
    fprintf(p->file, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\"/>\n", x_of(p, at.x),
            y_of(p, at.y), radius, colour);
}

void draw_ring(const svg *p, fsmbot_point at, double radius, const char *colour) {
    fprintf(p->file,
            "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"none\" stroke=\"%s\" "
            "stroke-width=\"2\"/>\n",
            x_of(p, at.x), y_of(p, at.y), radius, colour);
}

void draw_text(const svg *p, fsmbot_point at, const char *text, const char *colour) {
    write_text(p->file, x_of(p, at.x) + 16, y_of(p, at.y) - 12, 15, colour, text);
}

void add_legend(svg *p, const char *colour, const char *meaning) {
    fprintf(
        p->file,
        "<rect x=\"%.1f\" y=\"%.1f\" width=\"12\" height=\"12\" fill=\"%s\" stroke=\"#9aa3ad\"/>\n",
        p->legend_x, p->legend_y - 11, colour);
    write_text(p->file, p->legend_x + 17, p->legend_y, 13, SOLID_COLOUR, meaning);
    p->legend_x += 36 + 7 * (double)strlen(meaning);
}
