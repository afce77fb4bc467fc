// ROS map_server maps: a YAML file that gives the scale of a grey image.
#include "core/number.h"
#include "load/load.h"
#include "load/pgm.h"

#include <string.h>

typedef struct ros_map {
    fsmbot_grid grid;
    bool is_negated, is_raw;
    double occupied, free;
} ros_map;

// `scale` differs from `trinary` only between the thresholds, where a cell is unknown here.
static int32_t state_of(const ros_map *ros, int32_t sample, int32_t white) {
    const double occupancy = ros->is_raw
                                 ? sample * 255.0 / white / 100
                                 : (double)(ros->is_negated ? sample : white - sample) / white;
    if (occupancy > 1)
        return FSMBOT_CELL_UNKNOWN;
    return occupancy >= ros->occupied ? FSMBOT_CELL_HINDERED
           : occupancy <= ros->free   ? FSMBOT_CELL_EMPTY
                                      : FSMBOT_CELL_UNKNOWN;
}

static bool read_pixels(fsb_reporter *reporter, const ros_map *ros, fsb_pgm *image,
                        fsmbot_radar_map *map) {
    for (int32_t row = image->height - 1; row >= 0; row--)
        for (int32_t column = 0, sample; column < image->width; column++) {
            if (!fsb_pgm_next(image, reporter, &sample))
                return false;
            fsmbot_radar_map_set_cell(map, column, row, state_of(ros, sample, image->white));
        }
    return fsb_pgm_close(image, reporter);
}

static fsmbot_radar_map *load_image(fsb_reporter *reporter, ros_map *ros, const char *path) {
    const char *outer = reporter->file;
    fsmbot_radar_map *map = NULL;
    fsb_bytes bytes = {0};
    fsb_pgm image;
    reporter->file = path;
    if (fsb_read_file(reporter, &bytes) && fsb_pgm_open(&image, reporter, &bytes)) {
        ros->grid.width = image.width;
        ros->grid.height = image.height;
        map = fsb_blank_map(reporter, FSB_NOWHERE, ros->grid);
    }
    if (map && !read_pixels(reporter, ros, &image, map)) {
        fsmbot_radar_map_free(map);
        map = NULL;
    }
    fsb_release(&reporter->env, bytes.items);
    reporter->file = outer;
    return map;
}

static void read_origin(fsb_section *section, ros_map *ros) {
    const fsb_yaml *node = fsb_take(section, "origin");
    double origin[3];
    if (!fsb_read_numbers(section->reporter, node, "origin", origin, 3))
        return;
    ros->grid.origin = (fsmbot_point){origin[0], origin[1]};
    if (origin[2] != 0)
        FSB_WARN(section->reporter, node->place, "unused-key",
                 "the origin's yaw is ignored, as most of ROS ignores it");
}

static void read_interpretation(fsb_section *section, ros_map *ros) {
    const fsb_yaml *negate = fsb_take_text(section, "negate"),
                   *mode = fsb_take_text(section, "mode");
    double number;
    if (negate && fsb_parse_decimal(negate->text, &number) && (number == 0 || number == 1))
        ros->is_negated = number == 1;
    else if (negate && !fsb_parse_bool(negate->text, &ros->is_negated))
        FSB_ERROR(section->reporter, negate->place, "bad-value", "'negate' must be 0 or 1");
    ros->is_raw = mode && strcmp(mode->text, "raw") == 0;
    if (mode && !ros->is_raw && strcmp(mode->text, "trinary") != 0 &&
        strcmp(mode->text, "scale") != 0)
        FSB_ERROR(section->reporter, mode->place, "bad-value",
                  "'mode' must be trinary, scale or raw");
    const bool has_occupied = fsb_take_number(section, "occupied_thresh", 0, 1, &ros->occupied);
    if (fsb_take_number(section, "free_thresh", 0, 1, &ros->free) && has_occupied &&
        ros->free > ros->occupied)
        FSB_ERROR(section->reporter, fsb_lookup(section->mapping, "free_thresh")->place,
                  "reversed-range", "'free_thresh' is greater than 'occupied_thresh'");
}

fsmbot_radar_map *fsb_read_ros_map(fsb_reporter *reporter, const fsb_yaml *root) {
    if (!fsb_is_ros_map(root)) {
        FSB_ERROR(reporter, root->place, "wrong-file",
                  "this is neither a ROS map, which has 'image' and 'resolution', nor named *.map");
        return NULL;
    }
    fsb_section section = fsb_section_open(reporter, root, "the map");
    ros_map ros = {0};
    fsb_require(&section, (const char *const[]){"image", "resolution", "origin", "negate",
                                                "occupied_thresh", "free_thresh", NULL});
    const fsb_yaml *image = fsb_take_text(&section, "image");
    fsb_take_number(&section, "resolution", 1e-6, 1e6, &ros.grid.cell_size);
    read_origin(&section, &ros);
    read_interpretation(&section, &ros);
    section.is_foreign = true;
    fsb_section_close(&section);
    if (!image || reporter->status != FSMBOT_OK)
        return NULL;
    char path[FSB_PATH_SIZE];
    if (fsb_find_beside(reporter, path, image->text))
        return load_image(reporter, &ros, path);
    FSB_ERROR(reporter, image->place, "file",
              "cannot find the image '%.200s' from this file's folder", image->text);
    return NULL;
}

static void write_image(FILE *file, const void *map) {
    static const int greys[] = {
        [FSMBOT_CELL_UNKNOWN] = 205, [FSMBOT_CELL_EMPTY] = 254, [FSMBOT_CELL_HINDERED] = 0};
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    fprintf(file, "P5\n%d %d\n255\n", (int)grid->width, (int)grid->height);
    for (int32_t row = grid->height - 1; row >= 0; row--)
        for (int32_t column = 0; column < grid->width; column++)
            putc(greys[fsmbot_radar_map_cell(map, column, row)], file);
}

typedef struct saved_map {
    const fsmbot_grid *grid;
    const char *image;
} saved_map;

static void write_description(FILE *file, const void *data) {
    const saved_map *saved = data;
    char size[FSB_NUMBER_TEXT_SIZE], x[FSB_NUMBER_TEXT_SIZE], y[FSB_NUMBER_TEXT_SIZE];
    fputs("image: '", file);
    for (const char *c = saved->image; *c; c++)
        fprintf(file, *c == '\'' ? "%c'" : "%c", *c);
    fprintf(file, "'\nmode: trinary\nresolution: %s\norigin: [%s, %s, 0.0]\n",
            fsb_format_number(saved->grid->cell_size, size),
            fsb_format_number(saved->grid->origin.x, x),
            fsb_format_number(saved->grid->origin.y, y));
    fputs("negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n", file);
}

fsmbot_status fsmbot_radar_map_save(const fsmbot_radar_map *map, const char *path,
                                    fsmbot_diagnostic *error) {
    if (!map || !path)
        return fsb_refuse(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (fsb_has_extension(path, ".pgm") || fsb_is_moving_ai_path(path))
        return fsb_refuse(error, FSMBOT_E_ARGUMENT,
                          "a map is saved under the name of its YAML file, not '%s'", path);
    // The image must lie beside the file that names it, and not beside a link to that.
    char real[FSB_PATH_SIZE];
    if (snprintf(real, sizeof real, "%s", path) >= FSB_PATH_SIZE || !fsb_follow_links(real))
        return fsb_refuse(error, FSMBOT_E_FILE, FSB_BAD_PATH);
    path = real;
    const bool has_extension = fsb_has_extension(path, ".yaml") || fsb_has_extension(path, ".yml");
    const size_t stem = has_extension ? (size_t)(strrchr(path, '.') - path) : strlen(path);
    char image[FSB_PATH_SIZE];
    if (stem + sizeof ".pgm" > sizeof image)
        return fsb_refuse(error, FSMBOT_E_FILE, FSB_BAD_PATH);
    snprintf(image, sizeof image, "%.*s.pgm", (int)stem, path);
    const saved_map saved = {fsmbot_radar_map_grid(map), fsb_base_name(image)};
#ifndef _WIN32
    // A reader would take it for a slash.
    if (saved.image > image && saved.image[-1] == '\\')
        return fsb_refuse(error, FSMBOT_E_ARGUMENT, "a map's name cannot hold a backslash");
#endif
    const fsmbot_status status = fsb_replace_file(image, write_image, map, error);
    return status == FSMBOT_OK ? fsb_replace_file(path, write_description, &saved, error) : status;
}
