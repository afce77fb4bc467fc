// The file of a map's places, rooms and keep-out zones, which lies beside the map's description.
//
// A file is read into a small map of its own and then copied, so one with a fault changes nothing.
// Nav2's keep-out mask is a ROS map whose occupied pixels are forbidden. It becomes rectangles, so
// it need not have the map's grid.
//
// The file is the user's, and a run never changes places. So a save leaves it alone, and a save
// under another name copies it. Only places that no file holds whole are written afresh.
#include "base/json_writer.h"
#include "load/maps/map_image.h"
#include "load/maps/readers.h"
#include "load/text/section.h"
#include "map/places.h"

#include <string.h>

enum { VERSION = 1 };

#define CLASS "Places"

static const char *const section_keys[] = {[FSMBOT_PLACE_POINT] = "places",
                                           [FSMBOT_PLACE_ROOM] = "rooms",
                                           [FSMBOT_PLACE_KEEP_OUT] = "keepOut"};

static bool add(fsb_reporter *reporter, fsb_location location, fsmbot_radar_map *map,
                const fsmbot_place *place) {
    fsmbot_diagnostic error;
    const fsmbot_status status = fsmbot_radar_map_add_place(map, place, &error);
    if (status == FSMBOT_E_MEMORY)
        fsb_check_alloc(reporter, NULL);
    else if (status != FSMBOT_OK)
        FSB_ERROR(reporter, location, status == FSMBOT_E_LIMIT ? "limit" : "bad-value",
                  "'%.70s': %s", place->name ? place->name : "keepOutMask", error.text);
    return status != FSMBOT_E_MEMORY && status != FSMBOT_E_LIMIT;
}

static bool read_pose(fsb_reporter *reporter, const fsb_doc_node *node, fsmbot_place *place) {
    double numbers[3] = {0};
    if (node->kind != FSB_LIST || node->count < 2 || node->count > 3) {
        FSB_ERROR(reporter, node->location, "bad-value", "'%.70s' must be [x, y] or [x, y, yaw]",
                  place->name);
        return false;
    }
    if (!fsb_read_numbers(reporter, node, place->name, numbers, node->count))
        return false;
    if (fabs(numbers[2]) > 2 * FSB_PI + 0.01)
        FSB_ERROR(reporter, fsb_item(node, 2)->location, "bad-value",
                  "a yaw is in radians, from -6.28 to 6.28; 90 degrees are 1.57");
    place->pose = (fsmbot_pose){numbers[0], numbers[1], numbers[2]};
    place->has_yaw = node->count == 3;
    return true;
}

static bool read_corners(fsb_reporter *reporter, const fsb_doc_node *node, fsmbot_point *corners,
                         fsmbot_place *place) {
    if (node->kind != FSB_LIST || node->count < 2 || node->count > FSB_MAX_AREA_CORNERS ||
        fsb_item(node, 0)->kind != FSB_LIST) {
        FSB_ERROR(reporter, node->location, "bad-value",
                  "'%.70s' must be a list of corners [x, y]: two opposite ones of a rectangle, or "
                  "3 to %d of a polygon",
                  place->name, FSB_MAX_AREA_CORNERS);
        return false;
    }
    for (uint32_t i = 0; i < node->count; i++) {
        // An empty item is passed over without a word, and must not pass for a corner.
        corners[i] = (fsmbot_point){NAN, NAN};
        if (!fsb_read_point(reporter, fsb_item(node, i), "a corner", &corners[i]) &&
            reporter->status != FSMBOT_OK)
            return false;
    }
    const fsb_area area = {corners, node->count};
    place->corners = corners;
    place->corner_count = node->count;
    const fsmbot_point middle = fsb_area_fault(area) ? (fsmbot_point){0, 0} : fsb_area_middle(area);
    place->pose = (fsmbot_pose){middle.x, middle.y, 0};
    return true;
}

static bool read_room(fsb_reporter *reporter, const fsb_doc_node *node, fsmbot_point *corners,
                      fsmbot_place *place) {
    if (node->kind != FSB_MAPPING)
        return read_corners(reporter, node, corners, place);
    fsb_section section = fsb_section_open(reporter, node, "a room");
    fsb_require(&section, (const char *const[]){"corners", NULL});
    const fsb_doc_node *list = fsb_take(&section, "corners"), *at = fsb_take(&section, "at");
    fsb_section_close_strictly(&section);
    return list && read_corners(reporter, list, corners, place) &&
           (!at || read_pose(reporter, at, place));
}

static void read_section(fsb_section *root, int32_t kind, fsmbot_radar_map *map) {
    fsb_reporter *reporter = root->reporter;
    const fsb_doc_node *node = fsb_take(root, section_keys[kind]);
    // Zones need no names.
    const bool is_list = node && node->kind == FSB_LIST && kind == FSMBOT_PLACE_KEEP_OUT;
    if (!node || fsb_is_null(node) ||
        !(is_list || fsb_is_kind(reporter, node, FSB_MAPPING, section_keys[kind])))
        return;
    for (uint32_t i = 0; i < node->count; i++) {
        const fsb_doc_node *value = is_list ? fsb_item(node, i) : fsb_value(node, i),
                           *key = is_list ? value : fsb_key(node, i);
        fsmbot_point corners[FSB_MAX_AREA_CORNERS];
        fsmbot_place place = {
            .size = sizeof place, .name = is_list ? "keepOut" : key->text, .kind = kind};
        const bool is_read = kind == FSMBOT_PLACE_POINT ? read_pose(reporter, value, &place)
                             : kind == FSMBOT_PLACE_ROOM
                                 ? read_room(reporter, value, corners, &place)
                                 : read_corners(reporter, value, corners, &place);
        place.name = is_list ? "" : place.name;
        if (is_read && !add(reporter, key->location, map, &place))
            return;
    }
}

static bool is_solid(const fsb_bits *cells, int32_t y, int32_t first, int32_t end) {
    while (first < end && fsb_bit(cells, first, y))
        first++;
    return first == end;
}

// Takes the widest and then the tallest rectangle that has its corner at a cell.
static void take_rectangle(fsmbot_radar_map *mask, int32_t x, int32_t y, fsmbot_point corners[2]) {
    fsb_bits *cells = &mask->hindered;
    int32_t right = x, top = y;
    while (fsb_bit(cells, right, y))
        right++;
    for (; is_solid(cells, top, x, right); top++)
        for (int32_t column = x; column < right; column++)
            fsb_bit_flip(cells, column, top);
    corners[0] = fsb_grid_to_world(&mask->config.grid, (fsmbot_point){x, y});
    corners[1] = fsb_grid_to_world(&mask->config.grid, (fsmbot_point){right, top});
}

static void read_mask(fsb_loader *loader, const fsb_input *input, fsmbot_radar_map *map) {
    fsmbot_radar_map *mask = fsb_read_ros_map(loader, input);
    bool goes_on = mask;
    for (int32_t y = 0; goes_on && y < mask->hindered.height; y++)
        for (int32_t x = 0; goes_on && x < mask->hindered.width; x++) {
            if (!fsb_bit(&mask->hindered, x, y))
                continue;
            fsmbot_point corners[2];
            take_rectangle(mask, x, y, corners);
            const fsmbot_place zone = {.size = sizeof zone,
                                       .kind = FSMBOT_PLACE_KEEP_OUT,
                                       .corners = corners,
                                       .corner_count = 2};
            goes_on = add(&loader->reporter, input->root->location, map, &zone) &&
                      loader->reporter.status == FSMBOT_OK;
        }
    fsmbot_radar_map_free(mask);
}

typedef void reader(fsb_loader *loader, const fsb_input *input, fsmbot_radar_map *map);

static void read_other_file(fsb_loader *loader, const char *path, reader *read,
                            fsmbot_radar_map *map) {
    fsb_reporter *reporter = &loader->reporter;
    const char *outer = reporter->file;
    fsb_input input = {0};
    reporter->file = path;
    if (fsb_is_image_path(path))
        FSB_ERROR(reporter, FSB_NOWHERE, "wrong-file",
                  "an image has no scale; give the YAML file that names it");
    else if (fsb_input_read(&input, reporter) && fsb_input_parse(&input, reporter))
        read(loader, &input, map);
    fsb_input_release(&input, &reporter->env);
    reporter->file = outer;
}

// Returns whether the file names a mask.
static bool read_document(fsb_loader *loader, const fsb_doc_node *root, fsmbot_radar_map *map) {
    fsb_reporter *reporter = &loader->reporter;
    if (!fsb_expect_class(reporter, root, CLASS, "a map's places"))
        return false;
    fsb_section section = fsb_section_open_root(reporter, root, "a file of places");
    if (!fsb_take_version(&section, "version", VERSION, "the places have"))
        return false;
    fsb_require(&section, (const char *const[]){"version", NULL});
    for (int32_t kind = FSMBOT_PLACE_POINT; kind <= FSMBOT_PLACE_KEEP_OUT; kind++)
        read_section(&section, kind, map);
    const fsb_doc_node *mask = fsb_take_text(&section, "keepOutMask");
    // A misspelt key must not pass for a house without zones.
    fsb_section_close_strictly(&section);
    char path[FSB_PATH_SIZE];
    if (mask && !fsb_find_beside(reporter, path, mask->text))
        FSB_ERROR(reporter, mask->location, "file",
                  "cannot find the mask '%.200s' from this file's folder", mask->text);
    else if (mask)
        read_other_file(loader, path, read_mask, map);
    return mask;
}

static void read_places(fsb_loader *loader, const fsb_input *input, fsmbot_radar_map *map) {
    fsb_reporter *reporter = &loader->reporter;
    fsmbot_radar_map *own = fsb_blank_map(reporter, FSB_NOWHERE, (fsmbot_grid){1, 1, 1, {0, 0}});
    bool needs_other_file = true;
    if (own && fsb_is_ros_map(input))
        read_mask(loader, input, own);
    else if (own)
        needs_other_file = read_document(loader, input->root, own);
    if (own && map && reporter->status == FSMBOT_OK &&
        !(fsb_keep_places_source(own, reporter->file, input->bytes,
                                 needs_other_file ? 0 : input->length) &&
          fsmbot_radar_map_copy_places(map, own, NULL) == FSMBOT_OK))
        fsb_check_alloc(reporter, NULL);
    fsmbot_radar_map_free(own);
}

void fsb_load_places(fsb_loader *loader, const char *path, fsmbot_radar_map *map) {
    read_other_file(loader, path, read_places, map);
}

bool fsb_is_places_file(const fsb_input *input) {
    return strcmp(fsb_class_of(input->root), CLASS) == 0 ||
           (input->path && fsb_has_extension(input->path, FSB_PLACES_EXTENSION));
}

void fsb_check_places(fsb_loader *loader, const fsb_input *input) {
    read_places(loader, input, NULL);
}

// `path` is that of a map's description.
static bool name_places(char name[FSB_PATH_SIZE], const char *path, const char *extension) {
    const bool has_extension = fsb_has_extension(path, ".yaml") || fsb_has_extension(path, ".yml");
    const int stem = (int)(has_extension ? (size_t)(strrchr(path, '.') - path) : strlen(path));
    return snprintf(name, FSB_PATH_SIZE, "%.*s%s", stem, path, extension) < FSB_PATH_SIZE;
}

void fsb_read_places_beside(fsb_loader *loader, fsmbot_radar_map *map) {
    fsb_reporter *reporter = &loader->reporter;
    char description[FSB_PATH_SIZE], name[FSB_PATH_SIZE], path[FSB_PATH_SIZE];
    snprintf(description, sizeof description, "%s", reporter->file);
    // A save puts them beside the file at the end of a link.
    for (int links = 0; links < 2; links++) {
        if (name_places(name, description, FSB_PLACES_EXTENSION) &&
            fsb_find_from(reporter, path, name, NULL, 0)) {
            fsb_load_places(loader, path, map);
            return;
        }
        if (loader->options.read_file || !fsb_follow_links(description))
            break;
    }
    if (name_places(name, reporter->file, ".places.yml") &&
        fsb_find_from(reporter, path, name, NULL, 0))
        FSB_ERROR(reporter, FSB_NOWHERE, "wrong-file",
                  "a map's places are in a file named *" FSB_PLACES_EXTENSION "; rename '%.200s'",
                  path);
}

static void write_pose(fsb_byte_writer *out, const char *before, const fsmbot_place *place) {
    fsb_json_number(out, before, place->pose.x);
    fsb_json_number(out, ", ", place->pose.y);
    if (place->has_yaw)
        fsb_json_number(out, ", ", fsb_wrap(place->pose.yaw));
    fsb_json_raw(out, "]");
}

static void write_place(fsb_byte_writer *out, const fsmbot_place *place) {
    if (place->kind == FSMBOT_PLACE_POINT) {
        write_pose(out, "[", place);
        return;
    }
    fsb_json_raw(out, place->kind == FSMBOT_PLACE_ROOM ? "{corners: [" : "[");
    for (size_t i = 0; i < place->corner_count; i++) {
        fsb_json_number(out, i > 0 ? ", [" : "[", place->corners[i].x);
        fsb_json_number(out, ", ", place->corners[i].y);
        fsb_json_raw(out, "]");
    }
    fsb_json_raw(out, "]");
    if (place->kind == FSMBOT_PLACE_ROOM) {
        write_pose(out, ", at: [", place);
        fsb_json_raw(out, "}");
    }
}

// Zones are a list as soon as one of them has no name.
static void write_places(fsb_byte_writer *out, const fsmbot_radar_map *map) {
    const bool has_nameless = map->places.named_count < map->places.list.count;
    fsb_json_integer(out, "class: " CLASS "\nversion: ", VERSION);
    for (int32_t kind = FSMBOT_PLACE_POINT; kind <= FSMBOT_PLACE_KEEP_OUT; kind++) {
        fsb_json_raw(out, "\n");
        fsb_json_raw(out, section_keys[kind]);
        fsb_json_raw(out, ":");
        fsmbot_place place = {.size = sizeof place};
        for (size_t i = 0; fsmbot_radar_map_place(map, i, &place); i++) {
            if (place.kind != kind)
                continue;
            const bool is_item = has_nameless && kind == FSMBOT_PLACE_KEEP_OUT;
            if (!is_item)
                fsb_json_text(out, "\n  ", place.name);
            fsb_json_raw(out, is_item ? "\n  - " : ": ");
            write_place(out, &place);
        }
    }
    fsb_json_raw(out, "\n");
}

fsmbot_status fsb_save_places(const fsmbot_radar_map *map, const char *description,
                              fsmbot_diagnostic *error) {
    const fsb_places_source *source = map->places.source;
    char path[FSB_PATH_SIZE];
    if (map->places.list.count == 0 && !source)
        return FSMBOT_OK;
    if (!name_places(path, description, FSB_PLACES_EXTENSION))
        return fsb_set_error(error, FSMBOT_E_FILE, FSB_BAD_PATH);
    const char *origin = source ? source->bytes + source->size : NULL;
    if (origin && fsb_is_plain_file(origin) && fsb_is_plain_file(path) &&
        !fsb_differ_on_disk(origin, path))
        return FSMBOT_OK;
    fsb_byte_writer out = {.env = &map->env};
    if (source && source->size > 0)
        fsb_pack_bytes(&out, source->bytes, source->size);
    else
        write_places(&out, map);
    const fsmbot_status status = fsb_replace_file_with(path, &out, error);
    fsb_byte_writer_release(&out);
    return status;
}
