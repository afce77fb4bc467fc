// A saved map is two files: a description, which the user names, and an image beside it. This notes
// both when a map is read, and claims both before one is written.
#ifndef MAP_FILES_H
#define MAP_FILES_H

#include "common/options.h"

#include <limits.h>

typedef struct map_source {
    const char *path; // NULL if no map was read.
    char image[PATH_MAX];
    const char *extension; // That of the image's format.
    char places[PATH_MAX]; // The file of the places that will be saved with it, or empty.
    int file_count;
} map_source;

// It says why if it cannot.
bool load_map_files(const char *path, fsmbot_load_options load, map_source *source,
                    fsmbot_radar_map **map);

// Claims `path`, which may be NULL, and the image with that `extension`, whose name it puts in
// `image`. The files of `source` may be replaced even without `may_overwrite`.
bool claim_map_files(const char *path, const char *extension, const map_source *source,
                     bool may_overwrite, char image[PATH_MAX]);

// For SAVE_MAP_OPTION.
int take_map_name(void *name, const char *value);

// clang-format off
#define SAVE_MAP_OPTION(name, words)                                                               \
    {"--save-map FILE", words,                                                                     \
     .take = take_map_name, .data = (name), .wanted = "the name of a YAML file"}
// clang-format on

#endif
