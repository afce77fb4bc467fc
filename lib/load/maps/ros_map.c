// Reads ROS map_server maps: a YAML file that gives the scale and the place of an image.
#include "base/number.h"
#include "load/load.h"
#include "load/maps/map_image.h"

#include <string.h>

static bool read_image(fsb_canvas *canvas, const fsb_bytes *bytes) {
    if (fsb_is_netpbm(bytes))
        return fsb_read_netpbm(canvas, bytes);
    if (strncmp(bytes->items, "\x89PNG", 4) == 0)
        return fsb_read_png(canvas, bytes);
    FSB_ERROR(canvas->reporter, FSB_NOWHERE, "wrong-file",
              "the image is not a PGM, a PPM or a PNG; save it as one of those");
    return false;
}

static fsmbot_radar_map *load_image(fsb_canvas *canvas, const char *path) {
    fsb_reporter *reporter = canvas->reporter;
    const char *outer = reporter->file;
    fsb_bytes bytes = {0};
    reporter->file = path;
    if (!fsb_read_file(reporter, &bytes) || !read_image(canvas, &bytes)) {
        fsmbot_radar_map_free(canvas->map);
        canvas->map = NULL;
    }
    fsb_release(&reporter->env, bytes.items);
    reporter->file = outer;
    return canvas->map;
}

static bool is_word(const char *text, const char *word) {
    return strlen(text) == strlen(word) && fsb_has_extension(text, word);
}

// A map saver writes NaN as the yaw of a map that was published with no orientation.
static bool is_no_yaw(const fsb_doc_node *node) {
    return node->kind == FSB_SCALAR && is_word(node->text + strspn(node->text, "+-."), "nan");
}

static fsmbot_pose read_origin(fsb_reporter *reporter, const fsb_doc_node *node) {
    double origin[3] = {0};
    if (node && node->kind == FSB_LIST && node->count == 3 && is_no_yaw(fsb_item(node, 2))) {
        fsb_doc_node position = *node;
        position.count = 2;
        fsb_read_numbers(reporter, &position, "origin", origin, 2);
    } else {
        fsb_read_numbers(reporter, node, "origin", origin, 3);
    }
    return (fsmbot_pose){origin[0], origin[1], origin[2]};
}

static void read_interpretation(fsb_section *section, fsb_canvas *canvas) {
    const fsb_doc_node *negate = fsb_take_text(section, "negate"),
                       *mode = fsb_take_text(section, "mode");
    double number;
    if (negate && fsb_parse_decimal(negate->text, &number) && (number == 0 || number == 1))
        canvas->is_negated = number == 1;
    else if (negate && !fsb_parse_bool(negate->text, &canvas->is_negated))
        FSB_ERROR(section->reporter, negate->location, "bad-value", "'negate' must be 0 or 1");
    canvas->is_raw = mode && is_word(mode->text, "raw");
    if (mode && !canvas->is_raw && !is_word(mode->text, "trinary") && !is_word(mode->text, "scale"))
        FSB_ERROR(section->reporter, mode->location, "bad-value",
                  "'mode' must be trinary, scale or raw");
    const bool has_occupied = fsb_take_number(section, "occupied_thresh", 0, 1, &canvas->occupied);
    if (fsb_take_number(section, "free_thresh", 0, 1, &canvas->free) && has_occupied &&
        canvas->free > canvas->occupied)
        FSB_ERROR(section->reporter, fsb_lookup(section->mapping, "free_thresh")->location,
                  "reversed-range", "'free_thresh' is greater than 'occupied_thresh'");
}

fsmbot_radar_map *fsb_read_ros_map(fsb_reporter *reporter, const fsb_doc_node *root) {
    if (!fsb_is_ros_map(root)) {
        FSB_ERROR(reporter, root->location, "wrong-file",
                  "this is neither a ROS map, which has 'image' and 'resolution', nor named *.map");
        return NULL;
    }
    fsb_section section = fsb_section_open(reporter, root, "the map");
    section.is_foreign = true;
    fsb_canvas canvas = {.reporter = reporter};
    fsb_require(&section, (const char *const[]){"image", "resolution", "origin", "negate",
                                                "occupied_thresh", "free_thresh", NULL});
    const fsb_doc_node *image = fsb_take_text(&section, "image"),
                       *location = fsb_take(&section, "origin");
    fsb_take_number(&section, "resolution", 1e-6, 1e6, &canvas.grid.cell_size);
    const fsmbot_pose origin = read_origin(reporter, location);
    canvas.grid.origin = (fsmbot_point){origin.x, origin.y};
    read_interpretation(&section, &canvas);
    fsb_section_close(&section);
    if (!image || !location || reporter->status != FSMBOT_OK)
        return NULL;
    char path[FSB_PATH_SIZE];
    if (!fsb_find_beside(reporter, path, image->text)) {
        FSB_ERROR(reporter, image->location, "file",
                  "cannot find the image '%.200s' from this file's folder", image->text);
        return NULL;
    }
    canvas.is_in_pixels = reporter->loader->options.flags & FSMBOT_LOAD_MAP_IN_PIXELS;
    if (canvas.is_in_pixels)
        canvas.grid = (fsmbot_grid){.cell_size = 1};
    fsmbot_radar_map *map = load_image(&canvas, path);
    if (!map || origin.yaw == 0 || canvas.is_in_pixels)
        return map;
    fsmbot_radar_map *turned = fsb_turn_map(reporter, location->location, map, origin.yaw);
    fsmbot_radar_map_free(map);
    return turned;
}
