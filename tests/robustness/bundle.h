// Files in memory, for the loaders' `read_file`. As text, each file follows a line "=== NAME".
#ifndef BUNDLE_H
#define BUNDLE_H

#include <fsmbot/fsmbot.h>

typedef struct bundled_file {
    char name[64];
    const char *bytes;
    size_t length;
} bundled_file;

// A path finds the file with its last part for a name, and any folder holds all the files.
typedef struct bundle {
    bundled_file files[8];
    size_t count;
    char listing[8 * 64];
} bundle;

// The bundle points into `text`. False if that holds no file.
bool bundle_parse(bundle *b, const char *text, size_t length);

fsmbot_load_options bundle_options(bundle *b, const fsmbot_env *env);

#endif
