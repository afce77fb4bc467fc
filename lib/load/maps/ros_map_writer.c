// Writes ROS map_server maps. A map is two files, and only one can be replaced at a time. So the
// old image stays until the description names a new one, which has a spare name meanwhile.
#include "base/number.h"
#include "load/load.h"
#include "load/maps/map_image.h"
#include "load/text/disk.h"
#include "map/radar_map.h"

#include <string.h>

enum { MAX_SPARE_NAMES = 1000 };

typedef struct saved_map {
    const fsmbot_radar_map *map;
    bool takes_former;
    const char *image;
} saved_map;

static int32_t saved_cell(const saved_map *saved, int32_t x, int32_t y) {
    const fsb_former_map *former = &saved->map->former;
    if (!saved->takes_former)
        return fsb_map_lasting_cell(saved->map, x, y);
    return fsb_bit(&former->hindered, x, y) ? FSMBOT_CELL_HINDERED
           : fsb_bit(&former->known, x, y)  ? FSMBOT_CELL_EMPTY
                                            : FSMBOT_CELL_UNKNOWN;
}

static void write_image(FILE *file, const void *data) {
    static const int greys[] = {[FSMBOT_CELL_UNKNOWN] = FSB_UNKNOWN_GREY,
                                [FSMBOT_CELL_EMPTY] = 254,
                                [FSMBOT_CELL_HINDERED] = 0};
    const saved_map *saved = data;
    const fsmbot_grid *grid = &saved->map->config.grid;
    fprintf(file, "P5\n%d %d\n255\n", (int)grid->width, (int)grid->height);
    for (int32_t row = grid->height - 1; row >= 0; row--)
        for (int32_t column = 0; column < grid->width; column++)
            putc(greys[saved_cell(saved, column, row)], file);
}

static void write_description(FILE *file, const void *data) {
    const saved_map *saved = data;
    const fsmbot_grid *grid = &saved->map->config.grid;
    char size[FSB_NUMBER_TEXT_SIZE], x[FSB_NUMBER_TEXT_SIZE], y[FSB_NUMBER_TEXT_SIZE];
    fputs("image: '", file);
    for (const char *c = fsb_base_name(saved->image); *c; c++)
        fprintf(file, *c == '\'' ? "%c'" : "%c", *c);
    fprintf(file, "'\nmode: trinary\nresolution: %s\norigin: [%s, %s, 0.0]\n",
            fsb_format_number(grid->cell_size, size), fsb_format_number(grid->origin.x, x),
            fsb_format_number(grid->origin.y, y));
    fputs("negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n", file);
}

static fsmbot_status write_both(saved_map saved, const char *path, const char *image,
                                fsmbot_diagnostic *error) {
    saved.image = image;
    const fsmbot_status status = fsb_replace_file(image, write_image, &saved, error);
    return status == FSMBOT_OK ? fsb_replace_file(path, write_description, &saved, error) : status;
}

// One that exists may be the image of a save that was cut short.
static bool find_spare_name(char spare[FSB_PATH_SIZE], const char *path, int stem) {
    for (int number = 1; number <= MAX_SPARE_NAMES; number++) {
        if (snprintf(spare, FSB_PATH_SIZE, "%.*s.saving-%d.pgm", stem, path, number) >=
            FSB_PATH_SIZE)
            return false;
        if (!fsb_is_on_disk(spare))
            return true;
    }
    return false;
}

static fsmbot_status replace_both(saved_map saved, const char *path, const char *image,
                                  const char *spare, fsmbot_diagnostic *error) {
    fsmbot_status status = write_both(saved, path, spare, error);
    const bool names_spare = status == FSMBOT_OK;
    if (names_spare)
        status = write_both(saved, path, image, error);
    if (!names_spare || status == FSMBOT_OK)
        remove(spare);
    return status;
}

static void tell_of_lost_frame(const saved_map *saved, const char *path) {
    fsb_reporter reporter = {.env = saved->map->env, .file = path};
    fsb_report(&reporter, FSMBOT_SEVERITY_NOTE, FSB_NOWHERE, "rebooted",
               "the robot lost its frame, and two frames make no one map; this has what it %s",
               saved->takes_former ? "knew before" : "has seen since, which is more");
}

fsmbot_status fsmbot_radar_map_save(const fsmbot_radar_map *map, const char *path,
                                    fsmbot_diagnostic *error) {
    if (!map || !path)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (fsb_has_extension(path, ".pgm") || fsb_has_extension(path, ".png") ||
        fsb_is_moving_ai_path(path))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "a map is saved under the name of its YAML file, not '%s'", path);
    // The image must lie beside the file that names it, and not beside a link to that.
    char real[FSB_PATH_SIZE], image[FSB_PATH_SIZE], spare[FSB_PATH_SIZE];
    if (snprintf(real, sizeof real, "%s", path) >= FSB_PATH_SIZE || !fsb_follow_links(real))
        return fsb_set_error(error, FSMBOT_E_FILE, FSB_BAD_PATH);
    const bool has_extension = fsb_has_extension(real, ".yaml") || fsb_has_extension(real, ".yml");
    const int stem = (int)(has_extension ? (size_t)(strrchr(real, '.') - real) : strlen(real));
    if (!find_spare_name(spare, real, stem) ||
        snprintf(image, sizeof image, "%.*s.pgm", stem, real) >= FSB_PATH_SIZE)
        return fsb_set_error(error, FSMBOT_E_FILE, FSB_BAD_PATH);
#ifndef _WIN32
    // A reader would take it for a slash.
    if (fsb_base_name(image) > image && fsb_base_name(image)[-1] == '\\')
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a map's name cannot hold a backslash");
#endif
    const saved_map saved = {.map = map, .takes_former = fsb_map_prefers_former(map)};
    const fsmbot_status status = fsb_is_on_disk(real)
                                     ? replace_both(saved, real, image, spare, error)
                                     : write_both(saved, real, image, error);
    if (status == FSMBOT_OK && map->former.exists)
        tell_of_lost_frame(&saved, path);
    return status;
}
