// Saves ROS map_server maps. A map that was loaded from such files is saved as an edit of them: the
// image with its changed pixels repainted, and the description with the image's new name. Any other
// map is written afresh, as a PGM.
//
// Only one file can be replaced at a time. So the image is first written under a spare name, and
// the description made to name that; then both are written again under their proper names. At every
// moment the description names a whole image that belongs to it.
#include "base/assert.h"
#include "base/number.h"
#include "load/maps/map_image.h"
#include "load/maps/readers.h"
#include "map/radar_map.h"

#include <fsmbot/load.h>
#include <string.h>

enum { MAX_SPARE_NAMES = 1000 };

typedef struct saved_map {
    const fsmbot_radar_map *map;
    bool takes_former;
    fsb_reporter reporter;
    char path[FSB_PATH_SIZE];  // Of the description, past any links.
    char image[FSB_PATH_SIZE]; // Of the image that is being written.
    const char *extension;     // The image's.

    // These are only for a map with a source.
    fsb_input description;
    fsb_byte_writer repainted; // Empty if no pixel has changed.
} saved_map;

static fsb_bytes source_image(const fsmbot_radar_map *map) {
    return (fsb_bytes){.items = map->source->bytes + map->source->description_size,
                       .count = map->source->image_size};
}

static int32_t saved_cell(const void *data, int32_t x, int32_t y) {
    const saved_map *saved = data;
    const fsb_former_map *former = &saved->map->former;
    FSB_ASSERT(fsb_grid_has(&saved->map->config.grid, x, y));
    if (!saved->takes_former)
        return fsb_map_lasting_cell(saved->map, x, y);
    return fsb_bit(&former->hindered, x, y) ? FSMBOT_CELL_HINDERED
           : fsb_bit(&former->known, x, y)  ? FSMBOT_CELL_EMPTY
                                            : FSMBOT_CELL_UNKNOWN;
}

static void repaint(saved_map *saved, const fsb_map_image *before, const fsb_bytes *bytes) {
    const size_t count = (size_t)before->grid.width * (size_t)before->grid.height;
    fsb_map_image after = *before;
    after.states = fsb_check_alloc(&saved->reporter, fsb_reserve(&saved->reporter.env, count, 1));
    if (!after.states)
        return;
    fsb_trace_map(before, saved_cell, saved, after.states);
    if (memcmp(before->states, after.states, count) != 0)
        (fsb_is_netpbm(bytes) ? fsb_repaint_netpbm : fsb_repaint_png)(&after, bytes,
                                                                      &saved->repainted);
    fsb_release(&saved->reporter.env, after.states);
}

static void edit_source(saved_map *saved) {
    const fsb_map_source *source = saved->map->source;
    const fsb_bytes bytes = source_image(saved->map);
    fsb_reporter *reporter = &saved->reporter;
    fsb_map_image image = {.reporter = reporter};
    saved->extension = !fsb_is_netpbm(&bytes)         ? ".png"
                       : fsb_is_colour_netpbm(&bytes) ? ".ppm"
                                                      : ".pgm";
    if (fsb_input_take(&saved->description, reporter, source->bytes, source->description_size) &&
        fsb_input_parse(&saved->description, reporter) &&
        fsb_read_map_description(&image, saved->description.root) &&
        fsb_read_map_image(&image, &bytes))
        repaint(saved, &image, &bytes);
    fsb_release(&reporter->env, image.states);
}

static void write_new_image(FILE *file, const void *data) {
    const saved_map *saved = data;
    const fsmbot_grid *grid = &saved->map->config.grid;
    fprintf(file, "P5\n%d %d\n255\n", (int)grid->width, (int)grid->height);
    for (int32_t row = grid->height - 1; row >= 0; row--)
        for (int32_t column = 0; column < grid->width; column++)
            putc(fsb_usual_greys[saved_cell(saved, column, row)], file);
}

static void write_edited_image(FILE *file, const void *data) {
    const saved_map *saved = data;
    const fsb_bytes bytes = source_image(saved->map);
    if (saved->repainted.count > 0)
        fwrite(saved->repainted.bytes, 1, saved->repainted.count, file);
    else
        fwrite(bytes.items, 1, bytes.count, file);
}

// The name holds no backslash, so only the quote itself needs an escape.
static void write_image_name(FILE *file, const saved_map *saved, char quote) {
    putc(quote, file);
    for (const char *c = fsb_base_name(saved->image); *c; c++) {
        if (*c == quote)
            putc(quote == '"' ? '\\' : quote, file);
        putc(*c, file);
    }
    putc(quote, file);
}

static void write_new_description(FILE *file, const void *data) {
    const saved_map *saved = data;
    const fsmbot_grid *grid = &saved->map->config.grid;
    char size[FSB_NUMBER_TEXT_SIZE], x[FSB_NUMBER_TEXT_SIZE], y[FSB_NUMBER_TEXT_SIZE];
    fputs("image: ", file);
    write_image_name(file, saved, '\'');
    fprintf(file, "\nmode: trinary\nresolution: %s\norigin: [%s, %s, 0.0]\n",
            fsb_format_number(grid->cell_size, size), fsb_format_number(grid->origin.x, x),
            fsb_format_number(grid->origin.y, y));
    fputs("negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n", file);
}

static void write_edited_description(FILE *file, const void *data) {
    const saved_map *saved = data;
    const fsb_input *source = &saved->description;
    const fsb_doc_node *name = fsb_lookup(source->root, "image");
    if (strcmp(name->text, fsb_base_name(saved->image)) == 0) {
        fwrite(source->bytes, 1, source->length, file);
        return;
    }
    const fsb_text old = fsb_spelling_of(&source->document, &source->text, name);
    fwrite(source->text.at, 1, (size_t)(old.at - source->text.at), file);
    // A description may be JSON, which has only double quotes.
    write_image_name(file, saved, *old.at == '"' ? '"' : '\'');
    fwrite(old.end, 1, (size_t)(source->text.end - old.end), file);
}

// Sets the image's path: its spare name with that number, or for 0 its proper name.
static bool name_image(saved_map *saved, int spare) {
    const char *path = saved->path;
    const bool has_extension = fsb_has_extension(path, ".yaml") || fsb_has_extension(path, ".yml");
    const int stem = (int)(has_extension ? (size_t)(strrchr(path, '.') - path) : strlen(path));
    char mark[32] = "";
    if (spare > 0)
        snprintf(mark, sizeof mark, ".saving-%d", spare);
    return snprintf(saved->image, sizeof saved->image, "%.*s%s%s", stem, path, mark,
                    saved->extension) < FSB_PATH_SIZE;
}

// A spare name that is taken may be the image of a save that was cut short. 0 if there is none.
static int find_spare_name(saved_map *saved) {
    for (int spare = 1; spare <= MAX_SPARE_NAMES && name_image(saved, spare); spare++)
        if (!fsb_is_on_disk(saved->image))
            return spare;
    return 0;
}

static fsmbot_status write_both(const saved_map *saved, fsmbot_diagnostic *error) {
    const bool is_edit = saved->map->source;
    const fsmbot_status status = fsb_replace_file(
        saved->image, is_edit ? write_edited_image : write_new_image, saved, error);
    return status != FSMBOT_OK
               ? status
               : fsb_replace_file(saved->path,
                                  is_edit ? write_edited_description : write_new_description, saved,
                                  error);
}

static fsmbot_status replace_files(saved_map *saved, fsmbot_diagnostic *error) {
    const int spare = find_spare_name(saved);
    if (spare == 0)
        return fsb_set_error(error, FSMBOT_E_FILE, FSB_BAD_PATH);
    fsmbot_status status = write_both(saved, error);
    if (status != FSMBOT_OK) {
        remove(saved->image);
        return status;
    }
    name_image(saved, 0);
    status = write_both(saved, error);
    // The highest goes first, so that a later save finds any that are left.
    for (int each = spare; each > 0 && status == FSMBOT_OK && name_image(saved, each); each--)
        remove(saved->image);
    return status;
}

static void tell_of_lost_frame(const saved_map *saved, const char *path) {
    fsb_reporter reporter = {.env = saved->map->env, .file = path};
    fsb_report(&reporter, FSMBOT_SEVERITY_NOTE, FSB_NOWHERE, "rebooted",
               "the robot lost its frame, and two frames make no one map; this has what it %s",
               saved->takes_former ? "knew before" : "has seen since, which is more");
}

static fsmbot_status choose_path(saved_map *saved, const char *path, fsmbot_diagnostic *error) {
    if (fsb_is_image_path(path) || fsb_has_extension(path, ".map"))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "a map is saved under the name of its YAML file, not '%s'", path);
    if (fsb_has_extension(path, FSB_PLACES_EXTENSION))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "'%s' is a name for a map's places", path);
    // The image must lie beside the file that names it, and not beside a link to that.
    if (snprintf(saved->path, sizeof saved->path, "%s", path) >= FSB_PATH_SIZE ||
        !fsb_follow_links(saved->path))
        return fsb_set_error(error, FSMBOT_E_FILE, FSB_BAD_PATH);
#ifndef _WIN32
    // A reader would take it for a slash.
    const char *name = fsb_base_name(saved->path);
    if (name > saved->path && name[-1] == '\\')
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a map's name cannot hold a backslash");
#endif
    return FSMBOT_OK;
}

fsmbot_status fsmbot_radar_map_save(const fsmbot_radar_map *map, const char *path,
                                    fsmbot_diagnostic *error) {
    if (!map || !path)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    saved_map saved = {.map = map,
                       .takes_former = fsb_map_prefers_former(map),
                       .reporter = {.env = map->env, .file = path},
                       .extension = ".pgm",
                       .repainted = {.env = &map->env}};
    // The source's warnings were given when it was loaded.
    saved.reporter.env.log = NULL;
    fsmbot_status status = choose_path(&saved, path, error);
    if (status == FSMBOT_OK && map->source) {
        edit_source(&saved);
        status = fsb_load_status(&saved.reporter, error);
    }
    // First, so that a save which is cut short leaves no map without its zones.
    if (status == FSMBOT_OK)
        status = fsb_save_places(map, saved.path, error);
    if (status == FSMBOT_OK)
        status = replace_files(&saved, error);
    if (status == FSMBOT_OK && map->former.exists)
        tell_of_lost_frame(&saved, path);
    fsb_input_release(&saved.description, &map->env);
    fsb_byte_writer_release(&saved.repainted);
    return status;
}
