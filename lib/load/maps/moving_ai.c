// Moving AI's benchmark maps: a header of four lines, then a character for each cell. A cell is 1 m
// wide, and the file's first row is row 0. The format is known by its extension, `.map`.
#include "load/maps/map_image.h"
#include "load/maps/readers.h"
#include "map/bits.h"

#include <stdlib.h>
#include <string.h>

typedef struct lines {
    char *rest;
    int32_t number;
} lines;

// The next line without its trailing blanks, or NULL at the end.
static char *next_line(lines *text) {
    char *line = text->rest;
    if (*line == '\0')
        return NULL;
    char *end = line + strcspn(line, "\n");
    text->rest = end + (*end != '\0');
    text->number++;
    while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return line;
}

static fsb_location place_in(const lines *text, size_t offset) {
    return (fsb_location){text->number, (int32_t)offset + 1};
}

static bool read_side(fsb_reporter *reporter, const lines *text, const char *line,
                      size_t name_length, int32_t *side) {
    char *end;
    const long value = strtol(line + name_length, &end, 10);
    if (*end != '\0' || value < 1 || value > FSB_MAX_GRID_SIDE || *side != 0) {
        FSB_ERROR(reporter, place_in(text, name_length + 1), "bad-value",
                  "'%.*s' must be given once, as a whole number from 1 to %d", (int)name_length,
                  line, FSB_MAX_GRID_SIDE);
        return false;
    }
    *side = (int32_t)value;
    return true;
}

static bool read_header(fsb_reporter *reporter, lines *text, fsmbot_grid *grid) {
    const char *line = next_line(text);
    for (; line && strcmp(line, "map") != 0; line = next_line(text)) {
        const size_t length = strcspn(line, " \t");
        const bool is_width = length == 5 && strncmp(line, "width", length) == 0;
        const bool is_height = length == 6 && strncmp(line, "height", length) == 0;
        if ((is_width || is_height) &&
            !read_side(reporter, text, line, length, is_width ? &grid->width : &grid->height))
            return false;
        if (!is_width && !is_height && line[0] && strncmp(line, "type", 4) != 0)
            break;
    }
    if (line && strcmp(line, "map") == 0 && grid->width && grid->height)
        return true;
    FSB_ERROR(
        reporter, ((fsb_location){fsb_imax(text->number, 1), 1}), "syntax",
        "a Moving AI map begins with the lines 'type octile', 'height H', 'width W' and 'map'");
    return false;
}

static bool read_row(fsb_reporter *reporter, lines *text, fsmbot_radar_map *map, int32_t row) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    const char *line = next_line(text);
    if (!line) {
        FSB_ERROR(reporter, place_in(text, 0), "truncated", "the map ends after %d of its %d rows",
                  (int)row, (int)grid->height);
        return false;
    }
    const size_t known = strspn(line, ".GS@OTW");
    if (line[known] != '\0') {
        FSB_ERROR(reporter, place_in(text, known), "bad-value", "a cell is one of . G S @ O T W");
        return false;
    }
    if (known != (size_t)grid->width) {
        FSB_ERROR(reporter, place_in(text, known), "wrong-size",
                  "this row has %u cells, and the width is %d", (unsigned)known, (int)grid->width);
        return false;
    }
    for (int32_t column = 0; column < grid->width; column++) {
        const bool is_ground = line[column] == '.' || line[column] == 'G' || line[column] == 'S';
        fsmbot_radar_map_set_cell(map, column, row,
                                  is_ground ? FSMBOT_CELL_EMPTY : FSMBOT_CELL_HINDERED);
    }
    return true;
}

static bool read_rows(fsb_reporter *reporter, lines *text, fsmbot_radar_map *map) {
    const int32_t height = fsmbot_radar_map_grid(map)->height;
    for (int32_t row = 0; row < height; row++)
        if (!read_row(reporter, text, map, row))
            return false;
    for (const char *line = next_line(text); line; line = next_line(text))
        if (line[0]) {
            FSB_ERROR(reporter, place_in(text, 0), "wrong-size",
                      "the map has more rows than its height of %d", (int)height);
            return false;
        }
    return true;
}

static fsmbot_radar_map *parse(fsb_reporter *reporter, lines text, size_t length) {
    fsmbot_grid grid = {.cell_size = 1};
    if (!read_header(reporter, &text, &grid))
        return NULL;
    // A header alone must not be able to claim much memory.
    if ((size_t)grid.width * (size_t)grid.height > 4 * length + 65536) {
        FSB_ERROR(reporter, place_in(&text, 0), "truncated",
                  "the file is far too short for %d x %d cells", (int)grid.width, (int)grid.height);
        return NULL;
    }
    fsmbot_radar_map *map = fsb_blank_map(reporter, place_in(&text, 0), grid);
    if (map && read_rows(reporter, &text, map))
        return map;
    fsmbot_radar_map_free(map);
    return NULL;
}

bool fsb_is_moving_ai_map(const fsb_input *input) {
    return fsb_has_extension(input->path, ".map");
}

fsmbot_radar_map *fsb_read_moving_ai_map(fsb_loader *loader, const fsb_input *input) {
    fsb_reporter *reporter = &loader->reporter;
    size_t length;
    char *text = fsb_copy_lines(reporter, &input->text, &length);
    fsmbot_radar_map *map = text ? parse(reporter, (lines){text, 0}, length) : NULL;
    fsb_release(&reporter->env, text);
    return map;
}
