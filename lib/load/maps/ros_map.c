// ROS map_server maps. A map is two files: a description in YAML, and the image that it names. A
// map that is loaded keeps the bytes of both as its source. A save reads them again and edits them,
// so that all else that the user put in them survives.
#include "load/maps/map_image.h"

#include "base/number.h"
#include "load/maps/readers.h"
#include "load/text/section.h"
#include "map/radar_map.h"

#include <string.h>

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

static void read_interpretation(fsb_section *section, fsb_map_image *image) {
    const fsb_doc_node *negate = fsb_take_text(section, "negate"),
                       *mode = fsb_take_text(section, "mode");
    double number;
    if (negate && fsb_parse_decimal(negate->text, &number) && (number == 0 || number == 1))
        image->is_negated = number == 1;
    else if (negate && !fsb_parse_bool(negate->text, &image->is_negated))
        FSB_ERROR(section->reporter, negate->location, "bad-value", "'negate' must be 0 or 1");
    image->is_raw = mode && is_word(mode->text, "raw");
    if (mode && !image->is_raw && !is_word(mode->text, "trinary") && !is_word(mode->text, "scale"))
        FSB_ERROR(section->reporter, mode->location, "bad-value",
                  "'mode' must be trinary, scale or raw");
    const bool has_occupied = fsb_take_number(section, "occupied_thresh", 0, 1, &image->occupied);
    if (fsb_take_number(section, "free_thresh", 0, 1, &image->free) && has_occupied &&
        image->free > image->occupied)
        FSB_ERROR(section->reporter, fsb_lookup(section->mapping, "free_thresh")->location,
                  "reversed-range", "'free_thresh' is greater than 'occupied_thresh'");
}

bool fsb_is_image_path(const char *path) {
    return fsb_has_extension(path, ".pgm") || fsb_has_extension(path, ".ppm") ||
           fsb_has_extension(path, ".png");
}

static bool has_keys_of_map(const fsb_doc_node *root) {
    return fsb_lookup(root, "image") || fsb_lookup(root, "resolution");
}

bool fsb_is_ros_map(const fsb_input *input) {
    return has_keys_of_map(input->root);
}

bool fsb_read_map_description(fsb_map_image *image, const fsb_doc_node *root) {
    fsb_reporter *reporter = image->reporter;
    if (!has_keys_of_map(root)) {
        FSB_ERROR(reporter, root->location, "wrong-file",
                  "this is neither a ROS map, which has 'image' and 'resolution', nor named *.map");
        return false;
    }
    fsb_section section = fsb_section_open(reporter, root, "the map");
    section.is_foreign = true;
    fsb_require(&section, (const char *const[]){"image", "resolution", "origin", "negate",
                                                "occupied_thresh", "free_thresh", NULL});
    const fsb_doc_node *name = fsb_take_text(&section, "image"),
                       *origin = fsb_take(&section, "origin");
    fsb_take_number(&section, "resolution", 1e-6, 1e6, &image->grid.cell_size);
    const fsmbot_pose pose = read_origin(reporter, origin);
    image->grid.origin = fsb_position(pose);
    image->yaw = pose.yaw;
    read_interpretation(&section, image);
    fsb_section_close(&section);
    return name && origin && reporter->status == FSMBOT_OK;
}

bool fsb_read_map_image(fsb_map_image *image, const fsb_bytes *bytes) {
    if (fsb_is_netpbm(bytes))
        return fsb_read_netpbm(image, bytes);
    if (strncmp(bytes->items, "\x89PNG", 4) == 0)
        return fsb_read_png(image, bytes);
    FSB_ERROR(image->reporter, FSB_NOWHERE, "wrong-file",
              "the image is not a PGM, a PPM or a PNG; save it as one of those");
    return false;
}

static bool load_image(fsb_map_image *image, const fsb_doc_node *name, fsb_bytes *bytes) {
    fsb_reporter *reporter = image->reporter;
    char path[FSB_PATH_SIZE];
    if (!fsb_find_beside(reporter, path, name->text)) {
        FSB_ERROR(reporter, name->location, "file",
                  "cannot find the image '%.200s' from this file's folder", name->text);
        return false;
    }
    const char *outer = reporter->file;
    reporter->file = path;
    const bool is_read = fsb_read_file(reporter, bytes) && fsb_read_map_image(image, bytes);
    reporter->file = outer;
    return is_read;
}

static void keep_source(fsb_reporter *reporter, fsmbot_radar_map *map, const fsb_input *description,
                        const fsb_bytes *image) {
    fsb_map_source *source = fsb_check_alloc(
        reporter, fsb_reserve(&map->env, sizeof *source + description->length + image->count, 1));
    if (!source)
        return;
    source->description_size = (uint32_t)description->length;
    source->image_size = image->count;
    memcpy(source->bytes, description->bytes, description->length);
    memcpy(source->bytes + description->length, image->items, image->count);
    map->source = source;
}

fsmbot_radar_map *fsb_read_ros_map(fsb_loader *loader, const fsb_input *input) {
    fsb_reporter *reporter = &loader->reporter;
    const fsb_doc_node *root = input->root;
    fsb_map_image image = {.reporter = reporter};
    if (!fsb_read_map_description(&image, root))
        return NULL;
    image.is_in_pixels = loader->options.flags & FSMBOT_LOAD_MAP_IN_PIXELS;
    if (image.is_in_pixels) {
        image.grid = (fsmbot_grid){.cell_size = 1};
        image.yaw = 0;
    }
    fsb_bytes bytes = {0};
    fsmbot_radar_map *map = load_image(&image, fsb_lookup(root, "image"), &bytes)
                                ? fsb_draw_map(&image, fsb_lookup(root, "origin")->location)
                                : NULL;
    if (map && !image.is_in_pixels)
        keep_source(reporter, map, input, &bytes);
    fsb_release(&reporter->env, bytes.items);
    fsb_release(&reporter->env, image.states);
    return map;
}
