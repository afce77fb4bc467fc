#include "common/map_files.h"

#include "common/outputs.h"

#include <stdlib.h>
#include <string.h>

static const char *image_extension(const char *bytes, size_t length) {
    if (length >= 4 && memcmp(bytes, "\x89PNG", 4) == 0)
        return ".png";
    return length >= 2 && bytes[0] == 'P' && (bytes[1] == '3' || bytes[1] == '6') ? ".ppm" : ".pgm";
}

// A map's loader reads its description, its image, and then any file of places and its mask.
static void note_map_file(void *data, const char *path, const char *bytes, size_t length) {
    map_source *source = data;
    note_input(path);
    if (source->file_count == 2)
        snprintf(source->places, sizeof source->places, "%s", path);
    if (source->file_count++ >= 2)
        return;
    snprintf(source->image, sizeof source->image, "%s", path);
    source->extension = image_extension(bytes, length);
}

bool load_map_files(const char *path, fsmbot_load_options load, map_source *source,
                    fsmbot_radar_map **map) {
    source->path = path;
    source->file_count = 0;
    load.on_file = note_map_file;
    load.file_data = source;
    return fsmbot_radar_map_load(path, &load, map, NULL) == FSMBOT_OK;
}

// A save that was killed leaves a map whose image has a spare name, such as room.saving-1.pgm.
static bool has_spare_image(const map_source *source, const char *stem) {
    const char *mark = NULL;
    for (const char *at = source->image; (at = strstr(at, ".saving-")); at++)
        mark = at;
    char spare[2 * PATH_MAX];
    snprintf(spare, sizeof spare, "%s%s", stem, mark ? mark : "");
    return mark && is_same_file(spare, source->image);
}

bool claim_map_files(const char *path, const char *extension, const map_source *source,
                     bool may_overwrite, char image[PATH_MAX]) {
    if (!path)
        return true;
    char *stem = follow_links(path);
    if (has_suffix(stem, ".yaml") || has_suffix(stem, ".yml"))
        *strrchr(stem, '.') = '\0';
    snprintf(image, PATH_MAX, "%s%s", stem, extension);
    // The save that was killed had claimed the proper name, so what lies there is the map's own.
    const char *own_image = has_spare_image(source, stem) ? image : source->image;
    char places[PATH_MAX];
    snprintf(places, sizeof places, "%s.places.yaml", stem);
    free(stem);
    const bool goes_on = is_same_file(path, source->path);
    return claim_saved(path, source->path, "--map", may_overwrite) &&
           claim_saved(image, goes_on ? own_image : NULL, NULL, may_overwrite) &&
           (!source->places[0] || is_same_file(places, source->places) ||
            claim_saved(places, NULL, NULL, may_overwrite));
}

int take_map_name(void *name, const char *value) {
    *(const char **)name = value;
    if (strchr(value, '\\'))
        return usage_error("a map's name cannot hold a backslash");
    return has_suffix(value, ".pgm") || has_suffix(value, ".ppm") || has_suffix(value, ".png") ||
                   has_suffix(value, ".map") || has_suffix(value, ".places.yaml")
               ? BAD_VALUE
               : PROCEED;
}
